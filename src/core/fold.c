/* The tracker's fast loop. It takes the calls that begin and end inside one log with every lane
 * counting, which is nearly all of them, and leaves the rest to tare_tracker_event(). */
#include "core/tracker_steps.h"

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

/* Finishes a call from the lane on that has a new least or greatest value. */
static __attribute__((noinline, cold)) void tally_rest(struct tare_tracker *tracker,
                                                       struct tare_node *node, const int64_t *begin,
                                                       const int64_t *end, int64_t nested, int lane)
{
    for (int i = lane; i < tracker->lanes; i++) {
        int64_t raw = (int64_t)((uint64_t)end[1 + i] - (uint64_t)begin[1 + i]);
        (i == lane ? tare_tally_widen : tare_tally_add)(
            &node->lanes[i].exact, tare_net(raw, tracker->costs[i].probe, 1, nested), 1,
            tracker->allocator);
    }
}

INLINE void tally_call(struct tare_tracker *tracker, const struct tare_overhead *probes,
                       struct tare_node *node, const int64_t *begin, const int64_t *end,
                       int64_t nested, int lanes)
{
#pragma GCC unroll 8
    for (int i = 0; i < lanes; i++) {
        int64_t raw = (int64_t)((uint64_t)end[1 + i] - (uint64_t)begin[1 + i]);
        int64_t net = tare_net(raw, probes[i], 1, nested);
        struct tare_tally *tally = &node->lanes[i].exact;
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
INLINE int64_t *fold_usual(struct tare_tracker *tracker, int64_t *record, int lanes)
{
    struct tare_overhead probes[TARE_MAX_LANES];
    for (int i = 0; i < lanes; i++)
        probes[i] = tracker->costs[i].probe;
    struct tare_node **table = tracker->table, *current = tracker->current;
    unsigned shift = tracker->table_shift;
    int64_t pairs = tracker->pairs;

    for (;;) {
        uint64_t tag = tag_of(record);
        int64_t *next = record + 1 + lanes;
        if (tag & TARE_TAG_END) {
            if (!LIKELY(current->begin && tag == current->tag + TARE_TAG_END))
                break;
            int64_t nested = pairs - current->start_pairs;
            tally_call(tracker, probes, current, current->begin, record, nested, lanes);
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
            tally_call(tracker, probes, node, record, next, 0, lanes);
            count_call(node);
            pairs++;
            clear_tag(record);
            clear_tag(next);
            record = next + 1 + lanes;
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

/* A constant number of lanes lets the compiler keep each lane's overhead in a register. */
#define DEFINE_FOLD(name, lanes)                                                                  \
    static __attribute__((noinline)) int64_t *name(struct tare_tracker *tracker, int64_t *record) \
    {                                                                                             \
        return fold_usual(tracker, record, lanes);                                                \
    }
DEFINE_FOLD(fold_1, 1)
DEFINE_FOLD(fold_2, 2)
DEFINE_FOLD(fold_3, 3)
DEFINE_FOLD(fold_4, 4)
DEFINE_FOLD(fold_6, 6)
DEFINE_FOLD(fold_8, 8)
DEFINE_FOLD(fold_any, tracker->lanes)

static int64_t *fold_by_lanes(struct tare_tracker *tracker, int64_t *record)
{
    static int64_t *(*const folds[])(struct tare_tracker *, int64_t *) = {
        fold_any, fold_1, fold_2, fold_3, fold_4, fold_any, fold_6, fold_any, fold_8};
    return folds[tracker->lanes <= 8 ? tracker->lanes : 0](tracker, record);
}

/* Skipped calls that hold no other region only need counting. */
static int64_t *fold_skipped(struct tare_tracker *tracker, int64_t *record)
{
    for (int stride = 1 + tracker->lanes;; record += 2 * stride) {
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

int64_t *tare_tracker_fold(struct tare_tracker *tracker, int64_t *record)
{
    bool usual = tracker->live == tare_all_lanes(tracker->lanes) && !tracker->rotating &&
                 !tracker->costs_vary;
    for (;;) {
        if (usual && !tracker->untracked_depth &&
            !(tag_of(record) & (TARE_TAG_SAMPLED | TARE_TAG_SKIPPED)))
            record = fold_by_lanes(tracker, record);
        tare_tracker_keep_open_calls(tracker);
        if (!tracker->untracked_depth)
            record = fold_skipped(tracker, record);

        uint64_t tag = tag_of(record);
        if (!tag)
            return record;
        tare_tracker_event(tracker, tag, record + 1);
        clear_tag(record);
        record += 1 + tracker->lanes;
    }
}
