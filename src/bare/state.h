/* The table of regions, and what probes have cost each of them.
 *
 * Counters run freely. A probe whose site knows its table entry takes the same instructions every
 * time, and that cost is calibrated. Anything else, such as a lookup, is a slow path: it reads the
 * counters before and after, and charges what it took to the innermost open region.
 *
 * A cost is that of a probe whose code and data are in the caches. Its doubt is how far off that
 * could be when they are not. Doubts add up as costs do, in columns of their own. */
#pragma once

#include "source.h"

enum { TARE_COLUMNS = 2 * TARE_BARE_COUNTERS };
#define TARE_DOUBT(counter) (TARE_BARE_COUNTERS + (counter))

/* Costs are sums over all rehearsals, which keeps fractions of a coarse timer's tick. */
enum { TARE_COST_BITS = 5, TARE_REHEARSALS = 1 << TARE_COST_BITS };

/* Each probe has two costs: what the empty thing it measures reads, then what it adds around it. */
enum tare_cost {
    TARE_COST_INSIDE,
    TARE_COST_PAIR,
    TARE_COST_FIND_INSIDE, /* more, for a begin that looks its entry up */
    TARE_COST_FIND,
    TARE_COST_MATCH_INSIDE, /* more, for an end that compares names */
    TARE_COST_MATCH,
    TARE_COST_LAYER_INSIDE,
    TARE_COST_LAYER,
    TARE_COST_PERF_INSIDE,
    TARE_COST_PERF,
    TARE_COST_INLINE_INSIDE, /* perf.h's again, where they are no calls */
    TARE_COST_INLINE,
    TARE_COST_NONE,
    TARE_COST_KINDS
};

#define TARE_PROBES_TIME_THEMSELVES (TARE_BARE_STATISTICS || TARE_BARE_LAYERS)
/* Whether it is known what probes have cost a single call. */
#define TARE_KEEPS_SPENT (TARE_BARE_STATISTICS || TARE_BARE_TASKS)

/* A region under one parent. The first entry is the run. */
struct tare_node_ {
    struct tare_node_ *parent;
    const char *name;
    uint64_t start[TARE_BARE_COUNTERS];
    struct {
        uint64_t calls;
        uint64_t raw[TARE_BARE_COUNTERS];
        int64_t charged[TARE_COLUMNS]; /* for slow paths, in the scale of costs */
        uint32_t unclosed;
#if TARE_BARE_TASKS
        bool is_open;  /* a call was under way as the run began or ended */
        uint64_t away; /* on the first counter, while other tasks ran */
#endif
    } tally;
#if TARE_BARE_TASKS
    bool is_task;
    bool is_stale; /* the open call began in an earlier run, and will not be counted */
    uint64_t away; /* in the open call */
#endif
#if TARE_KEEPS_SPENT
    int64_t spent_at_start[TARE_BARE_COUNTERS];
#endif
};

enum { TARE_PAUSE_OFF = 1, TARE_PAUSE_BUSY = 2 };

struct tare_state {
    /* The innermost open region, or tare_bare_aside_, which sends every probe the slow way. NULL
     * before set-up. */
    struct tare_node_ *current;
    struct tare_node_ *innermost; /* kept here while `current` is tare_bare_aside_ */
    unsigned paused;
    unsigned skipped;        /* open regions that are not being counted */
    struct tare_node_ *free; /* the first unused entry; NULL before set-up */
    const char *name;
    uint32_t runs;
    struct {
        uint32_t uncounted[4]; /* calls, by why probes were paused: if not, the table was full */
        uint32_t strays;
        const char *stray;
#if !TARE_IS_MINIMAL
        int64_t unplaced[TARE_BARE_COUNTERS]; /* what inline probes may have cost any region */
#endif
    } errors;
    int32_t costs[TARE_COST_KINDS][TARE_COLUMNS];
#if TARE_PROBES_TIME_THEMSELVES
    int32_t pair_total[TARE_COST_KINDS / 2][TARE_BARE_COUNTERS]; /* with what they timed */
#endif
#if TARE_KEEPS_SPENT
    int64_t spent[TARE_BARE_COUNTERS]; /* what all probes so far have cost */
#endif
    /* The rehearsals' sites. Here, they compete for no cache line with what else those use. */
    struct tare_region around, inner_begin, inner_end;
    struct tare_node_ nodes[TARE_BARE_REGIONS + 1];
};

extern struct tare_state tare_state;

/* Entries outlive runs, since sites point to them. */
static inline bool tare_was_entered(const struct tare_node_ *node)
{
#if TARE_BARE_TASKS
    if (node->tally.is_open)
        return true;
#endif
    return node->tally.calls || node->tally.unclosed;
}

/* The run and its tasks are no regions that a probe could end. */
TARE_INLINE bool tare_is_region(const struct tare_node_ *node)
{
#if TARE_BARE_TASKS
    if (node->is_task)
        return false;
#endif
    return node->parent;
}

TARE_INLINE struct tare_node_ *tare_innermost(void)
{
    return tare_state.current == &tare_bare_aside_ ? tare_state.innermost : tare_state.current;
}

/* From the scale of costs to counts. */
TARE_INLINE int64_t tare_unscale(int64_t cost)
{
    return (cost + TARE_REHEARSALS / 2) >> TARE_COST_BITS;
}

#if TARE_IS_MINIMAL
#define tare_region_doubt(region, counter) tare_probe_counts(region, TARE_DOUBT(counter))
#else
/* How much less than its net count the region may have taken. */
int64_t tare_region_doubt(const struct tare_node_ *region, unsigned counter);
#endif

/* What probes added to a region's reading, or the doubt of that, in the scale of costs. */
int64_t tare_probe_cost(const struct tare_node_ *region, unsigned column);
/* The same in counts. */
int64_t tare_probe_counts(const struct tare_node_ *region, unsigned column);

TARE_INLINE int64_t tare_region_net(const struct tare_node_ *region, unsigned counter)
{
    return (int64_t)(region->tally.raw[counter] - tare_probe_counts(region, counter));
}

void tare_clear(void *memory, size_t size);
