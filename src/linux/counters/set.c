#include "linux/counters/set.h"

#include "analysis/audit/audit.h"
#include "analysis/metrics/metrics.h"
#include "base/arguments.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEFAULT_EVENTS                                                         \
    "wall-time,task-clock,page-faults,context-switches,{instructions,cycles}," \
    "{branches,branch-misses},{cache-references,cache-misses}"

/* Holds a thread's serial. Thread ids and pthread_t values are used again; serials are not. */
static pthread_key_t thread_key;
static int key_error;

static uint64_t next_serial(void)
{
    static uint64_t last;
    return __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}

static void forget_thread(void)
{
    pthread_setspecific(thread_key, NULL);
}

/* The program's own destructors may still take a snapshot. */
static void keep_serial(void *serial)
{
    pthread_setspecific(thread_key, serial);
}

static void make_key(void)
{
    key_error =
        pthread_key_create(&thread_key, keep_serial) ?: pthread_atfork(NULL, NULL, forget_thread);
}

static int name_thread(void **serial)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    *serial = key_error ? NULL : pthread_getspecific(thread_key) ?: (void *)(uintptr_t)next_serial();
    int error = key_error ?: pthread_setspecific(thread_key, *serial);
    return error ? tare_fail(error, "cannot tell threads apart: %s", strerror(error)) : 0;
}

static bool is_another_threads(const struct tare_counters *set)
{
    return set->thread && set->thread != pthread_getspecific(thread_key);
}

enum tare_meter_target tare_set_target(const struct tare_counters_options *options)
{
    if (options->target == TARE_TARGET_CPUS)
        return TARE_METER_CPUS;
    return options->target == TARE_TARGET_PROCESS ? TARE_METER_PROCESSES : TARE_METER_THREADS;
}

int tare_set_plan(struct tare_events **events, const struct tare_counters_options *options)
{
    struct tare_events *made = *events = malloc(sizeof *made);
    if (!made)
        return tare_no_memory();
    made->count = 0;
    int result = tare_events_parse(made, options->events ? options->events : DEFAULT_EVENTS,
                                   TARE_PRIVILEGE_ALL);
    if (result < 0)
        return result;
    for (int i = 0; i < made->count; i++) {
        made->items[i].optional = !options->events;
        made->items[i].groups = 0; /* callers number the counters, so none may gain a copy */
    }
    tare_meter_prepare(made, tare_set_target(options), options->shares != 0);
    return 0;
}

static int open_meter(struct tare_counters *set, const struct tare_events *events,
                      const struct tare_counters_options *options)
{
    pid_t id = options->id;
    if (!id)
        id = options->target == TARE_TARGET_PROCESS ? getpid() : (pid_t)syscall(SYS_gettid);
    /* The kernel's time in reading idle threads would be scaled up as if it were the program's. */
    bool skips_idle = options->target == TARE_TARGET_PROCESS && id == getpid() &&
                      (events->turns > 1 || events->crowded);
    return tare_meter_open(&set->meter, events,
                           &(struct tare_meter_options){.target = tare_set_target(options),
                                                        .ids = &id,
                                                        .id_count = 1,
                                                        .cpus = options->cpus,
                                                        .per_thread = options->shares != 0,
                                                        .guest = true,
                                                        .skips_idle = skips_idle,
                                                        .planned = true});
}

int tare_set_open(struct tare_counters **set, const struct tare_events *events,
                  const struct tare_counters_options *options)
{
    struct tare_counters *made = calloc(1, sizeof *made);
    if (!made)
        return tare_no_memory();
    made->options = *options;
    made->options.events = made->options.cpus = NULL;
    made->serial = next_serial();
    int result = options->target == TARE_TARGET_CALLING_THREAD ? name_thread(&made->thread) : 0;
    bool fits = events->turns <= 1 && !events->crowded;
    if (result == 0)
        result = made->thread && fits && !options->shares ? tare_local_open(&made->local, events)
                                                          : open_meter(made, events, options);
    if (result < 0) {
        free(made);
        return result;
    }
    made->events = made->local ? &made->local->events : tare_meter_events(made->meter);
    *set = made;
    return 0;
}

int tare_set_new(struct tare_counters **set, const struct tare_counters_options *options)
{
    struct tare_events *events = NULL;
    int result = tare_set_plan(&events, options) ?: tare_set_open(set, events, options);
    free(events);
    return result;
}

void tare_counters_close(struct tare_counters *set)
{
    if (!set)
        return;
    tare_local_close(set->local);
    tare_meter_close(set->meter);
    free(set);
}

int tare_snapshot_new(struct tare_snapshot **snapshot, struct tare_counters *set)
{
    TARE_NEED(snapshot);
    *snapshot = NULL;
    TARE_NEED(set);
    struct tare_snapshot *made = malloc(sizeof *made);
    /* Touched now, so that taking it causes no page fault. */
    if (made)
        explicit_bzero(made, sizeof *made);
    if (!made || (set->meter && !(made->reading = tare_meter_reading_new(set->meter)))) {
        free(made);
        return tare_no_memory();
    }
    made->set = set;
    made->set_serial = set->serial;
    *snapshot = made;
    return 0;
}

void tare_snapshot_free(struct tare_snapshot *snapshot)
{
    if (!snapshot)
        return;
    tare_meter_reading_free(snapshot->reading);
    free(snapshot->shares);
    free(snapshot);
}

int tare_set_read(struct tare_snapshot *snapshot)
{
    const struct tare_counters *set = snapshot->set;
    snapshot->order = snapshot->shares_from = 0;
    if (is_another_threads(set))
        return tare_fail(EPERM, "these counters belong to the thread that opened them");
    if (set->local) {
        snapshot->order = tare_local_read(set->local, &snapshot->local);
        return 0;
    }
    int result = tare_meter_read(set->meter, &snapshot->reading);
    if (result == 0)
        snapshot->order = snapshot->reading->order;
    return result;
}

int tare_set_read_end(struct tare_snapshot *snapshot)
{
    const struct tare_counters *set = snapshot->set;
    if (!set->local || is_another_threads(set))
        return tare_set_read(snapshot);
    snapshot->order = tare_local_read_end(set->local, &snapshot->local);
    return 0;
}

struct tare_estimate tare_set_total(const struct tare_snapshot *after,
                                    const struct tare_snapshot *before, int event)
{
    if (after->set->local)
        return tare_local_total(after->set->local, &before->local, &after->local, event);
    return tare_meter_total(after->set->meter, before->reading, after->reading, event);
}

int tare_set_finish(struct tare_profile **profile, const struct tare_events *events)
{
    if (*profile && !(*profile)->incomplete) {
        tare_host_describe(*profile);
        tare_events_explain(events->items, events->count, *profile);
        tare_metrics_apply(NULL, *profile);
        tare_audit(*profile);
    }
    if (*profile && !(*profile)->incomplete)
        return 0;
    tare_profile_free(*profile);
    *profile = NULL;
    return tare_no_memory();
}

bool tare_set_reads_directly(const struct tare_counters *set)
{
    return set->local && !set->local->reader.polls;
}
