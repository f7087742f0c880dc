#include "model/regions.h"

#include "base/ascii.h"
#include "model/region_state.h"
#include "model/slowest.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREAD_ROWS = 128 };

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
    const struct tare_path *a = left, *b = right;
    if (a->parent != b->parent)
        return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
    return strcmp(a->name, b->name) ?: a->covers_process - b->covers_process;
}

static struct tare_path *region_at(struct tare_regions *regions, struct tare_scope *parent,
                                   const char *name, bool covers_process)
{
    struct tare_path key = {.parent = parent, .name = name, .covers_process = covers_process};
    struct tare_path **known = tfind(&key, &regions->by_path, by_path);
    if (known)
        return *known;
    struct tare_path *region = tare_profile_alloc(regions->profile, 1, sizeof *region);
    if (!region)
        return NULL;
    *region = key;
    region->name = tare_profile_text(regions->profile, name);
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

static struct tare_counter *add_counter(struct tare_profile *profile, struct tare_path *region,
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
    if (region->covers_process)
        counter->covers = TARE_COVERS_PROCESS;

    struct tare_region_sums *sums = &region->sums[counter->index];
    if (meaning->reason && !sums->gap)
        sums->gap = tare_profile_text(profile, meaning->reason);
    if (meaning->slows_faults && !region->covers_process)
        region->slowed_faults = counter;
    if (meaning->column >= 0) {
        sums->window = meaning->window;
        sums->if_zero = meaning->if_zero;
        if (region->covers_process && !sums->gap)
            sums->gap = meaning->if_all_threads;
        if (source->timed)
            tare_region_sums_time(sums, node);
        profile->incomplete |=
            !tare_region_sums_add(sums, tracker, node, meaning->column, scale_of(meaning));
    }
    return counter;
}

static void add_ratios(struct tare_profile *profile, struct tare_path *region,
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
static struct tare_thread *row_for(struct tare_profile *profile, struct tare_path *region,
                                   const struct tare_region_source *source, int64_t tid,
                                   const char *name)
{
    struct tare_scope *scope = region->scope;
    int64_t rank = source->rank ? *source->rank : TARE_ABSENT;
    bool other = (tid == TARE_ABSENT && tare_same_text(name, "other threads")) ||
                 (scope->thread_count >= MAX_THREAD_ROWS && !source->rank);
    struct tare_thread *thread =
        other && region->others ? &scope->threads[region->others - 1] : NULL;
    if (thread && thread->rank == rank) {
        thread->pid = thread->pid == source->pid ? source->pid : TARE_ABSENT;
        return thread;
    }
    if (!(thread = tare_thread_add(profile, scope)))
        return NULL;
    thread->pid = source->pid;
    thread->rank = rank;
    thread->tid = other ? TARE_ABSENT : tid;
    thread->name = other ? "other threads" : name;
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

/* The node's own thread's part of a column. Absent unless every call was read. */
static int64_t own_total(const struct tare_tracker *tracker, const struct tare_node *node,
                         int column)
{
    const struct tare_tally *exact = &node->columns[column].exact;
    struct tare_tally quiet = tare_quiet_tally(tracker, node, column);
    int64_t others = node->shares ? node->shares->totals[column] : 0;
    if (tare_tally_count(exact) + tare_tally_count(&quiet) != node->calls || others == TARE_ABSENT)
        return TARE_ABSENT;
    return tare_tally_sum(exact) + tare_tally_sum(&quiet) - others;
}

/* `totals` are by column, and known from `first_column` on. */
static void add_to_row(struct tare_thread *thread, const struct tare_region_source *source,
                       struct tare_counter *const *counters, int64_t calls, const int64_t *totals,
                       int first_column)
{
    for (size_t i = 0; thread && i < source->counter_count; i++) {
        if (!counters[i])
            continue;
        int column = source->counters[i].column;
        int64_t *total = &thread->totals.values[counters[i]->index];
        *total = tare_add_or_absent(
            thread->count ? *total : 0,
            column >= first_column && totals[column] != TARE_ABSENT
                ? llroundl((long double)totals[column] * scale_of(&source->counters[i]))
                : TARE_ABSENT);
    }
    if (thread)
        thread->count += calls;
}

static void add_node(struct tare_profile *profile, struct tare_path *region,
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

    if (node->others_time > source->probed_others_time)
        region->others_time += node->others_time - source->probed_others_time;

    int64_t own[TARE_MAX_COLUMNS];
    for (int i = 0; i < tracker->columns; i++)
        own[i] = own_total(tracker, node, i);
    if (node->calls)
        add_to_row(row_for(profile, region, source, source->tid, thread_name), source, counters,
                   node->calls, own, 0);
    for (const struct tare_share_sums *share = node->shares ? node->shares->next : NULL; share;
         share = share->next)
        if (share->calls)
            add_to_row(row_for(profile, region, source, share->tid,
                               *share->name ? tare_profile_text(profile, share->name) : NULL),
                       source, counters, share->calls, share->totals, source->timed);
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
        const char *name = source->name_of(source->context, node->tag);
        struct tare_path *region =
            tare_loop_find(regions, node, source, name)
                ?: region_at(regions, scopes[node->parent->index], name, node->shares);
        if (!region)
            break;
        region->unclosed += node->unclosed;
        region->stray += node->stray;
        region->open += is_open(tracker, node);
        if (shown[node->index] && !region->scope)
            region->scope = tare_scope_add(profile, region->parent, TARE_KIND_REGION, region->name);
        if (shown[node->index] && (scopes[node->index] = region->scope))
            add_node(profile, region, tracker, node, source, thread_name);
        tare_loop_offer(regions, region, node, source);
    }
    if (source->trace && scopes && !profile->incomplete)
        add_trace(profile, scopes, source);
    free(scopes);
    free(shown);

    regions->sources++;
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
