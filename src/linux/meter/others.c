#include "linux/meter/others.h"

#include "base/array.h"
#include "linux/events/sysfs.h"
#include "linux/meter/newcomers.h"
#include "linux/meter/state.h"
#include "linux/reader/columns.h"
#include "linux/reader/timer.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_NEWCOMERS = 512 };

struct tare_others {
    const struct tare_event *events;
    int count;
    bool may_open, outdated; /* threads have come or gone since the meter opened */
    struct tare_meter *meter;
    int places[TARE_MAX_EVENTS]; /* among the meter's events, or -1 */
    struct tare_newcomers newcomers;
    struct tare_others_span *spans;
    struct tare_meter_reading *latest;
    char failure[120];
};

struct tare_others_span {
    struct tare_others_span *next;
    struct tare_meter_reading *reading; /* NULL without counters */
    int64_t accounts[TARE_MAX_EVENTS];
    struct tare_newcomer *newcomers; /* their `counts` are those of this span */
    size_t newcomer_count;
    bool newcomers_missed;
};

struct tare_others *tare_others_new(const struct tare_event *events, int count, bool may_open)
{
    struct tare_others *others = calloc(1, sizeof *others);
    if (others)
        *others = (struct tare_others){
            .events = events, .count = count, .may_open = may_open, .outdated = true};
    return others;
}

static void detach(struct tare_others *others)
{
    free(others->newcomers.items);
    others->newcomers = (struct tare_newcomers){0};
    tare_meter_close(others->meter);
    tare_meter_reading_free(others->latest);
    others->meter = NULL;
    others->latest = NULL;
}

void tare_others_free(struct tare_others *others)
{
    if (!others)
        return;
    while (others->spans)
        tare_others_abandon(others, others->spans);
    detach(others);
    free(others);
}

static int open_meter(struct tare_others *others)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t descriptors = 0;
    struct tare_listing *tasks = tare_sysfs_directory("/proc/self/task");
    while (tare_sysfs_next(tasks))
        descriptors += (rlim_t)others->count + 1;
    if (descriptors > limit.rlim_cur / 2)
        return tare_fail(EMFILE, "counters on every thread would take over half of 'ulimit -n'");

    struct tare_events *events = calloc(1, sizeof *events);
    if (!events)
        return tare_no_memory();
    events->count = others->count;
    memcpy(events->items, others->events, (size_t)others->count * sizeof *others->events);
    struct tare_meter_options options = {
        .ids = &(pid_t){getpid()}, .id_count = 1, .guest = true, .skips_idle = true};
    int result = tare_meter_open(&others->meter, events, &options);
    free(events);
    return result;
}

static int place_in_meter(const struct tare_meter *meter, const struct tare_event *event)
{
    for (int i = 0; meter && i < meter->events.count; i++)
        if (tare_event_opens(&meter->events.items[i]) &&
            !strcmp(meter->events.items[i].name, event->name))
            return i;
    return -1;
}

void tare_others_attach(struct tare_others *others)
{
    if (others->spans || !others->outdated)
        return;
    detach(others);
    others->outdated = false;
    if (others->may_open && open_meter(others) < 0)
        snprintf(others->failure, sizeof others->failure, "%s", tare_last_error());
    if (others->meter && !others->meter->bundle_count)
        detach(others);
    if (others->meter && others->meter->doubtful)
        strcpy(others->failure, "threads started while the counters were being opened");
    for (int i = 0; i < others->count; i++)
        others->places[i] = place_in_meter(others->meter, &others->events[i]);
}

const char *tare_others_failure(const struct tare_others *others)
{
    return others->failure;
}

static void add_to_span(struct tare_others_span *span, const struct tare_newcomer *thread)
{
    size_t place = 0;
    while (place < span->newcomer_count && span->newcomers[place].tid != thread->tid)
        place++;
    if (place == span->newcomer_count &&
        (place == MOST_NEWCOMERS || TARE_APPEND(span->newcomers, span->newcomer_count,
                                                (struct tare_newcomer){.tid = thread->tid}) < 0)) {
        span->newcomers_missed = true;
        return;
    }
    memcpy(span->newcomers[place].name, thread->name, sizeof thread->name);
    for (int account = 0; account < TARE_ACCOUNTS; account++)
        span->newcomers[place].counts[account] += thread->growth[account];
}

static bool has_counters(const struct tare_meter *meter, pid_t tid)
{
    for (int i = 0; meter && i < meter->post_count; i++)
        if (meter->posts[i].tid == tid)
            return true;
    return meter && tid == meter->sampler_tid;
}

static void find_newcomers(struct tare_others *others)
{
    struct tare_meter *meter = others->meter;
    struct tare_newcomers *newcomers = &others->newcomers;
    int known = 0;
    tare_newcomers_begin(newcomers);
    struct tare_listing *tasks = tare_sysfs_directory("/proc/self/task");
    newcomers->missed = !tasks;
    for (const char *name; (name = tare_sysfs_next(tasks));) {
        pid_t tid = (pid_t)strtol(name, NULL, 10);
        if (has_counters(meter, tid))
            known++;
        else
            tare_newcomers_see(newcomers, tid);
    }
    others->outdated = meter && tasks && (newcomers->live || known < meter->post_count);

    for (struct tare_others_span *span = others->spans; span; span = span->next) {
        span->newcomers_missed |= newcomers->missed;
        for (size_t i = 0; i < newcomers->count; i++)
            if (newcomers->items[i].growth[TARE_ACCOUNT_CPU_TIME] ||
                newcomers->items[i].growth[TARE_ACCOUNT_FAULTS])
                add_to_span(span, &newcomers->items[i]);
    }
}

/* After a reading: notes which threads' counters hold the counts of others too. */
static void follow_threads(struct tare_others *others)
{
    struct tare_meter *meter = others->meter;
    if (!meter) {
        find_newcomers(others);
        return;
    }
    pthread_mutex_lock(&meter->lock);
    bool changed = false;
    for (int i = 0; i < meter->post_count; i++)
        changed |= meter->posts[i].activity.eventful || meter->posts[i].activity.is_parent;
    if (changed)
        find_newcomers(others);
    const struct tare_newcomers *found = &others->newcomers;
    for (int i = 0; changed && i < meter->post_count; i++) {
        struct tare_activity *activity = &meter->posts[i].activity;
        activity->is_parent |=
            activity->forked || (activity->eventful && (found->fresh || found->missed));
        activity->parent_at = activity->is_parent ? meter->readings : activity->parent_at;
        activity->unread |= activity->is_parent || activity->eventful;
        activity->is_parent &= found->live || found->missed;
        activity->eventful = activity->forked = false;
    }
    pthread_mutex_unlock(&meter->lock);
}

/* For the events that have no counters: the whole process's account, less the calling thread's. */
static void read_accounts(const struct tare_others *others, int64_t *values)
{
    struct rusage process, thread;
    bool has_usage = false;
    for (int i = 0; i < others->count; i++) {
        const struct tare_event *event = &others->events[i];
        int way = others->places[i] < 0 ? tare_way_without_counters(event) : -1;
        values[i] = TARE_ABSENT;
        if (way == TARE_WAY_CPU_TIME) {
            values[i] =
                tare_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - tare_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        } else if (way >= 0) {
            has_usage = has_usage || (getrusage(RUSAGE_SELF, &process) == 0 &&
                                      getrusage(RUSAGE_THREAD, &thread) == 0);
            if (has_usage)
                values[i] = tare_usage_count(&process, event) - tare_usage_count(&thread, event);
        }
    }
}

static bool take_reading(struct tare_others *others, struct tare_meter_reading **reading,
                         int64_t *accounts)
{
    bool good = others->meter && tare_meter_read(others->meter, reading) == 0;
    /* First, since asking for a running thread's time brings the process's account up to date. */
    follow_threads(others);
    read_accounts(others, accounts);
    if (others->meter && !good) {
        snprintf(others->failure, sizeof others->failure, "%s", tare_last_error());
        others->outdated = true;
    }
    return good;
}

struct tare_others_span *tare_others_begin(struct tare_others *others)
{
    struct tare_others_span *span = calloc(1, sizeof *span);
    if (!span)
        return NULL;
    if (!take_reading(others, &span->reading, span->accounts)) {
        tare_meter_reading_free(span->reading);
        span->reading = NULL;
    }
    span->next = others->spans;
    return others->spans = span;
}

void tare_others_abandon(struct tare_others *others, struct tare_others_span *span)
{
    struct tare_others_span **link = &others->spans;
    while (*link && *link != span)
        link = &(*link)->next;
    *link = span->next;
    tare_meter_reading_free(span->reading);
    free(span->newcomers);
    free(span);
}

/* A span at its end. */
struct ending {
    const struct tare_others *others;
    const struct tare_others_span *span;
    struct tare_others_result *result;
    const int64_t *own;
    pid_t caller;
    bool caller_has_counters, newcomers_known;
};

/* The two are read a moment apart, so the difference can be a little below 0. */
static int64_t beyond(int64_t whole, int64_t part)
{
    if (whole == TARE_ABSENT || part == TARE_ABSENT)
        return TARE_ABSENT;
    return whole > part ? whole - part : 0;
}

static bool was_parent(const struct ending *ending, const struct tare_post *post)
{
    return post->activity.parent_at > ending->span->reading->order;
}

/* Takes the newcomers' accounts out of the row of all that the caller started. What they leave
 * unexplained, beyond the drift between the two ways of counting, is from threads that ended. */
static void split_started(const struct ending *ending, struct tare_other_share *started)
{
    struct tare_other_share ended = {.tid = TARE_ABSENT, .name = "threads that ended"};
    bool any_ended = false;
    for (int i = 0; i < ending->others->count; i++) {
        int account = tare_account_of(&ending->others->events[i]);
        ended.counts[i] = account < 0 ? TARE_ABSENT : started->counts[i];
        if (ended.counts[i] == TARE_ABSENT)
            continue;
        for (size_t j = 0; j < ending->span->newcomer_count; j++)
            ended.counts[i] = beyond(ended.counts[i], ending->span->newcomers[j].counts[account]);
        /* task-clock has the time that a hypervisor took, and the account does not. */
        any_ended |=
            ended.counts[i] > started->counts[i] / (account == TARE_ACCOUNT_FAULTS ? 50 : 4);
        started->counts[i] = TARE_ABSENT;
    }
    if (any_ended)
        ending->result->take_share(&ended, ending->result->context);
}

static void add_post(const struct ending *ending, int place)
{
    const struct tare_others *others = ending->others;
    const struct tare_post *post = &others->meter->posts[place];
    bool is_caller = post->tid == ending->caller, is_parent = was_parent(ending, post), ran = false;
    if (post->activity.read_at <= ending->span->reading->order || (is_caller && !is_parent))
        return;
    struct tare_other_share share = {.tid = is_parent ? TARE_ABSENT : post->tid};
    if (!is_parent)
        memcpy(share.name, post->name, sizeof post->name);
    else if (is_caller)
        strcpy(share.name, "threads started inside");
    else
        snprintf(share.name, sizeof share.name, "%d and threads it started", post->tid);
    for (int i = 0; i < others->count; i++) {
        int64_t *total = &ending->result->counts[i];
        share.counts[i] = TARE_ABSENT;
        if (others->places[i] < 0)
            continue;
        struct tare_estimator part = tare_meter_between(others->meter, ending->span->reading,
                                                        others->latest, place, others->places[i]);
        int64_t count = part.running < part.enabled
                            ? TARE_ABSENT
                            : beyond((int64_t)part.count, is_caller ? ending->own[i] : 0);
        *total = tare_add_or_absent(*total, count);
        ran |= part.enabled > 0;
        share.counts[i] = count;
    }
    if (is_parent && ending->newcomers_known)
        split_started(ending, &share);
    bool says_more = !is_parent;
    for (int i = 0; i < others->count; i++)
        says_more |= share.counts[i] > 0 && ending->caller_has_counters;
    if (ran && says_more)
        ending->result->take_share(&share, ending->result->context);
}

static void add_newcomers(const struct ending *ending)
{
    const struct tare_others *others = ending->others;
    for (size_t i = 0; i < ending->span->newcomer_count; i++) {
        const struct tare_newcomer *thread = &ending->span->newcomers[i];
        struct tare_other_share share = {.tid = thread->tid};
        memcpy(share.name, thread->name, sizeof thread->name);
        for (int j = 0; j < others->count; j++) {
            int account = tare_account_of(&others->events[j]);
            share.counts[j] = account < 0 ? TARE_ABSENT : thread->counts[account];
        }
        if (thread->tid != ending->caller)
            ending->result->take_share(&share, ending->result->context);
    }
}

/* They can be taken out of their parent's counts only if that is the caller. */
static bool knows_newcomers(const struct ending *ending)
{
    const struct tare_others *others = ending->others;
    bool known = ending->span->newcomer_count && !ending->span->newcomers_missed;
    for (int i = 0; i < others->meter->post_count; i++)
        known &= others->meter->posts[i].tid == ending->caller ||
                 !was_parent(ending, &others->meter->posts[i]);
    return known;
}

static void add_counters(struct ending *ending)
{
    const struct tare_others *others = ending->others;
    struct tare_others_result *result = ending->result;
    ending->caller_has_counters = has_counters(others->meter, ending->caller);
    ending->newcomers_known = knows_newcomers(ending);
    for (int place = 0; place < others->meter->post_count; place++)
        add_post(ending, place);
    for (int i = 0; i < others->count; i++) {
        if (others->places[i] < 0)
            continue;
        int64_t *count = &result->counts[i];
        if (!ending->caller_has_counters)
            *count = beyond(*count, ending->own[i]);
        if (*count == TARE_ABSENT || ending->own[i] == TARE_ABSENT)
            result->whole[i] = tare_meter_total(others->meter, ending->span->reading,
                                                others->latest, others->places[i]);
    }
}

void tare_others_end(struct tare_others *others, struct tare_others_span *span, const int64_t *own,
                     struct tare_others_result *result)
{
    int64_t accounts[TARE_MAX_EVENTS] = {0};
    bool counted = take_reading(others, &others->latest, accounts) && span->reading;
    struct ending ending = {.others = others,
                            .span = span,
                            .result = result,
                            .own = own,
                            .caller = gettid(),
                            .newcomers_known = !others->meter};
    for (int i = 0; i < others->count; i++) {
        result->whole[i] = tare_unavailable("it could not be counted on every thread");
        result->counts[i] = others->places[i] >= 0 && counted ? 0 : TARE_ABSENT;
        if (accounts[i] != TARE_ABSENT)
            result->counts[i] = beyond(accounts[i], span->accounts[i]);
    }
    if (counted) {
        pthread_mutex_lock(&others->meter->lock);
        add_counters(&ending);
        pthread_mutex_unlock(&others->meter->lock);
    }
    if (ending.newcomers_known)
        add_newcomers(&ending);
    tare_others_abandon(others, span);
}
