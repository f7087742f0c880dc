#include "work.h"

#include <benchmark/benchmark.h>

static void run(benchmark::State &state, long steps)
{
    benchmark::DoNotOptimize(&steps);
    for (auto _ : state)
        benchmark::DoNotOptimize(chain(steps));
}

BENCHMARK_CAPTURE(run, first, BUILT_STEPS);
BENCHMARK_CAPTURE(run, second, second_steps());
BENCHMARK_MAIN();
