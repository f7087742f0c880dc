/* Tables that come in another shape, rewritten as CSV. */
#include "base/ascii.h"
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

/* An array of flat objects, as trtexec --exportProfile writes it. The first object with several
 * keys gives the header. One with a single key, such as {"count": 100}, becomes a line above it. */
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

/* OpenVINO's -pc prints no header, and labels its values:
 *
 *     conv1   EXECUTED   layerType: Convolution   realTime: 706   cpu: 706 */
#define TYPE_LABEL "layerType: "
#define TIME_LABEL "realTime"

bool tare_table_is_labelled(const char *text)
{
    const char *type = strstr(text, TYPE_LABEL);
    return type && memmem(type, strcspn(type, "\r\n"), TIME_LABEL, strlen(TIME_LABEL));
}

static void put_string(struct lines *lines, const char *text)
{
    put(lines, text, strlen(text));
}

/* By release, a time is in milliseconds, in microseconds, or like 0:00:00.000706. */
static void put_milliseconds(struct lines *lines, const char *label)
{
    const char *time = strchrnul(label, ':');
    time += strspn(time, ": \t");
    bool is_clock = tare_starts_with(time, "0:00:");
    time += is_clock ? 5 : 0;
    put(lines, time, strcspn(time, " \t,"));
    bool is_in_ms = tare_starts_with(label, TIME_LABEL " (ms)") || strstr(time, " milliseconds");
    put_string(lines, is_clock ? "e3" : is_in_ms ? "" : "e-3");
}

static char *cut_blanks(const char *text, char *end)
{
    while (end > text && strchr(" \t", end[-1]))
        end--;
    *end = '\0';
    return end;
}

static void put_labelled(struct lines *lines, char *line)
{
    char *label = strstr(line, TYPE_LABEL), *type = label + strlen(TYPE_LABEL);
    const char *time = strstr(type, TIME_LABEL) ?: "";
    char *status = cut_blanks(line, label);
    while (status > line && !strchr(" \t", status[-1]))
        status--;
    char *name = status > line ? line : label;
    cut_blanks(name, status > line ? status - 1 : label);
    name += tare_starts_with(name, "[ INFO ]") ? 8 : 0;
    put_text(lines, name + strspn(name, " \t"));
    put_text(lines, status);
    put_text(lines, tare_label("%.*s", (int)strcspn(type, " \t"), type).text);
    put_milliseconds(lines, time);
}

int tare_table_from_labelled(const char *rows, char **text)
{
    struct lines lines = {0};
    bool needs_header = true;
    for (; *rows; rows = tare_next_line(rows)) {
        char line[1024];
        tare_copy_line(line, sizeof line, rows);
        bool is_row = strstr(line, TYPE_LABEL);
        const char *total = is_row ? NULL : strstr(line, "Total time:");
        /* It ends the line before, which is empty but for a total. */
        if (is_row && needs_header)
            put_string(&lines, "layerName,execStatus,layerType,realTime (ms)");
        needs_header = total || (needs_header && !is_row);
        put_string(&lines, total ? "\nTotal,,," : "\n");
        if (is_row)
            put_labelled(&lines, line);
        else if (total)
            put_milliseconds(&lines, total);
    }
    put_string(&lines, "\n");
    *text = lines.text;
    return lines.failed ? -ENOMEM : 0;
}
