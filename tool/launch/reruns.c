#include "launch/reruns.h"

#include "model/merge_counter.h"

#include <string.h>

/* One launch's totals, in the columns of `scope`. */
static void add_window(struct tare_profile *profile, struct tare_scope *scope,
                       const struct tare_scope *launch)
{
    struct tare_row *row = tare_window_add(profile, scope);
    for (size_t i = 0; row && i < launch->counter_count; i++) {
        const struct tare_counter *counted = launch->counters[i];
        struct tare_counter *counter = tare_counter_find(scope, counted->key);
        if (!counter || counted->total == TARE_ABSENT)
            continue;
        row->values[counter->index] = counted->total;
        if (counter->source == TARE_SOURCE_HARDWARE)
            counter->window = (int)scope->window_count;
    }
}

void tare_reruns_begin(struct tare_profile *profile)
{
    TARE_FOR_EACH (scope, scope, profile)
        add_window(profile, scope, scope);
}

static void add_counters(struct tare_profile *profile, struct tare_scope *into,
                         const struct tare_scope *from)
{
    TARE_FOR_EACH (counter, counted, from) {
        struct tare_counter *counter = tare_counter_find(into, counted->key);
        if (counter && (counter->status != TARE_STATUS_UNAVAILABLE ||
                        counted->status == TARE_STATUS_UNAVAILABLE))
            continue;
        if (!counter)
            counter = tare_counter_add(profile, into, tare_counter_identity(counted));
        if (counter)
            tare_counter_copy(profile, counter, counted);
    }
}

/* Values come from sums, later. How single calls spread is known only to their launch. */
static void add_metric_spreads(struct tare_profile *profile, struct tare_scope *into,
                               const struct tare_scope *from)
{
    TARE_FOR_EACH (metric, known, from) {
        struct tare_metric *metric =
            tare_metric_find(into, known->key) ? NULL : tare_metric_add(profile, into, known->key);
        if (metric)
            metric->spread = known->spread;
    }
}

/* Regions tend to come in the same order each time, so the search starts at `likely`. */
static struct tare_scope *child_named(struct tare_scope *parent, struct tare_scope *likely,
                                      const char *name)
{
    if (likely && !strcmp(likely->name, name))
        return likely;
    struct tare_scope *child = parent->first_child;
    while (child && strcmp(child->name, name) != 0)
        child = child->next_sibling;
    return child;
}

static void add_scope(struct tare_profile *profile, struct tare_scope *into,
                      const struct tare_scope *from)
{
    add_counters(profile, into, from);
    add_window(profile, into, from);
    add_metric_spreads(profile, into, from);
    struct tare_scope *likely = into->first_child;
    for (const struct tare_scope *child = from->first_child; child; child = child->next_sibling) {
        struct tare_scope *match = child_named(into, likely, child->name);
        if (!match)
            continue;
        add_scope(profile, match, child);
        likely = match->next_sibling;
    }
}

void tare_reruns_add(struct tare_profile *profile, const struct tare_profile *rerun)
{
    profile->incomplete |= rerun->incomplete;
    if (profile->first_root && rerun->first_root)
        add_scope(profile, profile->first_root, rerun->first_root);
}
