#include "output/json/graph.h"

enum { MOST_COUNTERS = 64 };

const struct tare_graph_keys tare_graph_keys[] = {
    {"functions", .text = "name", .calls = "calls", .self = "self", .inclusive = "inclusive"},
    {"calls", "caller", "callee", .calls = "calls", .inclusive = "inclusive"},
    {"paths", "parent", "function", .inclusive = "inclusive"},
    {"lines", .function = "function", .text = "file", .line = "line", .self = "self"},
};

static uint32_t read_reference(struct tare_json_reader *reader, json_t *object, const char *key,
                               size_t count, bool needed)
{
    int64_t row = tare_json_count(reader, object, key);
    if (row == TARE_ABSENT ? needed : (uint64_t)row >= count)
        tare_json_refuse(reader, key, "must be the place of an earlier row");
    return row == TARE_ABSENT ? TARE_GRAPH_NONE : (uint32_t)row;
}

static const int64_t *read_values(struct tare_json_reader *reader, json_t *object, const char *key,
                                  size_t count, int64_t *values)
{
    if (!key)
        return NULL;
    json_t *array = tare_json_nest(reader, object, key, JSON_ARRAY, count);
    for (size_t i = 0; i < count; i++)
        if ((values[i] = tare_json_whole(json_array_get(array, i))) == TARE_ABSENT)
            tare_json_refuse(reader, key, "must have a whole number for each counter");
    return values;
}

static void read_row(struct tare_json_reader *reader, json_t *object, struct tare_graph *graph,
                     enum tare_graph_table table)
{
    const struct tare_graph_keys *keys = &tare_graph_keys[table];
    size_t functions = graph->tables[TARE_GRAPH_FUNCTIONS].count, next = graph->tables[table].count;
    struct tare_graph_key key = {0};
    if (keys->from)
        key.from = read_reference(reader, object, keys->from,
                                  table == TARE_GRAPH_PATHS ? next : functions, false);
    if (keys->function)
        key.function = read_reference(reader, object, keys->function, functions, true);
    if (keys->line)
        key.line = (uint32_t)tare_json_count(reader, object, keys->line);
    const char *text = keys->text ? tare_json_text(reader, object, keys->text) : NULL;
    if (keys->text && !text)
        tare_json_refuse(reader, keys->text, "is missing");
    int64_t calls = keys->calls ? tare_json_count(reader, object, keys->calls) : 0;
    if (calls == TARE_ABSENT)
        tare_json_refuse(reader, keys->calls, "is missing");
    int64_t values[2][MOST_COUNTERS];
    const int64_t *self = read_values(reader, object, keys->self, graph->counter_count, values[0]);
    const int64_t *inclusive =
        read_values(reader, object, keys->inclusive, graph->counter_count, values[1]);
    if (reader->error)
        return;
    if (text)
        key.text = tare_graph_text_number(graph, text);
    uint32_t row = table == TARE_GRAPH_FUNCTIONS
                       ? tare_graph_function(graph, text, tare_json_text(reader, object, "object"))
                       : tare_graph_place(graph, table, key);
    /* Names that were not UTF-8 may have become equal when they were written. */
    if (row < next && table == TARE_GRAPH_FUNCTIONS) {
        key.line = (uint32_t)next;
        row = tare_graph_place(graph, table, key);
        if (row != TARE_GRAPH_NONE)
            tare_graph_row(graph, table, row)->object = TARE_GRAPH_NONE;
    } else if (row < next && table == TARE_GRAPH_PATHS) {
        tare_json_refuse(reader, NULL, "repeats an earlier path");
    }
    tare_graph_add(graph, table, row, calls, self, inclusive);
}

static void read_tables(struct tare_json_reader *reader, json_t *object, struct tare_graph *graph)
{
    for (int table = 0; table < TARE_GRAPH_TABLES; table++) {
        const char *key = tare_graph_keys[table].table;
        struct tare_json_items rows;
        tare_json_open(reader, object, key, SIZE_MAX, &rows);
        json_t *row;
        tare_json_enter(reader, key, 0);
        for (size_t i = 0; !graph->incomplete && (row = tare_json_next(reader, &rows)); i++) {
            tare_json_enter(reader, NULL, i);
            if (tare_json_is_object(reader, row))
                read_row(reader, row, graph, table);
            tare_json_leave(reader);
        }
        tare_json_leave(reader);
        tare_json_close(reader, &rows);
    }
}

void tare_json_graph(struct tare_json_reader *reader, json_t *object, struct tare_scope *scope)
{
    object = tare_json_nest(reader, object, "graph", JSON_OBJECT, SIZE_MAX);
    if (!object)
        return;
    tare_json_enter(reader, "graph", 0);
    json_t *array = tare_json_nest(reader, object, "counters", JSON_ARRAY, MOST_COUNTERS);
    const char *counters[MOST_COUNTERS];
    size_t count = 0;
    while (count < json_array_size(array) &&
           (counters[count] = json_string_value(json_array_get(array, count))))
        count++;
    struct tare_graph *graph = scope->graph = tare_graph_new(counters, count);
    if (graph) {
        graph->runs = tare_json_count(reader, object, "runs");
        if (count == 0 || graph->texts.count != json_array_size(array))
            tare_json_refuse(reader, "counters", "must be a list of different keys");
        else if (graph->runs < 1)
            tare_json_refuse(reader, "runs", "must be 1 or more");
        read_tables(reader, object, graph);
    }
    reader->profile->incomplete |= !graph || graph->incomplete;
    tare_json_leave(reader);
}
