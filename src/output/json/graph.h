/* A scope's graph in JSON. */
#pragma once

#include "model/graph.h"
#include "output/json/fields.h"

/* The keys of a table and of its rows' fields. NULL where it has no such field. */
extern const struct tare_graph_keys {
    const char *table, *from, *function, *text, *line, *calls, *self, *inclusive;
} tare_graph_keys[TARE_GRAPH_TABLES];

void tare_json_graph(struct tare_json_reader *reader, json_t *object, struct tare_scope *scope);
