/* tare's layer events, in the shape of TensorFlow Lite Micro's profiler:
 *
 *     static tare::LayerProfiler<tflite::MicroProfilerInterface> profiler;
 *     tflite::MicroInterpreter interpreter(model, resolver, arena, size, nullptr, &profiler);
 *
 *     tare_bare_start("kws");
 *     interpreter.Invoke();
 *     tare_bare_report(uart_put);
 *
 * tare::LayerProfiler<> has no base and no virtual calls, for other runtimes. */
#ifndef TARE_TFLM_H
#define TARE_TFLM_H

#include "bare.h"

#ifdef __cplusplus
namespace tare
{

struct NoInterface_ {
};

template <class Interface = NoInterface_> class LayerProfiler : public Interface
{
public:
    /* These override the interface's methods, where it has them. */
    uint32_t BeginEvent(const char *tag)
    {
        return tare_bare_layer_begin(tag);
    }

    void EndEvent(uint32_t handle)
    {
        tare_bare_layer_end(handle);
    }

    /* A virtual destructor would otherwise link the heap's delete. */
    static void operator delete(void *)
    {
    }
};

} // namespace tare
#endif

#endif
