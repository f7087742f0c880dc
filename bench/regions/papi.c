/* bench_papi CASE CALLS prints the ns for PAPI's two reads, for a begin and an end of its
 * high-level API, or for its start-up. The events are those of PAPI_EVENTS. */
#include "timing.h"

#include <papi.h>

static int set = PAPI_NULL;

static void check(int result)
{
    if (result < 0) {
        fprintf(stderr, "PAPI: %s\n", PAPI_strerror(result));
        exit(1);
    }
}

static void start(void)
{
    const char *events = getenv("PAPI_EVENTS");
    char names[256];
    snprintf(names, sizeof names, "%s", events ? events : "");
    check(PAPI_library_init(PAPI_VER_CURRENT));
    check(PAPI_create_eventset(&set));
    for (char *name = strtok(names, ","); name; name = strtok(NULL, ","))
        check(PAPI_add_named_event(set, name));
    check(PAPI_start(set));
}

static void reads(long calls)
{
    long long values[8];
    REPEAT(calls, check(PAPI_read(set, values)); check(PAPI_read(set, values));)
}

static void regions(long calls)
{
    REPEAT(calls, check(PAPI_hl_region_begin("one")); check(PAPI_hl_region_end("one"));)
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long calls = strtol(argv[2], NULL, 10);
    double before = nanoseconds(), result;
    if (!strcmp(argv[1], "high-level")) {
        result = per_call(regions, calls);
    } else {
        start();
        result = !strcmp(argv[1], "reads") ? per_call(reads, calls) : nanoseconds() - before;
    }
    printf("%.1f\n", result);
    fflush(stdout);
    /* The high-level API would now write every call to a file. */
    _Exit(0);
}
