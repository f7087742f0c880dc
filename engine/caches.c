/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "caches.h"

struct cache caches[CACHES];

static void start_cache(struct cache *cache, struct geometry geometry)
{
    UWord sets = geometry.size / geometry.ways / geometry.line;
    cache->ways = geometry.ways;
    cache->line_bits = __builtin_ctz(geometry.line);
    cache->set_mask = sets - 1;
    cache->recent_mask = cache->set_mask & (MOST_RECENT_LINES - 1);
    cache->lines = VG_(calloc)("cache", sets * geometry.ways, sizeof *cache->lines);
}

void caches_start(void)
{
    for (int i = 0; i < CACHES; i++)
        if (settings.caches[i].size && (i != LLCACHE || wants(LAST_LEVEL_COSTS)))
            start_cache(&caches[i], settings.caches[i]);
}

/* One pass both searches the set and moves its lines back. */
static inline bool misses_line(struct cache *cache, UWord line)
{
    UWord *recent = &cache->recent[line & cache->recent_mask];
    if (LIKELY(*recent == line))
        return false;
    UWord *way = cache->lines + (line & cache->set_mask) * cache->ways, *end = way + cache->ways;
    UWord moved = *recent = line;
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
static inline bool misses(struct cache *cache, Addr first, Addr last)
{
    UWord line = first >> cache->line_bits, last_line = last >> cache->line_bits;
    bool missed = misses_line(cache, line);
    while (UNLIKELY(line < last_line))
        missed |= misses_line(cache, ++line);
    return missed;
}

void caches_take_miss(const struct access *access)
{
    count_at_line(TARE_COST_L1_FETCH_MISSES + access->kind, access->line);
    if (caches[LLCACHE].lines && misses(&caches[LLCACHE], access->address - access->skipped,
                                        access->address + access->beyond))
        count_at_line(TARE_COST_LL_FETCH_MISSES + access->kind, access->line);
}

void caches_run(const struct access *accesses, UWord count)
{
    const bool probed = marks.count;
    for (const struct access *access = accesses; access < accesses + count; access++)
        if (!(probed && reads_probe(access)) &&
            misses(&caches[access->first_set / USUAL_SETS], access->address,
                   access->address + access->beyond))
            caches_take_miss(access);
}
