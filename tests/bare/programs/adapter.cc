/* The adapter behind an interface with TensorFlow Lite Micro's shape, linked without libstdc++. */
#include "known.h"

#include <tare/tflm.h>

struct Profiler {
    virtual ~Profiler() = default;
    virtual uint32_t BeginEvent(const char *tag) = 0;
    virtual void EndEvent(uint32_t handle) = 0;
    static void operator delete(void *)
    {
    }
};

static __attribute__((noinline)) void invoke(Profiler *profiler)
{
    uint32_t loop = profiler->BeginEvent("WHILE");
    SPIN(999);
    for (int i = 0; i < 2; i++) {
        uint32_t event = profiler->BeginEvent("ADD");
        SPIN(4999);
        profiler->EndEvent(event);
    }
    profiler->EndEvent(loop);
}

int main(void)
{
    tare::LayerProfiler<Profiler> profiler;
    invoke(&profiler);
    tare_bare_report(board_put);
    return 0;
}
