/* One thread's regions: turns its begins and ends, each with a reading of every counter, into a
 * tree of tallies that are net of the probes. Freestanding.
 *
 * Set `allocator`, `columns`, `live` and any hooks in a zeroed tracker, then call
 * tare_tracker_start(). docs/architecture.md defines the terms. */
#pragma once

#include "core/overhead.h"
#include "core/tally.h"

enum { TARE_MAX_COLUMNS = 64, TARE_MAX_DEPTH = 256, TARE_MAX_NODES = 1 << 17 };

/* A tag is a region's identity, any multiple of 16 but 0, plus these. An end repeats its begin's
 * choice of sampled or skipped. */
enum {
    TARE_TAG_END = 1,
    TARE_TAG_SAMPLED = 2, /* chosen at random to stand for skipped calls */
    TARE_TAG_SKIPPED = 4, /* has no readings */
    TARE_TAG_CHOICE = TARE_TAG_SAMPLED | TARE_TAG_SKIPPED,
    TARE_TAG_FUNCTION = 8, /* the probe came through tare_region_begin() or tare_region_end() */
    TARE_TAG_FLAGS = 15,
    TARE_TAG_BINDING = 16, /* in an identity: its functions are called by an interpreter */
};

/* A note is a record about the innermost open call: one of these tags, and a value. */
enum tare_note { TARE_NOTE_ITEMS = TARE_TAG_END, TARE_NOTE_LABEL = TARE_TAG_END + 2 };

static inline bool tare_tag_is_note(uint64_t tag)
{
    return tag <= TARE_TAG_FLAGS;
}

enum { TARE_MARK_PREEMPTED = 1, TARE_MARK_MIGRATED = 2, TARE_MARK_LABELLED = 4 };

enum { TARE_KEPT_CALLS = 10 };

/* One of a node's slowest calls, by column 0. */
struct tare_kept_call {
    int64_t number; /* from 1; 0 for a free place */
    int64_t start, end, items;
    uint64_t label, counted, marks;
    int64_t net[];
};

/* A long call's count, scaled up from the part of it that was counted. */
struct tare_scaled {
    int64_t total, low, high;
    double coverage;
};

/* The calls of a column that were not all read. Calls of one turn are alike, so the error of an
 * estimate comes from the differences between turns. */
struct tare_partial {
    struct tare_tally sampled;
    int64_t turn, turn_calls, turns;
    double turn_sum, sum_squares, sum_products,
        call_squares;    /* the last three over finished turns */
    int64_t missed_time; /* column 0, over the calls that only this column missed */
    int64_t scaled_calls, scaled_time;
    struct tare_scaled scaled; /* sums over those */
};

static inline void tare_partial_close_turn(struct tare_partial *partial)
{
    double calls = (double)partial->turn_calls;
    partial->sum_squares += partial->turn_sum * partial->turn_sum;
    partial->sum_products += partial->turn_sum * calls;
    partial->call_squares += calls * calls;
    partial->turn_sum = 0;
    partial->turn_calls = 0;
}

struct tare_column {
    struct tare_tally exact;
    int64_t removed; /* beyond the nominal overhead and the node's `nested` */
    struct tare_partial *partial;
    int64_t start, paused; /* of the open call */
    int64_t padding[4];
};

enum { TARE_MOST_SHARES = 256 }; /* of a node; later threads have one between them */

/* What one other thread has added to a region of all threads. A total may be absent. */
struct tare_share_sums {
    struct tare_share_sums *next;
    int64_t tid, calls;
    char name[32];
    int64_t totals[]; /* one for each column */
};

static inline size_t tare_share_sums_size(int columns)
{
    return sizeof(struct tare_share_sums) + (size_t)columns * sizeof(int64_t);
}

/* A region under one parent. Recursion makes a new node at each depth, so it is open at most once.
 */
struct tare_node {
    uint64_t tag;
    /* Guesses, which save a lookup: what began next after this, and first inside it, last time. */
    struct tare_node *after;
    int64_t calls, next_observed;
    int64_t kept_above;   /* a call that is any slower joins `kept` */
    const int64_t *begin; /* the open call's record, while that is still in the log */
    struct tare_node *parent, *inside;

    /* Column 0 of the quiet calls, which no other tally of it, nor any from `quiet_from` on, has:
     * see tare_quiet_tally(). */
    struct tare_tally quiet;

    int64_t start_pairs, nested;
    int64_t open_notes, notes; /* anywhere inside the open call, and inside those in `nested` */
    int64_t open_items, items;
    uint64_t label;
    unsigned flags, marks;

    struct tare_node *same_hash, *next; /* `next` in order of creation */
    int index, depth;
    int64_t start_skips;
    uint64_t counting; /* the columns that have counted throughout the open call */
    int64_t preempted, migrated, unclosed, stray;
    int64_t last_observed;
    struct tare_tally *ratios; /* the observer's */
    struct tare_kept_call *kept;
    int next_kept; /* the place to fill next */
    /* Only a region of all threads has them. The first is that of all others together. */
    struct tare_share_sums *shares;
    uint64_t estimated;             /* the open call's columns that have an estimate */
    int64_t others_time;            /* ns that other threads are known to have run during calls */
    int64_t first_start, first_end; /* of the first call, in column 0 */
    int64_t padding[6];
    struct tare_column columns[];
};

_Static_assert(sizeof(struct tare_node) % 64 == 0 && sizeof(struct tare_column) % 64 == 0,
               "a call should touch one cache line of each tally");

struct tare_column_cost {
    struct tare_overhead probe;
    int64_t skipped_pair, note;
    /* What a function that begins, and one that ends, cost more than a macro, before the reading.
     */
    int64_t function[2];
    int64_t binding[2]; /* what an interpreter's calls of those cost more again */
    int64_t nominal;    /* the first `probe.inside` set */
    int64_t spent;      /* by probes, up to the pairs that are settled */
};

/* A finished call, as an observer sees it. */
struct tare_closed_call {
    int64_t start, end; /* column 0, as read */
    uint64_t counted;
    const int64_t *net;
};

struct tare_tracker {
    struct tare_allocator *allocator;
    int columns;
    uint64_t live;     /* the columns that count now */
    uint64_t rotating; /* the columns that take turns */
    /* Unless it is 0, the columns from this one on stand still in most calls, which are *quiet*;
     * but if `follows`, the first of them reads the same as column 0 then. */
    int quiet_from;
    bool follows;
    int64_t turn;  /* raise it when other columns become live */
    int inherited; /* regions open before tracking began, whose ends are no mistake */
    /* Sees a call when node->calls reaches node->next_observed, which it may bring forward. */
    void (*observe)(struct tare_tracker *tracker, struct tare_node *node,
                    const struct tare_closed_call *call);
    /* Offered each column that missed part of the call now ending. Its result still holds the
     * probes.
     */
    bool (*scale)(struct tare_tracker *tracker, const struct tare_node *node, int column,
                  const int64_t *readings, struct tare_scaled *scaled);
    void *context;

    struct tare_node *root, *last, *current;
    struct tare_node **table;
    unsigned table_shift;
    int node_count;
    int64_t pairs, skips, settled_pairs, settled_skips;
    int64_t notes; /* not yet settled */
    int64_t untracked,
        untracked_depth; /* calls past a limit, which count as part of their parent */
    uint64_t calibrated;
    bool costs_vary;
    struct tare_column_cost *costs;
};

static inline uint64_t tare_all_columns(int columns)
{
    return columns >= 64 ? UINT64_MAX : ((uint64_t)1 << columns) - 1;
}

/* False if memory ran out. */
bool tare_tracker_start(struct tare_tracker *tracker);

/* What probes add to a column from now on. */
void tare_tracker_set_cost(struct tare_tracker *tracker, int column, struct tare_overhead probe,
                           int64_t skipped_pair);

/* A begin or an end, whose readings only ever rise, from any origin; or a note and its value. */
void tare_tracker_event(struct tare_tracker *tracker, uint64_t tag, const int64_t *readings);

/* The same for a log of records, each a tag and its readings, up to the first tag of 0, whose place
 * it gives. It clears each tag when done with it, so that another reader can take over at any
 * point. */
int64_t *tare_tracker_drain(struct tare_tracker *tracker, int64_t *record);

/* Work of tare's own since the last event: it is taken off every open call. */
void tare_tracker_pause(struct tare_tracker *tracker, const int64_t *cost);

/* Since the last event the thread was preempted or migrated, or `lost` columns stopped for a while.
 */
void tare_tracker_disturb(struct tare_tracker *tracker, unsigned marks, uint64_t lost);

/* The innermost open call of the tag's region. NULL if it has none, or calls are past the limits.
 */
static inline struct tare_node *tare_tracker_open_node(const struct tare_tracker *tracker,
                                                       uint64_t tag)
{
    struct tare_node *node = tracker->current;
    while (node->parent && node->tag != (tag & ~(uint64_t)TARE_TAG_FLAGS))
        node = node->parent;
    return node->parent && !tracker->untracked_depth ? node : NULL;
}

/* Gives an open call of a region of all threads the count of a column that missed part of it. */
void tare_tracker_estimate(struct tare_tracker *tracker, struct tare_node *node, int column,
                           struct tare_scaled scaled);

/* The thread is gone: its open calls will never end. */
void tare_tracker_abandon(struct tare_tracker *tracker);

/* Forgets finished calls. Open ones go on. */
void tare_tracker_reset(struct tare_tracker *tracker, int ratio_count);

/* All that probes have added to a column. */
int64_t tare_tracker_spent(const struct tare_tracker *tracker, int column);

/* A column's calls are those of its `exact` tally and those of this one. */
struct tare_tally tare_quiet_tally(const struct tare_tracker *tracker, const struct tare_node *node,
                                   int column);

static inline size_t tare_kept_size(int columns)
{
    return sizeof(struct tare_kept_call) + (size_t)columns * sizeof(int64_t);
}

static inline struct tare_kept_call *tare_kept_at(const struct tare_tracker *tracker,
                                                  const struct tare_node *node, int place)
{
    return (void *)((char *)node->kept + (size_t)place * tare_kept_size(tracker->columns));
}

/* Files the nodes anew, after they were moved in memory. False if memory ran out. */
bool tare_tracker_index(struct tare_tracker *tracker);

/* The rest is for drain.c. */

static inline struct tare_node **tare_node_slot(struct tare_node **table, unsigned shift,
                                                const struct tare_node *parent, uint64_t tag)
{
    return &table[(tag + (uintptr_t)parent * 8) * 0x9e3779b97f4a7c15 >> shift];
}

static inline struct tare_node *tare_node_find(struct tare_node **table, unsigned shift,
                                               const struct tare_node *parent, uint64_t tag)
{
    struct tare_node *node = *tare_node_slot(table, shift, parent, tag);
    while (node && __builtin_expect(node->tag != tag || node->parent != parent, 0))
        node = node->same_hash;
    return node;
}

/* Copies the readings of open calls out of the log, so that it can be written again. */
void tare_tracker_keep_open_calls(struct tare_tracker *tracker);

/* Tallies a call of which every column is exact, keeps it if it is slow, and has it observed. */
void tare_tracker_add_call(struct tare_tracker *tracker, struct tare_node *node,
                           const struct tare_closed_call *call);

static inline void tare_tracker_note(struct tare_tracker *tracker, uint64_t note, int64_t value)
{
    struct tare_node *node = tracker->current;
    if (tracker->untracked_depth) {
        /* It is about a call that has no node. */
    } else if (note == TARE_NOTE_ITEMS) {
        node->open_items += value;
    } else {
        node->label = (uint64_t)value;
        node->marks |= TARE_MARK_LABELLED;
    }
    tracker->notes++;
    for (; node->parent; node = node->parent)
        node->open_notes++;
}

/* Between calls a node has no marks, notes or items of an open one. */
static inline void tare_node_clear_call(struct tare_node *node)
{
    node->open_notes = node->open_items = 0;
    node->marks = 0;
}
