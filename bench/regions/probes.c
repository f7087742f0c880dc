/* bench_probes CASE CALLS [first] prints the ns for a begin and an end, statistics included: once
 * they are steady, or with `first` from the region's first call on. */
#include "timing.h"

#include <pthread.h>
#include <stdint.h>
#include <tare.h>

enum { REGIONS = 1000 };

static void one(long calls)
{
    REPEAT(calls, TARE_BEGIN("one"); TARE_END("one");)
}

static void nested(long calls)
{
    REPEAT(calls / 2, TARE_BEGIN("outer"); TARE_BEGIN("inner"); TARE_END("inner");
           TARE_END("outer");)
}

static void noted(long calls)
{
    REPEAT(calls, TARE_BEGIN("noted"); TARE_ITEMS(1); TARE_TAG(left); TARE_END("noted");)
}

static struct tare_region *handles[REGIONS];

static void by_handle(long calls)
{
    for (long round = 0; round < calls; round += REGIONS) {
        for (int i = 0; i < REGIONS; i++) {
            struct tare_region *region = handles[i];
            TARE_BEGIN_REGION(region);
            TARE_END_REGION(region);
        }
    }
}

static void make_handles(int distinct)
{
    for (int i = 0; i < REGIONS; i++) {
        char name[32];
        snprintf(name, sizeof name, "region %d", i % distinct);
        handles[i] = TARE_REGION(name);
    }
}

/* Work of 100 to 1,100 rounds, so that the counts spread over many buckets. */
static inline void uneven_work(long place)
{
    for (long i = 100 + (place * 37 & 1023); i > 0; i--)
        __asm__ volatile("");
}

static void uneven(long calls)
{
    REPEAT(calls, TARE_BEGIN("uneven"); uneven_work(left); TARE_END("uneven");)
}

static void uneven_bare(long calls)
{
    REPEAT(calls, uneven_work(left);)
}

static inline uint64_t fenced_timer(void)
{
#if defined(__x86_64__)
    __asm__ volatile("lfence" ::: "memory");
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("isb\nmrs %0, cntvct_el0" : "=r"(ticks)::"memory");
    return ticks;
#endif
}

static volatile uint64_t total;

static void timer(long calls)
{
    REPEAT(calls, {
        uint64_t start = fenced_timer();
        total += fenced_timer() - start;
    })
}

static long thread_calls;

static void *on_thread(void *time)
{
    *(double *)time = per_call(one, thread_calls);
    return NULL;
}

static double two_threads(long calls)
{
    pthread_t other;
    double times[2];
    thread_calls = calls;
    pthread_create(&other, NULL, on_thread, &times[0]);
    on_thread(&times[1]);
    pthread_join(other, NULL);
    return (times[0] + times[1]) / 2;
}

/* The memory that is the program's own, in KiB. */
static double memory_after(long calls)
{
    char line[128];
    double kib = 0;
    one(calls);
    FILE *status = fopen("/proc/self/smaps_rollup", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "Anonymous:", 10) == 0)
            kib = strtod(line + 10, NULL);
    if (status)
        fclose(status);
    return kib;
}

/* The process's start-up is measured apart, so another region has paid for it. */
static double from_first(void (*run)(long calls), long calls)
{
    TARE_BEGIN("start");
    TARE_END("start");
    nanoseconds();
    double start = nanoseconds();
    run(calls);
    return (nanoseconds() - start) / (double)calls;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    const char *name = argv[1];
    long calls = strtol(argv[2], NULL, 10);
    double result, (*measure)(void (*)(long), long) = argc > 3 ? from_first : per_call;
    if (!strcmp(name, "one-handle") || !strcmp(name, "many-handles")) {
        make_handles(name[0] == 'o' ? 1 : REGIONS);
        result = measure(by_handle, calls);
    } else if (!strcmp(name, "uneven")) {
        result = measure(uneven, calls) - measure(uneven_bare, calls);
    } else if (!strcmp(name, "two-threads")) {
        result = two_threads(calls);
    } else if (!strcmp(name, "memory")) {
        result = memory_after(calls);
    } else {
        result = measure(!strcmp(name, "timer")    ? timer
                         : !strcmp(name, "nested") ? nested
                         : !strcmp(name, "noted")  ? noted
                                                   : one,
                         calls);
    }
    printf("%.1f\n", result);
    return 0;
}
