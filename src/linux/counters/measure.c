/* Measuring a function by calling it once for each turn of the hardware counters. */
#include "base/error.h"
#include "linux/counters/set.h"

#include <stdio.h>
#include <stdlib.h>

enum { REHEARSALS = 8 };

struct measurement {
    struct tare_counters_options options;
    struct tare_events *events;
    struct tare_events turn;     /* the events of the call in hand */
    int places[TARE_MAX_EVENTS]; /* theirs in `events` */
    struct tare_snapshot *before, *after;
    struct tare_estimate raw[TARE_MAX_EVENTS];
    int64_t overheads[TARE_MAX_EVENTS];
};

/* Events that need no hardware counter are counted in the first call. */
static int turn_of(const struct tare_event *event)
{
    return event->turn < 0 ? 0 : event->turn;
}

static void select_turn(struct measurement *measurement, int turn)
{
    struct tare_events *chosen = &measurement->turn;
    chosen->count = chosen->turns = 0;
    chosen->crowded = false;
    for (int i = 0; i < measurement->events->count; i++) {
        const struct tare_event *event = &measurement->events->items[i];
        if (turn_of(event) != turn)
            continue;
        measurement->places[chosen->count] = i;
        chosen->items[chosen->count] = *event;
        chosen->crowded |= event->crowded;
        if (event->turn >= 0) {
            chosen->items[chosen->count].turn = 0;
            chosen->turns = 1;
        }
        chosen->count++;
    }
}

static void nothing(void *context)
{
    (void)context;
}

/* Rehearsals must run the very instructions that the real call does. */
__attribute__((noinline)) static int bracket(const struct measurement *measurement,
                                             void (*volatile function)(void *), void *context)
{
    int result = tare_set_read(measurement->before);
    if (result < 0)
        return result;
    function(context);
    return tare_set_read_end(measurement->after);
}

/* The least of a few empty calls: anything more was an interruption. */
static int rehearse(struct measurement *measurement)
{
    for (int rehearsal = 0; rehearsal < REHEARSALS; rehearsal++) {
        int result = bracket(measurement, nothing, NULL);
        if (result < 0)
            return result;
        for (int i = 0; i < measurement->turn.count; i++) {
            struct tare_estimate empty = tare_set_total(measurement->after, measurement->before, i);
            int64_t *overhead = &measurement->overheads[measurement->places[i]];
            if (empty.status == TARE_STATUS_MEASURED &&
                (*overhead == TARE_ABSENT || empty.total < *overhead))
                *overhead = empty.total;
        }
    }
    return 0;
}

static void keep_counts(struct measurement *measurement, const struct tare_counters *set)
{
    for (int i = 0; i < measurement->turn.count; i++) {
        struct tare_event *event = &measurement->events->items[measurement->places[i]];
        struct tare_estimate *raw = &measurement->raw[measurement->places[i]];
        *raw = tare_set_total(measurement->after, measurement->before, i);
        /* The set knows best what it could count, and its text goes when it is closed. */
        event->obstacle = set->events->items[i].obstacle;
        if (raw->reason) {
            snprintf(event->reason, sizeof event->reason, "%s", raw->reason);
            raw->reason = event->reason;
        }
    }
}

static int run_turn(struct measurement *measurement, void (*function)(void *), void *context)
{
    struct tare_counters *set;
    int result = tare_set_open(&set, &measurement->turn, &measurement->options);
    if (result < 0)
        return result;
    measurement->after = NULL;
    result =
        tare_snapshot_new(&measurement->before, set) ?: tare_snapshot_new(&measurement->after, set);
    if (result == 0 && measurement->options.target == TARE_TARGET_CALLING_THREAD)
        result = rehearse(measurement);
    result = result ?: bracket(measurement, function, context);
    if (result == 0)
        keep_counts(measurement, set);
    tare_snapshot_free(measurement->before);
    tare_snapshot_free(measurement->after);
    tare_counters_close(set);
    return result;
}

static void add_counter(const struct measurement *measurement, int place,
                        struct tare_profile *profile, struct tare_scope *scope)
{
    struct tare_estimate net = measurement->raw[place];
    int64_t overhead = measurement->overheads[place];
    bool tared = net.status == TARE_STATUS_MEASURED && overhead != TARE_ABSENT;
    if (tared)
        net.total -= overhead;
    tare_span_counter(profile, scope, &measurement->events->items[place],
                      tare_meter_covers(tare_set_target(&measurement->options)), net);
    if (tared && !profile->incomplete) {
        scope->counters[place]->raw = measurement->raw[place].total;
        scope->counters[place]->overhead = (double)overhead;
    }
}

static void add_scope(const struct measurement *measurement, const char *name,
                      struct tare_profile *profile)
{
    const struct tare_events *events = measurement->events;
    struct tare_scope *scope = tare_scope_add(profile, NULL, TARE_KIND_REGION, name);
    for (int i = 0; scope && i < events->count; i++)
        add_counter(measurement, i, profile, scope);
    if (!scope || profile->incomplete)
        return;
    scope->count = 1;
    /* Each call is a window of its own, so that no ratio mixes two of them. */
    for (int turn = 0; events->turns > 1 && turn < events->turns; turn++) {
        struct tare_row *window = tare_window_add(profile, scope);
        for (int i = 0; window && i < events->count; i++)
            if (turn_of(&events->items[i]) == turn && scope->counters[i]->total != TARE_ABSENT) {
                window->values[i] = scope->counters[i]->total;
                scope->counters[i]->window = turn + 1;
            }
    }
}

int tare_set_measure(const struct tare_counters_options *options, const char *name,
                     void (*function)(void *context), void *context, struct tare_profile **profile)
{
    struct measurement *measurement = malloc(sizeof *measurement);
    if (!measurement)
        return tare_no_memory();
    for (int i = 0; i < TARE_MAX_EVENTS; i++)
        measurement->overheads[i] = TARE_ABSENT;
    measurement->options = *options;
    int result = tare_set_plan(&measurement->events, options);
    if (result == 0 && measurement->options.shares)
        result = tare_fail(EINVAL, "shares come from snapshots, not from several calls");
    for (int turn = 0; result == 0 && (turn == 0 || turn < measurement->events->turns); turn++) {
        select_turn(measurement, turn);
        result = run_turn(measurement, function, context);
    }
    if (result == 0) {
        *profile = tare_profile_new();
        if (*profile)
            add_scope(measurement, name, *profile);
        result = tare_set_finish(profile, measurement->events);
    }
    free(measurement->events);
    free(measurement);
    return result;
}
