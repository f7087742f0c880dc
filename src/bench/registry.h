/* The benchmarks of this program. */
#pragma once

#include "bench/protocol.h"

#include <tare/bench.h>

/* One size of what a macro defined. */
struct tare_benchmark {
    const struct tare_bench_ *defined;
    struct tare_bench_entry entry;
};

/* Keeps those whose name or group matches `filter`, a shell pattern or NULL. */
int tare_benchmarks_choose(const char *filter);
/* The chosen ones, in the order of their files and lines. NULL past the last. */
const struct tare_benchmark *tare_benchmark_at(size_t place);
