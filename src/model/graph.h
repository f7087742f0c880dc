/* Where a scope's counts are: by function, by caller, by call path and by source line. */
#pragma once

#include "base/name_table.h"

enum tare_graph_table {
    TARE_GRAPH_FUNCTIONS, /* text is the name; calls, self and inclusive */
    TARE_GRAPH_CALLS,     /* `from` calls `function`; calls and inclusive */
    TARE_GRAPH_PATHS,     /* `function` below the earlier path `from`; inclusive */
    TARE_GRAPH_LINES,     /* of `function`, in the file `text`; self */
    TARE_GRAPH_TABLES
};

/* Paths with less of a run than this stay inside their parents. */
enum { TARE_GRAPH_LEAST_PATH_ONE_IN = 20000 };

/* No row or text. */
#define TARE_GRAPH_NONE TARE_NO_NAME

/* What tells the rows of a table apart. A field that the table does not use is 0. */
struct tare_graph_key {
    uint32_t from, function, text, line;
};

struct tare_graph_row {
    struct tare_graph_key key;
    uint32_t object; /* a function's file, as a text; none if several have such a function */
    int64_t calls;
    int64_t values[]; /* self for each counter, then inclusive */
};

/* An inclusive count takes a recursion once, at its outermost call. */
struct tare_graph {
    int64_t runs; /* that the values are sums over */
    size_t counter_count;
    struct tare_name_table texts; /* the first are the counters' keys */
    struct tare_graph_rows {
        struct tare_name_table keys;
        char *bytes;
        size_t count, room;
    } tables[TARE_GRAPH_TABLES];
    bool incomplete; /* memory ran out */
};

/* The keys must differ. NULL if memory ran out. */
struct tare_graph *tare_graph_new(const char *const *counters, size_t count);
void tare_graph_free(struct tare_graph *graph);

uint32_t tare_graph_text_number(struct tare_graph *graph, const char *text);
/* Finds the row or adds it. Gives TARE_GRAPH_NONE if memory ran out. */
uint32_t tare_graph_place(struct tare_graph *graph, enum tare_graph_table table,
                          struct tare_graph_key key);
/* `object` may be NULL. */
uint32_t tare_graph_function(struct tare_graph *graph, const char *name, const char *object);
/* `self` and `inclusive` may be NULL. Adding to no row does nothing. */
void tare_graph_add(struct tare_graph *graph, enum tare_graph_table table, uint32_t row,
                    int64_t calls, const int64_t *self, const int64_t *inclusive);

/* Adds `from` to `*into`, which may start as NULL, leaving out the paths that have less than
 * `least` of the first counter. Graphs of different counters leave none. False if memory ran out.
 */
bool tare_graph_merge(struct tare_graph **into, const struct tare_graph *from, int64_t least);

/* Its place among the graph's counters, or -1. */
int tare_graph_counter(const struct tare_graph *graph, const char *key);

static inline size_t tare_graph_row_size(const struct tare_graph *graph)
{
    return sizeof(struct tare_graph_row) + 2 * graph->counter_count * sizeof(int64_t);
}

static inline int64_t tare_graph_per_run(const struct tare_graph *graph, int64_t sum)
{
    return sum / graph->runs + (sum % graph->runs > (graph->runs - 1) / 2);
}

/* Rows and texts move when others are added. */
static inline struct tare_graph_row *tare_graph_row(const struct tare_graph *graph,
                                                    enum tare_graph_table table, size_t row)
{
    return (void *)(graph->tables[table].bytes + row * tare_graph_row_size(graph));
}

static inline int64_t *tare_graph_inclusive(const struct tare_graph *graph,
                                            enum tare_graph_table table, size_t row)
{
    return tare_graph_row(graph, table, row)->values + graph->counter_count;
}

static inline const char *tare_graph_text(const struct tare_graph *graph, uint32_t text)
{
    return tare_name_text(&graph->texts, text);
}

static inline const char *tare_graph_name(const struct tare_graph *graph, uint32_t function)
{
    return tare_graph_text(graph, tare_graph_row(graph, TARE_GRAPH_FUNCTIONS, function)->key.text);
}

/* Each path's inclusive count less its children's, to be freed. NULL if memory ran out. */
int64_t *tare_graph_path_selves(const struct tare_graph *graph, size_t counter);
