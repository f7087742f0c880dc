/* The calls of tare/counters.h that set.c does not answer as they are. */
#include "base/arguments.h"
#include "linux/counters/set.h"

#include <stdlib.h>

static int read_options(struct tare_counters_options *options,
                        const struct tare_counters_options *given)
{
    static const struct tare_counters_options defaults = {.size = sizeof defaults};
    given = given ?: &defaults;
    int result = tare_sized_check(given, sizeof *given, "tare_counters_options");
    if (result < 0)
        return result;
    *options = (struct tare_counters_options){
        .events = TARE_FIELD(given, events),
        .target = TARE_FIELD(given, target),
        .id = TARE_FIELD(given, id),
        .cpus = TARE_FIELD(given, cpus),
        .shares = TARE_FIELD(given, shares),
    };
    if ((unsigned)options->target > TARE_TARGET_CPUS)
        return tare_fail(EINVAL, "%d is not a target", (int)options->target);
    if (options->id && options->target != TARE_TARGET_PROCESS &&
        options->target != TARE_TARGET_THREAD)
        return tare_fail(EINVAL, "id needs TARE_TARGET_PROCESS or TARE_TARGET_THREAD");
    if (options->cpus && options->target != TARE_TARGET_CPUS)
        return tare_fail(EINVAL, "cpus needs TARE_TARGET_CPUS");
    return 0;
}

int tare_counters_open(struct tare_counters **set, const struct tare_counters_options *options)
{
    TARE_NEED(set);
    *set = NULL;
    struct tare_counters_options full;
    return read_options(&full, options) ?: tare_set_new(set, &full);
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

int tare_snapshot_take(struct tare_snapshot *snapshot)
{
    TARE_NEED(snapshot);
    return tare_set_read(snapshot);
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

/* Leaves `count` without a number, so that a caller who ignores an error cannot use an old one. */
static int begin_count(struct tare_count *count, const struct tare_snapshot *after,
                       const struct tare_snapshot *before, int counter)
{
    static const struct tare_count none = {0, NAN, NAN, NAN, 0, "unavailable", "the call failed"};
    int result =
        tare_sized_fill(count, &none, sizeof none, "tare_count") ?: check_span(after, before);
    if (result == 0 && !event_at(after->set, counter))
        return tare_fail(EINVAL, "the set has no counter %d", counter);
    return result;
}

static int end_count(struct tare_count *count, struct tare_estimate estimate, const char *name)
{
    struct tare_count full = {
        0, NAN, NAN, NAN, estimate.coverage, tare_status_names[estimate.status], estimate.reason};
    bool counted = estimate.status != TARE_STATUS_UNAVAILABLE;
    if (counted) {
        full.value = (double)estimate.total;
        full.low = (double)estimate.low;
        full.high = (double)estimate.high;
    }
    tare_sized_fill(count, &full, sizeof full, "tare_count");
    return counted ? 0 : tare_fail(ENODATA, "%s is unavailable: %s", name, estimate.reason);
}

int tare_snapshot_subtract(const struct tare_snapshot *after, const struct tare_snapshot *before,
                           int counter, struct tare_count *count)
{
    TARE_NEED(count);
    return begin_count(count, after, before, counter)
               ?: end_count(count, tare_set_total(after, before, counter),
                            tare_counters_name(after->set, counter));
}

int tare_snapshot_share(struct tare_snapshot *after, const struct tare_snapshot *before, int share,
                        int counter, int *id, struct tare_count *count)
{
    TARE_NEED(count);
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
    TARE_NEED(profile);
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

int tare_counters_measure(const struct tare_counters_options *options, const char *name,
                          void (*function)(void *context), void *context,
                          struct tare_profile **profile)
{
    TARE_NEED(profile);
    *profile = NULL;
    TARE_NEED(function);
    struct tare_counters_options full;
    return read_options(&full, options)
               ?: tare_set_measure(&full, name ?: "function", function, context, profile);
}
