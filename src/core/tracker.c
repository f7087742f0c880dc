#include "core/tracker.h"

#define FOR_EACH_OPEN(node, tracker) \
    for (struct tare_node * (node) = (tracker)->current; (node)->parent; (node) = (node)->parent)

static void *take(struct tare_tracker *tracker, size_t size)
{
    return tracker->allocator->take(tracker->allocator, size);
}

static void file_node(struct tare_tracker *tracker, struct tare_node *node)
{
    struct tare_node **slot =
        tare_node_slot(tracker->table, tracker->table_shift, node->parent, node->tag);
    node->same_hash = *slot;
    *slot = node;
    node->after = node->inside = tracker->root;
}

bool tare_tracker_index(struct tare_tracker *tracker)
{
    unsigned bits = 5;
    while (1 << bits < 8 * tracker->node_count)
        bits++;
    struct tare_node **table = take(tracker, sizeof(struct tare_node *) << bits);
    if (!table)
        return false;
    tracker->table = table;
    tracker->table_shift = 64 - bits;
    tracker->root->tag = TARE_TAG_FLAGS; /* which no record has, so it serves as a wrong guess */
    tracker->root->inside = tracker->root;
    for (struct tare_node *node = tracker->root->next; node; node = node->next)
        file_node(tracker, node);
    return true;
}

static struct tare_node *new_node(struct tare_tracker *tracker)
{
    return take(tracker,
                sizeof(struct tare_node) + (size_t)tracker->columns * sizeof(struct tare_column));
}

bool tare_tracker_start(struct tare_tracker *tracker)
{
    tracker->costs = take(tracker, (size_t)tracker->columns * sizeof *tracker->costs);
    tracker->root = tracker->last = tracker->current = new_node(tracker);
    tracker->node_count = 1;
    return tracker->costs && tracker->root && tare_tracker_index(tracker);
}

static struct tare_node *child(struct tare_tracker *tracker, uint64_t tag)
{
    struct tare_node *parent = tracker->current;
    struct tare_node *node = tare_node_find(tracker->table, tracker->table_shift, parent, tag);
    if (node || parent->depth >= TARE_MAX_DEPTH || tracker->node_count >= TARE_MAX_NODES)
        return node;
    node = new_node(tracker);
    if (!node)
        return NULL;
    node->tag = tag;
    node->parent = parent;
    node->kept_above = INT64_MIN;
    node->depth = parent->depth + 1;
    node->index = tracker->node_count++;
    /* A reader in another process must find the node whole. */
    __atomic_store_n(&tracker->last->next, node, __ATOMIC_RELEASE);
    tracker->last = node;
    file_node(tracker, node);
    if ((uint64_t)tracker->node_count * 2 > (uint64_t)1 << (64 - tracker->table_shift))
        tare_tracker_index(tracker);
    return node;
}

static int64_t nested_cost(const struct tare_tracker *tracker, int column, int64_t pairs,
                           int64_t skips)
{
    const struct tare_column_cost *cost = &tracker->costs[column];
    return cost->probe.pair * (tracker->pairs - pairs) +
           cost->skipped_pair * (tracker->skips - skips);
}

int64_t tare_tracker_spent(const struct tare_tracker *tracker, int column)
{
    return tracker->costs[column].spent + tracker->costs[column].note * tracker->notes +
           nested_cost(tracker, column, tracker->settled_pairs, tracker->settled_skips);
}

static int64_t open_cost(const struct tare_tracker *tracker, const struct tare_node *node,
                         int column)
{
    return nested_cost(tracker, column, node->start_pairs, node->start_skips) +
           tracker->costs[column].note * node->open_notes;
}

/* Charges the pairs and notes so far at the present costs. */
static void settle(struct tare_tracker *tracker)
{
    if (tracker->pairs == tracker->settled_pairs && tracker->skips == tracker->settled_skips &&
        !tracker->notes)
        return;
    FOR_EACH_OPEN(node, tracker)
    {
        for (int i = 0; i < tracker->columns; i++)
            node->columns[i].paused += open_cost(tracker, node, i);
        node->open_notes = 0;
        node->start_pairs = tracker->pairs;
        node->start_skips = tracker->skips;
    }
    for (int i = 0; i < tracker->columns; i++)
        tracker->costs[i].spent = tare_tracker_spent(tracker, i);
    tracker->settled_pairs = tracker->pairs;
    tracker->settled_skips = tracker->skips;
    tracker->notes = 0;
}

void tare_tracker_set_cost(struct tare_tracker *tracker, int column, struct tare_overhead probe,
                           int64_t skipped_pair)
{
    settle(tracker);
    struct tare_column_cost *cost = &tracker->costs[column];
    if (!(tracker->calibrated >> column & 1))
        cost->nominal = probe.inside;
    tracker->calibrated |= (uint64_t)1 << column;
    tracker->costs_vary |= cost->nominal != probe.inside;
    cost->probe = probe;
    cost->skipped_pair = skipped_pair;
}

static void keep_readings(const struct tare_tracker *tracker, struct tare_node *node,
                          unsigned flags, const int64_t *readings)
{
    node->flags = flags;
    node->counting = flags & TARE_TAG_SKIPPED ? 0 : tracker->live;
    for (int i = 0; node->counting && i < tracker->columns; i++) {
        node->columns[i].start = readings[i];
        node->columns[i].paused = 0;
    }
    __atomic_signal_fence(__ATOMIC_RELEASE);
    node->begin = NULL;
}

void tare_tracker_keep_open_calls(struct tare_tracker *tracker)
{
    for (struct tare_node *node = tracker->current; node->begin; node = node->parent) {
        node->start_skips = tracker->skips;
        keep_readings(tracker, node, 0, node->begin + 1);
    }
}

static void begin_call(struct tare_tracker *tracker, uint64_t tag, const int64_t *readings)
{
    struct tare_node *node =
        tracker->untracked_depth ? NULL : child(tracker, tag & ~(uint64_t)TARE_TAG_FLAGS);
    if (!node) {
        tracker->untracked++;
        tracker->untracked_depth++;
        return;
    }
    node->start_pairs = tracker->pairs;
    node->start_skips = tracker->skips;
    keep_readings(tracker, node, tag & TARE_TAG_FLAGS, readings);
    tracker->current = node;
}

static struct tare_partial *partial_of(struct tare_tracker *tracker, struct tare_column *column)
{
    if (!column->partial)
        column->partial = take(tracker, sizeof *column->partial);
    return column->partial;
}

static bool add_sampled(struct tare_tracker *tracker, struct tare_column *column, int64_t net,
                        bool rotating)
{
    struct tare_partial *partial = partial_of(tracker, column);
    if (partial && partial->turns < 4)
        tare_tally_elect(&partial->sampled, net, partial->turns, tracker->allocator);
    if (!partial || !tare_tally_add(&partial->sampled, net, 1, tracker->allocator))
        return false;
    if (!rotating || partial->turn != tracker->turn || partial->turns == 0) {
        tare_partial_close_turn(partial);
        partial->turn = tracker->turn;
        partial->turns++;
    }
    partial->turn_sum += (double)net;
    partial->turn_calls++;
    return true;
}

void tare_tracker_estimate(struct tare_tracker *tracker, struct tare_node *node, int column,
                           struct tare_scaled scaled)
{
    struct tare_partial *partial = partial_of(tracker, &node->columns[column]);
    if (!partial)
        return;
    int64_t probes = node->columns[column].paused + open_cost(tracker, node, column);
    node->estimated |= (uint64_t)1 << column;
    partial->scaled_calls++;
    partial->scaled.total += scaled.total - probes;
    partial->scaled.low += scaled.low - probes;
    partial->scaled.high += scaled.high - probes;
    partial->scaled.coverage += scaled.coverage;
}

static void add_missed(struct tare_tracker *tracker, struct tare_node *node, int i,
                       const int64_t *readings, int64_t time)
{
    struct tare_partial *partial = partial_of(tracker, &node->columns[i]);
    struct tare_scaled scaled;
    if (!partial)
        return;
    if (!node->shares && tracker->scale && tracker->scale(tracker, node, i, readings, &scaled))
        tare_tracker_estimate(tracker, node, i, scaled);
    *(node->estimated >> i & 1 ? &partial->scaled_time : &partial->missed_time) += time;
    node->estimated &= ~((uint64_t)1 << i);
}

static void find_least_kept(const struct tare_tracker *tracker, struct tare_node *node)
{
    int64_t least = INT64_MAX;
    int place = 0;
#pragma GCC unroll 10
    for (int i = 0; i < TARE_KEPT_CALLS; i++) {
        int64_t net = tare_kept_at(tracker, node, i)->net[0];
        place = net < least ? i : place;
        least = net < least ? net : least;
    }
    node->kept_above = least;
    node->next_kept = place;
}

static __attribute__((noinline)) void
keep_call(struct tare_tracker *tracker, struct tare_node *node, const struct tare_closed_call *call)
{
    if (!node->kept &&
        !(node->kept = take(tracker, TARE_KEPT_CALLS * tare_kept_size(tracker->columns))))
        return;
    struct tare_kept_call *kept = tare_kept_at(tracker, node, node->next_kept);
    /* Free while it is written, for whoever reads it after the process died. */
    *kept = (struct tare_kept_call){0,           call->start,   call->end,  node->open_items,
                                    node->label, call->counted, node->marks};
    __atomic_signal_fence(__ATOMIC_RELEASE);
    for (int i = 0; i < tracker->columns; i++)
        kept->net[i] = call->net[i];
    __atomic_signal_fence(__ATOMIC_RELEASE);
    kept->number = node->calls + 1;
    if (tare_kept_at(tracker, node, TARE_KEPT_CALLS - 1)->number)
        find_least_kept(tracker, node);
    else
        node->next_kept = (node->next_kept + 1) % TARE_KEPT_CALLS;
}

static inline void keep_and_observe(struct tare_tracker *tracker, struct tare_node *node,
                                    const struct tare_closed_call *call)
{
    if (call->counted & 1 && call->net[0] > node->kept_above)
        keep_call(tracker, node, call);
    if (node->calls < node->next_observed)
        return;
    if (node->calls == 0) {
        node->first_start = call->start;
        node->first_end = call->end;
    }
    node->next_observed = 2 * node->calls;
    if (tracker->observe)
        tracker->observe(tracker, node, call);
}

static bool is_quiet(const struct tare_tracker *tracker, const int64_t *net)
{
    int first = tracker->quiet_from;
    if (!first)
        return false;
    int64_t stirred = net[first] - (tracker->follows ? net[0] : 0);
    for (int i = first + 1; i < tracker->columns; i++)
        stirred |= net[i];
    return !stirred;
}

struct tare_tally tare_quiet_tally(const struct tare_tracker *tracker, const struct tare_node *node,
                                   int column)
{
    if (!tracker->quiet_from)
        return (struct tare_tally){0};
    if (column == 0 || (column == tracker->quiet_from && tracker->follows))
        return node->quiet;
    return (struct tare_tally){
        .usual_calls = column < tracker->quiet_from ? 0 : tare_tally_count(&node->quiet)};
}

static inline bool add_exact(struct tare_tracker *tracker, struct tare_node *node, int column,
                             int64_t net)
{
    struct tare_tally *tally = &node->columns[column].exact;
    if (tare_tally_add_usual(tally, net))
        return true;
    /* Often enough to find a usual value soon, whichever calls are observed. */
    if (node->calls < 16 || node->calls >= node->next_observed)
        tare_tally_elect(tally, net, node->calls, tracker->allocator);
    return (net != tally->usual && tare_tally_add_within(tally, net, 1)) ||
           tare_tally_add(tally, net, 1, tracker->allocator);
}

void tare_tracker_add_call(struct tare_tracker *tracker, struct tare_node *node,
                           const struct tare_closed_call *call)
{
    bool quiet = is_quiet(tracker, call->net);
    if (quiet && !tare_tally_add_within(&node->quiet, call->net[0], 1))
        tare_tally_widen(&node->quiet, call->net[0], 1, tracker->allocator);
    for (int i = quiet, end = quiet ? tracker->quiet_from : tracker->columns; i < end; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): quiet_from is one of the columns */
        add_exact(tracker, node, i, call->net[i]);
    keep_and_observe(tracker, node, call);
}

static void tally_call(struct tare_tracker *tracker, struct tare_node *node,
                       const int64_t *readings)
{
    int64_t net[TARE_MAX_COLUMNS];
    struct tare_closed_call call = {node->columns[0].start, readings[0],
                                    node->counting & tracker->live, net};
    bool whole = call.counted == tare_all_columns(tracker->columns) && !tracker->rotating &&
                 !(node->flags & TARE_TAG_SAMPLED);
    net[0] = 0;
    for (int i = 0; i < tracker->columns; i++) {
        struct tare_column *column = &node->columns[i];
        if (!(call.counted >> i & 1)) {
            net[i] = 0;
            add_missed(tracker, node, i, readings, net[0]);
            continue;
        }
        const struct tare_column_cost *cost = &tracker->costs[i];
        int64_t raw = (int64_t)((uint64_t)readings[i] - (uint64_t)column->start);
        net[i] = raw - cost->probe.inside - open_cost(tracker, node, i) - column->paused;
        bool rotating = tracker->rotating >> i & 1;
        if (whole || (rotating || node->flags & TARE_TAG_SAMPLED
                          ? add_sampled(tracker, column, net[i], rotating)
                          : add_exact(tracker, node, i, net[i])))
            column->removed += raw - net[i] - cost->nominal;
    }
    (whole ? tare_tracker_add_call : keep_and_observe)(tracker, node, &call);
}

static void count_pair(struct tare_tracker *tracker, uint64_t tag)
{
    ++*(tag & TARE_TAG_SKIPPED ? &tracker->skips : &tracker->pairs);
}

static void abandon_until(struct tare_tracker *tracker, const struct tare_node *node)
{
    for (; tracker->current != node; tracker->current = tracker->current->parent) {
        tracker->current->unclosed++;
        tare_node_clear_call(tracker->current);
    }
}

static void end_call(struct tare_tracker *tracker, uint64_t tag, const int64_t *readings)
{
    if (tracker->untracked_depth) {
        tracker->untracked_depth--;
        count_pair(tracker, tag);
        return;
    }
    struct tare_node *node = tare_tracker_open_node(tracker, tag);
    if (!node) {
        if (tracker->inherited > 0 && !tracker->current->parent)
            tracker->inherited--;
        else if ((node = child(tracker, tag & ~(uint64_t)TARE_TAG_FLAGS)))
            node->stray++;
        return;
    }

    abandon_until(tracker, node);
    if (!((tag | node->flags) & TARE_TAG_SKIPPED))
        tally_call(tracker, node, readings);
    node->calls++;
    node->preempted += !!(node->marks & TARE_MARK_PREEMPTED);
    node->migrated += !!(node->marks & TARE_MARK_MIGRATED);
    node->items += node->open_items;
    tare_node_clear_call(node);
    tracker->current = node->parent;
    count_pair(tracker, tag);
}

static void charge(struct tare_tracker *tracker, int column, int64_t cost)
{
    tracker->costs[column].spent += cost;
    FOR_EACH_OPEN(node, tracker)
    node->columns[column].paused += cost;
}

void tare_tracker_event(struct tare_tracker *tracker, uint64_t tag, const int64_t *readings)
{
    for (int i = 0; tag & TARE_TAG_FUNCTION && i < tracker->columns; i++)
        charge(tracker, i,
               tracker->costs[i].function[tag & TARE_TAG_END] +
                   (tag & TARE_TAG_BINDING ? tracker->costs[i].binding[tag & TARE_TAG_END] : 0));
    if (tare_tag_is_note(tag))
        tare_tracker_note(tracker, tag, readings[0]);
    else if (tag & TARE_TAG_END)
        end_call(tracker, tag, readings);
    else
        begin_call(tracker, tag, readings);
}

void tare_tracker_pause(struct tare_tracker *tracker, const int64_t *cost)
{
    for (int i = 0; i < tracker->columns; i++)
        charge(tracker, i, cost[i]);
}

void tare_tracker_disturb(struct tare_tracker *tracker, unsigned marks, uint64_t lost)
{
    FOR_EACH_OPEN(node, tracker)
    {
        node->marks |= marks;
        node->counting &= ~lost;
    }
}

void tare_tracker_abandon(struct tare_tracker *tracker)
{
    abandon_until(tracker, tracker->root);
    tracker->untracked_depth = 0;
    tracker->inherited = 0;
}

/* Keeps the buckets, so that resetting again and again takes no more memory. */
static void empty(struct tare_tally *tally)
{
    for (int i = 0; i < tally->bucket_count; i++)
        *tare_tally_bucket(tally, tally->first_bucket + i) = 0;
    tally->usual_calls = 0;
    tally->width = 0;
    tally->sum = 0;
    tally->squares = 0;
}

void tare_tracker_reset(struct tare_tracker *tracker, int ratio_count)
{
    for (struct tare_node *node = tracker->root->next; node; node = node->next) {
        node->calls = node->nested = node->last_observed = 0;
        node->preempted = node->migrated = node->unclosed = node->stray = 0;
        node->next_observed = node->notes = node->items = node->others_time = 0;
        empty(&node->quiet);
        node->kept_above = INT64_MIN;
        node->next_kept = 0;
        for (int i = 0; node->kept && i < TARE_KEPT_CALLS; i++)
            tare_kept_at(tracker, node, i)->number = 0;
        for (struct tare_share_sums *share = node->shares; share; share = share->next) {
            share->calls = 0;
            for (int i = 0; i < tracker->columns; i++)
                share->totals[i] = 0;
        }
        for (int i = 0; node->ratios && i < ratio_count; i++)
            empty(&node->ratios[i]);
        for (struct tare_column *column = node->columns; column < node->columns + tracker->columns;
             column++) {
            empty(&column->exact);
            column->removed = 0;
            if (column->partial) {
                empty(&column->partial->sampled);
                *column->partial = (struct tare_partial){.sampled = column->partial->sampled};
            }
        }
    }
    settle(tracker);
    for (int i = 0; i < tracker->columns; i++)
        tracker->costs[i].spent = 0;
    tracker->untracked = 0;
}
