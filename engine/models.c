/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "models.h"

#include "marks.h"
#include "symbols.h"

#define INLINE static inline __attribute__((always_inline))

struct cache caches[CACHES];
struct predictor predictor = {.next = {0, 2, 0, 4, 2, 6, 4, 6},
                              .mispredicted = {0, 1, 0, 1, 1, 0, 1, 0}};

static void start_cache(struct cache *cache, struct geometry geometry)
{
    UWord sets = geometry.size / geometry.ways / geometry.line;
    cache->ways = geometry.ways;
    cache->line_size = geometry.line;
    cache->line_bits = __builtin_ctz(geometry.line);
    cache->set_mask = sets - 1;
    cache->recent_mask = cache->set_mask & (MOST_RECENT_LINES - 1);
    cache->lines = VG_(calloc)("cache", sets * geometry.ways, sizeof *cache->lines);
}

void models_start(void)
{
    for (int i = 0; i < CACHES; i++)
        if (settings.caches[i].size && (i != LLCACHE || wants(LAST_LEVEL_COSTS)))
            start_cache(&caches[i], settings.caches[i]);
}

void models_set_visible(bool visible)
{
    static UWord history;
    if (visible == live.visible)
        return;
    if (!visible)
        history = predictor.history;
    predictor.history = visible ? history : COUNTERS;
    live.visible = visible;
}

/* One pass both searches the set and moves its lines back. */
INLINE bool misses_line(struct cache *cache, UWord line, bool first_level)
{
    if (first_level)
        cache->recent[line & cache->recent_mask] = line << cache->line_bits;
    UWord *way = cache->lines + (line & cache->set_mask) * cache->ways, *end = way + cache->ways;
    UWord moved = line;
    do {
        UWord held = *way;
        *way = moved;
        if (held == line)
            return false;
        moved = held;
    } while (++way < end);
    return true;
}

/* An access that spans lines uses them all, and is at most one miss. */
INLINE bool misses(struct cache *cache, Addr address, UWord size, bool first_level)
{
    UWord line = address >> cache->line_bits, last = (address + size - 1) >> cache->line_bits;
    bool missed = misses_line(cache, line, first_level);
    while (UNLIKELY(line < last))
        missed |= misses_line(cache, ++line, first_level);
    return missed;
}

INLINE void count(enum tare_cost cost, UWord line)
{
    live.costs.of[cost]++;
    if (line)
        ((struct line *)table_at(&lines, line))->costs[cost]++;
}

INLINE UWord size_of(UWord what)
{
    return what & ((1 << ACCESS_SIZE_BITS) - 1);
}

static __attribute__((noinline)) void go_to_last_level(Addr address, UWord what,
                                                       enum tare_cost cost)
{
    count(cost, what >> ACCESS_SIZE_BITS);
    if (caches[LLCACHE].lines && misses(&caches[LLCACHE], address, size_of(what), false))
        count(cost + TARE_COST_LL_FETCH_MISSES - TARE_COST_L1_FETCH_MISSES,
              what >> ACCESS_SIZE_BITS);
}

INLINE void use(struct cache *cache, Addr address, UWord what, enum tare_cost cost)
{
    if (LIKELY(live.visible) && misses(cache, address, size_of(what), true))
        go_to_last_level(address, what, cost);
}

void model_fetch(Addr address, UWord what)
{
    use(&caches[ICACHE], address, what, TARE_COST_L1_FETCH_MISSES);
}

/* A site's read of the pointer to its probe leaves the caches alone. */
void model_read(Addr address, UWord what)
{
    if (LIKELY(!marks.count) || size_of(what) != sizeof(Addr) || !mark_at(*(Addr *)address))
        use(&caches[DCACHE], address, what, TARE_COST_L1_READ_MISSES);
}

void model_write(Addr address, UWord what)
{
    use(&caches[DCACHE], address, what, TARE_COST_L1_WRITE_MISSES);
}

static void use_guarded(Addr address, UWord what, enum tare_cost cost, enum tare_cost miss)
{
    if (live.visible)
        count(cost, what >> ACCESS_SIZE_BITS);
    if (caches[DCACHE].lines)
        use(&caches[DCACHE], address, what, miss);
}

void model_guarded_read(Addr address, UWord what)
{
    use_guarded(address, what, TARE_COST_READS, TARE_COST_L1_READ_MISSES);
}

void model_guarded_write(Addr address, UWord what)
{
    use_guarded(address, what, TARE_COST_WRITES, TARE_COST_L1_WRITE_MISSES);
}

void model_indirect_miss(Addr *predicted, Addr target, UWord line)
{
    if (!live.visible || mark_at(target))
        return;
    *predicted = target;
    count(TARE_COST_BRANCH_MISSES, line);
}
