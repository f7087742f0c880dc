/* Once every tracker is in: each region's counters and self, and their command's breakdown. */
#include "model/region_state.h"
#include "model/regions.h"
#include "model/slowest.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Counters that took turns may only be divided by the others of their turn. */
static void set_windows(struct tare_profile *profile, const struct tare_path *region)
{
    struct tare_scope *scope = region->scope;
    for (size_t i = 0; i < scope->counter_count; i++) {
        const struct tare_counter *first = scope->counters[i];
        if (first->status != TARE_STATUS_ESTIMATED || first->window || !region->sums[i].window ||
            region->sums[i].missed_time + region->sums[i].scaled_calls == 0)
            continue;
        struct tare_row *row = tare_window_add(profile, scope);
        for (size_t j = i; row && j < scope->counter_count; j++) {
            if (region->sums[j].window == region->sums[i].window &&
                scope->counters[j]->status == TARE_STATUS_ESTIMATED) {
                scope->counters[j]->window = (int)scope->window_count;
                row->values[j] = scope->counters[j]->total;
            }
        }
    }
}

static void withhold_value(struct tare_row row, size_t counter)
{
    if (counter < row.count)
        row.values[counter] = TARE_ABSENT;
}

static void withhold_parts(const struct tare_scope *scope, size_t counter)
{
    for (size_t i = 0; i < scope->thread_count; i++)
        withhold_value(scope->threads[i].totals, counter);
    for (size_t i = 0; i < scope->call_count; i++)
        withhold_value(scope->calls[i].values, counter);
    for (size_t i = 0; i < scope->slowest_count; i++)
        withhold_value(scope->slowest[i].values, counter);
}

static void finish_counters(struct tare_profile *profile, const struct tare_path *region)
{
    struct tare_scope *scope = region->scope;
    for (size_t i = 0; i < scope->counter_count; i++) {
        struct tare_region_sums *sums = &region->sums[i];
        struct tare_counter *counter = scope->counters[i];
        if (scope->count > 0 && tare_region_sums_apply(sums, scope->count, profile, counter)) {
            if (sums->if_zero && counter->total == 0) {
                tare_counter_withhold(profile, counter, sums->if_zero);
                withhold_parts(scope, i);
            }
            continue;
        }
        if (sums->gap || scope->count == 0) {
            tare_counter_withhold(profile, counter, sums->gap ? sums->gap : "no call has ended");
            continue;
        }
        tare_counter_withhold(profile, counter, "counted in too few calls to estimate the rest");
        tare_finding_add(profile, TARE_FINDING_TOO_FEW_CALLS, NULL,
                         "Some counters were read in too few calls of a region to estimate its "
                         "total, and are withheld.");
    }
    set_windows(profile, region);
}

static void finish_region(struct tare_profile *profile, const struct tare_path *region)
{
    struct tare_scope *scope = region->scope;
    finish_counters(profile, region);
    for (size_t i = 0; i < scope->metric_count; i++) {
        struct tare_spread spread = tare_moments_spread(&region->ratios[i]);
        scope->metrics[i]->spread = (struct tare_spread){spread.mean * TARE_RATIO_UNIT,
                                                         spread.stddev * TARE_RATIO_UNIT,
                                                         spread.min * TARE_RATIO_UNIT,
                                                         spread.median * TARE_RATIO_UNIT,
                                                         spread.p99 * TARE_RATIO_UNIT,
                                                         spread.max * TARE_RATIO_UNIT,
                                                         NAN};
    }
    if (region->watched) {
        scope->details.preempted_calls = region->preempted;
        scope->details.migrated_calls = region->migrated;
    }
    if (region->items > 0)
        scope->details.items = region->items;
    if (region->unclosed)
        scope->details.unclosed_calls = region->unclosed;
    if (region->open)
        scope->details.open_calls = region->open;
}

/* Other threads' counts are no part of a region of one thread, and their times overlap. */
static bool fits_in(const struct tare_scope *child, const struct tare_scope *scope, const char *key)
{
    if (!strcmp(key, "wall-time"))
        return !child->details.parallel;
    return scope->kind != TARE_KIND_REGION || tare_region_covers_process(scope) ||
           !(child->details.parallel || tare_region_covers_process(child));
}

/* The counter's total over the regions just below `scope`, or absent if one of them lacks it. */
static int64_t total_below(const struct tare_scope *scope, const char *key)
{
    int64_t sum = 0;
    for (const struct tare_scope *child = scope->first_child; child; child = child->next_sibling) {
        if (child->kind != TARE_KIND_REGION)
            continue;
        const struct tare_counter *counter = tare_counter_find(child, key);
        if (!fits_in(child, scope, key))
            return TARE_ABSENT;
        int64_t total = child->count == 0 ? total_below(child, key)
                        : counter         ? counter->total
                                          : TARE_ABSENT;
        sum = tare_add_or_absent(sum, total);
    }
    return sum;
}

static bool all_measured_below(const struct tare_scope *scope, const char *key)
{
    for (const struct tare_scope *child = scope->first_child; child; child = child->next_sibling) {
        const struct tare_counter *counter = tare_counter_find(child, key);
        if (counter && counter->status == TARE_STATUS_ESTIMATED)
            return false;
    }
    return true;
}

static void set_self(const struct tare_path *region)
{
    /* Children that ended inside a call that did not are no part of its total. */
    for (size_t i = 0; !region->unclosed && !region->open && i < region->scope->counter_count;
         i++) {
        struct tare_counter *counter = region->scope->counters[i];
        int64_t below = total_below(region->scope, counter->key);
        /* Less an estimate, the rest could be far off and have nothing to say so. */
        if (counter->total != TARE_ABSENT && below != TARE_ABSENT &&
            all_measured_below(region->scope, counter->key))
            counter->self = counter->total - below;
    }
}

static bool has_one_thread(const struct tare_regions *regions)
{
    int64_t tid = TARE_ABSENT;
    for (const struct tare_path *region = regions->first; region; region = region->next) {
        for (size_t i = 0; region->scope && i < region->scope->thread_count; i++) {
            if (tid != TARE_ABSENT && region->scope->threads[i].tid != tid)
                return false;
            tid = region->scope->threads[i].tid;
        }
    }
    return true;
}

static void set_breakdown(const struct tare_regions *regions)
{
    const struct tare_scope *whole = regions->parent;
    /* What an outermost call that never ended did is in no total, and was not outside either. */
    for (const struct tare_path *region = regions->first; region; region = region->next)
        if (region->parent == whole && (region->unclosed || region->open))
            return;
    /* Nor is it known what the outermost regions have of other threads, or count twice. */
    for (const struct tare_path *region = regions->first; region; region = region->next)
        if (region->scope &&
            (region->scope->details.parallel ||
             (region->covers_process && (region->parent != whole || regions->sources > 1))))
            return;
    bool one_thread = regions->sources == 1 || has_one_thread(regions);
    for (size_t i = 0; whole && regions->first && i < whole->counter_count; i++) {
        struct tare_counter *counter = whole->counters[i];
        int64_t inside = total_below(whole, counter->key);
        if (counter->total == TARE_ABSENT || inside == TARE_ABSENT ||
            (!one_thread && strcmp(counter->event, "wall-time") == 0))
            continue;
        counter->breakdown.regions = inside;
        counter->breakdown.probes = llround(regions->spent[i]);
        counter->breakdown.outside = counter->total - inside - counter->breakdown.probes;
    }
}

static void keep(void *region)
{
    (void)region;
}

void tare_regions_finish(struct tare_regions *regions)
{
    if (!regions)
        return;
    struct tare_profile *profile = regions->profile;
    for (const struct tare_path *region = regions->first; region; region = region->next)
        if (region->scope && !profile->incomplete)
            finish_region(profile, region);
    set_breakdown(regions);
    tare_regions_explain(regions);

    for (struct tare_path *region = regions->first; region; region = region->next) {
        if (!region->scope)
            continue;
        set_self(region);
        for (size_t i = 0; i < region->scope->counter_count; i++)
            tare_region_sums_free(&region->sums[i]);
        for (size_t i = 0; i < region->scope->metric_count; i++)
            free(region->ratios[i].bins);
        free(region->sums);
        free(region->ratios);
    }
    tdestroy(regions->by_path, keep);
    tdestroy(regions->in_loops, keep);
}
