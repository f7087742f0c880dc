#include "output/json/fields.h"

#include "base/error.h"
#include "base/number.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DETAILS = 256 };

void tare_json_enter(struct tare_json_reader *reader, const char *key, size_t index)
{
    reader->place[reader->depth].key = key;
    reader->place[reader->depth++].index = index;
}

void tare_json_leave(struct tare_json_reader *reader)
{
    reader->depth--;
}

void tare_json_refuse(struct tare_json_reader *reader, const char *key, const char *format, ...)
{
    if (reader->error)
        return;
    char place[512] = "", cause[160], *end = place;
    for (size_t i = 0; i < reader->depth; i++)
        end += reader->place[i].key ? sprintf(end, ".%.48s", reader->place[i].key)
                                    : sprintf(end, "[%zu]", reader->place[i].index);
    if (key)
        sprintf(end, ".%.48s", key);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    reader->error = tare_fail(EINVAL, "%s: %s%s%s", reader->name, place, *place ? ": " : "", cause);
}

static json_t *field(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

json_t *tare_json_nest(struct tare_json_reader *reader, json_t *object, const char *key,
                       json_type type, size_t most)
{
    json_t *value = field(object, key);
    if (value && json_typeof(value) != type)
        tare_json_refuse(reader, key, "expected an %s", type == JSON_ARRAY ? "array" : "object");
    else if (json_array_size(value) + json_object_size(value) > most)
        tare_json_refuse(reader, key, "more than %zu entries", most);
    return reader->error ? NULL : value;
}

size_t tare_json_open(struct tare_json_reader *reader, json_t *object, const char *key, size_t most,
                      struct tare_json_items *items)
{
    if (!tare_json_items_start(items, &reader->text, json_object_get(object, key)))
        tare_json_nest(reader, object, key, JSON_ARRAY, most);
    else if (items->count > most)
        tare_json_refuse(reader, key, "more than %zu entries", most);
    return items->count;
}

json_t *tare_json_next(const struct tare_json_reader *reader, struct tare_json_items *items)
{
    return reader->error || reader->profile->incomplete ? NULL : tare_json_items_next(items);
}

void tare_json_close(struct tare_json_reader *reader, struct tare_json_items *items)
{
    int error = tare_json_items_end(items);
    reader->profile->incomplete |= error == -ENOMEM;
    reader->error = reader->error ?: error;
}

bool tare_json_is_object(struct tare_json_reader *reader, json_t *value)
{
    if (!json_is_object(value))
        tare_json_refuse(reader, NULL, "expected an object");
    return !reader->error;
}

const char *tare_json_text(struct tare_json_reader *reader, json_t *object, const char *key)
{
    json_t *value = field(object, key);
    if (value && !json_is_string(value))
        tare_json_refuse(reader, key, "expected a string");
    return json_string_value(value);
}

double tare_json_number(struct tare_json_reader *reader, json_t *object, const char *key)
{
    json_t *value = field(object, key);
    if (value && !json_is_number(value))
        tare_json_refuse(reader, key, "expected a number");
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* Jansson has already rounded it to a double. */
static bool may_have_lost_digits(json_t *value)
{
    return json_is_real(value) && fabs(json_real_value(value)) >= 0x1p53;
}

const char *tare_json_whole_wanted(json_t *value)
{
    return may_have_lost_digits(value) && fabs(json_real_value(value)) < 0x1p63
               ? "plain digits: a point or an exponent loses some of a number this large"
               : "a number that fits 64 signed bits";
}

/* Tools that know only doubles write 1.43e4 or 14300.0. */
int64_t tare_json_whole(json_t *value)
{
    if (json_is_integer(value))
        return json_integer_value(value);
    return json_is_real(value) && !may_have_lost_digits(value) ? tare_whole(json_real_value(value))
                                                               : TARE_ABSENT;
}

int64_t tare_json_integer(struct tare_json_reader *reader, json_t *object, const char *key)
{
    json_t *value = field(object, key);
    int64_t integer = tare_json_whole(value);
    if (value && integer == TARE_ABSENT)
        tare_json_refuse(reader, key, "expected %s", tare_json_whole_wanted(value));
    return integer;
}

int64_t tare_json_count(struct tare_json_reader *reader, json_t *object, const char *key)
{
    int64_t count = tare_json_integer(reader, object, key);
    if (count < 0 && count != TARE_ABSENT)
        tare_json_refuse(reader, key, "cannot be negative");
    return count < 0 ? TARE_ABSENT : count;
}

int tare_json_choice(struct tare_json_reader *reader, json_t *object, const char *key,
                     const char *const *names, int otherwise)
{
    const char *text = tare_json_text(reader, object, key);
    if (!text)
        return otherwise;
    int index = tare_name_index(names, text);
    if (index >= 0)
        return index;
    char known[128] = "", *end = known;
    for (int i = 0; names[i]; i++)
        end += sprintf(end, "%s%s", i ? ", " : "", names[i]);
    tare_json_refuse(reader, key, "'%.40s' is not one of %s", text, known);
    return otherwise;
}

/* False if the value is not of the field's type, or is a name that this release does not know. */
static bool read_field(struct tare_profile *profile, void *details, const struct tare_field *field,
                       json_t *value)
{
    const char *text = json_string_value(value);
    bool is_whole = field->type == TARE_FIELD_INTEGER || field->type == TARE_FIELD_SUM;
    int choice = text && *text && field->choices ? tare_name_index(field->choices, text) : -1;
    if (field->type == TARE_FIELD_TEXT && text)
        TARE_DETAIL(const char *, details, field) = tare_profile_text(profile, text);
    else if (is_whole && json_is_integer(value))
        TARE_DETAIL(int64_t, details, field) = json_integer_value(value);
    else if (field->type == TARE_FIELD_NUMBER && json_is_number(value))
        TARE_DETAIL(double, details, field) = json_number_value(value);
    else if (field->type == TARE_FIELD_FLAG && json_integer_value(value) == 1)
        TARE_DETAIL(bool, details, field) = true;
    else if (choice > 0)
        TARE_DETAIL(unsigned, details, field) = (unsigned)choice;
    else
        return false;
    return true;
}

void tare_json_details(struct tare_json_reader *reader, json_t *object, const char *key,
                       void *details, const struct tare_field *fields)
{
    json_t *all = tare_json_nest(reader, object, key, JSON_OBJECT, MAX_DETAILS), *value;
    const char *name;
    json_object_foreach (all, name, value) {
        const struct tare_field *known = fields;
        while (known->key && (strcmp(known->key, name) != 0 ||
                              !read_field(reader->profile, details, known, value)))
            known++;
        if (known->key)
            continue;
        char *json = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
        reader->profile->incomplete |= !json;
        if (json)
            tare_detail_set(reader->profile, &TARE_OTHERS(details),
                            (struct tare_detail){NULL, name, json, true});
        free(json);
    }
}
