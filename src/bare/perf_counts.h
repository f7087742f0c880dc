/* The counts behind tare/compat/perf.h: perf_cfu.c has them from the core's own counters, and
 * perf_sums.c from differences of tare's first. Counter numbers are in range. */
#pragma once

#include "../core/bounds.h"
#include "state.h"

#include <tare/compat/perf.h>

struct tare_perf_count {
    int64_t net;
    struct tare_bounds bounds;
    uint64_t starts;
    bool is_running, may_have_wrapped;
};

/* Counts a number that is not. */
TARE_INLINE bool tare_perf_is_in_range(int counter)
{
    if (__builtin_expect((unsigned)counter < TARE_PERF_COUNTERS, 1))
        return true;
    tare_perf_ignored_++;
    return false;
}

void tare_perf_read(int counter, struct tare_perf_count *count);
void tare_perf_set(int counter, uint32_t cycles);
void tare_perf_zero_starts(int counter);
void tare_perf_halt(int counter);
/* The first counter, which is also a chance to keep narrow ones' wraps. */
uint64_t tare_perf_clock(void);
/* The kind of probe in use: the first of its two costs. */
enum tare_cost tare_perf_cost(void);
