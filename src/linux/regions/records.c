#include "linux/regions/records.h"

#include "linux/reader/timer.h"

#include <string.h>

void tare_record_charge_pause(struct tare_thread_record *record)
{
    if (!record->pause_columns)
        return;
    int64_t cost[TARE_MAX_COLUMNS];
    for (int i = 0; i < record->tracker.columns; i++)
        cost[i] = record->pause_columns >> i & 1
                      ? (int64_t)((uint64_t)record->resumed[i] - (uint64_t)record->paused[i])
                      : 0;
    record->pause_columns = 0;
    tare_tracker_pause(&record->tracker, cost);
}

void tare_record_drain(struct tare_thread_record *record)
{
    /* Until a record follows it, the pause may still be going on. */
    if (!__atomic_load_n(record->undrained, __ATOMIC_ACQUIRE))
        return;
    tare_record_charge_pause(record);
    record->undrained = tare_tracker_drain(&record->tracker, record->undrained);
}

void tare_record_finish(struct tare_thread_record *record)
{
    if (!record->cut_off)
        tare_tracker_abandon(&record->tracker);
}

/* Points `*pointer`, unless it is NULL, at a copy of its target. */
static bool duplicate(struct tare_page_pool *pool, void *pointer, size_t size)
{
    void *original, *copy = NULL;
    memcpy(&original, pointer, sizeof original);
    if (original && (copy = tare_page_pool_take(pool, size ? size : 1)))
        memcpy(copy, original, size);
    memcpy(pointer, &copy, sizeof copy);
    return copy || !original;
}

static bool duplicate_buckets(struct tare_page_pool *pool, struct tare_tally *tally)
{
    int64_t *buckets = tally->bucket_count ? tare_tally_bucket(tally, tally->first_bucket) : NULL;
    bool good = duplicate(pool, &buckets, (size_t)tally->bucket_count * sizeof *buckets);
    tally->bucket_zero = (uintptr_t)buckets - (uintptr_t)tally->first_bucket * sizeof *buckets;
    return good;
}

static bool duplicate_tallies(struct tare_page_pool *pool, struct tare_node *node, int columns,
                              int ratio_count)
{
    bool good = duplicate_buckets(pool, &node->quiet) &&
                duplicate(pool, &node->kept, TARE_KEPT_CALLS * tare_kept_size(columns)) &&
                duplicate(pool, &node->ratios, (size_t)ratio_count * sizeof *node->ratios);
    for (int i = 0; good && node->ratios && i < ratio_count; i++)
        good = duplicate_buckets(pool, &node->ratios[i]);
    for (struct tare_share_sums **share = &node->shares; good && *share; share = &(*share)->next)
        if (!duplicate(pool, share, tare_share_sums_size(columns)))
            return false;
    for (struct tare_column *column = node->columns; good && column < node->columns + columns;
         column++)
        good = duplicate_buckets(pool, &column->exact) &&
               duplicate(pool, &column->partial, sizeof *column->partial) &&
               (!column->partial || duplicate_buckets(pool, &column->partial->sampled));
    return good;
}

struct tare_thread_record *tare_record_copy(const struct tare_thread_record *record,
                                            int ratio_count, struct tare_page_pool *pool)
{
    size_t columns = (size_t)record->tracker.columns;
    struct tare_thread_record *copy = tare_page_pool_take(pool, sizeof *copy);
    struct tare_node **nodes =
        tare_page_pool_take(pool, (size_t)record->tracker.node_count * sizeof(struct tare_node *));
    if (!copy || !nodes)
        return NULL;
    copy->tracker = record->tracker;
    memcpy(&copy->trace, &record->trace, sizeof *copy - offsetof(struct tare_thread_record, trace));
    struct tare_tracker *tracker = &copy->tracker;
    for (struct tare_node **node = &tracker->root; *node; node = &(*node)->next) {
        if (!duplicate(pool, node, sizeof **node + columns * sizeof(struct tare_column)) ||
            !duplicate_tallies(pool, *node, tracker->columns, ratio_count))
            return NULL;
        nodes[(*node)->index] = *node;
        if ((*node)->parent)
            (*node)->parent = nodes[(*node)->parent->index];
    }
    tracker->current = nodes[tracker->current->index];
    for (struct tare_traced_call **call = &copy->trace; *call; call = &(*call)->next)
        if (!duplicate(pool, call, sizeof **call + columns * sizeof(int64_t)))
            return NULL;
    return duplicate(pool, &tracker->costs, columns * sizeof *tracker->costs) ? copy : NULL;
}

static const char *name_of(const void *shift, uint64_t tag)
{
    return (const char *)(uintptr_t)(tag + (uint64_t) * (const intptr_t *)shift);
}

static struct tare_region_counter describe(const struct tare_thread_record *record,
                                           const struct tare_process_record *process, int place,
                                           double timer_scale)
{
    const struct tare_event *event = &process->events[place];
    int column = (int)process->columns.of_event[place];
    struct tare_region_counter counter = {
        .identity = tare_event_identity(event, TARE_COVERS_THREAD), .column = column};
    if (column < 0) {
        counter.reason = event->reason;
        return counter;
    }
    counter.reason = record->failed >> column & 1 ? record->failure : NULL;
    counter.scale = process->columns.timed >> column & 1 ? timer_scale : 1;
    counter.slows_faults = process->columns.way[column] == TARE_WAY_RING &&
                           !process->columns.system_calls &&
                           event->attrs[0].type == PERF_TYPE_SOFTWARE;
    counter.if_zero = tare_event_believe(event, tare_measured(0)).reason;
    if (event->optional && event->needs_counter)
        counter.if_all_threads = "all threads need a second counter for it; ask for it by name";
    counter.window = process->columns.hardware >> column & 1 ? event->turn + 1 : 0;
    return counter;
}

static int64_t probed_others_time(const struct tare_thread_record *record,
                                  const struct tare_process_record *process)
{
    if (process->thread_count == 1)
        return 0;
    return process->threads_cpu_time ? process->threads_cpu_time - record->cpu_time : INT64_MAX;
}

void tare_record_collect(const struct tare_thread_record *record,
                         const struct tare_process_record *process, intptr_t shift,
                         struct tare_regions *regions, struct tare_profile *profile)
{
    struct tare_region_counter counters[TARE_MAX_EVENTS + 1] = {
        {.identity = {.key = "wall-time",
                      .privilege = TARE_PRIVILEGE_ALL,
                      .covers = TARE_COVERS_THREAD,
                      .source = TARE_SOURCE_CLOCK,
                      .unit = TARE_UNIT_NS},
         .scale = tare_timer_scale()}};
    const char *ratio_keys[TARE_MAX_RATIOS];
    struct tare_instant origin = tare_timer_origin();
    struct tare_region_source source = {
        .counters = counters,
        .counter_count = 1,
        .name_of = name_of,
        .context = &shift,
        .pid = process->pid,
        .rank = process->rank == TARE_ABSENT ? NULL : &process->rank,
        .tid = record->tid,
        .thread_name = record->tid == TARE_ABSENT ? "other threads" : record->name,
        .watched = record->watched,
        .timed = true,
        .probed_others_time = probed_others_time(record, process),
        .ratio_keys = ratio_keys,
        .ratio_count = (size_t)process->ratio_count,
        .trace = record->trace,
        .clock_origin = origin.timer,
        .clock_origin_ns = origin.ns,
        .clock_scale = counters[0].scale};
    for (int i = 0; i < process->event_count; i++)
        if (process->events[i].kind != TARE_EVENT_WALL_TIME)
            counters[source.counter_count++] = describe(record, process, i, source.clock_scale);
    for (int i = 0; i < process->ratio_count; i++)
        ratio_keys[i] = process->ratio_keys[i];
    tare_regions_add(regions, &record->tracker, &source);

    const struct tare_node *innermost = record->tracker.current;
    if (record->cut_off && innermost->parent)
        tare_finding_add(profile, TARE_FINDING_OPEN_AT_EXIT, NULL,
                         "The program exited while other threads were inside \"%s\". Their open "
                         "calls are left out.",
                         name_of(&shift, innermost->tag));
    if (record->others_failure[0])
        tare_finding_add(profile, TARE_FINDING_THREAD_LACKS_EVENTS, NULL,
                         "Regions of all threads lack some counts: %s.", record->others_failure);
    if (record->failed)
        tare_finding_add(
            profile, TARE_FINDING_THREAD_LACKS_EVENTS, NULL,
            "Some threads could not count every event (%s). Totals that lack their calls are "
            "estimates, or unavailable.",
            record->failure);
}

void tare_record_explain(const struct tare_process_record *process, struct tare_profile *profile)
{
    if (process->own_events)
        tare_events_explain(process->events, process->event_count, profile);
    if (process->complaint[0])
        tare_finding_add(profile, TARE_FINDING_BAD_SETTING, NULL, "%s", process->complaint);
    if (process->lost_threads || process->lost_names)
        tare_finding_add(profile, TARE_FINDING_THREADS_LACK_MEMORY, NULL,
                         "Memory ran out: %lld threads and %lld region names were not counted.",
                         (long long)process->lost_threads, (long long)process->lost_names);
}
