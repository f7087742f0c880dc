/* perf stat's default table. A row is
 *
 *     [time] [place [CPUs]] value [unit] event [cgroup] [# metric] [( +- error% )] [(coverage%)]
 *
 * and the counted program's own output may be all around. */
#include "base/ascii.h"
#include "base/number.h"
#include "import/perf/rows.h"

#include <ctype.h>
#include <stdlib.h>

#define HEADING "Performance counter stats for "
#define COMMAND "perf stat "
#define BLANKS " \t"

enum { LONGEST_LINE = 4096, MOST_WORDS = 4 };

struct table {
    struct tare_perf_rows *rows;
    struct tare_perf_row heading; /* what every row under it starts as */
    bool is_open;                 /* between a heading and the time elapsed */
    bool has_headings, has_times; /* anywhere in the text */
    bool has_intervals;
    size_t row_end; /* the last line of the latest row */
};

static const struct tare_perf_row blank_row = {.unit = "",
                                               .supported = true,
                                               .time = NAN,
                                               .running = NAN,
                                               .coverage = 1,
                                               .standard_error = NAN};

static char *skip_blanks(char *text)
{
    return text + strspn(text, BLANKS);
}

static char *take_word(char **text)
{
    char *word = *text, *end = word + strcspn(word, BLANKS);
    *text = skip_blanks(end);
    *end = '\0';
    return word;
}

/* Seconds and percentages are never grouped. */
static char *take_fraction(char *text, long double *value)
{
    const char *mark = text + strspn(text, "0123456789");
    return (char *)tare_scan_number(text, *mark == ',' ? ',' : '.', value, NULL);
}

/* perf gives a count 0, 2 or 6 decimals, so three digits are always a group. */
static bool take_value(char **text, struct tare_perf_row *row, bool *has_fraction)
{
    row->supported = strncasecmp(*text, "<not supported>", 15) != 0;
    if (!row->supported || strncasecmp(*text, "<not counted>", 13) == 0) {
        row->value = NAN;
        *text = skip_blanks(strchr(*text, '>') + 1);
        return true;
    }
    long double step;
    char *end = (char *)tare_scan_number(*text, tare_decimal_mark(*text), &row->value, &step);
    if (!end || skip_blanks(end) == end)
        return false;
    *has_fraction = step < 1;
    *text = skip_blanks(end);
    return true;
}

/* A thread's name may hold spaces, so it ends at its id. */
static bool take_place(char **text, struct tare_perf_row *row)
{
    char *name = *text;
    for (char *end = name; *end && end - name < 48;) {
        end += strspn(end, BLANKS);
        end += strcspn(end, BLANKS);
        char *rest = skip_blanks(end), after = *end;
        *end = '\0';
        enum tare_perf_place place = tare_perf_place_of(name);
        if (place != TARE_PERF_NOWHERE) {
            row->place = name;
            row->is_thread = place == TARE_PERF_THREAD;
            *text = rest;
            return place != TARE_PERF_GROUP || isdigit((unsigned char)*take_word(text));
        }
        *end = after;
    }
    return true;
}

/* "( +- 0.18% )", and "(83.21%)", "[83.21%]" or "(scaled from 83.21%)". A metric's own percentage
 * has no bracket. Cuts the line before the first of them. */
static bool take_percentages(char *text, struct tare_perf_row *row)
{
    char *first = NULL;
    for (char *at = text; (at = strpbrk(at, "([")); at++) {
        char *inside = skip_blanks(at + 1);
        bool is_error = tare_starts_with(inside, "+-");
        inside =
            skip_blanks(inside + (is_error ? 2 : tare_starts_with(inside, "scaled from") * 11));
        long double percent;
        const char *end = take_fraction(inside, &percent);
        if (!end)
            continue;
        if (*end != '%' || (!is_error && percent > 100))
            return false;
        *(is_error ? &row->standard_error : &row->coverage) =
            (double)percent / (is_error ? 1 : 100);
        first = first ?: at;
    }
    if (first)
        *first = '\0';
    return true;
}

static bool is_unit(const char *word)
{
    static const char *const units[] = {"msec", "ns", "us", "Joules", "MiB", "MB", "Bytes", NULL};
    return tare_name_index(units, word) >= 0;
}

static bool take_names(char *text, bool has_fraction, struct tare_perf_row *row,
                       struct tare_label *event)
{
    char *words[MOST_WORDS], **word = words, **end = words;
    while (*text && end < words + MOST_WORDS)
        *end++ = take_word(&text);
    if (*text || end == word)
        return false;
    if (end - word > 1 && (is_unit(*word) || (has_fraction && !tare_perf_is_clock(*word))))
        row->unit = *word++;
    row->event = *word++;
    if (word < end && strcmp(*word, "(msec)") == 0) {
        row->unit = "msec";
        word++;
    } else if (word < end && strcmp(row->event, "raw") == 0) {
        *event = tare_label("r%s", *word + 2 * tare_starts_with(*word, "0x"));
        row->event = event->text;
        word++;
    } else if (word < end && **word == '[' && tare_ends_with(*word, "]")) {
        *event = tare_label("%.*s/%s/", (int)strlen(*word) - 2, *word + 1, row->event);
        row->event = event->text;
        word++;
    }
    if (has_fraction && !*row->unit && tare_perf_is_clock(row->event))
        row->unit = "msec";
    if (word < end)
        row->cgroup = *word++;
    return word == end && isalpha((unsigned char)row->event[strspn(row->event, "0123456789_")]);
}

static bool read_row(char *text, struct tare_perf_row *row, struct tare_label *event)
{
    size_t time_size = tare_perf_time_size(text);
    if (time_size) {
        row->time = strtod(text, NULL);
        text = skip_blanks(text + time_size);
    }
    if (!take_percentages(text, row))
        return false;
    *strchrnul(text, '#') = '\0';
    bool has_fraction = false;
    if (!isdigit((unsigned char)*text) && *text != '<' && !take_place(&text, row))
        return false;
    return take_value(&text, row, &has_fraction) && take_names(text, has_fraction, row, event);
}

/* "0.415 seconds time elapsed", "0.415 +- 0.001 seconds time elapsed ( +- 0.2% )", "0.3 seconds
 * user" and "0.1 seconds sys". */
static bool read_seconds(char *text, struct tare_perf_row *row)
{
    static const char *const clocks[][2] = {{"seconds time elapsed", "wall-time"},
                                            {"seconds user", "user-time"},
                                            {"seconds sys", "system-time"}};
    long double seconds, error;
    if (!(text = take_fraction(text, &seconds)))
        return false;
    text = skip_blanks(text);
    if (tare_starts_with(text, "+-") && !(text = take_fraction(skip_blanks(text + 2), &error)))
        return false;
    for (size_t i = 0; i < TARE_COUNT_OF(clocks); i++) {
        if (!tare_starts_with(skip_blanks(text), clocks[i][0]))
            continue;
        row->event = clocks[i][1];
        row->unit = "ns";
        row->value = seconds * 1e9L;
        return take_percentages(text, row);
    }
    return false;
}

/* 'COMMAND' (5 runs):   or   process id '12':   or   'system wide': */
static void read_heading(struct table *table, char *text)
{
    struct tare_perf_row *heading = &table->heading;
    char *close = strrchr(text, '\''), *open = strchr(text, '\'');
    const char *runs = strrchr(close ?: text, '(');
    heading->runs = runs && strstr(runs, " runs)") ? strtol(runs + 1, NULL, 10) : 0;
    if (heading->runs < 0 || heading->runs > INT32_MAX)
        heading->runs = 0;
    heading->title = NULL;
    if (open < close)
        heading->title = tare_profile_printf(table->rows->texts, "%.*s%.*s", (int)(open - text),
                                             text, (int)(close - open - 1), open + 1);
    heading->is_system_wide =
        tare_starts_with(text, "'system wide'") || tare_starts_with(text, "'CPU(s) ");
    /* After intervals it heads their summary. */
    heading->starts_run |= !table->has_intervals;
    table->has_intervals = false;
    table->is_open = true;
}

/* Not a further metric, perf's advice, or a run of --table, which the time elapsed sums up. */
static bool looks_like_row(char *text)
{
    text = skip_blanks(text + tare_perf_time_size(text));
    if (*text == '#' || strstr(text, " (+0") || strstr(text, " (-0") || tare_ends_with(text, "#"))
        return false;
    size_t digits = strcspn(text, "0123456789<"), comment = strcspn(text, "#");
    bool names_metric = tare_starts_with(text, "Topdown") || tare_starts_with(text, "Pipeline");
    return !names_metric && digits < comment && (digits < 4 || text[comment]);
}

/* A paste may lack its heading. Then only perf's own words set a row apart from other output. */
static bool has_perf_words(const char *text)
{
    static const char *const words[] = {"-clock",  "cycles",  "instructions", "branch",
                                        "-faults", "-misses", "-switches",    "-migrations",
                                        "-loads",  "-stores", "-references"};
    for (size_t i = 0; i < TARE_COUNT_OF(words); i++)
        if (strstr(text, words[i]))
            return true;
    return false;
}

/* Or it follows the command that was typed, and its event is named there, or as vendors do. */
static bool is_typed_for(const char *command, const char *text)
{
    char copy[LONGEST_LINE];
    struct tare_perf_row row = blank_row;
    struct tare_label event;
    tare_copy_line(copy, sizeof copy, text);
    const char *list = command ? strstr(command, " -e") : NULL;
    return command && read_row(copy, &row, &event) &&
           (has_perf_words(row.event) ||
            (list && (strstr(list, row.event) || strpbrk(row.event, "._"))));
}

/* Output with no newline at its end runs into the spaces before an interval's time. */
static char *skip_output(char *text)
{
    for (char *at = text; !tare_perf_time_size(text) && (at = strchr(at, ' '));)
        if (tare_perf_time_size(++at))
            return at;
    return text;
}

/* A row with several metrics has its percentages after the last, on a later line. */
static bool continues_row(struct table *table, const char *line)
{
    if (!table->rows->count || table->row_end + 1 != table->heading.line)
        return false;
    char copy[LONGEST_LINE];
    tare_copy_line(copy, sizeof copy, line);
    char *text = skip_blanks(copy + tare_perf_time_size(copy));
    struct tare_perf_row *row = &table->rows->items[table->rows->count - 1];
    if (*text != '#' && (!row->place || !take_place(&text, &(struct tare_perf_row){0})))
        return false;
    if (*text != '#' || row->coverage < 1 || !take_percentages(text, row))
        return false;
    table->row_end++;
    return true;
}

static int read_line(struct table *table, char *text)
{
    const char *command = table->has_headings ? NULL : strstr(text, COMMAND);
    if (command) {
        table->heading.title = tare_profile_text(table->rows->texts, command);
        table->heading.starts_run = true;
        table->is_open = false;
        return 0;
    }
    struct tare_perf_row row = table->heading;
    struct tare_label event;
    char *heading = strstr(text, HEADING);
    if (heading)
        read_heading(table, heading + strlen(HEADING));
    table->heading.starts_run |= tare_starts_with(text, "# started on");
    if (heading || continues_row(table, text) || *text == '#')
        return 0;

    if (read_seconds(text, &row)) {
        table->is_open = false;
    } else {
        text = table->has_times || table->has_intervals ? skip_output(text) : text;
        bool is_inside = table->is_open || tare_perf_time_size(text) ||
                         (!table->has_headings && (has_perf_words(text) || strstr(text, " # ") ||
                                                   is_typed_for(row.title, text)));
        bool is_data = is_inside && looks_like_row(text);
        if (!is_inside || !read_row(text, &row, &event)) {
            if (is_data)
                tare_unread_add(&table->rows->unread, row.line);
            return 0;
        }
        table->has_intervals = !isnan(row.time);
        table->is_open |= !table->has_intervals;
        table->row_end = row.line;
    }
    table->heading.starts_run = false;
    return tare_perf_row_keep(table->rows, row);
}

/* Mail, commit messages and comments in code quote it. */
static char *skip_quoting(char *text)
{
    return skip_blanks(text + strspn(text, BLANKS ">/*"));
}

static bool has_times(const char *text)
{
    return strstr(text, " counts unit events") || strstr(text, " counts events");
}

int tare_perf_table_read(const char *text, struct tare_perf_rows *rows)
{
    struct table table = {.rows = rows,
                          .heading = blank_row,
                          .has_headings = strstr(text, HEADING),
                          .has_times = has_times(text)};
    int result = 0;
    for (; *text && result == 0; text = tare_next_line(text)) {
        char line[LONGEST_LINE];
        tare_copy_line(line, sizeof line, text);
        table.heading.line++;
        result = read_line(&table, skip_quoting(line));
    }
    return result;
}

bool tare_perf_is_table(const char *text)
{
    if (strstr(text, HEADING) || strstr(text, " seconds time elapsed") || has_times(text))
        return true;
    char line[LONGEST_LINE], command[LONGEST_LINE] = "";
    for (; *text; text = tare_next_line(text)) {
        size_t size = strcspn(text, "\r\n");
        if (memmem(text, size, COMMAND, strlen(COMMAND)))
            tare_copy_line(command, sizeof command, text);
        if (!*command && !memmem(text, size, " # ", 3))
            continue;
        tare_copy_line(line, sizeof line, text);
        if (is_typed_for(command, skip_quoting(line)))
            return true;
    }
    return false;
}
