/* perf joins its columns with any string and never quotes, even when an event's name holds that
 * string. So a line is read by finding its value, unit and event, and then its running time. */
#include "import/perf/rows.h"

#include "base/array.h"
#include "base/ascii.h"
#include "output/json/parse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    LONGEST_LINE = 2048,
    MOST_FIELDS = 64,
    LONGEST_SEPARATOR = 8,
    MOST_LEADING = 3,
    LONGEST_PLACE = 32
};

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

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

enum tare_perf_place tare_perf_place_of(const char *name)
{
    if (strncasecmp(name, "CPU", 3) == 0 && is_digits(name + 3))
        return TARE_PERF_CPU;
    /* S0, N1, S0-D0-C3, S0-D0-L3-ID0, S0-D0-CLS4 */
    const char *dash = strrchr(name, '-');
    if (dash && dash > name && is_digits(dash + 1))
        return TARE_PERF_THREAD;
    bool is_group = *name && strchr("SN", *name) && isdigit((unsigned char)name[1]) &&
                    !name[strspn(name, DIGITS "-SNDCLI")];
    return is_group ? TARE_PERF_GROUP : TARE_PERF_NOWHERE;
}

size_t tare_perf_time_size(const char *text)
{
    size_t whole = strspn(text, DIGITS);
    return whole && text[whole] == '.' && strspn(text + whole + 1, DIGITS) == 9 ? whole + 10 : 0;
}

bool tare_perf_is_clock(const char *event)
{
    return tare_starts_with(event, "task-clock") || tare_starts_with(event, "cpu-clock");
}

static void join_fraction(struct line *line, size_t at)
{
    char **field = &line->fields[at];
    if (field[0] + strlen(field[0]) + 1 != field[1])
        return;
    field[1][-1] = '.';
    memmove(field + 1, field + 2, (--line->count - at - 1) * sizeof *field);
}

/* With -x, in a locale of decimal commas, a fraction looks like a column of its own. The sign is a
 * percentage in two parts, such as 100,00, after the running time. */
static void join_fractions(struct line *line)
{
    char **fields = line->fields;
    size_t running = 3;
    while (running + 2 < line->count &&
           (!is_digits(fields[running]) || is_digits(fields[running - 1]) ||
            !is_digits(fields[running + 1])))
        running++;
    const char *after = running + 3 < line->count ? fields[running + 3] : "";
    if (running + 2 >= line->count || !is_digits(fields[running + 2]) ||
        strlen(fields[running + 2]) != 2 || (*after && !is_digits(after)))
        return;
    join_fraction(line, running + 1);
    if (!isnan(number_of(fields[running - 1], "%")) && is_digits(fields[running - 2]))
        join_fraction(line, running - 2);
    size_t at = strchr(fields[0], '.') || strcmp(fields[0], "summary") == 0;
    enum tare_perf_place place = tare_perf_place_of(fields[at]);
    at += (place != TARE_PERF_NOWHERE) + (place == TARE_PERF_GROUP);
    if (is_digits(fields[at]) && is_digits(fields[at + 1]))
        join_fraction(line, at);
}

/* [time or "summary"] [CPU0 | thread | S0-D0-C0, how many CPUs] */
static bool read_leading(char *const *fields, size_t count, struct tare_perf_row *row)
{
    size_t at = 0;
    if (at < count && is_number(fields[at]) && strpbrk(fields[at], ".,"))
        row->time = (double)number_of(fields[at++], "");
    else if (at < count && strcmp(fields[at], "summary") == 0)
        at++;
    enum tare_perf_place place = at < count ? tare_perf_place_of(fields[at]) : TARE_PERF_NOWHERE;
    if (place != TARE_PERF_NOWHERE) {
        row->place = fields[at++];
        row->is_thread = place == TARE_PERF_THREAD;
        at += place == TARE_PERF_GROUP && at < count && is_number(fields[at]);
    }
    return at == count;
}

/* Between a PMU's slashes, an event's name may hold any separator. */
static bool is_unfinished(const char *event)
{
    const char *slash = strchr(event, '/');
    return slash && slash == strrchr(event, '/') && !tare_starts_with(event, "mem:");
}

/* event... [cgroup] [standard error%] running-time running-percent */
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
    for (size_t i = first; i < end; i++) {
        if (!*line->fields[i])
            continue;
        if (i > first && i + 1 == end && !is_unfinished(line->event) && !strstr(":_", separator))
            row->cgroup = line->fields[i];
        else
            at = stpcpy(stpcpy(at, i > first ? separator : ""), line->fields[i]);
    }
    row->event = line->event;
    return *row->event;
}

/* Output with no newline at its end runs into perf's first value. Where that ends cannot be told,
 * but a clock can be checked against its running time. */
static bool read_glued(struct line *line, const char *separator, struct tare_perf_row *row)
{
    if (line->count < 5 || strcmp(line->fields[1], "msec") != 0)
        return false;
    *row = (struct tare_perf_row){.time = NAN, .unit = "msec"};
    if (!read_trailing(line, 2, separator, row) || !tare_perf_is_clock(row->event))
        return false;
    for (const char *at = line->fields[0]; *at; at++)
        if (read_value(at, row) && fabsl(row->value - row->running / 1e6) < 0.01 + row->value / 500)
            return true;
    return false;
}

/* Where that output runs into a time or the name of some CPUs, its end is plain. */
static char *skip_output(char *field)
{
    char *space = strrchr(field, ' ');
    if (space && tare_perf_time_size(space + 1))
        return space + 1;
    size_t size = strlen(field);
    for (char *at = field + (size > LONGEST_PLACE ? size - LONGEST_PLACE : 0);
         (at = strpbrk(at, "CSN")); at++) {
        enum tare_perf_place place = tare_perf_place_of(at);
        if (place == TARE_PERF_CPU || place == TARE_PERF_GROUP)
            return at;
    }
    return field;
}

static bool read_columns(struct line *line, const char *separator, struct tare_perf_row *row)
{
    line->fields[0] = skip_output(line->fields[0]);
    if (strcmp(separator, ",") == 0)
        join_fractions(line);
    for (size_t at = 0; at <= MOST_LEADING && at + 4 < line->count; at++) {
        *row = (struct tare_perf_row){.time = NAN, .unit = line->fields[at + 1]};
        const char *event = line->fields[at + 2];
        struct tare_perf_row next;
        if (read_value(line->fields[at], row) && !read_value(row->unit, &next) &&
            !tare_perf_place_of(row->unit) && *event && !read_value(event, &next) &&
            read_leading(line->fields, at, row) && read_trailing(line, at + 2, separator, row)) {
            if (!*row->unit && tare_perf_is_clock(row->event) && strpbrk(line->fields[at], ".,"))
                row->unit = "msec";
            return true;
        }
    }
    return read_glued(line, separator, row);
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
        /* A line that other output runs into cannot be read, but it can be named. */
        size_t length = 0, number = at;
        while (number && strchr(DIGITS ".", text[number - 1]))
            number--;
        for (; length < LONGEST_SEPARATOR && at + length < size; length++) {
            char next = text[at + length];
            if (isalnum((unsigned char)next) || strchr(".-\"<>", next))
                break;
            separator[length] = next;
            separator[length + 1] = '\0';
            if (is_counter_line(text, size, separator) ||
                (number && number < at && next != ' ' &&
                 is_counter_line(text + number, size - number, separator)))
                return true;
        }
        tries += length > 0;
    }
    return false;
}

/* The counted command's own output may come first. */
static bool find_columns(const char *text, char separator[LONGEST_SEPARATOR + 1])
{
    for (; *text; text = tare_next_line(text))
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
    return is_json(input->head) || tare_perf_is_table(input->head) ||
           find_columns(input->head, separator);
}

int tare_perf_row_keep(struct tare_perf_rows *rows, struct tare_perf_row row)
{
    row.event = tare_profile_text(rows->texts, row.event);
    row.unit = tare_profile_text(rows->texts, row.unit);
    row.place = tare_profile_text(rows->texts, row.place);
    row.cgroup = row.cgroup && *row.cgroup ? tare_profile_text(rows->texts, row.cgroup) : NULL;
    return rows->texts->incomplete ? -ENOMEM : TARE_APPEND(rows->items, rows->count, row);
}

/* Not the command's own output, nor a line that holds only a further metric. */
static bool is_damaged(const struct line *line, const char *separator, bool after_counters)
{
    for (size_t i = 4; i < line->count; i++) {
        const char *mark = strpbrk(line->fields[i], ".,");
        if (is_digits(line->fields[i - 1]) && is_number(line->fields[i]) && mark &&
            strlen(mark) == 3)
            return true;
    }
    size_t empty = 0;
    for (size_t i = 0; i < line->count && i < MOST_LEADING + 3; i++) {
        empty = *line->fields[i] ? 0 : empty + 1;
        if (empty == 3)
            return false;
    }
    struct tare_perf_row row;
    return *separator != ' ' && line->count >= (after_counters ? 2 : 5) &&
           (read_value(line->fields[0], &row) || tare_perf_place_of(line->fields[0]));
}

static int read_separated(const char *text, struct tare_perf_rows *rows)
{
    char separator[LONGEST_SEPARATOR + 1];
    if (!find_columns(text, separator))
        return 0;
    bool starts_run = false;
    rows->unread = (struct tare_unread){0};
    for (size_t number = 1; *text; text = tare_next_line(text), number++) {
        struct line line;
        struct tare_perf_row row;
        split(&line, text, strcspn(text, "\r\n"), separator);
        if (*line.fields[0] == '#') {
            starts_run |= tare_starts_with(line.fields[0], "# started on") ||
                          tare_starts_with(text, "# started on");
        } else if (read_columns(&line, separator, &row)) {
            row.line = number;
            row.starts_run = starts_run;
            starts_run = false;
            if (tare_perf_row_keep(rows, row) < 0)
                return -ENOMEM;
        } else if (is_damaged(&line, separator, rows->count > 0)) {
            tare_unread_add(&rows->unread, number);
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

static int keep_object(const json_t *object, struct tare_perf_row row, struct tare_perf_rows *rows)
{
    static const char *const places[] = {"thread",  "cpu", "core",   "cache",
                                         "cluster", "die", "socket", "node"};
    const char *value = json_string_value(json_object_get(object, "counter-value"));
    row.value = json_number_at(object, "counter-value");
    row.event = json_string_value(json_object_get(object, "event"));
    row.unit = json_string_value(json_object_get(object, "unit")) ?: "";
    row.cgroup = json_string_value(json_object_get(object, "cgroup"));
    row.time = (double)json_number_at(object, "interval");
    row.running = (double)json_number_at(object, "event-runtime");
    row.coverage = (double)json_number_at(object, "pcnt-running") / 100;
    row.standard_error = (double)json_number_at(object, "variance");
    if (!row.event || !*row.event || (value ? !read_value(value, &row) : isnan(row.value)) ||
        !(row.coverage <= 1 && row.running < 0x1p63))
        return -EINVAL;
    for (size_t i = 0; i < TARE_COUNT_OF(places) && !row.place; i++) {
        row.place = json_string_value(json_object_get(object, places[i]));
        row.is_thread = row.place && i == 0;
    }
    return tare_perf_row_keep(rows, row);
}

/* perf's JSON is not always JSON: it has its locale's decimal commas, and metrics such as nan. */
static void mend(char *text)
{
    char *metric = strstr(text, ", \"metric-value\"");
    if (metric && !strstr(metric, "\"pcnt-running\""))
        memcpy(metric, "}", 2);
    for (bool quoted = false; *text; text++) {
        quoted ^= *text == '"';
        if (!quoted && *text == ',' && isdigit((unsigned char)text[1]))
            *text = '.';
    }
}

static int read_object(const char *text, struct tare_perf_row row, struct tare_perf_rows *rows)
{
    char line[LONGEST_LINE];
    tare_copy_line(line, sizeof line, text);
    char *start = strstr(line, "{\"") ?: strchrnul(line, '{');
    mend(start);
    json_error_t error;
    json_t *object;
    int result = tare_json_parse(&object, start, strlen(start), JSON_DISABLE_EOF_CHECK, &error);
    if (result == 0)
        result = keep_object(object, row, rows);
    json_decref(object);
    return result;
}

/* One object on each line. */
static int read_json(const char *text, struct tare_perf_rows *rows)
{
    struct tare_perf_row row = {.line = 1, .supported = true};
    for (; *text; text = tare_next_line(text), row.line++) {
        size_t size = strcspn(text, "\r\n");
        bool is_cut = tare_starts_with(text, "{\"") && !memchr(text, '}', size);
        if (is_cut || memmem(text, size, "\"counter-value\"", 15)) {
            int result = read_object(text, row, rows);
            if (result == -ENOMEM)
                return result;
            if (result < 0)
                tare_unread_add(&rows->unread, row.line);
            row.starts_run &= result < 0;
        } else if (tare_starts_with(text, "# started on")) {
            row.starts_run = true;
        }
    }
    return 0;
}

int tare_perf_rows_read(const char *text, struct tare_perf_rows *rows)
{
    if (is_json(text))
        return read_json(text, rows);
    /* --interval-clear prints a table's heading above separated lines too. */
    int result = tare_perf_is_table(text) ? tare_perf_table_read(text, rows) : 0;
    return result || rows->count ? result : read_separated(text, rows);
}
