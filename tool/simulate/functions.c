#include "simulate/functions.h"

#include "model/graph.h"

#include <string.h>

struct reader {
    struct tare_stream *stream;
    const struct tare_simulated_counters *counters;
    struct tare_scope *command;

    /* By the engine's numbers, less 1. A path has a row in its place's graph and in each above. */
    struct tare_scope **places;
    size_t place_count;
    struct path {
        uint64_t place;
        size_t first_row;
    } * paths;
    size_t path_count;
    uint32_t *rows;
    size_t row_count;
};

static struct tare_graph *graph_of(const struct reader *reader, struct tare_scope *scope)
{
    if (scope->graph)
        return scope->graph;
    const struct tare_simulated_counters *counters = reader->counters;
    const char *keys[TARE_MAX_EVENTS];
    for (int i = 0; i < counters->column_count; i++)
        keys[i] = counters->events.items[counters->column_events[i]].name;
    scope->graph = tare_graph_new(keys, (size_t)counters->column_count);
    if (scope->graph)
        scope->graph->runs = 1;
    return scope->graph;
}

static const char *text_of(struct reader *reader, uint64_t number)
{
    const char *text = tare_stream_text(reader->stream, number);
    reader->stream->damaged |= !text;
    return text ?: "";
}

static struct tare_scope *scope_of(struct reader *reader, uint64_t place)
{
    reader->stream->damaged |= place > reader->place_count;
    return place - 1 < reader->place_count ? reader->places[place - 1] : reader->command;
}

/* The command's graph knows each function's object before any sum comes. */
static uint32_t function_in(struct reader *reader, struct tare_graph *graph, uint64_t number)
{
    const char *name = text_of(reader, number);
    struct tare_graph *whole = reader->command->graph;
    struct tare_graph_key key = {.text = tare_graph_text_number(whole, name)};
    uint32_t function = tare_graph_place(whole, TARE_GRAPH_FUNCTIONS, key);
    if (graph == whole || function == TARE_GRAPH_NONE)
        return function;
    uint32_t object = tare_graph_row(whole, TARE_GRAPH_FUNCTIONS, function)->object;
    return tare_graph_function(graph, name,
                               object == TARE_GRAPH_NONE ? NULL : tare_graph_text(whole, object));
}

/* Each time the engine writes its sums, it names the places and paths again from the first. */
static int add_place(struct reader *reader, const uint64_t *numbers)
{
    if (numbers[0] != reader->place_count + 1)
        return 0;
    struct tare_scope *parent = scope_of(reader, numbers[1]), *scope = parent->first_child;
    const char *name = text_of(reader, numbers[2] >> TARE_PROBE_FLAG_BITS);
    bool all_threads = numbers[2] & TARE_PROBE_ALL_THREADS;
    while (scope && (scope->kind != TARE_KIND_REGION || strcmp(scope->name, name) != 0 ||
                     tare_region_covers_process(scope) != all_threads))
        scope = scope->next_sibling;
    if (scope && !graph_of(reader, scope))
        return tare_no_memory();
    return TARE_APPEND(reader->places, reader->place_count, scope ?: parent);
}

/* A function's own count is that of the calls to it, less that of the calls from it. */
static void add_calls(struct reader *reader, const uint64_t *numbers, const int64_t *values)
{
    int64_t negated[TARE_MAX_EVENTS], calls = (int64_t)numbers[4];
    for (int i = 0; i < reader->counters->column_count; i++)
        negated[i] = (int64_t)(0 - (uint64_t)values[i]);
    const int64_t *inclusive = numbers[3] ? NULL : values;
    for (struct tare_scope *scope = scope_of(reader, numbers[0]); scope; scope = scope->parent) {
        struct tare_graph *graph = scope->graph;
        struct tare_graph_key key = {.from = numbers[1] ? function_in(reader, graph, numbers[1])
                                                        : TARE_GRAPH_NONE,
                                     .function = function_in(reader, graph, numbers[2])};
        tare_graph_add(graph, TARE_GRAPH_FUNCTIONS, key.from, 0, negated, NULL);
        tare_graph_add(graph, TARE_GRAPH_FUNCTIONS, key.function, calls, values, inclusive);
        tare_graph_add(graph, TARE_GRAPH_CALLS, tare_graph_place(graph, TARE_GRAPH_CALLS, key),
                       calls, NULL, inclusive);
    }
}

static int introduce_path(struct reader *reader, const uint64_t *numbers)
{
    struct path path = {numbers[1], reader->row_count};
    uint64_t parent = numbers[2];
    if (parent > reader->path_count || (parent && reader->paths[parent - 1].place != path.place)) {
        reader->stream->damaged = true;
        return 0;
    }
    size_t from = parent ? reader->paths[parent - 1].first_row : 0;
    for (struct tare_scope *scope = scope_of(reader, path.place); scope; scope = scope->parent) {
        struct tare_graph_key key = {.from = parent ? reader->rows[from++] : TARE_GRAPH_NONE,
                                     .function = function_in(reader, scope->graph, numbers[3])};
        uint32_t row = tare_graph_place(scope->graph, TARE_GRAPH_PATHS, key);
        if (TARE_APPEND(reader->rows, reader->row_count, row) < 0)
            return -ENOMEM;
    }
    return TARE_APPEND(reader->paths, reader->path_count, path);
}

/* Until the finish, a path holds only its own count. */
static int add_path(struct reader *reader, const uint64_t *numbers, const int64_t *values)
{
    int result = numbers[0] == reader->path_count + 1 ? introduce_path(reader, numbers) : 0;
    if (result < 0 || reader->stream->damaged || numbers[0] - 1 >= reader->path_count)
        return result;
    struct path path = reader->paths[numbers[0] - 1];
    for (struct tare_scope *scope = scope_of(reader, path.place); scope; scope = scope->parent)
        tare_graph_add(scope->graph, TARE_GRAPH_PATHS, reader->rows[path.first_row++], 0, NULL,
                       values);
    return 0;
}

static void add_line(struct reader *reader, const uint64_t *numbers, const int64_t *values)
{
    struct tare_graph *graph = reader->command->graph;
    struct tare_graph_key key = {.function = function_in(reader, graph, numbers[0]),
                                 .text = tare_graph_text_number(graph, text_of(reader, numbers[1])),
                                 .line = (uint32_t)numbers[2]};
    tare_graph_add(graph, TARE_GRAPH_LINES, tare_graph_place(graph, TARE_GRAPH_LINES, key), 0,
                   values, NULL);
}

static int add_record(struct reader *reader, const struct tare_stream_record *record)
{
    int64_t values[TARE_MAX_EVENTS];
    if (record->kind >= TARE_RECORD_CALLS && record->kind <= TARE_RECORD_LINE)
        tare_simulated_columns(reader->counters, &record->costs, values);
    switch (record->kind) {
    case TARE_RECORD_FUNCTION:
        tare_graph_function(reader->command->graph, text_of(reader, record->numbers[0]),
                            text_of(reader, record->numbers[1]));
        return 0;
    case TARE_RECORD_PLACE:
        return add_place(reader, record->numbers);
    case TARE_RECORD_CALLS:
        add_calls(reader, record->numbers, values);
        return 0;
    case TARE_RECORD_PATH:
        return add_path(reader, record->numbers, values);
    case TARE_RECORD_LINE:
        add_line(reader, record->numbers, values);
        return 0;
    default:
        return 0;
    }
}

int tare_functions_add(struct tare_stream *stream, const struct tare_simulated_counters *counters,
                       struct tare_scope *command)
{
    struct reader reader = {stream, counters, command, .place_count = 0};
    int result = graph_of(&reader, command) ? 0 : tare_no_memory();
    for (struct tare_stream_record record; result == 0 && tare_stream_next(stream, &record);)
        result = add_record(&reader, &record);
    free(reader.places);
    free(reader.paths);
    free(reader.rows);
    return result;
}

static bool finish_paths(struct tare_scope *scope)
{
    struct tare_graph *graph = scope->graph;
    uint64_t total = 0;
    for (size_t i = graph->tables[TARE_GRAPH_PATHS].count; i-- > 0;) {
        uint32_t parent = tare_graph_row(graph, TARE_GRAPH_PATHS, i)->key.from;
        const int64_t *inclusive = tare_graph_inclusive(graph, TARE_GRAPH_PATHS, i);
        tare_graph_add(graph, TARE_GRAPH_PATHS, parent, 0, NULL, inclusive);
        total += parent == TARE_GRAPH_NONE ? (uint64_t)*inclusive : 0;
    }
    scope->graph = NULL;
    /* A region's graph holds one thread, and would not add up to the counts of them all. */
    bool whole = !graph->incomplete &&
                 (tare_region_covers_process(scope) ||
                  tare_graph_merge(&scope->graph, graph,
                                   (int64_t)(total / TARE_GRAPH_LEAST_PATH_ONE_IN) ?: 1));
    tare_graph_free(graph);
    return whole;
}

static int by_own_count(const void *left, const void *right, void *context)
{
    const struct tare_graph *graph = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int64_t of_a = tare_graph_row(graph, TARE_GRAPH_FUNCTIONS, a)->values[0];
    int64_t of_b = tare_graph_row(graph, TARE_GRAPH_FUNCTIONS, b)->values[0];
    return of_a != of_b ? (of_a < of_b) - (of_a > of_b)
                        : strcmp(tare_graph_name(graph, a), tare_graph_name(graph, b));
}

static int add_scopes(const struct tare_simulated_counters *counters, struct tare_profile *profile,
                      struct tare_scope *command)
{
    struct tare_graph *graph = command->graph;
    size_t count = graph->tables[TARE_GRAPH_FUNCTIONS].count;
    uint32_t *order = calloc(count + 1, sizeof *order);
    if (!order)
        return tare_no_memory();
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_own_count, graph);
    for (size_t i = 0; i < count && !profile->incomplete; i++) {
        const struct tare_graph_row *row = tare_graph_row(graph, TARE_GRAPH_FUNCTIONS, order[i]);
        bool ran = row->calls;
        for (size_t j = 0; j < graph->counter_count; j++)
            ran |= row->values[j] != 0;
        struct tare_scope *scope = ran ? tare_scope_add(profile, command, TARE_KIND_FUNCTION,
                                                        tare_graph_name(graph, order[i]))
                                       : NULL;
        if (!scope)
            continue;
        scope->count = 1;
        if (row->object != TARE_GRAPH_NONE)
            tare_detail_set_text(profile, &scope->details.others, "object",
                                 tare_graph_text(graph, row->object));
        tare_simulated_fill(counters, profile, scope, row->values);
    }
    free(order);
    return 0;
}

int tare_functions_finish(const struct tare_simulated_counters *counters,
                          struct tare_profile *profile, struct tare_scope *command)
{
    TARE_FOR_EACH (scope, scope, profile)
        if (scope->graph && !finish_paths(scope))
            return tare_no_memory();
    return command->graph ? add_scopes(counters, profile, command) : 0;
}
