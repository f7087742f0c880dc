/* Work of known size, counted through each of the ways that tare has to read a counter. */
#include "base/error.h"
#include "cli/doctor/doctor.h"
#include "launch/runner.h"
#include "linux/counters/set.h"
#include "linux/events/names.h"
#include "linux/events/sysfs.h"
#include "linux/events/workload.h"
#include "stats/distribution.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TIMED_SNAPSHOTS = 200, TRIES = 5, COPIES = 16, SHARED_ROUNDS = 300000000 };

struct known {
    const char *event, *what;
    void *(*work)(void *units);
    long units;
    int each;         /* what a unit adds to the event */
    double tolerance; /* as a share of the count */
};

static void *spin(void *rounds)
{
    tare_spin((unsigned long)*(const long *)rounds);
    return NULL;
}

__attribute__((no_sanitize_address)) static void *touch_pages(void *pages)
{
    size_t page = (size_t)getpagesize(), size = page * (size_t) * (const long *)pages;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1;
    munmap(memory, size);
    return NULL;
}

/* Each way gives the count of so many units and of its own work, or NaN and the last error. */
typedef double way(const struct known *known, long units);

static double none(const char *reason)
{
    tare_set_error("%s", reason);
    return NAN;
}

/* The reader is what regions and a thread's own snapshots use. */
static double by_reader(const struct known *known, long units, bool system_calls, bool strictly)
{
    static struct tare_events events;
    struct tare_columns columns;
    struct tare_reader reader;
    int64_t before[TARE_MAX_EVENTS + 1], early[TARE_MAX_EVENTS + 1], after[TARE_MAX_EVENTS + 1];
    events.count = 0;
    if (tare_events_parse(&events, known->event, TARE_PRIVILEGE_ALL) < 0)
        return NAN;
    tare_events_check(&events);
    tare_events_plan(&events, 1);
    if (events.items[0].obstacle)
        return none(events.items[0].reason);
    tare_columns_assign(&columns, &events);
    columns.system_calls = system_calls;
    if (tare_reader_open(&reader, &columns, events.items) < 0)
        return NAN;
    tare_reader_read(&reader, before);
    known->work(&units);
    /* Before the sync that an interrupt may have made due. */
    tare_reader_peek(&reader, early);
    const int64_t *end = reader.pmc_count ? early : after;
    bool whole = !(tare_reader_read(&reader, after) >> 1 & 1) && reader.live >> 1 & 1;
    bool as_asked = !strictly || !reader.polls;
    tare_reader_close(&reader, false);
    return !as_asked ? none("tare reads by read() here")
           : whole   ? (double)(end[1] - before[1])
                     : none("it lost its counter");
}

static double as_usual(const struct known *known, long units)
{
    return by_reader(known, units, false, false);
}

static double in_user_space(const struct known *known, long units)
{
    return by_reader(known, units, false, true);
}

static double by_read(const struct known *known, long units)
{
    return by_reader(known, units, true, false);
}

static double total_of(struct tare_profile *profile, const char *key)
{
    const struct tare_counter *counter = tare_counter_find(profile->first_root, key);
    double total = !counter                                  ? none("it is not allowed")
                   : counter->status == TARE_STATUS_MEASURED ? (double)counter->total
                                                             : none(counter->reason ?: "estimated");
    tare_profile_free(profile);
    return total;
}

struct job {
    const struct known *known;
    long units;
};

static void work_in_new_thread(void *given)
{
    struct job *job = given;
    pthread_t thread;
    if (pthread_create(&thread, NULL, job->known->work, &job->units) == 0)
        pthread_join(thread, NULL);
}

static double in_new_thread(const struct known *known, long units)
{
    struct tare_counters_options options = {
        .size = sizeof options, .events = known->event, .target = TARE_TARGET_PROCESS};
    struct tare_profile *profile;
    if (tare_counters_measure(&options, NULL, work_in_new_thread, &(struct job){known, units},
                              &profile) < 0)
        return NAN;
    return total_of(profile, known->event);
}

static double in_command(const struct known *known, long units)
{
    char self[PATH_MAX] = "", rounds[24];
    snprintf(rounds, sizeof rounds, "%ld", units);
    struct tare_runner *runner;
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return none("tare cannot find its own file");
    if (tare_runner_open(&runner, &(struct tare_runner_options){.events = known->event}) < 0)
        return NAN;
    struct tare_launch launch = {.argv = (char *[]){self, "doctor", "--spin", rounds, NULL},
                                 .fds = {-1, -1, -1}};
    struct tare_profile *profile = NULL;
    runner->run(runner, &launch, &(struct tare_outcome){0}, &profile);
    runner->close(runner);
    return profile ? total_of(profile, known->event) : NAN;
}

static void judge(json_t *rows, const char *check, bool right, const char *result)
{
    static bool advised;
    tare_doctor_add(rows, check, right ? TARE_HEALTH_OK : TARE_HEALTH_FAILED,
                    right || advised
                        ? NULL
                        : "Do not trust these counts, and please report this result. Some "
                          "hypervisors offer counters that do not work; 'tare stat --simulate' "
                          "needs none.",
                    "%s", result);
    advised |= !right;
}

/* Twice the work less once the work leaves out what reading costs. The median of a few tries
 * leaves out interrupts and moves between cores. */
static void check(json_t *rows, const char *name, struct known known, way *count,
                  enum tare_health if_uncounted)
{
    double tries[TRIES], truth = (double)known.units * known.each;
    size_t counted = 0;
    for (int try = 0; try < TRIES; try++) {
        double once = count(&known, known.units);
        tries[counted] = count(&known, 2 * known.units) - once;
        counted += !isnan(tries[counted]);
    }
    double read = counted ? tare_median(tries, counted) : NAN;
    char result[96];
    snprintf(result, sizeof result, "%.0f %s read %.0f", truth, known.what, read);
    if (!counted)
        tare_doctor_add(rows, name, if_uncounted, NULL, "not tested: %s", tare_last_error());
    else
        judge(rows, name, fabs(read - truth) <= truth * known.tolerance, result);
}

static void check_core_types(json_t *rows, struct known known)
{
    struct tare_core_types cores = {0};
    struct tare_cpus allowed, cpus;
    if (tare_core_types_find(&cores) < 2 || sched_getaffinity(0, sizeof allowed, allowed.sets) < 0)
        return;
    for (int i = 0; i < cores.count; i++) {
        char list[256];
        tare_sysfs_text(list, sizeof list, TARE_PMU_DIRECTORY "/%s/cpus", cores.items[i].name);
        if (tare_cpus_parse(&cpus, list) == 0 && sched_setaffinity(0, sizeof cpus, cpus.sets) == 0)
            check(rows, cores.items[i].name, known, as_usual, TARE_HEALTH_WARNING);
    }
    sched_setaffinity(0, sizeof allowed, allowed.sets);
}

/* More copies of the event than there are counters. One 95% interval in twenty should miss. */
static void check_multiplexing(json_t *rows, const struct known *known)
{
    char events[COPIES * 48] = "", result[96];
    const char *modifier = strchr(known->event, ':');
    for (int i = 0; i < COPIES; i++)
        snprintf(events + strlen(events), 48, "%sinstructions/name=copy%d/%s", i ? "," : "", i,
                 modifier ? modifier + 1 : "");
    struct tare_counters_options options = {.size = sizeof options, .events = events};
    struct tare_counters *set = NULL;
    struct tare_snapshot *before = NULL, *after = NULL;
    int counted = 0, held = 0;
    double truth = 2.0 * SHARED_ROUNDS, slack = truth * known->tolerance, worst = 0;
    if (!tare_counters_open(&set, &options) && !tare_snapshot_new(&before, set) &&
        !tare_snapshot_new(&after, set) && !tare_snapshot_take(before)) {
        tare_spin(SHARED_ROUNDS);
        tare_snapshot_take(after);
    }
    for (int i = 0; after && i < COPIES; i++) {
        struct tare_count count = {.size = sizeof count};
        if (tare_snapshot_subtract(after, before, i, &count) < 0)
            continue;
        counted++;
        held += count.low - slack <= truth && truth <= count.high + slack;
        worst = fmax(worst, fabs(count.value / truth - 1));
    }
    tare_snapshot_free(before);
    tare_snapshot_free(after);
    tare_counters_close(set);
    snprintf(result, sizeof result,
             "%d of %d intervals hold the answer; the worst is off by %.2f%%", held, counted,
             100 * worst);
    if (counted)
        judge(rows, "multiplexed", 2 * held >= counted, result);
    else
        tare_doctor_add(rows, "multiplexed", TARE_HEALTH_NOTE, NULL, "not tested: %s",
                        tare_last_error());
}

/* Where the kernel cannot be left out, a timer interrupt adds a few thousand instructions. */
static struct known known_for(const char *event)
{
    if (!event || !TARE_HAS_SPIN)
        return (struct known){"page-faults:u", "page faults", touch_pages, 1000, 1, 0};
    return (struct known){event, "instructions", spin, 500000, 2, strchr(event, ':') ? 1e-3 : 0.02};
}

void tare_doctor_every_path(json_t *rows, const char *event)
{
    struct known known = known_for(event), longer = known, branches = known;
    check(rows, "user-space", known, in_user_space, TARE_HEALTH_NOTE);
    check(rows, "read", known, by_read, TARE_HEALTH_WARNING);
    /* Starting a thread or a program does not cost the same each time. */
    longer.units *= 10;
    longer.tolerance += 0.002;
    check(rows, "new-thread", longer, in_new_thread, TARE_HEALTH_WARNING);
    if (known.work != spin)
        return;
    check(rows, "command", longer, in_command, TARE_HEALTH_WARNING);
    check_core_types(rows, known);
    branches.event = strchr(event, ':') ? "branches:u" : "branches";
    branches.what = "branches";
    branches.each = 1;
    check(rows, "branches", branches, as_usual, TARE_HEALTH_NOTE);
    check_multiplexing(rows, &longer);
}

static void check_read_path(json_t *rows, const char *event, bool has_pmu)
{
    struct tare_counters *set;
    struct tare_snapshot *snapshot = NULL;
    struct tare_counters_options options = {.size = sizeof options, .events = event};
    if (tare_counters_open(&set, &options) == 0 && !tare_counters_unavailable(set, 0) &&
        tare_snapshot_new(&snapshot, set) == 0) {
        int64_t least = INT64_MAX;
        for (int try = 0; try < TRIES; try++) {
            int64_t start = tare_clock_ns(CLOCK_MONOTONIC);
            for (int i = 0; i < TIMED_SNAPSHOTS; i++)
                tare_snapshot_take(snapshot);
            int64_t took = tare_clock_ns(CLOCK_MONOTONIC) - start;
            least = took < least ? took : least;
        }
        bool direct = tare_set_reads_directly(set);
        const char *advice =
            set->events->items[0].core_types > 1
                ? "A mapped page covers one core type, so a hybrid CPU needs read()."
                : "Reading in user space is far cheaper, unless a hypervisor traps "
                  "it. It needs 'sudo sysctl kernel.perf_user_access=1' on arm64, or 1 "
                  "in /sys/bus/event_source/devices/cpu/rdpmc on x86.";
        tare_doctor_add(rows, "read-path", direct ? TARE_HEALTH_OK : TARE_HEALTH_NOTE,
                        direct || !has_pmu ? NULL : advice, "%s, %d ns for a snapshot of %s",
                        direct ? "user space" : "read()", (int)(least / TIMED_SNAPSHOTS), event);
    }
    tare_snapshot_free(snapshot);
    tare_counters_close(set);
}

void tare_doctor_usual_path(json_t *rows, const char *event)
{
    check_read_path(rows, event ? event : "page-faults:u", event);
    check(rows, "self-test", known_for(event), as_usual, TARE_HEALTH_WARNING);
}
