#include "cli/doctor/doctor.h"
#include "linux/counters/set.h"
#include "linux/reader/timer.h"

#include <sys/mman.h>
#include <unistd.h>

enum { TIMED_SNAPSHOTS = 200, ROUNDS = 5, LOOPS = 500000, PAGES = 1000 };

static void check_read_path(json_t *rows, const char *event, bool has_pmu)
{
    struct tare_counters *set;
    struct tare_snapshot *snapshot = NULL;
    struct tare_counters_options options = {.size = sizeof options, .events = event};
    if (tare_counters_open(&set, &options) == 0 && !tare_counters_unavailable(set, 0) &&
        tare_snapshot_new(&snapshot, set) == 0) {
        int64_t least = INT64_MAX;
        for (int round = 0; round < ROUNDS; round++) {
            int64_t start = tare_clock_ns(CLOCK_MONOTONIC);
            for (int i = 0; i < TIMED_SNAPSHOTS; i++)
                tare_snapshot_take(snapshot);
            int64_t took = tare_clock_ns(CLOCK_MONOTONIC) - start;
            least = took < least ? took : least;
        }
        bool direct = tare_set_reads_directly(set);
        tare_doctor_add(rows, "read-path", direct ? TARE_HEALTH_OK : TARE_HEALTH_NOTE,
                        direct || !has_pmu
                            ? NULL
                            : "Reading in user space is far cheaper. It needs 'sudo sysctl "
                              "kernel.perf_user_access=1' on arm64, or 1 in "
                              "/sys/bus/event_source/devices/cpu/rdpmc on x86.",
                        "%s, %d ns for a snapshot of %s", direct ? "user space" : "read()",
                        (int)(least / TIMED_SNAPSHOTS), event);
    }
    tare_snapshot_free(snapshot);
    tare_counters_close(set);
}

/* A workload, and how much it adds to an event. */
struct known {
    const char *event, *what;
    void (*run)(void *memory);
    int64_t count, tolerance;
};

#if defined(__x86_64__) || defined(__aarch64__)
#define HAS_KNOWN_LOOP 1
#else
#define HAS_KNOWN_LOOP 0
#endif

/* Two instructions each time round. */
static void spin(void *unused)
{
    (void)unused;
    __attribute__((unused)) unsigned long left = LOOPS;
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(left) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(left) : : "cc");
#endif
}

__attribute__((no_sanitize_address)) static void touch_pages(void *memory)
{
    for (size_t page = 0, size = (size_t)getpagesize(); page < PAGES; page++)
        ((volatile char *)memory)[page * size] = 1;
}

/* NaN if it could not be counted. */
static double count_once(const struct known *known)
{
    size_t size = (size_t)PAGES * (size_t)getpagesize();
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NAN;
    madvise(memory, size, MADV_NOHUGEPAGE);
    struct tare_counters_options options = {.size = sizeof options, .events = known->event};
    struct tare_profile *profile;
    double count = NAN;
    if (tare_counters_measure(&options, "self-test", known->run, memory, &profile) == 0) {
        const struct tare_counter *counter = profile->first_root->counters[0];
        if (counter->status == TARE_STATUS_MEASURED)
            count = (double)counter->total;
        tare_profile_free(profile);
    }
    munmap(memory, size);
    return count;
}

static void check_known_count(json_t *rows, const struct known *known)
{
    /* Interrupts and the kernel's paging only ever add. */
    double least = NAN;
    for (int round = 0; round < ROUNDS; round++)
        least = fmin(least, count_once(known));
    if (isnan(least)) {
        tare_doctor_add(rows, "self-test", TARE_HEALTH_WARNING, NULL, "%s could not be counted",
                        known->event);
        return;
    }
    bool right = fabs(least - (double)known->count) <= (double)known->tolerance;
    tare_doctor_add(rows, "self-test", right ? TARE_HEALTH_OK : TARE_HEALTH_FAILED,
                    right ? NULL
                          : "Do not trust this machine's counts. Some hypervisors offer counters "
                            "that do not work; 'tare stat --simulate' needs none.",
                    "%lld %s read %.0f", (long long)known->count, known->what, least);
}

void tare_doctor_self_test(json_t *rows, bool has_pmu)
{
    static const struct known loop = {"instructions:u", "instructions", spin, 2 * LOOPS, 100};
    static const struct known pages = {"page-faults:u", "page faults", touch_pages, PAGES, 0};
    check_read_path(rows, has_pmu ? loop.event : pages.event, has_pmu);
    check_known_count(rows, has_pmu && HAS_KNOWN_LOOP ? &loop : &pages);
}
