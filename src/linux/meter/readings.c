/* Opening and closing a meter, and taking its readings. */
#include "linux/meter/meter.h"

#include "base/error.h"
#include "linux/meter/state.h"
#include "linux/reader/timer.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The kernel turns groups every 1 to 4 ms. With many threads, the sampler slows to stay cheap. */
enum { SUB_WINDOW_NS = 5000000, REST_PER_WORK = 20, BILLION = 1000000000 };

static int64_t now(void)
{
    return tare_clock_ns(CLOCK_MONOTONIC);
}

void tare_meter_prepare(struct tare_events *events, enum tare_meter_target target, bool per_thread)
{
    tare_events_check(events);
    for (int i = 0; i < events->count; i++) {
        struct tare_event *event = &events->items[i];
        bool foreign = event->kind != TARE_EVENT_PERF && event->kind != TARE_EVENT_WALL_TIME;
        if (event->optional && (foreign || event->obstacle == TARE_OBSTACLE_NO_SUCH_EVENT))
            tare_events_remove(events, i--);
        else if (foreign)
            tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT,
                                "tare has it only for the whole run of a command that it starts");
        else if (target == TARE_METER_CPUS && event->cpus[0] &&
                 event->obstacle == TARE_OBSTACLE_NO_SUCH_EVENT)
            event->obstacle = TARE_OBSTACLE_NONE;
    }
    tare_events_plan(events, per_thread && target == TARE_METER_PROCESSES ? 2 : 1);
}

/* Software events always run, and so can share a group. A group cannot span other PMUs. */
static bool share_a_group(const struct tare_event *one, const struct tare_event *other)
{
    if (one->needs_counter || other->needs_counter)
        return one->turn == other->turn;
    return one->attrs[0].type == PERF_TYPE_SOFTWARE && other->attrs[0].type == PERF_TYPE_SOFTWARE;
}

static void bundle_events(struct tare_meter *meter)
{
    const struct tare_event *events = meter->events.items;
    for (int i = 0; i < meter->events.count; i++) {
        struct tare_bundle *bundle = meter->bundles, *end = bundle + meter->bundle_count;
        if (!tare_event_opens(&events[i]))
            continue;
        while (bundle < end && (bundle->count == TARE_GROUP_MAX ||
                                !share_a_group(&events[bundle->places[0]], &events[i])))
            bundle++;
        meter->bundle_count += bundle == end;
        bundle->places[bundle->count++] = i;
    }
}

/* A pause drops counts and leaves the counters on: switching inherited ones races with fork. */
static int sample_gauge(struct tare_gauge *gauge, const struct tare_bundle *bundle,
                        struct tare_estimator *sums, bool kept, struct tare_turnover *turnover)
{
    struct tare_group_reading reading;
    int result = tare_group_read(&gauge->group, &reading);
    if (result < 0)
        return result;
    uint64_t enabled = tare_growth(&gauge->last.enabled, reading.enabled);
    uint64_t running = tare_growth(&gauge->last.running, reading.running);
    tare_turnover_see(turnover, &gauge->last, &reading);
    for (int i = 0; i < gauge->group.count; i++) {
        uint64_t count = tare_growth(&gauge->last.values[i], reading.values[i]);
        if (kept)
            tare_estimator_add(&sums[bundle->places[i]], count, running, enabled);
    }
    return 0;
}

static int sample_post(struct tare_meter *meter, int place, bool all)
{
    struct tare_post *post = &meter->posts[place];
    /* A child process, which counts too before Linux 5.13, is in no list of threads. */
    bool skips = meter->options.skips_idle && meter->bundle_count;
    if (!post->gauges ||
        (skips && !tare_activity_moved(&post->activity) && !meter->options.children))
        return 0;
    struct tare_estimator *sums = &meter->sums[(size_t)place * meter->events.count];
    int result = 0;
    for (int i = 0; result == 0 && i < meter->bundle_count; i++)
        if (all || meter->events.items[meter->bundles[i].places[0]].needs_counter)
            result = sample_gauge(&post->gauges[i], &meter->bundles[i], sums, !meter->paused,
                                  &post->turnover);
    uint64_t overlooked = tare_turnover_take(&post->turnover);
    for (int i = 0; overlooked && !meter->paused && i < meter->events.count; i++)
        sums[i].overlooked += overlooked;
    if (skips && all && result == 0)
        tare_activity_was_read(&post->activity, meter->readings + 1, post->gauges->last.enabled);
    return result;
}

/* Ends a sub-window. Between readings, only events that may be multiplexed need one. */
static int sample(struct tare_meter *meter, bool all)
{
    int result = 0;
    for (int place = 0; result == 0 && place < meter->post_count; place++)
        result = sample_post(meter, place, all);
    return result;
}

static void *keep_sampling(void *argument)
{
    struct tare_meter *meter = argument;
    pthread_mutex_lock(&meter->lock);
    meter->sampler_tid = (pid_t)syscall(SYS_gettid);
    pthread_cond_broadcast(&meter->wake);
    while (!meter->closing) {
        int64_t start = now();
        if (meter->counting)
            sample(meter, false);
        int64_t end = now(), rest = (end - start) * REST_PER_WORK;
        int64_t next = end + (rest > SUB_WINDOW_NS ? rest : SUB_WINDOW_NS);
        pthread_cond_timedwait(&meter->wake, &meter->lock,
                               &(struct timespec){next / BILLION, next % BILLION});
    }
    pthread_mutex_unlock(&meter->lock);
    return NULL;
}

/* It starts before the counters, so that it inherits none. Without it, estimates are withheld. */
static void start_sampler(struct tare_meter *meter)
{
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    int error = pthread_create(&meter->sampler, NULL, keep_sampling, meter);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    pthread_mutex_lock(&meter->lock);
    while (!error && !meter->sampler_tid)
        pthread_cond_wait(&meter->wake, &meter->lock);
    pthread_mutex_unlock(&meter->lock);
}

static struct tare_meter *new_meter(const struct tare_events *events,
                                    const struct tare_meter_options *options)
{
    size_t id_count = options->target == TARE_METER_CPUS ? 0 : (size_t)options->id_count;
    struct tare_meter *meter = calloc(1, sizeof *meter + id_count * sizeof(pid_t));
    if (!meter)
        return NULL;
    memcpy(&meter->events, events,
           offsetof(struct tare_events, items) + events->count * sizeof events->items[0]);
    meter->options = *options;
    meter->options.cpus = NULL;
    meter->options.id_count = (int)id_count;
    if (id_count)
        meter->options.ids = memcpy(meter + 1, options->ids, id_count * sizeof(pid_t));
    meter->owner = getpid();

    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&meter->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&meter->lock, NULL);
    return meter;
}

static int start(struct tare_meter *meter, const char *cpus)
{
    if (!meter->options.planned)
        tare_meter_prepare(&meter->events, meter->options.target, meter->options.per_thread);
    bundle_events(meter);
    if (meter->events.turns > 1 || meter->events.crowded)
        start_sampler(meter);
    int result = tare_meter_attach(meter, cpus);
    if (result < 0)
        return result;
    pthread_mutex_lock(&meter->lock);
    if (tare_meter_follows_threads(meter))
        result = tare_meter_greet_threads(meter);
    meter->counting = true;
    meter->opened = now();
    pthread_mutex_unlock(&meter->lock);
    return result;
}

int tare_meter_open(struct tare_meter **meter, const struct tare_events *events,
                    const struct tare_meter_options *options)
{
    *meter = NULL;
    if (options->target != TARE_METER_CPUS && options->id_count < 1)
        return tare_fail(EINVAL, "no process or thread is named");
    for (int i = 0; options->target != TARE_METER_CPUS && i < options->id_count; i++)
        if (options->ids[i] <= 0)
            return tare_fail(EINVAL, "%d is not the id of a process or thread", options->ids[i]);
    struct tare_meter *made = new_meter(events, options);
    int result = made ? start(made, options->cpus) : tare_no_memory();
    if (result < 0)
        tare_meter_close(made);
    else
        *meter = made;
    return result;
}

void tare_meter_close(struct tare_meter *meter)
{
    if (!meter)
        return;
    if (meter->sampler_tid && meter->owner == getpid()) {
        pthread_mutex_lock(&meter->lock);
        meter->closing = true;
        pthread_cond_broadcast(&meter->wake);
        pthread_mutex_unlock(&meter->lock);
        pthread_join(meter->sampler, NULL);
    }
    tare_meter_detach(meter);
    free(meter->seen.items);
    free(meter->listed.items);
    free(meter->posts);
    free(meter->sums);
    free(meter);
}

const struct tare_events *tare_meter_events(const struct tare_meter *meter)
{
    return &meter->events;
}

static size_t sums_size(const struct tare_meter *meter, int posts)
{
    return (size_t)posts * (size_t)meter->events.count * sizeof *meter->sums;
}

static int fit(struct tare_meter_reading *reading, const struct tare_meter *meter)
{
    if (reading->sums && reading->post_room >= meter->post_count)
        return 0;
    size_t size = sums_size(meter, meter->post_room) + 1;
    struct tare_estimator *sums = realloc(reading->sums, size);
    if (!sums)
        return tare_no_memory();
    /* Touched now, so that filling it causes no page fault in a span. */
    explicit_bzero(sums, size);
    reading->sums = sums;
    reading->post_room = meter->post_room;
    return 0;
}

struct tare_meter_reading *tare_meter_reading_new(struct tare_meter *meter)
{
    struct tare_meter_reading *reading = calloc(1, sizeof *reading);
    if (reading && tare_meter_lock(meter) == 0) {
        fit(reading, meter); /* a failure shows when it is used */
        pthread_mutex_unlock(&meter->lock);
    }
    return reading;
}

static int64_t counted_until(const struct tare_meter *meter, int64_t time)
{
    return meter->counted + (meter->paused ? 0 : time - meter->switched);
}

static int read_locked(struct tare_meter *meter, struct tare_meter_reading *reading)
{
    int result = tare_meter_follows_threads(meter) ? tare_meter_greet_threads(meter) : 0;
    result = result ?: fit(reading, meter) ?: sample(meter, true);
    if (result != 0)
        return result;
    reading->time = now() - meter->opened;
    reading->counted = counted_until(meter, reading->time);
    reading->order = ++meter->readings;
    reading->post_count = meter->post_count;
    memcpy(reading->sums, meter->sums, sums_size(meter, meter->post_count));
    tare_meter_dismiss_threads(meter);
    return 0;
}

int tare_meter_lock(struct tare_meter *meter)
{
    if (meter->owner != getpid())
        return tare_fail(EPERM, "these counters belong to the process that opened them");
    pthread_mutex_lock(&meter->lock);
    return 0;
}

int tare_meter_pause(struct tare_meter *meter, bool paused)
{
    int result = tare_meter_lock(meter);
    if (result < 0)
        return result;
    result = sample(meter, true);
    int64_t time = now() - meter->opened;
    meter->counted = counted_until(meter, time);
    meter->switched = time;
    meter->paused = paused;
    pthread_mutex_unlock(&meter->lock);
    return result;
}

int tare_meter_read(struct tare_meter *meter, struct tare_meter_reading **reading)
{
    if (!*reading)
        *reading = tare_meter_reading_new(meter);
    if (!*reading)
        return tare_no_memory();
    int result = tare_meter_lock(meter);
    if (result < 0)
        return result;
    /* Cancelled while it reads /proc, the thread would take the lock with it. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    result = read_locked(meter, *reading);
    pthread_mutex_unlock(&meter->lock);
    pthread_setcancelstate(cancel_state, NULL);
    return result;
}

void tare_meter_reading_free(struct tare_meter_reading *reading)
{
    if (reading)
        free(reading->sums);
    free(reading);
}
