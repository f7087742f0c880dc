/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "models.h"

#include "marks.h"
#include "symbols.h"

#define INLINE static inline __attribute__((always_inline))

struct cache caches[CACHES];
struct predictor predictor;
struct queues queues;

/* The default first level. */
enum { USUAL_WAYS = 8, USUAL_LINE_BITS = 6, USUAL_SETS = 64 };
static bool usual_shapes = true;

/* A line that is the most recently used of its set, so that using it changes nothing. An entry
 * serves all sets that are alike in their low bits. */
static UWord recent[CACHES][MOST_RECENT_LINES];

static void start_cache(struct cache *cache, struct geometry geometry)
{
    UWord sets = geometry.size / geometry.ways / geometry.line;
    cache->ways = geometry.ways;
    cache->line_bits = __builtin_ctz(geometry.line);
    cache->set_mask = sets - 1;
    cache->recent_mask = cache->set_mask & (MOST_RECENT_LINES - 1);
    cache->lines = VG_(calloc)("cache", sets * geometry.ways, sizeof *cache->lines);
    if (cache != &caches[LLCACHE])
        usual_shapes &=
            cache->line_bits == USUAL_LINE_BITS && sets == USUAL_SETS && cache->ways == USUAL_WAYS;
}

void models_start(void)
{
    queues.next_access = queues.accesses;
    queues.next_branch = queues.branches;
    for (int i = 0; i < CACHES; i++)
        if (settings.caches[i].size && (i != LLCACHE || wants(LAST_LEVEL_COSTS)))
            start_cache(&caches[i], settings.caches[i]);
}

/* The loops below avoid branches that depend on the program's data, as the host would mispredict
 * them as often as the program misses. */

INLINE UWord cache_of(const struct access *access)
{
    return access->recent_base / MOST_RECENT_LINES;
}

/* One pass both searches the set and moves its lines back. */
INLINE bool misses_line(const struct cache *cache, UWord line)
{
    UWord *way = cache->lines + (line & cache->set_mask) * cache->ways;
    UWord *end = way + cache->ways, moved = line;
    do {
        UWord held = *way;
        *way = moved;
        if (held == line)
            return false;
        moved = held;
    } while (++way < end);
    return true;
}

/* The same in straight code. After a hit, it writes to no effect. */
INLINE bool misses_usual_set(UWord *set, UWord line)
{
    UWord discarded[USUAL_WAYS], *out = set, moved = line;
#pragma GCC unroll 8
    for (int way = 0; way < USUAL_WAYS; way++) {
        UWord held = set[way];
        out[way] = moved;
        out = __builtin_expect_with_probability(held == line, 1, 0.5) ? discarded : out;
        __asm__("" : "+r"(out)); /* or the compiler makes branches of the choices */
        moved = held;
    }
    return out == set;
}

/* An access that spans lines uses them all, and is at most one miss. */
INLINE bool misses(const struct cache *cache, const struct access *access, bool usual)
{
    UWord bits = usual ? USUAL_LINE_BITS : cache->line_bits;
    UWord line = access->address >> bits, last = (access->address + access->beyond) >> bits;
    bool missed = usual ? misses_usual_set(cache->lines + line % USUAL_SETS * USUAL_WAYS, line)
                        : misses_line(cache, line);
    while (UNLIKELY(line < last))
        missed |= misses_line(cache, ++line);
    return missed;
}

INLINE void count(enum tare_cost cost, UWord line)
{
    live.costs.of[cost]++;
    if (line)
        ((struct line *)table_at(&lines, line))->costs[cost]++;
}

/* A site's read of the pointer to its probe leaves the caches alone. The memory is still mapped, as
 * the models catch up before each system call. */
INLINE bool reads_probe(const struct access *access)
{
    static const Addr nothing;
    bool reads_word = (access->kind == TARE_COST_READS) & (access->beyond == sizeof(Addr) - 1);
    const Addr *word = __builtin_expect_with_probability(reads_word, 1, 0.5)
                           ? (const Addr *)access->address
                           : &nothing;
    __asm__("" : "+r"(word));
    return mark_at(*word);
}

static __attribute__((noinline, cold)) void note_lines(UWord which, UWord line, UWord last)
{
    for (; line <= last; line++)
        recent[which][line & caches[which].recent_mask] = line;
}

/* Whether an access may change a cache, which is so unless it lies in a recent line. */
INLINE bool may_change(const struct access *access, UWord which, bool usual)
{
    UWord bits = usual ? USUAL_LINE_BITS : caches[which].line_bits, line = access->address >> bits;
    UWord *latest = usual ? &recent[0][0] + (access->recent_base | line % USUAL_SETS)
                          : &recent[which][line & caches[which].recent_mask];
    UWord before = *latest;
    *latest = line;
    UWord last = (access->address + access->beyond) >> bits;
    if (UNLIKELY(last != line)) {
        note_lines(which, line, last);
        before = ~line;
    }
    return before != line;
}

/* Each step leaves in `passed` the accesses that the next one must see. */
INLINE void run_accesses(const struct access *end, bool usual, bool probed)
{
    static const struct access *passed[COUNT_OF(queues.accesses)];
    const struct access **missing = passed;
    UWord changing = 0;
    for (const struct access *access = queues.accesses; access < end; access++) {
        if (probed && reads_probe(access))
            continue;
        passed[changing] = access;
        changing += may_change(access, cache_of(access), usual);
    }
    for (const struct access **at = passed; at < passed + changing; at++) {
        const struct access *access = *at;
        bool missed = misses(&caches[cache_of(access)], access, usual);
        *missing = access;
        missing += missed;
    }
    for (const struct access **at = passed; at < missing; at++) {
        struct access whole = **at;
        whole.address -= whole.skipped;
        whole.beyond += whole.skipped;
        count(TARE_COST_L1_FETCH_MISSES + whole.kind, whole.line);
        if (caches[LLCACHE].lines && may_change(&whole, LLCACHE, false) &&
            misses(&caches[LLCACHE], &whole, false))
            count(TARE_COST_LL_FETCH_MISSES + whole.kind, whole.line);
    }
}

#define WRONG (1ULL << 32)

INLINE void run_branches(const struct branch *end, bool by_line)
{
    /* By a doubled counter plus 1 if taken: its next value, and in the upper half 1 if wrong. */
    static const ULong steps[] = {0, 2 | WRONG, 0, 4 | WRONG, 2 | WRONG, 6, 4 | WRONG, 6};
    UWord history = predictor.history, sum = 0;
#pragma GCC unroll 4
    for (const struct branch *branch = queues.branches; branch < end; branch++) {
        UChar *counter = &predictor.counters[branch->counters + history];
        UWord taken = branch->taken;
        ULong step = steps[*counter + taken];
        *counter = step;
        sum += step;
        history = (2 * history + taken) % (1 << HISTORY_BITS);
        if (by_line && branch->line)
            ((struct line *)table_at(&lines, branch->line))->costs[TARE_COST_BRANCH_MISSES] +=
                step / WRONG;
    }
    predictor.history = history;
    live.costs.of[TARE_COST_BRANCH_MISSES] += sum / WRONG;
}

void models_catch_up(void)
{
    const struct access *accesses = queues.next_access;
    const struct branch *branches = queues.next_branch;
    queues.next_access = queues.accesses;
    queues.next_branch = queues.branches;
    live.costs.of[TARE_COST_FETCHES] += queues.counts % (1 << QUEUED_READS);
    live.costs.of[TARE_COST_READS] += queues.counts % (1UL << QUEUED_WRITES) >> QUEUED_READS;
    live.costs.of[TARE_COST_WRITES] += queues.counts >> QUEUED_WRITES;
    queues.counts = 0;
    live.costs.of[TARE_COST_CONDITIONALS] += branches - queues.branches;
    if (!live.visible)
        return;
    if (!usual_shapes)
        run_accesses(accesses, false, marks.count);
    else if (marks.count)
        run_accesses(accesses, true, true);
    else
        run_accesses(accesses, true, false);
    if (lines.count)
        run_branches(branches, true);
    else
        run_branches(branches, false);
}

void models_take_access(Addr address, UWord size, enum tare_cost kind, UWord line)
{
    if (!live.visible)
        return;
    count(kind, line);
    if (caches[DCACHE].lines)
        *queues.next_access++ = access_of(address, size, kind, line);
}

void models_miss_target(Addr *predicted, Addr target, UWord line)
{
    if (!live.visible || mark_at(target))
        return;
    *predicted = target;
    count(TARE_COST_BRANCH_MISSES, line);
}
