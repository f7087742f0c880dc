/* perf joins its columns with any string and never quotes, even when an event's name holds that
 * string. So a line is read by finding its value, unit and event, and then its running time. */
#include "import/perf/rows.h"

#include "base/array.h"
#include "base/ascii.h"
#include "output/json/parse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 2048, MOST_FIELDS = 64, LONGEST_SEPARATOR = 8, MOST_LEADING = 3 };

struct line {
    char text[LONGEST_LINE], event[LONGEST_LINE];
    char *fields[MOST_FIELDS];
    size_t count;
};

/* perf prints in its user's locale, which may have decimal commas. */
static long double number_of(const char *text, const char *suffix)
{
    char copy[64], *end;
    if (!isdigit((unsigned char)*text) || strlen(text) >= sizeof copy)
        return NAN;
    char *comma = strchr(memcpy(copy, text, strlen(text) + 1), ',');
    if (comma)
        *comma = '.';
    long double number = strtold(copy, &end);
    return strcmp(end, suffix) == 0 ? number : NAN;
}

static bool is_number(const char *text)
{
    return !isnan(number_of(text, ""));
}

/* Also a number that a spreadsheet has regrouped, which must not pass for part of a name. */
static bool looks_numeric(const char *text)
{
    for (const char *at = text; *at; at++)
        if (isalpha((unsigned char)*at) || *at == '%')
            return false;
    return isdigit((unsigned char)*text);
}

static bool read_value(const char *text, struct tare_perf_row *row)
{
    row->value = number_of(text, "");
    row->supported = strcasestr(text, "supported") == NULL;
    return !isnan(row->value) || strncasecmp(text, "<not", 4) == 0;
}

static char *trimmed(char *text)
{
    text += strspn(text, " ");
    for (size_t size = strlen(text); size && text[size - 1] == ' '; size--)
        text[size - 1] = '\0';
    return text;
}

static void split(struct line *line, const char *text, size_t size, const char *separator)
{
    size_t kept = 0;
    for (size_t i = 0; i < size && kept < LONGEST_LINE - 1; i++) {
        bool in_marker = kept >= 4 && text[i] == ' ' && !memcmp(line->text + kept - 4, "<not", 4);
        if (text[i] != '"')
            line->text[kept++] = in_marker ? '_' : text[i];
    }
    line->text[kept] = '\0';
    line->count = 0;
    for (char *field = trimmed(line->text), *end; field && line->count < MOST_FIELDS;
         field = end ? end + strlen(separator) : NULL) {
        if ((end = strstr(field, separator)))
            *end = '\0';
        line->fields[line->count++] = trimmed(field);
    }
}

/* [time or "summary"] [CPU0 | thread | S0-D0-C0, how many CPUs] */
static bool read_leading(char *const *fields, size_t count, struct tare_perf_row *row)
{
    size_t at = 0;
    if (at < count && is_number(fields[at]) && strpbrk(fields[at], ".,"))
        row->time = (double)number_of(fields[at++], "");
    else if (at < count && strcmp(fields[at], "summary") == 0)
        at++;
    if (at < count && *fields[at] && !is_number(fields[at])) {
        row->place = fields[at++];
        bool has_cpu_count = at < count && is_number(fields[at]);
        at += has_cpu_count;
        row->is_thread = !has_cpu_count && strchr(row->place, '-');
    }
    return at == count;
}

/* event... [standard error%] running-time running-percent */
static bool read_trailing(struct line *line, size_t first, const char *separator,
                          struct tare_perf_row *row)
{
    size_t end = first + 1;
    while (end + 1 < line->count && !looks_numeric(line->fields[end]))
        end++;
    if (end + 1 >= line->count || !is_number(line->fields[end]) ||
        !(number_of(line->fields[end + 1], "") <= 100))
        return false;
    row->running = (double)number_of(line->fields[end], "");
    row->coverage = (double)number_of(line->fields[end + 1], "") / 100;
    row->standard_error = (double)number_of(line->fields[end - 1], "%");
    end -= !isnan(row->standard_error);

    char *at = line->event;
    *at = '\0';
    for (size_t i = first; i < end; i++)
        if (*line->fields[i])
            at = stpcpy(stpcpy(at, i > first ? separator : ""), line->fields[i]);
    row->event = line->event;
    return *row->event;
}

static bool read_columns(struct line *line, const char *separator, struct tare_perf_row *row)
{
    for (size_t at = 0; at <= MOST_LEADING && at + 4 < line->count; at++) {
        *row = (struct tare_perf_row){.time = NAN, .unit = line->fields[at + 1]};
        const char *event = line->fields[at + 2];
        struct tare_perf_row next;
        if (read_value(line->fields[at], row) && !read_value(row->unit, &next) && *event &&
            !read_value(event, &next) && read_leading(line->fields, at, row) &&
            read_trailing(line, at + 2, separator, row))
            return true;
    }
    return false;
}

static bool is_counter_line(const char *text, size_t size, const char *separator)
{
    static const char *const units[] = {"", "msec", "ns", "Joules", "MiB"};
    struct line line;
    struct tare_perf_row row;
    split(&line, text, size, separator);
    if (!read_columns(&line, separator, &row))
        return false;
    for (size_t i = 0; i < TARE_COUNT_OF(units); i++)
        if (strcasecmp(row.unit, units[i]) == 0)
            return true;
    return false;
}

/* Tries what follows each of the line's first few numbers and words. */
static bool find_separator(const char *text, size_t size, char separator[LONGEST_SEPARATOR + 1])
{
    int tries = 0;
    for (size_t at = 1; at < size && tries < 6; at++) {
        if (!isalnum((unsigned char)text[at - 1]) && !strchr(">\"", text[at - 1]))
            continue;
        size_t length = 0;
        for (; length < LONGEST_SEPARATOR && at + length < size; length++) {
            char next = text[at + length];
            if (isalnum((unsigned char)next) || strchr(".-\"<>", next))
                break;
            separator[length] = next;
            separator[length + 1] = '\0';
            if (is_counter_line(text, size, separator))
                return true;
        }
        tries += length > 0;
    }
    return false;
}

static const char *next_line(const char *text)
{
    text += strcspn(text, "\r\n");
    return text + (text[0] == '\r' && text[1] == '\n' ? 2 : *text != '\0');
}

/* The counted command's own output may come first. */
static bool find_columns(const char *text, char separator[LONGEST_SEPARATOR + 1])
{
    for (; *text; text = next_line(text))
        if (find_separator(text, strcspn(text, "\r\n"), separator))
            return true;
    return false;
}

static bool is_json(const char *text)
{
    return strstr(text, "\"counter-value\"");
}

int tare_perf_rows_recognize(const struct tare_input *input)
{
    char separator[LONGEST_SEPARATOR + 1];
    return is_json(input->head) || find_columns(input->head, separator);
}

static int keep(struct tare_perf_rows *rows, struct tare_perf_row row)
{
    row.event = tare_profile_text(rows->texts, row.event);
    row.unit = tare_profile_text(rows->texts, row.unit);
    row.place = tare_profile_text(rows->texts, row.place);
    return rows->texts->incomplete ? -ENOMEM : TARE_APPEND(rows->items, rows->count, row);
}

/* Not the command's own output, nor a line that holds only a further metric. */
static bool is_damaged(const struct line *line, bool after_counters)
{
    size_t empty = 0;
    for (size_t i = 0; i < line->count && i < MOST_LEADING + 3; i++) {
        empty = *line->fields[i] ? 0 : empty + 1;
        if (empty == 3)
            return false;
    }
    for (size_t i = 4; after_counters && i < line->count; i++)
        if (strcmp(line->fields[i], "100.00") == 0)
            return true;
    struct tare_perf_row row;
    return line->count >= (after_counters ? 2 : 5) &&
           (read_value(line->fields[0], &row) || tare_starts_with(line->fields[0], "CPU"));
}

static int read_separated(const char *name, const char *text, struct tare_perf_rows *rows)
{
    char separator[LONGEST_SEPARATOR + 1];
    if (!find_columns(text, separator))
        return 0;
    bool starts_run = false;
    for (size_t number = 1; *text; text = next_line(text), number++) {
        struct line line;
        struct tare_perf_row row;
        split(&line, text, strcspn(text, "\r\n"), separator);
        if (*line.fields[0] == '#') {
            starts_run |= tare_starts_with(text, "# started on");
        } else if (read_columns(&line, separator, &row)) {
            row.line = number;
            row.starts_run = starts_run;
            starts_run = false;
            if (keep(rows, row) < 0)
                return -ENOMEM;
        } else if (*separator != ' ' && is_damaged(&line, rows->count > 0)) {
            return tare_fail(EINVAL,
                             "%s:%zu: expected perf's value, unit, event, running time and "
                             "percentage; is the line cut short, or was perf run without LC_ALL=C?",
                             name, number);
        }
    }
    return 0;
}

/* perf quotes some numbers and not others, differently from version to version. */
static long double json_number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_string(value))
        return number_of(json_string_value(value), "");
    return json_is_number(value) && json_number_value(value) >= 0 ? json_number_value(value) : NAN;
}

static int keep_object(const char *name, const json_t *object, struct tare_perf_row row,
                       struct tare_perf_rows *rows)
{
    static const char *const places[] = {"thread",  "cpu", "core",   "cache",
                                         "cluster", "die", "socket", "node"};
    const char *value = json_string_value(json_object_get(object, "counter-value"));
    const char *unit = json_string_value(json_object_get(object, "unit"));
    row.value = json_number_at(object, "counter-value");
    row.event = json_string_value(json_object_get(object, "event"));
    if (!row.event || !*row.event || (value ? !read_value(value, &row) : isnan(row.value)))
        return tare_fail(EINVAL, "%s:%zu: expected an \"event\" and a numeric \"counter-value\"",
                         name, row.line);
    row.unit = unit ? unit : "";
    row.time = (double)json_number_at(object, "interval");
    row.running = (double)json_number_at(object, "event-runtime");
    row.coverage = (double)json_number_at(object, "pcnt-running") / 100;
    row.standard_error = (double)json_number_at(object, "variance");
    if (!(row.coverage <= 1 && row.running < 0x1p63))
        return tare_fail(EINVAL, "%s:%zu: expected \"event-runtime\" and \"pcnt-running\"", name,
                         row.line);
    for (size_t i = 0; i < TARE_COUNT_OF(places) && !row.place; i++) {
        row.place = json_string_value(json_object_get(object, places[i]));
        row.is_thread = row.place && i == 0;
    }
    return keep(rows, row);
}

static int read_object(const char *name, const char *text, size_t size, struct tare_perf_row row,
                       struct tare_perf_rows *rows)
{
    const char *start = memchr(text, '{', size);
    if (!start)
        return tare_fail(EINVAL, "%s:%zu: expected one object on each line, as perf wrote", name,
                         row.line);
    json_error_t error;
    json_t *object;
    int result = tare_json_parse(&object, start, size - (size_t)(start - text),
                                 JSON_DISABLE_EOF_CHECK, &error);
    if (result < 0)
        return tare_fail(-result, "%s:%zu: %s", name, row.line, error.text);
    result = keep_object(name, object, row, rows);
    json_decref(object);
    return result;
}

/* One object on each line. */
static int read_json(const char *name, const char *text, struct tare_perf_rows *rows)
{
    struct tare_perf_row row = {.line = 1, .supported = true};
    for (; *text; text = next_line(text), row.line++) {
        size_t size = strcspn(text, "\r\n");
        if (memmem(text, size, "\"counter-value\"", 15)) {
            int result = read_object(name, text, size, row, rows);
            if (result < 0)
                return result;
            row.starts_run = false;
        } else if (tare_starts_with(text, "# started on")) {
            row.starts_run = true;
        }
    }
    return 0;
}

int tare_perf_rows_read(const char *name, const char *text, struct tare_perf_rows *rows)
{
    int result = is_json(text) ? read_json(name, text, rows) : read_separated(name, text, rows);
    if (result == 0 && rows->count == 0)
        return tare_fail(EINVAL, "%s: none of its lines is a counter from perf stat", name);
    return result;
}
