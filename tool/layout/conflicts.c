/* One turn of a loop fetches its own lines and those of all that it calls. A line is counted once a
 * turn, however often an inner loop repeats it, so functions that take turns only between long
 * inner loops miss too rarely to matter. */
#include "layout/conflicts.h"

#include "base/array.h"

#include <math.h>
#include <string.h>

enum { DEEPEST_CALL = 16 };
#define LEAST_CHANCE 0.02
/* At 4 bytes an instruction, 32 a line and 30 cycles a miss, this adds 5% to the cycles. */
#define LEAST_MISS_SHARE 0.014

struct fetch {
    uint64_t line;
    uint32_t set;
    double chance; /* in one turn */
    const struct tare_routine *routine;
};

/* A function's part in the loop at hand. */
struct part {
    size_t loop_number;
    double chance, misses;
};

struct search {
    const struct tare_workload *workload;
    struct tare_geometry cache;
    struct part *parts; /* by routine */
    struct fetch *fetches;
    size_t count, room, loop_number;
    double turns;      /* of the loop at hand, in the whole run */
    double miss_share; /* of all loops so far */
    bool skips_doubtful, out_of_memory;
};

static struct part *part_of(const struct search *search, const struct tare_routine *routine)
{
    struct part *part = &search->parts[routine - search->workload->routines];
    if (part->loop_number != search->loop_number)
        *part = (struct part){.loop_number = search->loop_number};
    return part;
}

static void fetch_block(struct search *search, const struct tare_routine *routine,
                        const struct tare_block *block, double chance)
{
    if (search->workload->is_profiled)
        chance = fmin(chance, routine->calls * routine->scale * tare_block_runs(routine, block) /
                                  search->turns);
    uint64_t first = block->address / search->cache.line;
    uint64_t last = (block->address + block->size - 1) / search->cache.line;
    search->out_of_memory |= !tare_array_reserve(
        &search->fetches, &search->room, search->count + last - first + 1, sizeof(struct fetch));
    for (uint64_t line = first; line <= last && !search->out_of_memory; line++)
        search->fetches[search->count++] = (struct fetch){
            line, (uint32_t)(line % tare_geometry_sets(search->cache)), chance, routine};
}

/* That one turn makes this call. A profile knows better than the branches that lead to it. */
static double chance_of_call(const struct search *search, const struct tare_routine *callee,
                             double entered, double chance)
{
    if (!search->workload->is_profiled)
        return chance;
    return callee->function && callee->function->hot ? fmin(1, callee->calls / search->turns)
                                                     : entered;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_CALL deep */
static void fetch_loop(struct search *search, const struct tare_routine *routine, uint32_t loop,
                       double entered, int depth)
{
    const struct tare_flow_graph *graph = &routine->graph;
    for (const struct tare_block *block = graph->blocks; block < graph->blocks + graph->block_count;
         block++) {
        if (!tare_loop_contains(graph, loop, block->loop))
            continue;
        double chance = entered * fmin(1, block->chance / graph->loops[loop].chance);
        if (chance >= LEAST_CHANCE && routine->function && routine->function->hot)
            fetch_block(search, routine, block, chance);
        const struct tare_routine *callee = tare_workload_callee(search->workload, block);
        if (!callee || callee->hot_bytes == 0 || depth == DEEPEST_CALL ||
            (search->skips_doubtful && tare_call_is_doubtful(routine, block)))
            continue;
        chance = chance_of_call(search, callee, entered, chance);
        if (chance < LEAST_CHANCE || chance < 2 * part_of(search, callee)->chance)
            continue;
        part_of(search, callee)->chance = chance;
        fetch_loop(search, callee, 0, chance, depth + 1);
    }
}

static int by_set(const void *left, const void *right)
{
    const struct fetch *a = left, *b = right;
    if (a->set != b->set)
        return a->set > b->set ? 1 : -1;
    if (a->line != b->line)
        return a->line > b->line ? 1 : -1;
    return (a->chance < b->chance) - (a->chance > b->chance);
}

static int by_chance(const void *left, const void *right)
{
    const struct fetch *a = left, *b = right;
    return (a->chance < b->chance) - (a->chance > b->chance);
}

/* The likeliest lines would stay, but for the turns in which one more is fetched. */
static double misses_in_set(const struct search *search, struct fetch *fetches, size_t count,
                            struct tare_conflict *conflict)
{
    size_t lines = 1;
    for (size_t i = 1; i < count; i++)
        if (fetches[i].line != fetches[lines - 1].line)
            fetches[lines++] = fetches[i];
    if (lines <= search->cache.ways)
        return 0;
    qsort(fetches, lines, sizeof *fetches, by_chance);
    double misses = 0, overflow = fetches[search->cache.ways].chance;
    for (size_t i = 0; i < lines; i++) {
        misses += fmin(fetches[i].chance, overflow);
        part_of(search, fetches[i].routine)->misses += fmin(fetches[i].chance, overflow);
    }
    conflict->sets++;
    conflict->most_ways = lines > conflict->most_ways ? lines : conflict->most_ways;
    return misses;
}

static double misses_in_turn(struct search *search, struct tare_conflict *conflict)
{
    double misses = 0;
    qsort(search->fetches, search->count, sizeof *search->fetches, by_set);
    for (size_t start = 0, end = 0; start < search->count; start = end) {
        while (end < search->count && search->fetches[end].set == search->fetches[start].set)
            end++;
        misses += misses_in_set(search, search->fetches + start, end - start, conflict);
    }
    return misses;
}

static void name_members(const struct search *search, struct tare_conflict *conflict)
{
    for (size_t named = 0;; named++) {
        const struct tare_routine *worst = NULL;
        for (size_t i = 0; i < search->count; i++) {
            const struct tare_routine *routine = search->fetches[i].routine;
            struct part *part = part_of(search, routine);
            if (named == TARE_CONFLICT_NAMES) {
                conflict->member_count += part->misses > 0;
                part->misses = 0;
            } else if (part->misses > (worst ? part_of(search, worst)->misses : 0)) {
                worst = routine;
            }
        }
        if (!worst)
            return;
        conflict->members[conflict->member_count++] = worst->function;
        part_of(search, worst)->misses = 0;
    }
}

static bool has_member(const struct tare_conflict *conflict, const struct tare_function *function)
{
    for (size_t i = 0; i < conflict->member_count && i < TARE_CONFLICT_NAMES; i++)
        if (conflict->members[i] == function || conflict->members[i] == function->twin)
            return true;
    return false;
}

bool tare_conflict_is_like(const struct tare_conflict *one, const struct tare_conflict *other)
{
    return has_member(other, one->members[0]) &&
           (one->member_count == 1 || has_member(other, one->members[1]));
}

static bool is_worse(const struct tare_conflict *one, const struct tare_conflict *other)
{
    return one->surely_runs != other->surely_runs ? one->surely_runs
                                                  : one->miss_share > other->miss_share;
}

/* Of loops with the same conflict, the worst stands for all. */
static void keep(struct tare_conflicts *conflicts, const struct tare_conflict *conflict)
{
    size_t place = 0;
    while (place < conflicts->count && !tare_conflict_is_like(conflict, &conflicts->items[place]))
        place++;
    if (place < conflicts->count && !is_worse(conflict, &conflicts->items[place]))
        return;
    conflicts->count += place == conflicts->count && place < TARE_MOST_CONFLICTS;
    for (; place > 0 && is_worse(conflict, &conflicts->items[place - 1]); place--)
        conflicts->items[place] = conflicts->items[place - 1];
    conflicts->items[place] = *conflict;
}

static bool involves_edit(const struct tare_conflict *conflict)
{
    bool edited = conflict->owner->function->code_changed;
    for (size_t i = 0; i < conflict->member_count && i < TARE_CONFLICT_NAMES; i++)
        edited |= conflict->members[i]->code_changed || !conflict->members[i]->twin;
    return edited;
}

/* Every large program has loops that would collide if they ran. Those are of interest only where
 * someone has been at work. */
static void check_loop(struct search *search, const struct tare_routine *routine, uint32_t loop,
                       struct tare_conflicts *conflicts)
{
    const struct tare_workload *workload = search->workload;
    const struct tare_flow_graph *graph = &routine->graph;
    double turns = graph->loops[loop].chance * pow(routine->turns, graph->loops[loop].depth);
    search->turns = turns * routine->calls;
    search->count = 0;
    search->loop_number++;
    if (search->turns > 0)
        fetch_loop(search, routine, loop, 1, 0);
    if (search->count == 0)
        return;
    struct tare_conflict conflict = {
        routine, .surely_runs = !workload->is_guess || (search->skips_doubtful &&
                                                        tare_routine_surely_runs(routine, loop))};
    double missed = misses_in_turn(search, &conflict) * search->cache.line, fetched = 0;
    for (size_t i = 0; missed > 0 && i < graph->block_count; i++)
        if (tare_loop_contains(graph, loop, graph->blocks[i].loop))
            fetched += tare_block_hot_bytes(workload, routine, &graph->blocks[i]);
    if (fetched == 0)
        return;
    conflict.miss_share = workload->is_profiled ? missed * search->turns / workload->hot_bytes
                                                : missed * turns / fetched;
    search->miss_share += conflict.miss_share;
    if (conflict.miss_share >= (workload->is_profiled ? LEAST_MISS_SHARE / 20 : LEAST_MISS_SHARE)) {
        name_members(search, &conflict);
        if (conflict.surely_runs || involves_edit(&conflict))
            keep(conflicts, &conflict);
    }
}

int tare_conflicts_find(struct tare_conflicts *conflicts, const struct tare_workload *workload,
                        struct tare_geometry cache)
{
    struct search search = {workload, cache, .parts = calloc(workload->count, sizeof(struct part))};
    conflicts->count = 0;
    search.out_of_memory = !search.parts;
    for (size_t i = 0; search.parts && i < workload->count; i++) {
        const struct tare_routine *routine = &workload->routines[i];
        if (!routine->function || routine->hot_bytes == 0)
            continue;
        for (uint32_t loop = !routine->is_recursive; loop < routine->graph.loop_count; loop++) {
            for (int pass = 0; pass <= workload->is_guess; pass++) {
                search.skips_doubtful = pass;
                check_loop(&search, routine, loop, conflicts);
            }
        }
    }
    /* In a profile, the worst of many slight conflicts stands for their sum. */
    size_t least = search.miss_share >= LEAST_MISS_SHARE;
    while (conflicts->count > least &&
           conflicts->items[conflicts->count - 1].miss_share < LEAST_MISS_SHARE)
        conflicts->count--;
    free(search.parts);
    free(search.fetches);
    return search.out_of_memory ? tare_no_memory() : 0;
}
