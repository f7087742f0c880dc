/* Parsing a profile a piece at a time. Jansson's tree takes up to forty times the size of its text,
 * so a long array is cut out of the piece that holds it, and parsed in batches when it is read. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* All zero but for the first three, to begin with. Free `cuts` afterwards. */
struct tare_json_text {
    const char *name, *text;
    size_t size;
    struct tare_json_cut {
        size_t start, end; /* with its brackets */
        size_t count;      /* of its items */
        bool is_taken;
    } * cuts;
    size_t cut_count;
};

/* Errors have the name, line and column. */
int tare_json_parse_outline(struct tare_json_text *text, json_t **root);

struct tare_json_items {
    struct tare_json_text *text;
    json_t *batch;
    size_t count;   /* in all */
    size_t next;    /* in the batch */
    size_t at, end; /* what is left of a cut array */
    int error;
};

/* False if `value` is neither an array nor stands for one that was cut out. */
bool tare_json_items_start(struct tare_json_items *items, struct tare_json_text *text,
                           json_t *value);
/* NULL at the end, or on an error. An item lasts until the next call. */
json_t *tare_json_items_next(struct tare_json_items *items);
/* Gives the error, if any. */
int tare_json_items_end(struct tare_json_items *items);
