/* Firmware of release 0.1: the calls and macros of tare/bare.h, tflm.h and compat/perf.h. */
#include "../bare/programs/known.h"
#include "perf.h"

#include <tare/tflm.h>

extern "C" {
const tare_bare_event tare_bare_events[] = {{"retired", 2}};

#ifdef TARE_BARE_USER_SOURCE
const tare_bare_counter tare_bare_counters[] = {{"cycles", "cycles", 32}};

uint64_t tare_bare_read(unsigned)
{
    uint32_t cycles;
    __asm__ volatile(".insn i 0x73, 2, %0, zero, 0xB00 - 0x1000" : "=r"(cycles));
    return cycles;
}
#endif

int putchar(int character)
{
    board_put((char)character);
    return character;
}
}

static void regions()
{
    TARE_BEGIN("literal");
    SPIN(99);
    TARE_END("literal");
    {
        TARE_SCOPE("scope");
        SPIN(199);
    }
    tare_region *handle = TARE_REGION("handle");
    TARE_BEGIN_REGION(handle);
    SPIN(299);
    TARE_END_REGION(handle);
    {
        TARE_SCOPE_REGION(TARE_REGION("scoped handle"));
        SPIN(399);
    }
}

static void layers()
{
    uint32_t layer = tare_bare_layer_begin("PLAIN");
    SPIN(999);
    tare_bare_layer_end(layer);

    tare::LayerProfiler<> profiler;
    layer = profiler.BeginEvent("ADAPTED");
    SPIN(999);
    profiler.EndEvent(layer);

    tare_bare_enable_layers(false);
    tare_bare_layer_end(tare_bare_layer_begin("IDLE"));
}

static void playground()
{
    perf_reset_all_counters();
    perf_set_mcycle(1000000);
    CHECK(perf_get_mcycle() - 1000000 < 200 && perf_get_mcycle64() - 1000000 < 400);
    perf_set_counter(NUM_PERF_COUNTERS - 1, 7);
    CHECK(perf_get_counter(63) == 7 && perf_get_counter64(63) == 7);
    perf_set_counter_enable(0, 1);
    CHECK(perf_get_counter_enable(0) == 1 && perf_get_start_count(0) == 1);
    perf_set_counter_enable(0, 0);
    perf_zero_start_counts();
    CHECK(perf_get_counter_enable(0) == 0 && perf_get_start_count(0) == 0);

    perf_enable_counter(1);
    SPIN(999);
    perf_disable_counter(1);
    perf_print_all_counters();
    perf_print_human(12000);
    perf_print_value(34);
    board_put('\n');
    perf_test_menu();
}

int main()
{
    tare_bare_start("released");
    tare_bare_enable_regions(true);
    tare_bare_tick();
    regions();
    layers();
    tare_bare_report(board_put);
    playground();
    return 0;
}
