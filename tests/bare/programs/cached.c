/* A loop of regions inside another, and the same with perf.h's counters. The loop is first timed
 * with no probes. Its work is WORK turns in a function that reads one word. */
#include "known.h"

#include <tare/compat/perf.h>

#ifndef WORK
#define WORK 10
#endif

enum { TURNS = 1000 };

/* The test puts these where it likes in the caches. */
__attribute__((section(".placed_data"))) static volatile int word;
#define PLACED __attribute__((noinline, section(".placed_code")))

int putchar(int character)
{
    board_put((char)character);
    return character;
}

#define DO_WORK()   \
    do {            \
        (void)word; \
        SPIN(WORK); \
    } while (0)

static PLACED void plain(void)
{
    for (int i = 0; i < TURNS; i++)
        DO_WORK();
}

static PLACED void with_regions(void)
{
    TARE_BEGIN("outer");
    for (int i = 0; i < TURNS; i++) {
        TARE_BEGIN("inner");
        DO_WORK();
        TARE_END("inner");
    }
    TARE_END("outer");
}

static PLACED void with_counters(void)
{
    perf_enable_counter(0);
    for (int i = 0; i < TURNS; i++) {
        perf_enable_counter(1);
        DO_WORK();
        perf_disable_counter(1);
    }
    perf_disable_counter(0);
}

static uint32_t cycles_of(void (*function)(void))
{
    uint32_t start = CYCLES();
    function();
    return CYCLES() - start;
}

int main(void)
{
    tare_bare_start("regions");
    uint32_t plain_cycles = cycles_of(plain);
    with_regions();
    tare_bare_report(board_put);

    perf_reset_all_counters();
    uint32_t cycles = cycles_of(with_counters);
    perf_print_all_counters();
    perf_print_value(cycles);
    board_print(" cycles total\nplain ");
    perf_print_value(plain_cycles);
    board_put('\n');
    return 0;
}
