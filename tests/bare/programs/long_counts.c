/* perf.h's counters past 2^32, and what else takes them off their quick path. For the core model.
 */
#include "known.h"

#include <tare/compat/perf.h>

int putchar(int character)
{
    board_put((char)character);
    return character;
}

static bool is_near(uint64_t count, uint64_t expected, uint64_t slack)
{
    return count + slack >= expected && count <= expected + slack;
}

static void check_switches(void)
{
    volatile int two = 2;
    perf_enable_counter(two);
    SLEEP(1000);
    perf_enable_counter(2);
    CHECK(perf_get_counter_enable(2) && !perf_get_counter_enable(3));
    perf_disable_counter(2);
    uint64_t count = perf_get_counter64(2);
    perf_disable_counter(two);
    SLEEP(1000000);
    CHECK(count >= 1000 && perf_get_counter64(2) == count && perf_get_start_count(2) == 2);

    perf_set_counter(2, 500);
    perf_enable_counter(2);
    SLEEP(1000);
    perf_disable_counter(2);
    CHECK(is_near(perf_get_counter(2), 1500, 10));

#if !TARE_PERF_CFU
    tare_bare_enable_regions(false);
    perf_enable_counter(2);
    SLEEP(1000);
    perf_disable_counter(2);
    tare_bare_enable_regions(true);
    CHECK(is_near(perf_get_counter(2), 1500, 10));
#endif
}

/* A layer is net of the probes in it. */
static void run_layer(void)
{
    tare_bare_start("layers");
    uint32_t layer = tare_bare_layer_begin("LAYER");
    TARE_BEGIN("region");
    for (int i = 0; i < 1000; i++) {
        perf_enable_counter(4);
        SPIN(9);
        perf_disable_counter(4);
    }
    TARE_END("region");
    tare_bare_layer_end(layer);
    tare_bare_report(board_put);
}

int main(void)
{
    perf_reset_all_counters();
    check_switches();
    run_layer();
    perf_reset_all_counters();

    perf_enable_counter(3);
    SLEEP(3000000000);
    SLEEP(3000000000);
    perf_disable_counter(3);
    perf_get_mcycle64();

    /* The clock is read now and then, as TensorFlow Lite Micro reads it for each layer. */
    perf_enable_counter(0);
    for (int i = 0; i < 10; i++) {
        perf_enable_counter(1);
        SLEEP(1000000000);
        perf_disable_counter(1);
        perf_get_mcycle64();
    }
    perf_disable_counter(0);

#if !TARE_PERF_CFU
    /* mcycle carries at each instruction of both probes in turn. */
    for (uint32_t early = 0; early < 60; early++) {
        perf_set_counter(5, perf_get_counter(5));
        SLEEP(-CYCLES() - early - 8);
        perf_enable_counter(5);
        SPIN(4);
        perf_disable_counter(5);
    }
#endif
    perf_enable_counter(NUM_PERF_COUNTERS);
    perf_print_all_counters();
    return 0;
}
