#include "model/regions.h"

#include "model/region_sums.h"
#include "model/slowest.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_UNBALANCED_FINDINGS = 10, MAX_THREAD_ROWS = 128 };

/* Counting adds well under a microsecond to a fault, which matters where they are this dense. */
enum { MANY_FAULTS = 1000, DENSE_FAULTS_NS = 15000 };

/* A region on its way to being a scope. */
struct region {
    struct tare_scope *parent, *scope;
    const char *name;
    struct region *next;
    size_t others; /* 1 + the place of the row of other threads, or 0 */
    const struct tare_counter *slowed_faults;
    struct tare_region_sums *sums; /* one for each of the scope's counters */
    struct tare_moments *ratios;   /* and for each of its metrics */
    int64_t preempted, migrated, unclosed, open, stray, items;
    bool watched;
};

struct tare_regions {
    struct tare_profile *profile;
    struct tare_scope *parent;
    void *by_path;
    struct region *first, *last;
    double *spent; /* by probes, for each of the parent's counters */
    int64_t untracked;
};

struct tare_regions *tare_regions_start(struct tare_profile *profile, struct tare_scope *parent)
{
    struct tare_regions *regions = tare_profile_alloc(profile, 1, sizeof *regions);
    double *spent = tare_profile_alloc(profile, parent ? parent->counter_count : 0, sizeof *spent);
    if (!regions || !spent)
        return NULL;
    *regions = (struct tare_regions){.profile = profile, .parent = parent, .spent = spent};
    return regions;
}

static int by_path(const void *left, const void *right)
{
    const struct region *a = left, *b = right;
    if (a->parent != b->parent)
        return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
    return strcmp(a->name, b->name);
}

static struct region *region_at(struct tare_regions *regions, struct tare_scope *parent,
                                const char *name)
{
    struct region key = {.parent = parent, .name = name};
    struct region **known = tfind(&key, &regions->by_path, by_path);
    if (known)
        return *known;
    struct region *region = tare_profile_alloc(regions->profile, 1, sizeof *region);
    if (!region)
        return NULL;
    *region = (struct region){.parent = parent, .name = tare_profile_text(regions->profile, name)};
    *(regions->last ? &regions->last->next : &regions->first) = region;
    regions->last = region;
    regions->profile->incomplete |= !tsearch(region, &regions->by_path, by_path);
    return region;
}

/* Makes room for one more zeroed item. */
static bool extend(struct tare_profile *profile, void **items, size_t count, size_t size)
{
    char *grown = reallocarray(*items, count + 1, size);
    profile->incomplete |= !grown;
    if (grown)
        *items = grown, memset(grown + count * size, 0, size);
    return grown;
}

static double scale_of(const struct tare_region_counter *counter)
{
    return counter->scale > 0 ? counter->scale : 1;
}

static struct tare_counter *add_counter(struct tare_profile *profile, struct region *region,
                                        const struct tare_tracker *tracker,
                                        const struct tare_node *node,
                                        const struct tare_region_source *source,
                                        const struct tare_region_counter *meaning)
{
    struct tare_counter *counter = tare_counter_find(region->scope, meaning->identity.key);
    if (!counter &&
        extend(profile, (void **)&region->sums, region->scope->counter_count, sizeof *region->sums))
        counter = tare_counter_add(profile, region->scope, meaning->identity);
    if (!counter)
        return NULL;

    struct tare_region_sums *sums = &region->sums[counter->index];
    if (meaning->reason && !sums->gap)
        sums->gap = tare_profile_text(profile, meaning->reason);
    if (meaning->slows_faults)
        region->slowed_faults = counter;
    if (meaning->column >= 0) {
        sums->window = meaning->window;
        sums->if_zero = meaning->if_zero;
        if (source->timed)
            tare_region_sums_time(sums, node);
        profile->incomplete |=
            !tare_region_sums_add(sums, tracker, node, meaning->column, scale_of(meaning));
    }
    return counter;
}

static void add_ratios(struct tare_profile *profile, struct region *region,
                       const struct tare_node *node, const struct tare_region_source *source)
{
    struct tare_scope *scope = region->scope;
    for (size_t i = 0; node->ratios && i < source->ratio_count; i++) {
        if (tare_tally_count(&node->ratios[i]) == 0)
            continue;
        size_t place = 0;
        while (place < scope->metric_count &&
               strcmp(scope->metrics[place]->key, source->ratio_keys[i]) != 0)
            place++;
        if (place == scope->metric_count &&
            !(extend(profile, (void **)&region->ratios, place, sizeof *region->ratios) &&
              tare_metric_add(profile, scope, source->ratio_keys[i])))
            return;
        profile->incomplete |= !tare_moments_add(&region->ratios[place], &node->ratios[i], 1);
    }
}

/* Threads past a limit share a row, whatever their process. Ranks are kept apart. */
static struct tare_thread *row_for(struct tare_profile *profile, struct region *region,
                                   const struct tare_region_source *source, const char *name)
{
    struct tare_scope *scope = region->scope;
    int64_t rank = source->rank ? *source->rank : TARE_ABSENT;
    bool other =
        source->tid == TARE_ABSENT || (scope->thread_count >= MAX_THREAD_ROWS && !source->rank);
    struct tare_thread *thread =
        other && region->others ? &scope->threads[region->others - 1] : NULL;
    if (thread && thread->rank == rank) {
        thread->pid = thread->pid == source->pid ? source->pid : TARE_ABSENT;
        return thread;
    }
    if (!(thread = tare_thread_add(profile, scope)))
        return NULL;
    bool full = other && source->tid != TARE_ABSENT;
    thread->pid = source->pid;
    thread->rank = rank;
    thread->tid = other ? TARE_ABSENT : source->tid;
    thread->name = full ? "other threads" : name;
    thread->count = 0;
    region->others = other ? scope->thread_count : region->others;
    return thread;
}

static int64_t clock_ns(const struct tare_region_source *source, int64_t reading)
{
    return source->clock_origin_ns +
           llround((double)(reading - source->clock_origin) * source->clock_scale);
}

static struct tare_label track_of(const struct tare_region_source *source)
{
    return source->tid == TARE_ABSENT ? tare_label("other threads")
                                      : tare_label("thread %lld", (long long)source->tid);
}

static void fill_row(struct tare_row *row, const struct tare_scope *scope,
                     const struct tare_region_source *source, uint64_t counted, const int64_t *net)
{
    for (size_t i = 0; i < source->counter_count; i++) {
        const struct tare_region_counter *meaning = &source->counters[i];
        const struct tare_counter *counter = tare_counter_find(scope, meaning->identity.key);
        if (counter && counter->index < row->count && meaning->column >= 0)
            row->values[counter->index] =
                counted >> meaning->column & 1
                    ? llroundl((long double)net[meaning->column] * scale_of(meaning))
                    : TARE_ABSENT;
    }
}

static void add_slowest(struct tare_profile *profile, struct tare_scope *scope,
                        const struct tare_tracker *tracker, const struct tare_node *node,
                        const struct tare_region_source *source)
{
    struct tare_label track = track_of(source);
    if (source->rank)
        track = tare_label("rank %lld, %s", (long long)*source->rank, track.text);
    struct tare_row row = tare_scratch_row(profile, scope);
    for (int i = 0; row.values && i < TARE_KEPT_CALLS; i++) {
        const struct tare_kept_call *kept = tare_kept_at(tracker, node, i);
        if (kept->number <= 0)
            continue;
        fill_row(&row, scope, source, kept->counted, kept->net);
        tare_slow_call_offer(
            profile, scope,
            &(struct tare_slow_call){
                .number = kept->number,
                .start = source->timed ? clock_ns(source, kept->start) : TARE_ABSENT,
                .end = source->timed ? clock_ns(source, kept->end) : TARE_ABSENT,
                .items = kept->items > 0 ? kept->items : TARE_ABSENT,
                .tag = kept->label,
                .tagged = kept->marks & TARE_MARK_LABELLED,
                .preempted = kept->marks & TARE_MARK_PREEMPTED,
                .track = track.text,
                .values = row});
    }
    free(row.values);
}

/* Absent unless every call was read. */
static int64_t exact_total(const struct tare_tracker *tracker, const struct tare_node *node,
                           const struct tare_region_counter *meaning)
{
    if (meaning->column < 0)
        return TARE_ABSENT;
    const struct tare_tally *exact = &node->columns[meaning->column].exact;
    struct tare_tally quiet = tare_quiet_tally(tracker, node, meaning->column);
    if (tare_tally_count(exact) + tare_tally_count(&quiet) != node->calls)
        return TARE_ABSENT;
    return llroundl((long double)(tare_tally_sum(exact) + tare_tally_sum(&quiet)) *
                    scale_of(meaning));
}

static void add_node(struct tare_profile *profile, struct region *region,
                     const struct tare_tracker *tracker, const struct tare_node *node,
                     const struct tare_region_source *source, const char *thread_name)
{
    struct tare_scope *scope = region->scope;
    scope->count += node->calls;
    region->items += node->items;
    region->preempted += node->preempted;
    region->migrated += node->migrated;
    region->watched |= source->watched;

    struct tare_counter *counters[TARE_MAX_COLUMNS] = {NULL};
    for (size_t i = 0; i < source->counter_count; i++)
        counters[i] = add_counter(profile, region, tracker, node, source, &source->counters[i]);
    add_ratios(profile, region, node, source);
    if (node->kept)
        add_slowest(profile, scope, tracker, node, source);

    struct tare_thread *thread = node->calls ? row_for(profile, region, source, thread_name) : NULL;
    if (!thread)
        return;
    for (size_t i = 0; i < source->counter_count; i++) {
        if (!counters[i])
            continue;
        int64_t *total = &thread->totals.values[counters[i]->index];
        *total = tare_add_or_absent(thread->count ? *total : 0,
                                    exact_total(tracker, node, &source->counters[i]));
    }
    thread->count += node->calls;
}

static void add_trace(struct tare_profile *profile, struct tare_scope *const *scopes,
                      const struct tare_region_source *source)
{
    const char *track = tare_profile_text(profile, track_of(source).text);
    for (const struct tare_traced_call *traced = source->trace; traced; traced = traced->next) {
        struct tare_scope *scope = scopes[traced->node->index];
        struct tare_call *call = tare_call_add(profile, scope);
        if (!call)
            continue;
        call->start = clock_ns(source, traced->start);
        call->end = clock_ns(source, traced->end);
        call->track = track;
        fill_row(&call->values, scope, source, traced->counted, traced->net);
    }
}

/* A node with no finished call is shown only if it never ended or holds one that did. */
static bool *shown_nodes(const struct tare_tracker *tracker)
{
    bool *shown = calloc((size_t)tracker->node_count, sizeof *shown);
    for (const struct tare_node *node = tracker->root->next; shown && node; node = node->next)
        if (node->calls || node->unclosed || node->stray)
            for (const struct tare_node *up = node->calls || node->unclosed ? node : node->parent;
                 up && !shown[up->index]; up = up->parent)
                shown[up->index] = true;
    return shown;
}

static bool is_open(const struct tare_tracker *tracker, const struct tare_node *node)
{
    const struct tare_node *open = tracker->current;
    while (open->depth > node->depth)
        open = open->parent;
    return open == node;
}

void tare_regions_add(struct tare_regions *regions, const struct tare_tracker *tracker,
                      const struct tare_region_source *source)
{
    if (!regions)
        return;
    struct tare_profile *profile = regions->profile;
    const char *thread_name = tare_profile_text(profile, source->thread_name);
    struct tare_scope **scopes = calloc((size_t)tracker->node_count, sizeof(struct tare_scope *));
    bool *shown = shown_nodes(tracker);
    profile->incomplete |= !scopes || !shown;
    if (scopes)
        scopes[0] = regions->parent;

    for (const struct tare_node *node = tracker->root->next;
         node && scopes && shown && !profile->incomplete; node = node->next) {
        if (!shown[node->index] && !node->stray)
            continue;
        struct region *region = region_at(regions, scopes[node->parent->index],
                                          source->name_of(source->context, node->tag));
        if (!region)
            break;
        region->unclosed += node->unclosed;
        region->stray += node->stray;
        region->open += is_open(tracker, node);
        if (shown[node->index] && !region->scope)
            region->scope = tare_scope_add(profile, region->parent, TARE_KIND_REGION, region->name);
        if (shown[node->index] && (scopes[node->index] = region->scope))
            add_node(profile, region, tracker, node, source, thread_name);
    }
    if (source->trace && scopes && !profile->incomplete)
        add_trace(profile, scopes, source);
    free(scopes);
    free(shown);

    regions->untracked += tracker->untracked;
    for (size_t i = 0; i < source->counter_count; i++) {
        const struct tare_region_counter *meaning = &source->counters[i];
        const struct tare_counter *whole =
            tare_counter_find(regions->parent, meaning->identity.key);
        if (whole && meaning->column >= 0)
            regions->spent[whole->index] +=
                (double)tare_tracker_spent(tracker, meaning->column) * scale_of(meaning);
    }
}

/* Counters that took turns may only be divided by the others of their turn. */
static void set_windows(struct tare_profile *profile, const struct region *region)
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

static void finish_counters(struct tare_profile *profile, const struct region *region)
{
    struct tare_scope *scope = region->scope;
    for (size_t i = 0; i < scope->counter_count; i++) {
        struct tare_region_sums *sums = &region->sums[i];
        struct tare_counter *counter = scope->counters[i];
        if (scope->count > 0 && tare_region_sums_apply(sums, scope->count, profile, counter)) {
            if (sums->if_zero && counter->total == 0)
                tare_counter_withhold(profile, counter, sums->if_zero);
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

static void finish_region(struct tare_profile *profile, const struct region *region)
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

/* The counter's total over the regions just below `scope`, or absent if one of them lacks it. */
static int64_t total_below(const struct tare_scope *scope, const char *key)
{
    int64_t sum = 0;
    for (const struct tare_scope *child = scope->first_child; child; child = child->next_sibling) {
        if (child->kind != TARE_KIND_REGION)
            continue;
        const struct tare_counter *counter = tare_counter_find(child, key);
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

static void set_self(const struct region *region)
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
    for (const struct region *region = regions->first; region; region = region->next) {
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
    for (const struct region *region = regions->first; region; region = region->next)
        if (region->parent == whole && (region->unclosed || region->open))
            return;
    bool one_thread = has_one_thread(regions);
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

static void explain_unbalanced(struct tare_regions *regions)
{
    int said = 0;
    for (const struct region *region = regions->first; region && said < MAX_UNBALANCED_FINDINGS;
         region = region->next) {
        if (region->unclosed)
            tare_finding_add(regions->profile, TARE_FINDING_UNBALANCED_PROBES, region->scope,
                             "\"%s\" began and never ended (%lld %s, left out of its counts).",
                             region->name, (long long)region->unclosed,
                             region->unclosed == 1 ? "call" : "calls");
        if (region->stray)
            tare_finding_add(
                regions->profile, TARE_FINDING_UNBALANCED_PROBES, region->scope,
                "\"%s\" ended while it was not open on that thread (%lld %s, ignored).",
                region->name, (long long)region->stray, region->stray == 1 ? "time" : "times");
        said += region->unclosed || region->stray;
    }
    if (regions->untracked)
        tare_finding_add(regions->profile, TARE_FINDING_REGIONS_PAST_LIMIT, NULL,
                         "%lld calls are counted only as part of the region around them: they were "
                         "over %d deep, past %d paths on a thread, or memory ran out.",
                         (long long)regions->untracked, TARE_MAX_DEPTH, TARE_MAX_NODES);
}

static void explain_fault_cost(const struct tare_regions *regions)
{
    const struct region *worst = NULL;
    for (const struct region *region = regions->first; region; region = region->next) {
        const struct tare_counter *faults = region->slowed_faults, *time = NULL;
        if (faults && !(time = tare_counter_find(region->scope, "task-clock")))
            time = tare_counter_find(region->scope, "wall-time");
        if (time && time->total != TARE_ABSENT && faults->total >= MANY_FAULTS &&
            time->total / faults->total < DENSE_FAULTS_NS &&
            (!worst || faults->total >= worst->slowed_faults->total))
            worst = region;
    }
    if (worst)
        tare_finding_add(regions->profile, TARE_FINDING_FAULT_COST, worst->scope,
                         "\"%s\" spends much of its time in %lld page faults. Counting makes each "
                         "one dearer, and that stays in its time.",
                         worst->name, (long long)worst->slowed_faults->total);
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
    for (const struct region *region = regions->first; region; region = region->next)
        if (region->scope && !profile->incomplete)
            finish_region(profile, region);
    set_breakdown(regions);
    explain_unbalanced(regions);
    explain_fault_cost(regions);

    for (struct region *region = regions->first; region; region = region->next) {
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
}
