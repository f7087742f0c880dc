#include "work.h"

#include <tare/bench.h>

static void run(long steps)
{
    TARE_KEEP(&steps);
    TARE_BENCH_LOOP
    {
        TARE_KEEP(chain(steps));
    }
}

TARE_BENCH(chain, first)
{
    run(BUILT_STEPS);
}

TARE_BENCH(chain, second)
{
    run(second_steps());
}
