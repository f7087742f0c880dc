/* Begin and end. An entry is changed only while it is open, and a handler's regions become children
 * of the open one, so the quick paths need no lock. */
#include "regions.h"
#include "hooks.h"
#include "statistics.h"

const char tare_no_name[] = "";

void tare_make_innermost(struct tare_node_ *node)
{
    tare_state.innermost = node;
    tare_state.current =
        tare_state.paused || tare_state.skipped || !node ? &tare_bare_aside_ : node;
}

void tare_pause(unsigned reasons)
{
    unsigned long state = tare_lock();
    tare_state.paused = reasons;
    tare_make_innermost(tare_innermost());
    tare_unlock(state);
}

void tare_bare_enable_regions(bool on)
{
    tare_pause((tare_state.paused & TARE_PAUSE_BUSY) | (on ? 0 : TARE_PAUSE_OFF));
    if (tare_perf_follow && tare_state.free)
        tare_perf_follow();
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
            charge += (int32_t)((tare_source_read_low(c) - (uint32_t)since[c]) << TARE_COST_BITS);
        node->tally.charged[c] += charge;
        node->tally.charged[TARE_DOUBT(c)] += (uint32_t)tare_state.costs[cost][TARE_DOUBT(c)];
#if TARE_KEEPS_SPENT
        tare_state.spent[c] += charge;
#endif
    }
}

void tare_charge_pairs(struct tare_node_ *node, uint64_t pairs)
{
    for (unsigned column = 0; column < TARE_COLUMNS; column++)
        node->tally.charged[column] += (int64_t)pairs * tare_state.costs[TARE_COST_INLINE][column];
}

#if !TARE_IS_MINIMAL
void tare_charge_inline_probes(void)
{
    const int32_t *cost = tare_state.costs[TARE_COST_INLINE];
    uint64_t pairs = tare_perf_take_pairs && cost[0] ? tare_perf_take_pairs() : 0;
    tare_charge_pairs(tare_state.nodes, pairs);
    TARE_EACH_COUNTER(c)
        tare_state.errors.unplaced[c] += (int64_t)pairs * (cost[c] + cost[TARE_DOUBT(c)]);
}
#endif

static struct tare_node_ *find_or_add(struct tare_node_ *parent, const char *name)
{
    if (name == tare_no_name)
        return NULL;
    struct tare_node_ *node = parent + 1;
    for (; node < tare_state.free; node++)
        if (node->parent == parent && (!TARE_BARE_TASKS || tare_is_region(node)) &&
            tare_same_name(node->name, name))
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
    struct tare_node_ *parent = tare_state.current, *node = NULL;
    if (tare_is_between_runs() && !tare_state.skipped &&
        (node = find_or_add(tare_state.innermost, site->name_))) {
        tare_state.innermost = node;
        tare_unlock(state);
        return;
    }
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
        tare_state.current = &tare_bare_aside_;
        tare_state.skipped++;
        tare_state.errors.uncounted[tare_state.paused]++;
    }
    tare_unlock(state);
}

/* Closes the nearest open region of this name. Those inside it were left open. */
static __attribute__((noinline)) void end_slowly(const struct tare_region *site)
{
    if (tare_state.skipped) {
        unsigned long held = TARE_BARE_TASKS ? tare_lock() : 0;
        if (--tare_state.skipped == 0 && !tare_state.paused)
            tare_state.current = tare_state.innermost;
        if (TARE_BARE_TASKS)
            tare_unlock(held);
        return;
    }
    tare_ensure_started();

    uint64_t since[TARE_BARE_COUNTERS];
    unsigned long state = tare_lock();
    tare_snapshot(since);
    struct tare_node_ *open = tare_innermost(), *node = open;
    while (tare_is_region(node) && !tare_same_name(node->name, site->name_))
        node = node->parent;
    if (tare_is_region(node) && tare_is_between_runs()) {
        tare_state.innermost = node->parent;
    } else if (tare_is_region(node)) {
        for (; open != node; open = open->parent)
            open->tally.unclosed++;
        struct tare_region same = {node->name, node};
        tare_state.current = node;
        tare_charge(node, since, TARE_COST_MATCH_INSIDE);
        tare_bare_end_(&same);
        tare_charge(node->parent, NULL, TARE_COST_MATCH);
        tare_make_innermost(node->parent);
    } else {
        tare_state.errors.strays++;
        tare_state.errors.stray = site->name_;
    }
    tare_unlock(state);
}

/* Statistics share a histogram and a running cost, and a task switch moves the start of each open
 * call. With either, probes do lock. */
enum { PROBES_LOCK = TARE_BARE_STATISTICS || TARE_BARE_TASKS };

TARE_INLINE unsigned long lock_probe(void)
{
    return PROBES_LOCK ? tare_lock() : 0;
}

TARE_INLINE void unlock_probe(unsigned long state)
{
    if (PROBES_LOCK)
        tare_unlock(state);
}

/* Never inlined, even at link time: calibration must run the code that the firmware does. In one
 * section with their rehearsal, the probes share no cache line with it or with each other. */
#define PROBE __attribute__((noinline, used, section(".text.tare_probes")))

PROBE void tare_bare_begin_(struct tare_region *site)
{
    struct tare_node_ *node = ((volatile struct tare_region *)site)->node_;
    struct tare_node_ *parent = tare_state.current;
    if (__builtin_expect(!parent || node->parent != parent, 0)) {
        begin_slowly(site);
        return;
    }
    unsigned long state = lock_probe();
    tare_state.current = node;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
#if TARE_KEEPS_SPENT
    TARE_EACH_COUNTER_UNROLLED(c)
        node->spent_at_start[c] = tare_state.spent[c];
#endif
#if TARE_BARE_TASKS
    node->away = 0;
    node->is_stale = false;
#endif
    tare_read_all(node->start);
    unlock_probe(state);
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

#if TARE_BARE_TASKS
__attribute__((noinline)) void tare_leave_call_out(struct tare_node_ *node)
{
    TARE_EACH_COUNTER(c) {
        int64_t spent = tare_state.spent[c] - node->spent_at_start[c];
        node->tally.charged[c] -= spent;
        node->parent->tally.charged[c] += spent;
    }
}
#endif

PROBE void tare_bare_end_(const struct tare_region *site)
{
    struct tare_node_ *node = tare_state.current;
    if (__builtin_expect(!node || node->name != site->name_, 0)) {
        end_slowly(site);
        return;
    }
    uint64_t now[TARE_BARE_COUNTERS];
    unsigned long state = lock_probe();
    tare_read_all(now);
#if TARE_BARE_TASKS
    if (__builtin_expect(node->is_stale, 0)) {
        tare_leave_call_out(node);
        tare_state.current = node->parent;
        unlock_probe(state);
        return;
    }
#endif
    TARE_EACH_COUNTER_UNROLLED(c)
        node->tally.raw[c] += now[c] - node->start[c];
    node->tally.calls++;
#if TARE_BARE_TASKS
    node->tally.away += node->away;
#endif
#if TARE_BARE_STATISTICS
    record_call(node, now);
#elif TARE_KEEPS_SPENT
    TARE_EACH_COUNTER_UNROLLED(c)
        tare_state.spent[c] += tare_state.costs[TARE_COST_PAIR][c];
#endif
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    tare_state.current = node->parent;
    unlock_probe(state);
}

PROBE void tare_rehearse_regions(enum tare_cost inside, unsigned count, int32_t *inner)
{
    /* Equal names at two addresses, as a literal in two files may be. */
    static const char names[] = "i\0i";
    struct tare_node_ *node = tare_state.around.node_ + 1;
    node->name = tare_state.inner_begin.name_ = names;
    tare_state.inner_end.name_ = inside == TARE_COST_MATCH_INSIDE ? names + 2 : names;
    do {
        tare_state.inner_begin.node_ = inside == TARE_COST_FIND_INSIDE ? node - 2 : node;
        TARE_AROUND_BEGIN();
        TARE_CALL_SITE_(tare_bare_begin_, &tare_state.inner_begin);
        TARE_CALL_SITE_(tare_bare_end_, &tare_state.inner_end);
        TARE_AROUND_END();
    } while (--count);
    TARE_EACH_COUNTER(c)
        inner[c] = (int32_t)tare_region_net(node, c);
}
