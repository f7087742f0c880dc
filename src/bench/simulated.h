/* Benchmarks under `tare stat --simulate`. The program marks its batches as regions, with what
 * else there is to know in their names, and the command turns those into benchmarks. */
#pragma once

#include <stdint.h>

/* A region's name is this, a role and the benchmark's name. Users' names have no such byte. */
#define TARE_MARK_PREFIX "\037bench "
enum tare_mark {
    TARE_MARK_BODY = 'b',
    TARE_MARK_COST = 'c',
    TARE_MARK_SINGLE_BODY = 'B', /* of a batch of one iteration */
    TARE_MARK_SINGLE_COST = 'C',
    TARE_MARK_UNUSED = 'u',
    TARE_MARK_FACTS =
        'f', /* empty: its name goes on with iterations, items, size and whether optimised */
};

/* If set, the only benchmarks to count, with a space on both sides of each. */
#define TARE_ONLY_VARIABLE "TARE_BENCH_ONLY"

/* A detail of a benchmark whose count leaves out the probes of regions in its loop. */
#define TARE_HAS_REGIONS "has_regions"

enum { TARE_SIMULATED_ITERATIONS = 20 };

/* Gives how many benchmarks failed, having said why on stderr. */
int tare_benchmarks_simulate(int64_t iterations);
