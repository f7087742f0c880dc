/* Calls that are slow for known reasons, and calls with items and tags. */
#include "work.h"

#include <pthread.h>
#include <stdint.h>
#include <tare.h>

static void *serve(void *first)
{
    for (uint64_t id = (uintptr_t)first; id < (uintptr_t)first + 1000; id++) {
        TARE_SCOPE("request");
        TARE_TAG(id == 1999 ? UINT64_MAX : id);
        TARE_ITEMS(2);
        if (id == 700 || id == 1999)
            usleep(300000);
        if (id == 1300)
            for (int i = 0; i < 10; i++)
                fault(2000);
    }
    return NULL;
}

static void requests(long killed)
{
    pthread_t thread;
    TARE_ITEMS(1000);
    REQUIRE(pthread_create(&thread, NULL, serve, (void *)1000) == 0);
    serve(NULL);
    pthread_join(thread, NULL);
    if (killed)
        _exit(0);
}

#define TEN_TIMES(step) step step step step step step step step step step

/* Instructions in a call: batch 1,304, row 201, and rare 20,001 more in call 43. Eleven notes
 * in a batch make the log fill up at every place. */
static void counted(long unused)
{
    (void)unused;
    for (int i = 0; i < 300; i++) {
        TARE_BEGIN("batch");
        TEN_TIMES(TARE_ITEMS(3); SPIN(50);)
        TARE_BEGIN("row");
        TARE_ITEMS(1);
        SPIN(100);
        TARE_END("row");
        SPIN(46);
        TARE_END("batch");
    }
    for (unsigned i = 0; i < 100; i++) {
        TARE_SCOPE("rare");
        tare_region_tag(1000 + i);
        SPIN(100);
        if (i == 42)
            SPIN(10000);
    }
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"requests", requests}, {"counted", counted}};
    return run_case(cases, sizeof cases / sizeof cases[0], argc, argv);
}
