/* An array of flat objects, as trtexec --exportProfile writes it. The first object with several
 * keys gives the header. One with a single key, such as {"count": 100}, becomes a line above it. */
#include "import/table/table.h"
#include "output/json/parse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct lines {
    char *text;
    size_t size, room;
    bool failed;
};

static void put(struct lines *lines, const char *text, size_t size)
{
    lines->failed |= !tare_array_reserve(&lines->text, &lines->room, lines->size + size + 1, 1);
    if (!lines->failed) {
        *(char *)mempcpy(lines->text + lines->size, text, size) = '\0';
        lines->size += size;
    }
}

static void put_text(struct lines *lines, const char *text)
{
    put(lines, "\"", 1);
    for (; *text; text++) {
        put(lines, *text == '\n' || *text == '\r' ? " " : text, 1);
        put(lines, "\"", *text == '"');
    }
    put(lines, "\",", 2);
}

static void put_value(struct lines *lines, const json_t *value)
{
    char number[48] = "";
    if (json_is_number(value))
        snprintf(number, sizeof number, "%.16g", json_number_value(value));
    if (json_is_string(value))
        put_text(lines, json_string_value(value));
    else
        put(lines, number, (size_t)(stpcpy(strchr(number, '\0'), ",") - number));
}

static void put_array(struct lines *lines, json_t *array)
{
    json_t *header = NULL, *object, *value;
    const char *key;
    size_t i;
    json_array_foreach (array, i, object) {
        if (!header && json_object_size(object) > 1 &&
            json_object_size(object) <= TARE_MOST_CELLS) {
            header = object;
            json_object_foreach (header, key, value)
                put_text(lines, key);
            put(lines, "\n", 1);
        }
        json_object_foreach (header ?: object, key, value) {
            if (!header) {
                put(lines, key, strlen(key));
                put(lines, ",", 1);
            }
            put_value(lines, json_object_get(object, key));
        }
        put(lines, "\n", 1);
    }
}

int tare_table_from_json(const struct tare_input *input, char **text)
{
    json_t *array;
    json_error_t error;
    int result = tare_json_parse(&array, input->text, input->size, JSON_DECODE_INT_AS_REAL, &error);
    if (result < 0)
        return result == -ENOMEM
                   ? result
                   : tare_fail(EINVAL, "%s:%d: %s", input->name, error.line, error.text);
    struct lines lines = {0};
    put(&lines, "", 0);
    put_array(&lines, array);
    json_decref(array);
    *text = lines.text;
    return lines.failed ? -ENOMEM : 0;
}
