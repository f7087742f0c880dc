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
    return tracker->costs[column].spent +
           nested_cost(tracker, column, tracker->settled_pairs, tracker->settled_skips);
}

/* Charges the pairs so far at the present costs. */
static void settle(struct tare_tracker *tracker)
{
    if (tracker->pairs == tracker->settled_pairs && tracker->skips == tracker->settled_skips)
        return;
    FOR_EACH_OPEN(node, tracker)
    {
        for (int i = 0; i < tracker->columns; i++)
            node->columns[i].paused +=
                nested_cost(tracker, i, node->start_pairs, node->start_skips);
        node->start_pairs = tracker->pairs;
        node->start_skips = tracker->skips;
    }
    for (int i = 0; i < tracker->columns; i++)
        tracker->costs[i].spent = tare_tracker_spent(tracker, i);
    tracker->settled_pairs = tracker->pairs;
    tracker->settled_skips = tracker->skips;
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
    node->begin = NULL;
    node->flags = flags;
    node->marks = 0;
    node->counting = flags & TARE_TAG_SKIPPED ? 0 : tracker->live;
    for (int i = 0; node->counting && i < tracker->columns; i++) {
        node->columns[i].start = readings[i];
        node->columns[i].paused = 0;
    }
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
        double calls = (double)partial->turn_calls;
        partial->sum_squares += partial->turn_sum * partial->turn_sum;
        partial->sum_products += partial->turn_sum * calls;
        partial->call_squares += calls * calls;
        partial->turn_sum = 0;
        partial->turn_calls = 0;
        partial->turn = tracker->turn;
        partial->turns++;
    }
    partial->turn_sum += (double)net;
    partial->turn_calls++;
    return true;
}

static void add_missed(struct tare_tracker *tracker, struct tare_node *node, int i,
                       const int64_t *readings, int64_t time)
{
    struct tare_partial *partial = partial_of(tracker, &node->columns[i]);
    struct tare_scaled scaled;
    if (!partial)
        return;
    if (!tracker->scale || !tracker->scale(tracker, node, i, readings, &scaled)) {
        partial->missed_time += time;
        return;
    }
    int64_t probes =
        node->columns[i].paused + nested_cost(tracker, i, node->start_pairs, node->start_skips);
    partial->scaled_calls++;
    partial->scaled_time += time;
    partial->scaled.total += scaled.total - probes;
    partial->scaled.low += scaled.low - probes;
    partial->scaled.high += scaled.high - probes;
    partial->scaled.coverage += scaled.coverage;
}

static void tally_call(struct tare_tracker *tracker, struct tare_node *node,
                       const int64_t *readings)
{
    int64_t net[TARE_MAX_COLUMNS];
    bool observed = node->calls >= node->next_observed;
    uint64_t counted = node->counting & tracker->live;
    for (int i = 0; i < tracker->columns; i++) {
        struct tare_column *column = &node->columns[i];
        if (!(counted >> i & 1)) {
            net[i] = 0;
            add_missed(tracker, node, i, readings, net[0]);
            continue;
        }
        const struct tare_column_cost *cost = &tracker->costs[i];
        int64_t raw = (int64_t)((uint64_t)readings[i] - (uint64_t)column->start);
        net[i] = tare_net(raw, cost->probe, 1, tracker->pairs - node->start_pairs) -
                 cost->skipped_pair * (tracker->skips - node->start_skips) - column->paused;
        bool rotating = tracker->rotating >> i & 1;
        if (observed)
            tare_tally_elect(&column->exact, net[i], node->calls, tracker->allocator);
        if (rotating || node->flags & TARE_TAG_SAMPLED
                ? add_sampled(tracker, column, net[i], rotating)
                : tare_tally_add(&column->exact, net[i], 1, tracker->allocator))
            column->removed += raw - net[i] - cost->nominal;
    }
    if (observed)
        node->next_observed = 2 * node->calls;
    if (observed && tracker->observe)
        tracker->observe(
            tracker, node,
            &(struct tare_closed_call){node->columns[0].start, readings[0], counted, net});
}

static void count_pair(struct tare_tracker *tracker, uint64_t tag)
{
    ++*(tag & TARE_TAG_SKIPPED ? &tracker->skips : &tracker->pairs);
}

static void abandon_until(struct tare_tracker *tracker, const struct tare_node *node)
{
    for (; tracker->current != node; tracker->current = tracker->current->parent)
        tracker->current->unclosed++;
}

static void end_call(struct tare_tracker *tracker, uint64_t tag, const int64_t *readings)
{
    if (tracker->untracked_depth) {
        tracker->untracked_depth--;
        count_pair(tracker, tag);
        return;
    }
    uint64_t region = tag & ~(uint64_t)TARE_TAG_FLAGS;
    struct tare_node *node = tracker->current;
    while (node->parent && node->tag != region)
        node = node->parent;
    if (!node->parent) {
        if (tracker->inherited > 0 && tracker->current == node)
            tracker->inherited--;
        else if ((node = child(tracker, region)))
            node->stray++;
        return;
    }

    abandon_until(tracker, node);
    if (!((tag | node->flags) & TARE_TAG_SKIPPED))
        tally_call(tracker, node, readings);
    node->calls++;
    node->preempted += !!(node->marks & TARE_MARK_PREEMPTED);
    node->migrated += !!(node->marks & TARE_MARK_MIGRATED);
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
        charge(tracker, i, tracker->costs[i].function[tag & TARE_TAG_END]);
    if (tag & TARE_TAG_END)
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
        node->next_observed = 0;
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
