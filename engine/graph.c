/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "graph.h"

#include "stream.h"

enum { MOST_PATHS = 1 << 21 };

static struct table places, arcs, paths;
static struct stretch *stretches;

UInt place_inside(UInt parent, UWord region)
{
    return ((struct entry *)table_get(&places, parent, region, 0, sizeof(struct entry)))->number;
}

struct arc *arc_find(UInt place, const struct function *caller, const struct function *callee)
{
    return table_get(&arcs, place, (UWord)caller, (UWord)callee + !!callee->running,
                     sizeof(struct arc) + costs_size());
}

struct path *path_find(UInt place, struct path *parent, const struct function *function)
{
    struct path *path = table_find(&paths, place, (UWord)parent, (UWord)function);
    if (!path && parent && paths.count >= MOST_PATHS) {
        stream_notice_once(TARE_NOTICE_TOO_MANY_PATHS);
        return parent;
    }
    return path
               ?: table_add(&paths, place, (UWord)parent, (UWord)function,
                            sizeof *path + costs_size());
}

struct stretch *stretch_add(const struct share *shares, UInt count)
{
    struct stretch *stretch = take_forever(sizeof *stretch + count * sizeof *shares);
    VG_(memcpy)(stretch->shares, shares, count * sizeof *shares);
    stretch->share_count = count;
    stretch->next = stretches;
    return stretches = stretch;
}

static void add_share(const struct share *share, ULong runs)
{
    ULong *costs = share->line->costs;
    costs[TARE_COST_FETCHES] += runs * share->fetches;
    if (!costs_are_wide())
        return;
    costs[TARE_COST_READS] += runs * share->reads;
    costs[TARE_COST_WRITES] += runs * share->writes;
    costs[TARE_COST_CONDITIONALS] += runs * share->conditionals;
    costs[TARE_COST_INDIRECTS] += runs * share->indirects;
}

static UInt name_of(UWord function)
{
    return function ? ((const struct function *)(function & ~1UL))->name : 0;
}

static void write_lines(void)
{
    for (const struct stretch *stretch = stretches; stretch; stretch = stretch->next)
        for (UInt i = 0; stretch->runs && i < stretch->share_count; i++)
            add_share(&stretch->shares[i], stretch->runs);
    for (UInt number = 1; number <= lines.count; number++) {
        const struct line *line = table_at(&lines, number);
        if (line->costs[TARE_COST_FETCHES])
            stream_write(TARE_RECORD_LINE, (const ULong *)line->entry.key, 3, line->costs);
    }
}

void graph_write(void)
{
    symbols_write();
    for (UInt number = 1; number <= places.count; number++) {
        const struct entry *place = table_at(&places, number);
        STREAM_WRITE(TARE_RECORD_PLACE, NULL, number, place->key[0], place->key[1]);
    }
    for (UInt number = 1; number <= arcs.count; number++) {
        const struct arc *arc = table_at(&arcs, number);
        const UWord *key = arc->entry.key;
        if (arc->calls || arc->costs[TARE_COST_FETCHES])
            STREAM_WRITE(TARE_RECORD_CALLS, arc->costs, key[0], name_of(key[1]), name_of(key[2]),
                         key[2] & 1, arc->calls);
    }
    for (UInt number = 1; number <= paths.count; number++) {
        const struct path *path = table_at(&paths, number);
        const UWord *key = path->entry.key;
        STREAM_WRITE(TARE_RECORD_PATH, path->costs, number, key[0],
                     key[1] ? ((const struct path *)key[1])->entry.number : 0, name_of(key[2]));
    }
    write_lines();
    graph_clear();
}

static void clear_records(const struct table *table, SizeT size)
{
    for (UInt number = 1; number <= table->count; number++)
        VG_(memset)((struct entry *)table_at(table, number) + 1, 0, size - sizeof(struct entry));
}

void graph_clear(void)
{
    clear_records(&arcs, sizeof(struct arc) + costs_size());
    clear_records(&paths, sizeof(struct path) + costs_size());
    clear_records(&lines, sizeof(struct line) + costs_size());
    for (struct stretch *stretch = stretches; stretch; stretch = stretch->next)
        stretch->runs = 0;
}
