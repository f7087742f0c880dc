#include "linux/counters/set.h"

#include "analysis/audit/audit.h"
#include "analysis/metrics/metrics.h"
#include "base/error.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEFAULT_EVENTS                                                         \
    "wall-time,task-clock,page-faults,context-switches,{instructions,cycles}," \
    "{branches,branch-misses},{cache-references,cache-misses}"

struct tare_snapshot {
    struct tare_counters *set;
    uint64_t set_serial;
    uint64_t order; /* grows with each snapshot taken; 0 if this one holds nothing */
    struct tare_meter_reading *reading;
    struct tare_local_reading local;

    /* The shares of the span that ends here and starts at `shares_from`. */
    struct tare_share *shares;
    int share_count;
    uint64_t shares_from;
};

/* Thread ids and pthread_t values are used again; these are not. */
static __thread uint64_t thread_serial;

static uint64_t next_serial(void)
{
    static uint64_t last;
    return __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}

static void forget_thread(void)
{
    thread_serial = 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_thread);
}

static uint64_t name_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (!thread_serial)
        thread_serial = next_serial();
    return thread_serial;
}

/* A caller built against a later header may leave the fields that it alone knows at 0. */
static int complete(struct tare_counters_options *full, const struct tare_counters_options *given)
{
    *full = (struct tare_counters_options){.size = sizeof *full};
    if (!given)
        return 0;
    if (given->size < sizeof *full)
        return tare_fail(EINVAL, "set the options' size field to their sizeof");
    for (size_t i = sizeof *full; i < given->size; i++)
        if (((const char *)given)[i])
            return tare_fail(E2BIG, "the options use a field that this libtare does not have");
    *full = *given;
    if ((unsigned)full->target > TARE_TARGET_CPUS)
        return tare_fail(EINVAL, "%d is not a target", (int)full->target);
    bool takes_id = full->target == TARE_TARGET_PROCESS || full->target == TARE_TARGET_THREAD;
    if (full->id && !takes_id)
        return tare_fail(EINVAL, "id needs TARE_TARGET_PROCESS or TARE_TARGET_THREAD");
    if (full->cpus && full->target != TARE_TARGET_CPUS)
        return tare_fail(EINVAL, "cpus needs TARE_TARGET_CPUS");
    return 0;
}

enum tare_meter_target tare_set_target(const struct tare_counters_options *options)
{
    if (options->target == TARE_TARGET_CPUS)
        return TARE_METER_CPUS;
    return options->target == TARE_TARGET_PROCESS ? TARE_METER_PROCESSES : TARE_METER_THREADS;
}

int tare_set_plan(struct tare_events **events, struct tare_counters_options *full,
                  const struct tare_counters_options *options)
{
    *events = NULL;
    int result = complete(full, options);
    if (result < 0)
        return result;
    struct tare_events *made = *events = malloc(sizeof *made);
    if (!made)
        return tare_fail(ENOMEM, "out of memory");
    made->count = 0;
    result =
        tare_events_parse(made, full->events ? full->events : DEFAULT_EVENTS, TARE_PRIVILEGE_ALL);
    if (result < 0)
        return result;
    for (int i = 0; i < made->count; i++)
        made->items[i].optional = !full->events;
    tare_meter_prepare(made, tare_set_target(full), full->shares != 0);
    return 0;
}

static int open_local(struct tare_counters *set, const struct tare_events *events)
{
    int result = tare_local_open(&set->local, events);
    if (result == 0)
        set->events = &set->local->events;
    return result;
}

static int open_meter(struct tare_counters *set, const struct tare_events *events,
                      const struct tare_counters_options *options)
{
    pid_t id = options->id;
    if (!id)
        id = options->target == TARE_TARGET_PROCESS ? getpid() : (pid_t)syscall(SYS_gettid);
    int result = tare_meter_open(&set->meter, events,
                                 &(struct tare_meter_options){.target = tare_set_target(options),
                                                              .ids = &id,
                                                              .id_count = 1,
                                                              .cpus = options->cpus,
                                                              .per_thread = options->shares != 0,
                                                              .guest = true,
                                                              .planned = true});
    if (result == 0)
        set->events = tare_meter_events(set->meter);
    return result;
}

int tare_set_open(struct tare_counters **set, const struct tare_events *events,
                  const struct tare_counters_options *options)
{
    struct tare_counters *made = calloc(1, sizeof *made);
    if (!made)
        return tare_fail(ENOMEM, "out of memory");
    made->options = *options;
    made->options.events = made->options.cpus = NULL;
    made->serial = next_serial();
    if (options->target == TARE_TARGET_CALLING_THREAD)
        made->thread = name_thread();
    bool fits = events->turns <= 1 && !events->crowded;
    int result = made->thread && fits && !options->shares ? open_local(made, events)
                                                          : open_meter(made, events, options);
    if (result < 0)
        free(made);
    else
        *set = made;
    return result;
}

int tare_counters_open(struct tare_counters **set, const struct tare_counters_options *options)
{
    struct tare_counters_options full;
    struct tare_events *events;
    *set = NULL;
    int result = tare_set_plan(&events, &full, options);
    if (result == 0)
        result = tare_set_open(set, events, &full);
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

static const struct tare_event *event_at(const struct tare_counters *set, int counter)
{
    return set && counter >= 0 && counter < set->events->count ? &set->events->items[counter]
                                                               : NULL;
}

const char *tare_counters_name(const struct tare_counters *set, int counter)
{
    const struct tare_event *event = event_at(set, counter);
    return event ? event->name : NULL;
}

const char *tare_counters_unavailable(const struct tare_counters *set, int counter)
{
    const struct tare_event *event = event_at(set, counter);
    if (!event)
        return "the set has no such counter";
    return event->obstacle ? event->reason : NULL;
}

int tare_snapshot_new(struct tare_snapshot **snapshot, struct tare_counters *set)
{
    *snapshot = NULL;
    if (!set)
        return tare_fail(EINVAL, "the set of counters is not open");
    struct tare_snapshot *made = malloc(sizeof *made);
    /* Touched now, so that taking it causes no page fault. */
    if (made)
        explicit_bzero(made, sizeof *made);
    if (!made || (set->meter && !(made->reading = tare_meter_reading_new(set->meter)))) {
        free(made);
        return tare_fail(ENOMEM, "out of memory");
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

int tare_snapshot_take(struct tare_snapshot *snapshot)
{
    if (!snapshot)
        return tare_fail(EINVAL, "the snapshot was not made");
    const struct tare_counters *set = snapshot->set;
    snapshot->order = snapshot->shares_from = 0;
    if (set->thread && set->thread != thread_serial)
        return tare_fail(EPERM, "these counters belong to the thread that opened them");
    if (set->local) {
        snapshot->order = tare_local_read(set->local, &snapshot->local);
        return 0;
    }
    int result = tare_meter_read(set->meter, &snapshot->reading);
    if (result == 0)
        snapshot->order = tare_meter_reading_order(snapshot->reading);
    return result;
}

int tare_snapshot_take_end(struct tare_snapshot *snapshot)
{
    const struct tare_counters *set = snapshot->set;
    if (!set->local || set->thread != thread_serial)
        return tare_snapshot_take(snapshot);
    snapshot->order = tare_local_read_end(set->local, &snapshot->local);
    return 0;
}

static int check_span(const struct tare_snapshot *after, const struct tare_snapshot *before)
{
    if (!after || !before || !after->order || !before->order)
        return tare_fail(EINVAL, "a snapshot was not taken, or taking it failed");
    if (after->set_serial != before->set_serial)
        return tare_fail(EINVAL, "the snapshots are of different sets");
    if (after->order < before->order)
        return tare_fail(EINVAL, "the snapshots are in the wrong order: the later comes first");
    return 0;
}

struct tare_estimate tare_set_total(const struct tare_snapshot *after,
                                    const struct tare_snapshot *before, int event)
{
    if (after->set->local)
        return tare_local_total(after->set->local, &before->local, &after->local, event);
    return tare_meter_total(after->set->meter, before->reading, after->reading, event);
}

/* Leaves `count` without a number, so that a caller who ignores an error cannot use an old one. */
static int begin_count(struct tare_count *count, const struct tare_snapshot *after,
                       const struct tare_snapshot *before, int counter)
{
    if (count->size < sizeof *count)
        return tare_fail(EINVAL, "set the count's size field to its sizeof");
    *count = (struct tare_count){count->size, NAN, NAN, NAN, 0, "unavailable", "the call failed"};
    int result = check_span(after, before);
    if (result == 0 && !event_at(after->set, counter))
        return tare_fail(EINVAL, "the set has no counter %d", counter);
    return result;
}

static int end_count(struct tare_count *count, struct tare_estimate estimate, const char *name)
{
    count->status = tare_status_names[estimate.status];
    count->reason = estimate.reason;
    count->coverage = estimate.coverage;
    if (estimate.status == TARE_STATUS_UNAVAILABLE)
        return tare_fail(ENODATA, "%s is unavailable: %s", name, estimate.reason);
    count->value = (double)estimate.total;
    count->low = (double)estimate.low;
    count->high = (double)estimate.high;
    return 0;
}

int tare_snapshot_subtract(const struct tare_snapshot *after, const struct tare_snapshot *before,
                           int counter, struct tare_count *count)
{
    int result = begin_count(count, after, before, counter);
    return result < 0 ? result
                      : end_count(count, tare_set_total(after, before, counter),
                                  tare_counters_name(after->set, counter));
}

int tare_snapshot_share(struct tare_snapshot *after, const struct tare_snapshot *before, int share,
                        int counter, int *id, struct tare_count *count)
{
    int result = begin_count(count, after, before, counter);
    if (result < 0)
        return result;
    if (!after->set->options.shares)
        return tare_fail(EINVAL, "the set was opened without shares");
    if (after->shares_from != before->order) {
        free(after->shares);
        after->share_count =
            tare_meter_shares(after->set->meter, before->reading, after->reading, &after->shares);
        after->shares_from = after->share_count < 0 ? 0 : before->order;
    }
    if (after->share_count < 0)
        return after->share_count;
    if (share < 0 || share >= after->share_count)
        return tare_fail(ENOENT, "there are %d shares", after->share_count);
    const struct tare_share *found = &after->shares[share];
    if (id)
        *id = found->cpu >= 0 ? found->cpu : found->tid;
    return end_count(count, found->counts[counter], tare_counters_name(after->set, counter));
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
    return tare_fail(ENOMEM, "out of memory");
}

static void add_local_scope(const struct tare_snapshot *after, const struct tare_snapshot *before,
                            const char *name, struct tare_profile *profile)
{
    const struct tare_events *events = after->set->events;
    struct tare_scope *scope = tare_scope_add(profile, NULL, TARE_KIND_REGION, name);
    if (!scope)
        return;
    scope->count = 1;
    for (int i = 0; i < events->count; i++)
        tare_span_counter(profile, scope, &events->items[i], TARE_COVERS_THREAD,
                          tare_set_total(after, before, i));
}

int tare_snapshot_profile(const struct tare_snapshot *after, const struct tare_snapshot *before,
                          const char *name, struct tare_profile **profile)
{
    *profile = NULL;
    int result = check_span(after, before);
    if (result < 0)
        return result;
    const struct tare_counters *set = after->set;
    name = name ? name : "span";
    *profile = tare_profile_new();
    if (*profile && set->local)
        add_local_scope(after, before, name, *profile);
    else if (*profile)
        tare_meter_scope(set->meter, before->reading, after->reading, *profile, TARE_KIND_REGION,
                         name);
    return tare_set_finish(profile, set->events);
}

bool tare_set_reads_directly(const struct tare_counters *set)
{
    return set->local && !set->local->reader.polls;
}
