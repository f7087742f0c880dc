/* Benchmarks of known work for the model machines. */
#include "linux/events/workload.h"

#include <tare/bench.h>

TARE_BENCH(spin, once)
{
    TARE_BENCH_LOOP
    {
        tare_spin(200000);
    }
}

TARE_BENCH(spin, twice)
{
    TARE_BENCH_LOOP
    {
        tare_spin(400000);
    }
}
