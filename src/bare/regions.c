/* Begin and end. An entry is changed only while it is open, and a handler's regions become children
 * of the open one, so the quick paths need no lock. */
#include "regions.h"
#include "statistics.h"

const char tare_no_name[] = "";

static void make_innermost(struct tare_node_ *node)
{
    tare_state.innermost = node;
    tare_current = tare_state.paused || tare_state.skipped || !node ? &tare_bare_aside_ : node;
}

void tare_pause(unsigned reasons)
{
    unsigned long state = tare_lock();
    tare_state.paused = reasons;
    make_innermost(tare_innermost());
    tare_unlock(state);
}

void tare_bare_enable_regions(bool on)
{
    tare_pause((tare_state.paused & TARE_PAUSE_BUSY) | (on ? 0 : TARE_PAUSE_OFF));
}

__attribute__((noinline)) void tare_snapshot(uint64_t *counts)
{
    tare_read_all(counts);
}

bool tare_same_name(const char *left, const char *right)
{
    for (; *left == *right; left++, right++)
        if (!*left)
            return true;
    return false;
}

void tare_charge(struct tare_node_ *node, const uint64_t *since, enum tare_cost cost)
{
    TARE_EACH_COUNTER_UNROLLED(c) {
        int32_t charge = tare_state.costs[cost][c];
        if (since)
            charge += (int32_t)((uint32_t)(tare_source_read(c) - since[c]) << TARE_COST_BITS);
        node->tally.charged[c] += charge;
#if TARE_BARE_STATISTICS
        tare_state.spent[c] += charge;
#endif
    }
}

static struct tare_node_ *find_or_add(struct tare_node_ *parent, const char *name)
{
    if (name == tare_no_name)
        return NULL;
    struct tare_node_ *node = parent + 1;
    for (; node < tare_state.free; node++)
        if (node->parent == parent && tare_same_name(node->name, name))
            return node;

    unsigned depth = 1;
    for (const struct tare_node_ *above = parent->parent; above; above = above->parent)
        depth++;
    if (node > tare_state.nodes + TARE_BARE_REGIONS || depth > TARE_BARE_DEPTH)
        return NULL;
    tare_state.free++;
    node->parent = parent;
    node->name = name;
    return node;
}

static __attribute__((noinline)) void begin_slowly(struct tare_region *site)
{
    tare_ensure_started();
    unsigned long state = tare_lock();
    struct tare_node_ *parent = tare_current, *node = NULL;
    if (parent != &tare_bare_aside_) {
        uint64_t since[TARE_BARE_COUNTERS];
        tare_snapshot(since);
        tare_state.innermost = parent;
        node = find_or_add(parent, site->name_);
        tare_charge(parent, since, TARE_COST_FIND);
    }
    if (node) {
        site->node_ = node;
        tare_bare_begin_(site);
        tare_charge(node, NULL, TARE_COST_FIND_INSIDE);
    } else {
        tare_current = &tare_bare_aside_;
        tare_state.skipped++;
        tare_state.errors.uncounted[tare_state.paused]++;
    }
    tare_unlock(state);
}

/* Closes the nearest open region of this name. Those inside it were left open. */
static __attribute__((noinline)) void end_slowly(const struct tare_region *site)
{
    if (tare_state.skipped) {
        if (--tare_state.skipped == 0 && !tare_state.paused)
            tare_current = tare_state.innermost;
        return;
    }
    tare_ensure_started();

    uint64_t since[TARE_BARE_COUNTERS];
    unsigned long state = tare_lock();
    tare_snapshot(since);
    struct tare_node_ *open = tare_innermost(), *node = open;
    while (node->parent && !tare_same_name(node->name, site->name_))
        node = node->parent;
    if (node->parent) {
        for (; open != node; open = open->parent)
            open->tally.unclosed++;
        struct tare_region same = {node->name, node};
        tare_current = node;
        tare_charge(node, since, TARE_COST_MATCH_INSIDE);
        tare_bare_end_(&same);
        tare_charge(node->parent, NULL, TARE_COST_MATCH);
        make_innermost(node->parent);
    } else {
        tare_state.errors.strays++;
        tare_state.errors.stray = site->name_;
    }
    tare_unlock(state);
}

/* Statistics share a histogram and a running cost, so their probes do lock. */
TARE_INLINE unsigned long lock_statistics(void)
{
    return TARE_BARE_STATISTICS ? tare_lock() : 0;
}

TARE_INLINE void unlock_statistics(unsigned long state)
{
    if (TARE_BARE_STATISTICS)
        tare_unlock(state);
}

/* Never inlined, even at link time: calibration must run the code that the firmware does. */
__attribute__((noinline, used)) void tare_bare_begin_(struct tare_region *site)
{
    struct tare_node_ *node = ((volatile struct tare_region *)site)->node_;
    if (__builtin_expect(node->parent != tare_current, 0)) {
        begin_slowly(site);
        return;
    }
    unsigned long state = lock_statistics();
    tare_current = node;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
#if TARE_BARE_STATISTICS
    TARE_EACH_COUNTER_UNROLLED(c)
        node->spent_at_start[c] = tare_state.spent[c];
#endif
    tare_read_all(node->start);
    unlock_statistics(state);
}

#if TARE_BARE_STATISTICS
static void record_call(struct tare_node_ *node, const uint64_t *now)
{
    TARE_EACH_COUNTER(c) {
        int64_t cost =
            tare_state.costs[TARE_COST_INSIDE][c] + tare_state.spent[c] - node->spent_at_start[c];
        tare_statistics_add(node, c, (int64_t)(now[c] - node->start[c] - tare_unscale(cost)));
        tare_state.spent[c] += tare_state.costs[TARE_COST_PAIR][c];
    }
    tare_charge(node->parent, now, TARE_COST_NONE);
}
#endif

__attribute__((noinline, used)) void tare_bare_end_(const struct tare_region *site)
{
    struct tare_node_ *node = tare_current;
    if (__builtin_expect(node->name != site->name_, 0)) {
        end_slowly(site);
        return;
    }
    uint64_t now[TARE_BARE_COUNTERS];
    unsigned long state = lock_statistics();
    tare_read_all(now);
    TARE_EACH_COUNTER_UNROLLED(c)
        node->tally.raw[c] += now[c] - node->start[c];
    node->tally.calls++;
#if TARE_BARE_STATISTICS
    record_call(node, now);
#endif
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    tare_current = node->parent;
    unlock_statistics(state);
}
