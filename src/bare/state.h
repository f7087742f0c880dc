/* What the firmware files share.
 *
 * Counters run freely. A probe whose site knows its table entry takes the same instructions every
 * time, and that cost is calibrated. Anything else, such as a lookup, is a detour: it reads the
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
    struct tare_tally {
        uint64_t calls;
        uint64_t raw[TARE_BARE_COUNTERS];
        int64_t charged[TARE_BARE_COUNTERS]; /* for detours, in the scale of costs */
        uint32_t unclosed;
    } tally;
#if TARE_BARE_STATISTICS
    int64_t debt_at_start[TARE_BARE_COUNTERS];
#endif
};

enum { TARE_PAUSE_OFF = 1, TARE_PAUSE_BUSY = 2 };

struct tare_state {
    struct tare_node_ *held; /* the innermost region while probes are aside */
    unsigned paused;
    unsigned skipped;        /* open regions that are not being counted */
    struct tare_node_ *free; /* the first unused entry; NULL before set-up */
    const char *name;
    uint32_t runs;
    struct tare_mishaps {
        uint32_t uncounted[4]; /* calls, by why probes were paused: if not, the table was full */
        uint32_t strays;
        const char *stray;
    } mishaps;
    int32_t costs[TARE_COST_KINDS][TARE_BARE_COUNTERS];
    int32_t whole[TARE_COST_KINDS / 2][TARE_BARE_COUNTERS]; /* of a pair, its detours included */
#if TARE_BARE_STATISTICS
    int64_t debt[TARE_BARE_COUNTERS]; /* what all probes so far have cost */
#endif
    struct tare_node_ nodes[TARE_BARE_REGIONS + 1];
};

extern struct tare_state tare_state;
/* The innermost open region, or tare_bare_aside_, which sends every probe the slow way. */
extern struct tare_node_ *tare_current;
/* The name of handles that found no room. */
extern const char tare_no_name[];

TARE_INLINE struct tare_node_ *tare_innermost(void)
{
    return tare_current == &tare_bare_aside_ ? tare_state.held : tare_current;
}

/* Sets up on a first probe. Call it outside the lock. */
TARE_INLINE void tare_ensure_started(void)
{
    if (__builtin_expect(!tare_state.free, 0))
        tare_bare_start(NULL);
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

/* regions.c */
void tare_pause(unsigned reasons);
bool tare_same_name(const char *left, const char *right);
/* Ends a detour that began at `since`, or if that is NULL charges only the calibrated cost. */
void tare_charge(struct tare_node_ *node, const uint64_t *since, enum tare_cost cost);
/* What probes added to a region's reading, in the scale of costs. */
int64_t tare_probe_cost(const struct tare_node_ *region, unsigned counter);
int64_t tare_region_net(const struct tare_node_ *region, unsigned counter);

/* run.c */
/* tare_read_all(), for code where size matters more than speed. */
void tare_snapshot(uint64_t *counts);
void tare_clear(void *memory, size_t size);
/* Finds the cost `inside` and the next. `rehearse` runs TARE_REHEARSALS empty probes, each between
 * TARE_AROUND_BEGIN and TARE_AROUND_END, and adds what they read to `inner`. */
void tare_calibrate(enum tare_cost inside, void (*rehearse)(enum tare_cost inside, int64_t *inner));
extern struct tare_region tare_around;
#define TARE_AROUND_BEGIN() TARE_CALL_SITE_(tare_bare_begin_, &tare_around)
#define TARE_AROUND_END() TARE_CALL_SITE_(tare_bare_end_, &tare_around)

/* Parts that cost nothing unless the firmware links them. */
__attribute__((weak)) void tare_layers_calibrate(void), tare_layers_clear(void),
    tare_layers_print_lines(void), tare_layers_print_rows(void), tare_perf_calibrate(void);
#define TARE_IF_LAYERS(function) (TARE_BARE_LAYERS && (function) ? (function)() : (void)0)

/* statistics.c */
void tare_statistics_add(const struct tare_node_ *node, unsigned counter, int64_t value);
void tare_statistics_clear(void);
void tare_statistics_print(const struct tare_node_ *node);
