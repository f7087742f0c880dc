/* Output for `tare list` and `tare doctor`, whose results are rows of text and not a profile. */
#pragma once

#include "cli/options.h"
#include "output/document.h"

#include <jansson.h>

struct tare_listing {
    const char *key;            /* the rows' key in JSON */
    const char *const *columns; /* each row's keys, ending with NULL */
    json_t *rows;               /* objects of strings; a row may lack some keys */
    void (*show)(struct tare_document *document, const struct tare_listing *listing);
};

/* "" for a key that the row lacks. */
const char *tare_listing_text(const json_t *row, const char *key);

/* Writes to stdout and to each file. */
int tare_listing_write(const struct tare_output *output, const struct tare_listing *listing);

/* The help for the options of output that these commands have. */
extern const char tare_listing_help[];
