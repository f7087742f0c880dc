/* Each way to write a benchmark wrongly, and one that is right. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <tare/bench.h>

TARE_BENCH(loop, missing)
{
}

TARE_BENCH(leaves, early)
{
    TARE_BENCH_LOOP
    {
        break;
    }
}

TARE_BENCH(loops, twice)
{
    TARE_BENCH_LOOP
    {
        TARE_KEEP(getenv("A"));
    }
    TARE_BENCH_LOOP
    {
        TARE_KEEP(getenv("B"));
    }
}

TARE_BENCH(fresh, skipped)
{
    TARE_BENCH_LOOP
    {
        TARE_BENCH_FRESH
        {
            break;
        }
    }
}

TARE_BENCH(dies, inside)
{
    TARE_BENCH_LOOP
    {
        raise(SIGKILL);
    }
}

TARE_BENCH(checks, afterwards)
{
    TARE_BENCH_LOOP
    {
        TARE_KEEP(getenv("A"));
    }
    exit(3);
}

TARE_BENCH(right, prints)
{
    puts("set up");
    TARE_BENCH_LOOP
    {
        TARE_KEEP(getenv("A"));
    }
}
