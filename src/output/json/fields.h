/* Typed fields of a JSON object. A missing or null field is absent. The first field of a wrong type
 * becomes the reader's error, with its place, and reading goes on harmlessly. */
#pragma once

#include "model/model.h"
#include "output/json/batches.h"

#include <jansson.h>

struct tare_json_reader {
    struct tare_profile *profile;
    const char *name;
    struct tare_json_text text;
    struct {
        const char *key; /* NULL for an index */
        size_t index;
    } place[8];
    size_t depth;
    int error;
};

void tare_json_enter(struct tare_json_reader *reader, const char *key, size_t index);
void tare_json_leave(struct tare_json_reader *reader);
/* `key` is NULL for the current place itself. */
__attribute__((format(printf, 3, 4))) void
tare_json_refuse(struct tare_json_reader *reader, const char *key, const char *format, ...);

/* NULL unless it is an array or object, as `type` says, of at most `most` items. */
json_t *tare_json_nest(struct tare_json_reader *reader, json_t *object, const char *key,
                       json_type type, size_t most);
/* For an array that batches.c may have cut out. Opening gives its length, and it must be closed.
 * An item lasts until the next, and there is none after an error. */
size_t tare_json_open(struct tare_json_reader *reader, json_t *object, const char *key, size_t most,
                      struct tare_json_items *items);
json_t *tare_json_next(const struct tare_json_reader *reader, struct tare_json_items *items);
void tare_json_close(struct tare_json_reader *reader, struct tare_json_items *items);
bool tare_json_is_object(struct tare_json_reader *reader, json_t *value);
/* The text belongs to the JSON tree. */
const char *tare_json_text(struct tare_json_reader *reader, json_t *object, const char *key);
double tare_json_number(struct tare_json_reader *reader, json_t *object, const char *key);
int64_t tare_json_integer(struct tare_json_reader *reader, json_t *object, const char *key);
int64_t tare_json_count(struct tare_json_reader *reader, json_t *object, const char *key);
/* Absent, and no error, if `value` is not a number that fits. */
int64_t tare_json_whole(json_t *value);
/* What to ask for in place of a value that tare_json_whole() did not take. */
const char *tare_json_whole_wanted(json_t *value);
/* The field's place among `names`. */
int tare_json_choice(struct tare_json_reader *reader, json_t *object, const char *key,
                     const char *const *names, int otherwise);
void tare_json_details(struct tare_json_reader *reader, json_t *object, const char *key,
                       void *details, const struct tare_field *fields);
