/* The table of regions, and what probes have cost each of them.
 *
 * Counters run freely. A probe whose site knows its table entry takes the same instructions every
 * time, and that cost is calibrated. Anything else, such as a lookup, is a slow path: it reads the
 * counters before and after, and charges what it took to the innermost open region. */
#pragma once

#include "source.h"

/* Unless it is inlined and optimised, GCC for Armv6-M passes its struct by calling memcpy. */
struct tare_overhead;
TARE_INLINE int64_t tare_net(int64_t, struct tare_overhead, int64_t, int64_t);
#include "../core/overhead.h"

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
    TARE_COST_NONE,
    TARE_COST_KINDS
};

/* A region under one parent. The first entry is the run. */
struct tare_node_ {
    struct tare_node_ *parent;
    const char *name;
    uint64_t start[TARE_BARE_COUNTERS];
    struct {
        uint64_t calls;
        uint64_t raw[TARE_BARE_COUNTERS];
        int64_t charged[TARE_BARE_COUNTERS]; /* for slow paths, in the scale of costs */
        uint32_t unclosed;
    } tally;
#if TARE_BARE_STATISTICS
    int64_t spent_at_start[TARE_BARE_COUNTERS];
#endif
};

enum { TARE_PAUSE_OFF = 1, TARE_PAUSE_BUSY = 2 };

struct tare_state {
    struct tare_node_ *innermost; /* kept here while tare_current is tare_bare_aside_ */
    unsigned paused;
    unsigned skipped;        /* open regions that are not being counted */
    struct tare_node_ *free; /* the first unused entry; NULL before set-up */
    const char *name;
    uint32_t runs;
    struct {
        uint32_t uncounted[4]; /* calls, by why probes were paused: if not, the table was full */
        uint32_t strays;
        const char *stray;
    } errors;
    int32_t costs[TARE_COST_KINDS][TARE_BARE_COUNTERS];
    /* What a pair costs with its slow paths. */
    int32_t pair_total[TARE_COST_KINDS / 2][TARE_BARE_COUNTERS];
#if TARE_BARE_STATISTICS
    int64_t spent[TARE_BARE_COUNTERS]; /* what all probes so far have cost */
#endif
    struct tare_node_ nodes[TARE_BARE_REGIONS + 1];
};

extern struct tare_state tare_state;
/* The innermost open region, or tare_bare_aside_, which sends every probe the slow way. */
extern struct tare_node_ *tare_current;

/* Entries outlive runs, since sites point to them. */
static inline bool tare_was_entered(const struct tare_node_ *node)
{
    return node->tally.calls || node->tally.unclosed;
}

TARE_INLINE struct tare_node_ *tare_innermost(void)
{
    return tare_current == &tare_bare_aside_ ? tare_state.innermost : tare_current;
}

/* From the scale of costs to counts. */
TARE_INLINE int64_t tare_unscale(int64_t cost)
{
    return (cost + TARE_REHEARSALS / 2) >> TARE_COST_BITS;
}

/* What `calls` pairs of probes and `nested` pairs in them add to a reading, scaled as costs are. */
#if defined(__thumb__) && !defined(__thumb2__) && !defined(__clang__)
__attribute__((optimize("Os")))
#endif
static inline int64_t
tare_pairs_cost(enum tare_cost inside, unsigned counter, uint64_t calls, uint64_t nested)
{
    int32_t own = tare_state.costs[inside][counter], pair = tare_state.costs[inside + 1][counter];
    return -tare_net(0, (struct tare_overhead){own, pair}, (int64_t)calls, (int64_t)nested);
}

/* What probes added to a region's reading, in the scale of costs. */
int64_t tare_probe_cost(const struct tare_node_ *region, unsigned counter);
int64_t tare_region_net(const struct tare_node_ *region, unsigned counter);

void tare_clear(void *memory, size_t size);
