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

/* After its tallies, so that a process killed in between has no call without them. */
INLINE void count_call(struct tare_node *node)
{
    __atomic_signal_fence(__ATOMIC_RELEASE);
    node->calls++;
}

/* Finishes a call from the column on that has a new least or greatest value. */
static __attribute__((noinline, cold)) void tally_rest(struct tare_tracker *tracker,
                                                       struct tare_node *node, const int64_t *begin,
                                                       const int64_t *end, int64_t nested,
                                                       int column)
{
    for (int i = column; i < tracker->columns; i++) {
        int64_t raw = (int64_t)((uint64_t)end[1 + i] - (uint64_t)begin[1 + i]);
        (i == column ? tare_tally_widen : tare_tally_add)(
            &node->columns[i].exact, tare_net(raw, tracker->costs[i].probe, 1, nested), 1,
            tracker->allocator);
    }
}

INLINE void tally_call(struct tare_tracker *tracker, const struct tare_overhead *probes,
                       struct tare_node *node, const int64_t *begin, const int64_t *end,
                       int64_t nested, int columns)
{
#pragma GCC unroll 8
    for (int i = 0; i < columns; i++) {
        int64_t raw = (int64_t)((uint64_t)end[1 + i] - (uint64_t)begin[1 + i]);
        int64_t net = tare_net(raw, probes[i], 1, nested);
        struct tare_tally *tally = &node->columns[i].exact;
        /* A clock seldom repeats itself. */
        if (i > 0 && net == tally->usual) {
            tally->usual_calls++;
        } else if (!tare_tally_add_within(tally, net, 1)) {
            tally_rest(tracker, node, begin, end, nested, i);
            return;
        }
    }
}

/* Gives the first record that it cannot take. */
INLINE int64_t *drain_usual(struct tare_tracker *tracker, int64_t *record, int columns)
{
    struct tare_overhead probes[TARE_MAX_COLUMNS];
    for (int i = 0; i < columns; i++)
        probes[i] = tracker->costs[i].probe;
    struct tare_node **table = tracker->table, *current = tracker->current;
    unsigned shift = tracker->table_shift;
    int64_t pairs = tracker->pairs;

    for (;;) {
        uint64_t tag = tag_of(record);
        int64_t *next = record + 1 + columns;
        if (tag & TARE_TAG_END) {
            if (!LIKELY(current->begin && tag == current->tag + TARE_TAG_END))
                break;
            int64_t nested = pairs - current->start_pairs;
            tally_call(tracker, probes, current, current->begin, record, nested, columns);
            current->nested += nested;
            count_call(current);
            current->begin = NULL;
            tracker->current = current = current->parent;
            pairs++;
            clear_tag(record);
            record = next;
            continue;
        }

        struct tare_node *node = tare_node_find(table, shift, current, tag);
        if (!LIKELY(node && node->calls < node->next_observed))
            break;
        if (LIKELY(tag_of(next) == tag + TARE_TAG_END)) {
            tally_call(tracker, probes, node, record, next, 0, columns);
            count_call(node);
            pairs++;
            clear_tag(record);
            clear_tag(next);
            record = next + 1 + columns;
        } else {
            node->begin = record;
            node->start_pairs = tracker->pairs = pairs;
            tracker->current = current = node;
            clear_tag(record);
            record = next;
        }
    }
    tracker->pairs = pairs;
    return record;
}

/* A constant number of columns lets the compiler keep each column's overhead in a register. */
#define DEFINE_DRAIN(name, columns)                                                               \
    static __attribute__((noinline)) int64_t *name(struct tare_tracker *tracker, int64_t *record) \
    {                                                                                             \
        return drain_usual(tracker, record, columns);                                             \
    }
DEFINE_DRAIN(drain_1, 1)
DEFINE_DRAIN(drain_2, 2)
DEFINE_DRAIN(drain_3, 3)
DEFINE_DRAIN(drain_4, 4)
DEFINE_DRAIN(drain_6, 6)
DEFINE_DRAIN(drain_8, 8)
DEFINE_DRAIN(drain_any, tracker->columns)

static int64_t *drain_by_columns(struct tare_tracker *tracker, int64_t *record)
{
    static int64_t *(*const drains[])(struct tare_tracker *, int64_t *) = {
        drain_any, drain_1, drain_2, drain_3, drain_4, drain_any, drain_6, drain_any, drain_8};
    return drains[tracker->columns <= 8 ? tracker->columns : 0](tracker, record);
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
    bool usual = tracker->live == tare_all_columns(tracker->columns) && !tracker->rotating &&
                 !tracker->costs_vary;
    for (;;) {
        if (usual && !tracker->untracked_depth &&
            !(tag_of(record) & (TARE_TAG_CHOICE | TARE_TAG_FUNCTION)))
            record = drain_by_columns(tracker, record);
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
