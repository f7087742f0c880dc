#include "layout/sets.h"

#include "base/array.h"

#include <string.h>

/* Compilers align functions to at most this unless asked. The last two bound the search. */
enum { FUNCTION_ALIGNMENT = 16, MOST_SETS_TO_PAD = 4096, MOST_PLACES_TO_PAD = 64 };

/* One function's use of one line of memory. */
struct use {
    uint64_t line;
    uint32_t set, item;
};

static int by_set(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    if (a->set != b->set)
        return a->set > b->set ? 1 : -1;
    return (a->line > b->line) - (a->line < b->line);
}

static uint32_t map_columns(struct tare_geometry cache)
{
    uint32_t sets = tare_geometry_sets(cache);
    return sets < TARE_MAP_COLUMNS ? sets : TARE_MAP_COLUMNS;
}

static void draw_ways(char *cell, uint64_t ways)
{
    if (ways > 9)
        *cell = '+';
    else if (*cell != '+' && *cell < (char)('0' + ways)) /* '.' is below the digits */
        *cell = (char)('0' + ways);
}

/* Neighbours that share a line need only one way for it. */
static void fill_set(struct tare_placement *placement, const struct use *uses, size_t count)
{
    uint64_t ways = 1;
    for (size_t i = 1; i < count; i++)
        ways += uses[i].line != uses[i - 1].line;
    bool crowded = ways > placement->cache.ways;
    size_t column =
        uses->set / (tare_geometry_sets(placement->cache) / map_columns(placement->cache));
    draw_ways(&placement->map[column], ways);
    placement->lines += ways;
    for (size_t i = 0; i < count; i++) {
        struct tare_placed *item = &placement->items[uses[i].item];
        item->map[column] = crowded || item->map[column] == '#' ? '#' : '=';
        item->crowded_lines += crowded;
    }
    if (!crowded)
        return;
    placement->crowded_sets++;
    placement->crowded_lines += ways;
}

static int add_function(struct tare_placement *placement, const struct tare_function *function)
{
    uint64_t first = function->address / placement->cache.line;
    uint64_t last = (function->address + function->size - 1) / placement->cache.line;
    struct tare_placed item = {
        .function = function, .first_line = first, .lines = last - first + 1};
    memset(item.map, '.', map_columns(placement->cache));
    return TARE_APPEND(placement->items, placement->count, item);
}

int tare_place(struct tare_placement *placement, const struct tare_binary *binary,
               struct tare_geometry cache)
{
    *placement = (struct tare_placement){.cache = cache};
    memset(placement->map, '.', map_columns(cache));
    size_t count = 0;
    for (size_t i = 0; i < binary->function_count; i++) {
        if (!binary->functions[i].hot)
            continue;
        if (add_function(placement, &binary->functions[i]) < 0)
            return -ENOMEM;
        count += placement->items[placement->count - 1].lines;
    }
    struct use *uses = calloc(count + 1, sizeof *uses), *use = uses;
    if (!uses)
        return tare_no_memory();
    for (uint32_t i = 0; i < placement->count; i++) {
        const struct tare_placed *item = &placement->items[i];
        for (uint64_t line = item->first_line; line < item->first_line + item->lines; line++)
            *use++ = (struct use){line, (uint32_t)(line % tare_geometry_sets(cache)), i};
    }
    qsort(uses, count, sizeof *uses, by_set);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && uses[end].set == uses[start].set)
            end++;
        fill_set(placement, uses + start, end - start);
    }
    free(uses);
    return 0;
}

bool tare_placement_could_fit(const struct tare_placement *placement)
{
    uint64_t bytes = placement->cache.line; /* the first may start anywhere in its line */
    for (size_t i = 0; i < placement->count; i++)
        bytes += (placement->items[i].function->size + FUNCTION_ALIGNMENT - 1) /
                 FUNCTION_ALIGNMENT * FUNCTION_ALIGNMENT;
    return bytes <= placement->cache.size;
}

static void count_ways(const struct tare_placement *placement, size_t from, size_t to,
                       uint32_t ways[MOST_SETS_TO_PAD])
{
    uint32_t sets = tare_geometry_sets(placement->cache);
    memset(ways, 0, sets * sizeof *ways);
    uint64_t line = 0;
    for (const struct tare_placed *item = placement->items + from; item < placement->items + to;
         item++)
        for (line = line > item->first_line ? line : item->first_line;
             line < item->first_line + item->lines; line++)
            ways[line % sets]++;
}

/* In lines, or 0. */
static uint32_t least_shift(const struct tare_placement *placement, size_t first_moved)
{
    struct tare_geometry cache = placement->cache;
    uint32_t staying[MOST_SETS_TO_PAD], moving[MOST_SETS_TO_PAD], sets = tare_geometry_sets(cache);
    count_ways(placement, 0, first_moved, staying);
    count_ways(placement, first_moved, placement->count, moving);
    uint32_t step = cache.line < FUNCTION_ALIGNMENT ? FUNCTION_ALIGNMENT / cache.line : 1;
    for (uint32_t shift = step; shift < sets; shift += step) {
        uint32_t set = 0;
        while (set < sets && moving[set] + staying[(set + shift) % sets] <= cache.ways)
            set++;
        if (set == sets)
            return shift;
    }
    return 0;
}

uint64_t tare_placement_padding(const struct tare_placement *placement,
                                const struct tare_function **before)
{
    struct tare_geometry cache = placement->cache;
    if (tare_geometry_sets(cache) > MOST_SETS_TO_PAD || placement->lines > cache.size / cache.line)
        return 0;
    uint64_t least = 0;
    for (size_t i = 1, tried = 0; i < placement->count && tried < MOST_PLACES_TO_PAD; i++) {
        if (placement->items[i].crowded_lines == 0)
            continue;
        tried++;
        uint64_t bytes = (uint64_t)least_shift(placement, i) * cache.line;
        if (bytes > 0 && (least == 0 || bytes < least)) {
            least = bytes;
            *before = placement->items[i].function;
        }
    }
    return least;
}
