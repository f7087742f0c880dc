#include "model/graph.h"

#include <string.h>

struct tare_graph *tare_graph_new(const char *const *counters, size_t count)
{
    struct tare_graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return NULL;
    graph->counter_count = count;
    for (size_t i = 0; counters && i < count; i++)
        tare_graph_text_number(graph, counters[i]);
    if (!graph->incomplete)
        return graph;
    tare_graph_free(graph);
    return NULL;
}

void tare_graph_free(struct tare_graph *graph)
{
    if (!graph)
        return;
    tare_name_table_free(&graph->texts);
    for (int table = 0; table < TARE_GRAPH_TABLES; table++) {
        tare_name_table_free(&graph->tables[table].keys);
        free(graph->tables[table].bytes);
    }
    free(graph);
}

uint32_t tare_graph_text_number(struct tare_graph *graph, const char *text)
{
    uint32_t number = text ? tare_name_number(&graph->texts, text, strlen(text)) : TARE_NO_NAME;
    graph->incomplete |= number == TARE_NO_NAME;
    return number;
}

uint32_t tare_graph_place(struct tare_graph *graph, enum tare_graph_table table,
                          struct tare_graph_key key)
{
    struct tare_graph_rows *rows = &graph->tables[table];
    size_t size = tare_graph_row_size(graph);
    uint32_t row =
        !graph->incomplete && tare_array_reserve(&rows->bytes, &rows->room, rows->count + 1, size)
            ? tare_name_number(&rows->keys, &key, sizeof key)
            : TARE_GRAPH_NONE;
    graph->incomplete |= row == TARE_GRAPH_NONE;
    if (row == rows->count) {
        struct tare_graph_row *added = memset(tare_graph_row(graph, table, rows->count++), 0, size);
        added->key = key;
    }
    return row;
}

uint32_t tare_graph_function(struct tare_graph *graph, const char *name, const char *object)
{
    size_t known = graph->tables[TARE_GRAPH_FUNCTIONS].count;
    uint32_t file = object ? tare_graph_text_number(graph, object) : TARE_GRAPH_NONE;
    struct tare_graph_key key = {.text = tare_graph_text_number(graph, name)};
    uint32_t function = tare_graph_place(graph, TARE_GRAPH_FUNCTIONS, key);
    if (function != TARE_GRAPH_NONE) {
        struct tare_graph_row *row = tare_graph_row(graph, TARE_GRAPH_FUNCTIONS, function);
        row->object = function == known || row->object == file ? file : TARE_GRAPH_NONE;
    }
    return function;
}

static void add_wrapping(int64_t *sums, const int64_t *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++)
        sums[i] = (int64_t)((uint64_t)sums[i] + (uint64_t)values[i]);
}

void tare_graph_add(struct tare_graph *graph, enum tare_graph_table table, uint32_t row,
                    int64_t calls, const int64_t *self, const int64_t *inclusive)
{
    if (row == TARE_GRAPH_NONE)
        return;
    struct tare_graph_row *sums = tare_graph_row(graph, table, row);
    add_wrapping(&sums->calls, &calls, 1);
    add_wrapping(sums->values, self, graph->counter_count);
    add_wrapping(sums->values + graph->counter_count, inclusive, graph->counter_count);
}

int tare_graph_counter(const struct tare_graph *graph, const char *key)
{
    for (size_t i = 0; i < graph->counter_count; i++)
        if (strcmp(tare_graph_text(graph, (uint32_t)i), key) == 0)
            return (int)i;
    return -1;
}

/* `places` has, for each table, where the rows so far went in `into`. */
static uint32_t place_like(struct tare_graph *into, const struct tare_graph *from,
                           enum tare_graph_table table, const struct tare_graph_row *row,
                           uint32_t *const *places)
{
    struct tare_graph_key key = row->key;
    if (table == TARE_GRAPH_FUNCTIONS)
        return tare_graph_function(
            into, tare_graph_text(from, key.text),
            row->object == TARE_GRAPH_NONE ? NULL : tare_graph_text(from, row->object));
    key.function = places[TARE_GRAPH_FUNCTIONS][key.function];
    if (table == TARE_GRAPH_LINES) {
        key.text = tare_graph_text_number(into, tare_graph_text(from, key.text));
    } else if (key.from != TARE_GRAPH_NONE) {
        key.from = places[table == TARE_GRAPH_PATHS ? table : TARE_GRAPH_FUNCTIONS][key.from];
        if (key.from == TARE_GRAPH_NONE)
            return TARE_GRAPH_NONE;
    }
    return tare_graph_place(into, table, key);
}

static void add_tables(struct tare_graph *into, const struct tare_graph *from, int64_t least)
{
    uint32_t *places[TARE_GRAPH_TABLES] = {NULL};
    for (int table = 0; table < TARE_GRAPH_TABLES && !into->incomplete; table++) {
        size_t count = from->tables[table].count;
        places[table] = calloc(count + 1, sizeof **places);
        into->incomplete |= !places[table];
        for (size_t i = 0; i < count && !into->incomplete; i++) {
            const struct tare_graph_row *row = tare_graph_row(from, table, i);
            const int64_t *inclusive = tare_graph_inclusive(from, table, i);
            bool has_parent = table == TARE_GRAPH_PATHS && row->key.from != TARE_GRAPH_NONE;
            places[table][i] = has_parent && *inclusive < least
                                   ? TARE_GRAPH_NONE
                                   : place_like(into, from, table, row, places);
            tare_graph_add(into, table, places[table][i], row->calls, row->values, inclusive);
        }
    }
    for (int table = 0; table < TARE_GRAPH_TABLES; table++)
        free(places[table]);
}

bool tare_graph_merge(struct tare_graph **into, const struct tare_graph *from, int64_t least)
{
    if (!from)
        return true;
    if (!*into && !(*into = tare_graph_new(NULL, from->counter_count)))
        return false;
    struct tare_graph *graph = *into;
    bool alike = graph->counter_count == from->counter_count;
    for (uint32_t i = 0; alike && i < from->counter_count; i++)
        alike = tare_graph_text_number(graph, tare_graph_text(from, i)) == i;
    if (alike) {
        add_wrapping(&graph->runs, &from->runs, 1);
        add_tables(graph, from, least);
    }
    bool whole = !graph->incomplete;
    if (!alike || !whole) {
        tare_graph_free(graph);
        *into = NULL;
    }
    return whole;
}

int64_t *tare_graph_path_selves(const struct tare_graph *graph, size_t counter)
{
    size_t count = graph->tables[TARE_GRAPH_PATHS].count;
    int64_t *selves = calloc(count + 1, sizeof *selves);
    for (size_t i = 0; selves && i < count; i++) {
        uint32_t parent = tare_graph_row(graph, TARE_GRAPH_PATHS, i)->key.from;
        selves[i] = tare_graph_inclusive(graph, TARE_GRAPH_PATHS, i)[counter];
        if (parent != TARE_GRAPH_NONE)
            selves[parent] = (int64_t)((uint64_t)selves[parent] - (uint64_t)selves[i]);
    }
    return selves;
}
