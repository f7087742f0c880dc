/* The tracker's fast loop. It takes the calls that begin and end inside one log with every column
 * counting, which is nearly all of them, and leaves the rest to tare_tracker_event(). */
#include "core/tracker.h"

#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

/* The probe may be writing the next record on another CPU. */
INLINE uint64_t tag_of(const int64_t *record)
{
    return (uint64_t)__atomic_load_n(record, __ATOMIC_ACQUIRE);
}

INLINE void clear_tag(int64_t *record)
{
    __atomic_store_n(record, 0, __ATOMIC_RELAXED);
}

/* Which columns there are. As constants, they let the compiler keep the overheads in registers. */
struct shape {
    int busy; /* column 0 and the others that move in a quiet call */
    int columns;
    bool follows;
};

INLINE int64_t raw_of(const int64_t *begin, const int64_t *end, int column)
{
    return (int64_t)((uint64_t)end[1 + column] - (uint64_t)begin[1 + column]);
}

static __attribute__((noinline)) void tally_unusual(struct tare_tracker *tracker,
                                                    struct tare_node *node, const int64_t *begin,
                                                    const int64_t *end, int64_t nested)
{
    int64_t net[TARE_MAX_COLUMNS];
    for (int i = 0; i < tracker->columns; i++)
        net[i] = tare_net(raw_of(begin, end, i), tracker->costs[i].probe, 1, nested) -
                 tracker->costs[i].note * node->open_notes;
    tare_tracker_add_call(tracker, node,
                          &(struct tare_closed_call){begin[1], end[1], tracker->live, net});
}

INLINE void tally_call(struct tare_tracker *tracker, const struct tare_overhead *probes,
                       struct tare_node *node, const int64_t *begin, const int64_t *end,
                       int64_t nested, int64_t notes, struct shape shape)
{
    const struct tare_column_cost *costs = tracker->costs;
    /* All loads come before any store, so that neighbours can be loaded together. */
    int64_t net[TARE_MAX_COLUMNS], calls = node->calls, clock = raw_of(begin, end, 0), stirred = 0;
#pragma GCC unroll 4
    for (int i = shape.busy; i < shape.columns; i++)
        stirred |= raw_of(begin, end, i) ^ (shape.follows && i == shape.busy ? clock : 0);
    net[0] = tare_net(clock, probes[0], 1, nested) - costs[0].note * notes;
#pragma GCC unroll 4
    for (int i = 1; i < shape.busy; i++)
        net[i] = tare_net(raw_of(begin, end, i), probes[i], 1, nested) - costs[i].note * notes;

    bool usual = !stirred & (calls < node->next_observed) & (net[0] <= node->kept_above);
    struct tare_tally *first = shape.busy < shape.columns ? &node->quiet : &node->columns[0].exact;
    if (LIKELY(usual && (tare_tally_add_within(first, net[0], 1) ||
                         (shape.busy == shape.columns && tare_tally_add_usual(first, net[0]))))) {
#pragma GCC unroll 4
        for (int i = 1; i < shape.busy; i++) {
            struct tare_tally *tally = &node->columns[i].exact;
            if (!LIKELY(tare_tally_add_usual(tally, net[i])) &&
                !tare_tally_add_within(tally, net[i], 1))
                tare_tally_widen(tally, net[i], 1, tracker->allocator);
        }
    } else {
        tally_unusual(tracker, node, begin, end, nested);
    }
    /* After its tallies, so that a process killed in between has no call without them. */
    __atomic_signal_fence(__ATOMIC_RELEASE);
    node->calls = calls + 1;
}

INLINE void close_call(struct tare_tracker *tracker, const struct tare_overhead *probes,
                       struct tare_node *node, const int64_t *end, int64_t nested,
                       struct shape shape)
{
    int64_t notes = node->open_notes;
    tally_call(tracker, probes, node, node->begin, end, nested, notes, shape);
    node->nested += nested;
    if (notes) {
        node->notes += notes;
        node->items += node->open_items;
        tare_node_clear_call(node);
    }
    /* In this order, so that a process killed in between has no open call without its reading. */
    tracker->current = node->parent;
    __atomic_signal_fence(__ATOMIC_RELEASE);
    node->begin = NULL;
}

/* Gives the first record that it cannot take. */
INLINE int64_t *drain_usual(struct tare_tracker *tracker, int64_t *record, struct shape shape)
{
    struct tare_overhead probes[TARE_MAX_COLUMNS];
    probes[0] = tracker->costs[0].probe;
    for (int i = 1; i < shape.busy; i++)
        probes[i] = tracker->costs[i].probe;
    struct tare_node **guess = &tracker->current->inside;
    int64_t pairs = tracker->pairs;

    for (;;) {
        uint64_t tag = tag_of(record);
        int64_t *next = record + 1 + shape.columns;
        struct tare_node *node = *guess;
        if (!LIKELY(tag == node->tag)) {
            node = tracker->current;
            if (tag == node->tag + TARE_TAG_END && node->begin) {
                close_call(tracker, probes, node, record, pairs++ - node->start_pairs, shape);
                guess = &node->after;
            } else if (tag & TARE_TAG_END && tare_tag_is_note(tag)) {
                tare_tracker_note(tracker, tag, record[1]);
            } else if ((node = tare_node_find(tracker->table, tracker->table_shift, node, tag))) {
                *guess = node;
                continue;
            } else {
                break;
            }
        } else if (LIKELY(tag_of(next) == tag + TARE_TAG_END)) {
            tally_call(tracker, probes, node, record, next, 0, 0, shape);
            pairs++;
            guess = &node->after;
            clear_tag(record);
            record = next;
            next += 1 + shape.columns;
        } else {
            node->begin = record;
            node->start_pairs = tracker->pairs = pairs;
            __atomic_signal_fence(__ATOMIC_RELEASE);
            tracker->current = node;
            guess = &node->inside;
        }
        clear_tag(record);
        record = next;
    }
    tracker->pairs = pairs;
    return record;
}

typedef int64_t *drain_function(struct tare_tracker *tracker, int64_t *record);

/* The default software events are CPU time, faults and switches. */
enum { MOST_BUSY = 5, DEFAULT_QUIET = 3 };

#define DEFINE_DRAIN(name, ...)                                                                   \
    static __attribute__((noinline)) int64_t *name(struct tare_tracker *tracker, int64_t *record) \
    {                                                                                             \
        return drain_usual(tracker, record, (struct shape){__VA_ARGS__});                         \
    }
#define DEFINE_DRAINS(busy)                       \
    DEFINE_DRAIN(drain_##busy, busy, busy, false) \
    DEFINE_DRAIN(drain_quiet_##busy, busy, (busy) + DEFAULT_QUIET, true)
DEFINE_DRAINS(1)
DEFINE_DRAINS(2)
DEFINE_DRAINS(3)
DEFINE_DRAINS(4)
DEFINE_DRAINS(5)
DEFINE_DRAIN(drain_any, tracker->columns, tracker->columns, false)
DEFINE_DRAIN(drain_quiet_any, tracker->quiet_from, tracker->columns, tracker->follows)

/* Whether a call whose readings are quiet is so net of its probes too. */
static bool costs_are_quiet(const struct tare_tracker *tracker)
{
    static const struct tare_column_cost none;
    int64_t differences = 0;
    for (int i = tracker->quiet_from; i < tracker->columns; i++) {
        const struct tare_column_cost *cost = &tracker->costs[i];
        const struct tare_column_cost *like =
            tracker->follows && i == tracker->quiet_from ? tracker->costs : &none;
        differences |= (cost->probe.inside ^ like->probe.inside) |
                       (cost->probe.pair ^ like->probe.pair) | (cost->note ^ like->note);
    }
    return !differences;
}

/* NULL if no call is usual. */
static drain_function *choose_drain(const struct tare_tracker *tracker)
{
    static drain_function *const drains[][2] = {{drain_1, drain_quiet_1},
                                                {drain_2, drain_quiet_2},
                                                {drain_3, drain_quiet_3},
                                                {drain_4, drain_quiet_4},
                                                {drain_5, drain_quiet_5}};
    int columns = tracker->columns, busy = tracker->quiet_from;
    if (tracker->live != tare_all_columns(columns) || tracker->rotating || tracker->costs_vary)
        return NULL;
    if (!busy || !costs_are_quiet(tracker))
        return columns <= MOST_BUSY ? drains[columns - 1][0] : drain_any;
    return busy <= MOST_BUSY && tracker->follows && columns == busy + DEFAULT_QUIET
               ? drains[busy - 1][1]
               : drain_quiet_any;
}

/* Skipped calls that hold no other region only need counting. */
static int64_t *drain_skipped(struct tare_tracker *tracker, int64_t *record)
{
    for (int stride = 1 + tracker->columns;; record += 2 * stride) {
        uint64_t tag = tag_of(record);
        if ((tag & TARE_TAG_FLAGS) != TARE_TAG_SKIPPED ||
            tag_of(record + stride) != tag + TARE_TAG_END)
            return record;
        struct tare_node *node = tare_node_find(tracker->table, tracker->table_shift,
                                                tracker->current, tag - TARE_TAG_SKIPPED);
        if (!node)
            return record;
        node->calls++;
        tracker->skips++;
        clear_tag(record);
        clear_tag(record + stride);
    }
}

int64_t *tare_tracker_drain(struct tare_tracker *tracker, int64_t *record)
{
    drain_function *usual = choose_drain(tracker);
    for (;;) {
        if (usual && !tracker->untracked_depth &&
            !(tag_of(record) & (TARE_TAG_CHOICE | TARE_TAG_FUNCTION)))
            record = usual(tracker, record);
        tare_tracker_keep_open_calls(tracker);
        if (!tracker->untracked_depth)
            record = drain_skipped(tracker, record);

        uint64_t tag = tag_of(record);
        if (!tag)
            return record;
        tare_tracker_event(tracker, tag, record + 1);
        clear_tag(record);
        record += 1 + tracker->columns;
    }
}
