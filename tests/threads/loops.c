/* OpenMP loops on eight threads. The last does NUMBER times the work of each other. */
#include "../regions/work.h"

#include <tare.h>

enum { THREADS = 8, PAGES = 1000 };

static void work(int thread, long excess)
{
    for (long round = 0; round < (thread == THREADS - 1 ? excess : 1); round++) {
        fault(PAGES);
        SPIN(40000000);
    }
}

static void loop(long excess)
{
#pragma omp parallel for num_threads(THREADS) schedule(static)
    for (int i = 0; i < THREADS; i++)
        work(i, excess);
}

static void plain(long excess)
{
    TARE_SCOPE("solve");
    loop(excess);
}

static void all(long excess)
{
    TARE_SCOPE_ALL("solve");
    loop(excess);
}

static void inside(long excess)
{
    for (int call = 0; call < 2; call++) {
        TARE_SCOPE("solve");
#pragma omp parallel for num_threads(THREADS) schedule(static)
        for (int i = 0; i < THREADS; i++) {
            TARE_SCOPE("row");
            TARE_SCOPE("kernel");
            work(i, excess);
        }
    }
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"plain", plain}, {"all", all}, {"inside", inside}};
    return run_case(cases, sizeof cases / sizeof *cases, argc, argv);
}
