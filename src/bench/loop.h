/* What happens behind TARE_BENCH_LOOP: batches, and the empty loops that tell their cost. */
#pragma once

#include "bench/registry.h"

/* What the spans between readings belong to. A batch's count is BODY - (COST - REFUND). */
enum tare_loop_part { TARE_LOOP_LEAD_IN, TARE_LOOP_BODY, TARE_LOOP_COST, TARE_LOOP_REFUND };

struct tare_loop_driver {
    void (*start)(void), (*stop)(void); /* a span */
    void (*enter)(enum tare_loop_part part);
    /* Called after the set-up and after each batch, with the items of that batch. */
    struct tare_bench_order (*next)(int64_t items);
};

/* Runs the benchmark's function once. Gives the items that it named outside its loop, or -errno. */
int64_t tare_loop_run(const struct tare_benchmark *benchmark,
                      const struct tare_loop_driver *driver);
