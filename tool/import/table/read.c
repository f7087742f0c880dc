/* Finds a table's header, and takes the rows below it. */
#include "analysis/layers/layers.h"
#include "base/ascii.h"
#include "import/table/table.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_HEADER = 1 << 16, LINES_FOR_MARK = 2000, MOST_LINES_IN_ROW = 8 };

struct reader {
    const struct tare_input *input;
    struct tare_layer_table table;
    struct tare_table_vendor own; /* for --columns */
    struct tare_cells cells;
    struct tare_place places[TARE_TABLE_ROLES];
    char ignored[256];

    const char *text, *at; /* all of it, and the next line */
    size_t first_line, line, next_line;
    char *copy; /* of the current line */
    size_t copy_room;

    char mark;            /* before fractions; 0 if no number shows it */
    long double rounding; /* the most that the rows' digits can hide */
    int64_t stated_total;
    struct tare_unread unread, skipped, later_tables;
};

static bool has_odd_quotes(const char *text, const char *end)
{
    bool is_odd = false;
    for (; (text = memchr(text, '"', (size_t)(end - text))); text++)
        is_odd = !is_odd;
    return is_odd;
}

/* Takes the next line, with those that a quoted cell runs on to. */
static int take_line(struct reader *reader, bool may_run_on)
{
    const char *start = reader->at, *end = tare_next_line(start), *first_end = end;
    size_t lines = 1;
    for (; may_run_on && lines < MOST_LINES_IN_ROW && has_odd_quotes(start, end); lines++)
        end = tare_next_line(end);
    if (lines == MOST_LINES_IN_ROW) {
        end = first_end;
        lines = 1;
    }
    reader->at = end;
    reader->line = reader->next_line;
    reader->next_line += lines;
    while (end > start && strchr("\r\n", end[-1]))
        end--;
    if (!tare_array_reserve(&reader->copy, &reader->copy_room, (size_t)(end - start) + 1, 1))
        return -ENOMEM;
    *(char *)mempcpy(reader->copy, start, (size_t)(end - start)) = '\0';
    return 0;
}

static int split_line(struct reader *reader)
{
    const char *prefix = reader->table.vendor->prefix;
    const char *found = prefix ? strstr(reader->copy, prefix) : NULL;
    if (found)
        memset(reader->copy, ' ', (size_t)(found - reader->copy) + strlen(prefix));
    return tare_cells_split(&reader->cells, reader->copy);
}

static bool find_places(struct reader *reader, struct tare_place *places)
{
    for (size_t role = 0; role < TARE_TABLE_ROLES; role++) {
        const struct tare_table_column *column = &reader->table.columns.of[role];
        places[role] = tare_cells_find(&reader->cells, column->titles ?: "");
        if (column->titles && !column->is_optional && !places[role].is_found)
            return false;
    }
    return true;
}

/* Gives 1 if the current line is the header, with some delimiter. */
static int try_header(struct reader *reader)
{
    for (const char *delimiter = ",;\t| "; *delimiter; delimiter++) {
        reader->cells.delimiter = *delimiter;
        if (split_line(reader) < 0)
            return -ENOMEM;
        if (find_places(reader, reader->places))
            return 1;
    }
    return 0;
}

/* A quick test, on squeezed text. */
static bool mentions_titles(const struct tare_table_columns *columns, const char *squeezed)
{
    for (size_t role = TARE_TABLE_ROLES; role-- > 0;) {
        const char *titles = columns->of[role].titles;
        bool found = !titles || columns->of[role].is_optional;
        for (size_t size; !found && *titles; titles += size + (titles[size] == '|')) {
            char title[sizeof columns->text];
            tare_squeeze(title, titles, size = strcspn(titles, "|"));
            found = strstr(squeezed, title);
        }
        if (!found)
            return false;
    }
    return true;
}

static int find_header(struct reader *reader, const struct tare_table_vendor *vendor,
                       const char *squeezed_text)
{
    struct tare_layer_table *table = &reader->table;
    int result = tare_table_columns_parse(&table->columns, vendor->columns);
    if (result < 0 || !mentions_titles(&table->columns, squeezed_text))
        return result;
    const char *runs = vendor->runs ? strstr(reader->text, vendor->runs) : NULL;
    const char *digits = runs ? runs + strlen(vendor->runs) : NULL;
    table->runs = runs ? strtol(digits + (*digits == '"'), NULL, 10) : !vendor->runs;
    if (table->runs < 1 || table->runs > INT32_MAX)
        return 0;
    const char *from = runs ?: vendor->after ? strstr(reader->text, vendor->after) : NULL;
    table->vendor = vendor;
    reader->next_line = reader->first_line;
    for (reader->at = reader->text; *reader->at && result == 0;) {
        char squeezed[LONGEST_HEADER];
        if (take_line(reader, false) < 0)
            return -ENOMEM;
        tare_squeeze(squeezed, reader->copy, strnlen(reader->copy, LONGEST_HEADER - 1));
        if ((!from || reader->at > from) && mentions_titles(&table->columns, squeezed))
            result = try_header(reader);
    }
    return result;
}

/* Gives 1, with the reader after the header. */
static int find_table(struct reader *reader)
{
    size_t size = strlen(reader->text);
    char *squeezed = malloc(size + 1);
    if (!squeezed)
        return -ENOMEM;
    tare_squeeze(squeezed, reader->text, size);
    const char *columns = reader->input->options->columns;
    int result = columns ? tare_table_columns_parse(&reader->table.columns, columns) : 0;
    double clock_hz = reader->table.columns.clock_hz;
    reader->own = (struct tare_table_vendor){
        .name = "table", .columns = tare_table_is_clock(columns) ? NULL : columns};
    if (result == 0 && reader->own.columns)
        result = find_header(reader, &reader->own, squeezed);
    for (const struct tare_table_vendor *vendor = tare_table_vendors; vendor->name && !result;
         vendor++)
        result = find_header(reader, vendor, squeezed);
    reader->table.columns.clock_hz = clock_hz;
    free(squeezed);
    return result;
}

static void list_ignored(struct reader *reader)
{
    const struct tare_cells *header = &reader->cells;
    for (size_t i = 0, last = SIZE_MAX; i < header->count; i++) {
        bool is_read = !*header->items[i].text;
        for (const struct tare_place *place = reader->places;
             place < reader->places + TARE_TABLE_ROLES; place++)
            is_read |= place->is_found && place->first <= i && i <= place->last;
        if (is_read)
            continue;
        bool goes_on = i && last == i - 1 && header->items[last].end + 1 == header->items[i].start;
        size_t used = strlen(reader->ignored);
        snprintf(reader->ignored + used, sizeof reader->ignored - used, "%s%s",
                 goes_on ? " "
                 : used  ? ", "
                         : "",
                 header->items[i].text);
        last = i;
    }
}

/* Any column may show how this file writes fractions. */
static int find_mark(struct reader *reader)
{
    const char *at = reader->at;
    size_t next_line = reader->next_line;
    for (size_t lines = 0; *reader->at && !reader->mark && lines < LINES_FOR_MARK; lines++) {
        if (take_line(reader, reader->cells.delimiter != ' ') < 0 || split_line(reader) < 0)
            return -ENOMEM;
        for (size_t i = 0; i < reader->cells.count && reader->cells.count > 1 && !reader->mark;
             i++) {
            const char *text = reader->cells.items[i].text;
            long double value;
            char mark = tare_decimal_mark(text);
            const char *end = mark ? tare_scan_number(text, mark, &value, NULL) : NULL;
            bool is_name = false;
            for (size_t role = 0; role < TARE_TABLE_TIME; role++)
                is_name |= reader->places[role].is_found && reader->places[role].first == i;
            if (end && (!*end || *end == '%') && !is_name)
                reader->mark = mark;
        }
    }
    reader->at = at;
    reader->next_line = next_line;
    return 0;
}

enum { UNREADABLE = 1 };

/* An empty cell is absent. Gives 0, UNREADABLE or an error. */
static int read_number(struct reader *reader, const char *text, size_t role, int64_t *whole,
                       long double *step)
{
    const struct tare_table_column *column = &reader->table.columns.of[role];
    *whole = TARE_ABSENT;
    if (!*text || !strcmp(text, "-") || !strcmp(text, "\\") || !strcasecmp(text, "n/a"))
        return 0;
    long double value, other;
    char mark = reader->mark ?: tare_decimal_mark(text);
    if (reader->table.vendor->never_groups)
        mark = strchr(text, ',') ? ',' : '.';
    const char *end = tare_scan_number(text, mark ?: '.', &value, step);
    if (!end || *end)
        return UNREADABLE;
    /* 1.234 is a fraction if the unit has use for one, and 1,234 is not if it has none. */
    if (!mark && tare_scan_number(text, ',', &other, NULL) && other != value &&
        (column->scale > 1) == (other < value))
        return tare_fail(EINVAL,
                         "%s:%zu: \"%s\" may be thousands or a fraction; save the table with "
                         "plain digits and decimal points",
                         reader->input->name, reader->line, text);
    if ((role == TARE_TABLE_START || role == TARE_TABLE_END) && *step > 1)
        return tare_fail(
            EINVAL,
            "%s:%zu: %.40s has lost its last digits, as in a spreadsheet; give the tool's own file",
            reader->input->name, reader->line, text);
    *step *= column->scale;
    if (value * column->scale >= 9e18L)
        return tare_fail(ERANGE, "%s:%zu: %.40s does not fit 64 bits", reader->input->name,
                         reader->line, text);
    *whole = llroundl(value * column->scale);
    return 0;
}

static bool is_total(const char *text)
{
    char word[16];
    tare_squeeze(word, text, strnlen(text, sizeof word - 1));
    return !strcmp(word, "total") || !strcmp(word, "totals") || !strcmp(word, "grandtotal");
}

/* A number under the table, with no more than "ms" or "(total)" after it. */
static bool is_bare_total(const struct tare_cells *row)
{
    return row->delimiter == ' ' && row->count == 2 &&
           isdigit((unsigned char)*row->items[0].text) &&
           (is_total(row->items[1].text) || !strcmp(row->items[1].text, "ms"));
}

static bool is_skipped(const struct reader *reader, const char *status)
{
    const char *list = reader->table.vendor->skipped ?: "";
    for (size_t size; *list; list += size + (list[size] == '|'))
        if (strcasestr(status, tare_label("%.*s", (int)(size = strcspn(list, "|")), list).text))
            return true;
    return false;
}

static int keep_row(struct reader *reader, struct tare_table_row row, const char *const *texts)
{
    struct tare_layer_table *table = &reader->table;
    for (size_t role = 0; role < TARE_COUNT_OF(row.texts); role++) {
        row.texts[role] = *texts[role]
                              ? tare_name_number(&table->names, texts[role], strlen(texts[role]))
                              : TARE_NO_NAME;
        if (*texts[role] && row.texts[role] == TARE_NO_NAME)
            return -ENOMEM;
    }
    for (size_t role = TARE_TABLE_TIME; role < TARE_TABLE_ROLES; role++) {
        if (row.values[role] == TARE_ABSENT)
            continue;
        table->has[role] = true;
        if (role != TARE_TABLE_START && role != TARE_TABLE_END &&
            __builtin_add_overflow(table->sums[role], row.values[role], &table->sums[role]))
            return tare_fail(ERANGE, "%s:%zu: a column's sum does not fit 64 bits",
                             reader->input->name, reader->line);
    }
    return TARE_APPEND(table->rows, table->row_count, row);
}

/* Leaves the time absent if the row does not give one. */
static void settle_time(const struct reader *reader, int64_t *values, long double *steps)
{
    int64_t *time = &values[TARE_TABLE_TIME], start = values[TARE_TABLE_START];
    if (values[TARE_TABLE_MEAN] != TARE_ABSENT && values[TARE_TABLE_CALLS] != TARE_ABSENT) {
        /* TFLite rounds calls for each run down, even to none. */
        int64_t calls = values[TARE_TABLE_CALLS] = values[TARE_TABLE_CALLS] ?: 1;
        steps[TARE_TABLE_TIME] = steps[TARE_TABLE_MEAN];
        if (__builtin_mul_overflow(values[TARE_TABLE_MEAN], calls, time))
            *time = TARE_ABSENT;
    }
    if (values[TARE_TABLE_CALLS] > 1)
        steps[TARE_TABLE_TIME] *= values[TARE_TABLE_CALLS];
    if (start != TARE_ABSENT && values[TARE_TABLE_END] >= start)
        *time = values[TARE_TABLE_END] - start;
    if (reader->places[TARE_TABLE_START].is_found &&
        tare_add_or_absent(start, *time) == TARE_ABSENT)
        *time = TARE_ABSENT;
}

static int read_row(struct reader *reader, bool is_closed)
{
    struct tare_cells *cells = &reader->cells;
    struct tare_table_row row = {.line = reader->line};
    const char *texts[TARE_TABLE_TIME];
    long double steps[TARE_TABLE_ROLES] = {0};
    for (size_t role = 0; role < TARE_TABLE_TIME; role++)
        texts[role] = tare_cells_at(cells, reader->places[role], role != TARE_TABLE_STATUS);
    if (strcmp(texts[TARE_TABLE_NAME], "n/a") == 0)
        texts[TARE_TABLE_NAME] = "";
    bool is_whole = true;
    for (size_t role = TARE_TABLE_TIME; role < TARE_TABLE_ROLES; role++) {
        int result = read_number(reader, tare_cells_at(cells, reader->places[role], false), role,
                                 &row.values[role], &steps[role]);
        if (result < 0)
            return result;
        is_whole &= result == 0;
    }
    /* A cell too many has moved the others, and one too few may have been cut. */
    for (size_t i = cells->width; cells->delimiter != ' ' && i < cells->count; i++)
        is_whole &= !*cells->items[i].text;
    for (size_t role = TARE_TABLE_TIME; cells->delimiter != ' ' && role < TARE_TABLE_ROLES; role++)
        is_whole &=
            !(reader->places[role].is_found && !*reader->at && reader->at[-1] != '\n' &&
              cells->count < cells->width && reader->places[role].first + 1 >= cells->count);
    settle_time(reader, row.values, steps);

    const char *name = texts[TARE_TABLE_NAME], *type = texts[TARE_TABLE_OPERATOR];
    if ((!*name || !*type) && (is_total(name) || is_total(type) || is_total(cells->items[0].text) ||
                               is_bare_total(cells))) {
        reader->stated_total = row.values[TARE_TABLE_TIME];
        reader->rounding += steps[TARE_TABLE_TIME];
    } else if (is_skipped(reader, texts[TARE_TABLE_STATUS]) && row.values[TARE_TABLE_TIME] <= 0) {
        tare_unread_add(&reader->skipped, reader->line);
    } else if (is_closed || !is_whole || row.values[TARE_TABLE_TIME] == TARE_ABSENT ||
               (!*name && !*type)) {
        tare_unread_add(&reader->unread, reader->line);
    } else {
        reader->rounding += steps[TARE_TABLE_TIME];
        return keep_row(reader, row, texts);
    }
    return 0;
}

enum line { PROSE, HEADER, OTHER_HEADER, ROW };

static enum line kind_of_line(struct reader *reader)
{
    const struct tare_cells *cells = &reader->cells;
    size_t words = 0, numbers = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const char *text = cells->items[i].text;
        numbers += isdigit((unsigned char)text[*text == '-']) != 0;
        words += isalpha((unsigned char)text[*text == '[']) != 0;
    }
    struct tare_place places[TARE_TABLE_ROLES];
    if (is_bare_total(cells))
        return ROW;
    if (cells->count == 0 || *cells->items[0].text == '#' || words + numbers < 2)
        return PROSE;
    if (numbers == 0 && find_places(reader, places))
        return HEADER;
    if (cells->delimiter == ' ' && !strstr(reader->copy + strspn(reader->copy, " "), "  "))
        return PROSE;
    /* A row whose numbers are words, such as "failed", is still as wide as the table. */
    bool is_as_wide = cells->delimiter != ' ' && cells->count == cells->width &&
                      !reader->table.vendor->has_summaries;
    return numbers || is_as_wide ? ROW : OTHER_HEADER;
}

/* The first number after the vendor's words. */
static int read_stated_total(struct reader *reader, char *words)
{
    long double step = 0;
    int divisor = reader->table.vendor->total_divisor ?: 1;
    char *number = words + strcspn(words, "0123456789");
    number[strcspn(number, " \t\";|")] = '\0';
    for (size_t size = strlen(number); size && number[size - 1] == ','; size--)
        number[size - 1] = '\0';
    size_t role = reader->places[TARE_TABLE_MEAN].is_found ? TARE_TABLE_MEAN : TARE_TABLE_TIME;
    int result = read_number(reader, number, role, &reader->stated_total, &step);
    if (reader->stated_total != TARE_ABSENT)
        reader->stated_total /= divisor;
    reader->rounding += step / divisor;
    return result < 0 ? result : 0;
}

static int read_rows(struct reader *reader)
{
    const struct tare_table_vendor *vendor = reader->table.vendor;
    bool is_aligned = reader->cells.delimiter == ' ', is_open = true, is_closed = false;
    int result = 0, repeats = 0;
    while (*reader->at && result == 0) {
        if (take_line(reader, !is_aligned && is_open) < 0)
            return -ENOMEM;
        bool has_total = reader->stated_total != TARE_ABSENT;
        char *total = vendor->total ? strstr(reader->copy, vendor->total) : NULL;
        if (total) {
            result = has_total || reader->later_tables.count ? 0 : read_stated_total(reader, total);
            is_open = false;
            continue;
        }
        if (split_line(reader) < 0)
            return -ENOMEM;
        enum line kind = kind_of_line(reader);
        /* Files that were joined go on under the same header. */
        if (kind == HEADER &&
            (!is_open || is_closed || (vendor->has_summaries && !vendor->has_subgraphs))) {
            is_open = false;
            if (repeats++ >= vendor->repeats)
                tare_unread_add(&reader->later_tables, reader->line);
        } else if (kind == OTHER_HEADER && is_open && reader->table.row_count) {
            is_open = false;
            if (!vendor->has_summaries)
                tare_unread_add(&reader->later_tables, reader->line);
        } else if (kind == ROW && is_open) {
            result = read_row(reader, is_closed);
            is_closed |=
                !has_total && reader->stated_total != TARE_ABSENT && reader->table.row_count;
            is_open = !(is_closed && is_aligned);
        }
    }
    return result;
}

static void add_findings(const struct reader *reader, struct tare_profile *profile)
{
    const struct tare_layer_table *table = &reader->table;
    struct tare_scope *run = profile->last_root;
    int64_t sum = table->sums[TARE_TABLE_TIME], stated = reader->stated_total;
    tare_unread_report(&reader->unread, reader->input, profile);
    if (stated != TARE_ABSENT && fabsl((long double)stated - sum) > reader->rounding + sum / 1e4L)
        tare_finding_add(profile, TARE_FINDING_TOTAL_DISAGREES, run,
                         "The table's total is %s, but its rows add up to %s.",
                         tare_layer_duration(stated, table->unit).text,
                         tare_layer_duration(sum, table->unit).text);
    if (reader->skipped.count)
        tare_finding_add(profile, TARE_FINDING_INPUT_SET_ASIDE, run,
                         "Left out, as layers that have no time (%s): %s.", table->vendor->skipped,
                         tare_unread_lines(&reader->skipped).text);
    if (reader->later_tables.count)
        tare_finding_add(profile, TARE_FINDING_INPUT_SET_ASIDE, run,
                         "Only the first table was read, and not what is headed on %s.",
                         tare_unread_lines(&reader->later_tables).text);
    if (reader->own.columns && table->vendor != &reader->own)
        tare_finding_add(profile, TARE_FINDING_INPUT_SET_ASIDE, run,
                         "No header has the titles of --columns, so it was read as %s's.",
                         table->vendor->name);
    if (*reader->ignored)
        run->details.ignored_columns = tare_profile_text(profile, reader->ignored);
}

static int read_found(struct reader *reader, struct tare_profile *profile)
{
    struct tare_layer_table *table = &reader->table;
    for (size_t role = TARE_TABLE_TIME; role <= TARE_TABLE_END; role++)
        if (table->columns.of[role].titles)
            table->unit = table->columns.of[role].unit;
    list_ignored(reader);
    tare_cells_take_header(&reader->cells, reader->at, reader->places);
    size_t header_line = reader->line;
    int result = find_mark(reader) ?: read_rows(reader);
    if (result == 0 && table->row_count == 0)
        return tare_fail(EINVAL, "%s:%zu: no row under this header has a name and a time%s%s",
                         reader->input->name, header_line, reader->unread.count ? "; see " : "",
                         reader->unread.count ? tare_unread_lines(&reader->unread).text : "");
    /* RKNN's converter prints the table of a run that has not happened. */
    if (result == 0 && table->sums[TARE_TABLE_TIME] == 0)
        return tare_fail(EINVAL, "%s:%zu: every time under this header is 0, so nothing was timed",
                         reader->input->name, header_line);
    result = result ?: tare_table_to_profile(table, reader->input, profile);
    if (result == 0)
        add_findings(reader, profile);
    return result;
}

/* With no profile, it only looks for a header, and gives 1 if there is one. */
static int read_text(const struct tare_input *input, const char *text, size_t first_line,
                     struct tare_profile *profile)
{
    struct reader reader = {
        .input = input, .text = text, .first_line = first_line, .stated_total = TARE_ABSENT};
    tare_cells_start(&reader.cells);
    int result = find_table(&reader);
    if (profile && result >= 0)
        result = result
                     ? read_found(&reader, profile)
                     : tare_fail(EINVAL,
                                 "%s: it has no columns that tare knows; name them with --columns",
                                 input->name);
    tare_cells_free(&reader.cells);
    tare_name_table_free(&reader.table.names);
    free(reader.table.rows);
    free(reader.copy);
    return result;
}

static bool is_json(const char *text)
{
    text += strspn(text, " \t\r\n");
    return *text == '{' || (*text == '[' && text[1 + strspn(text + 1, " \t\r\n")] == '{');
}

static int recognizes(const struct tare_input *input)
{
    if (is_json(input->head))
        return input->head[strspn(input->head, " \t\r\n")] == '[' &&
               !strstr(input->head, "\"ph\"") &&
               (input->options->columns || strstr(input->head, "\"averageMs\"") ||
                strstr(input->head, "\"timeMs\""));
    char *plain = strdup(input->head);
    if (!plain)
        return -ENOMEM;
    tare_make_plain(plain);
    int result = tare_table_is_labelled(plain) ? 1 : read_text(input, plain, 1, NULL);
    free(plain);
    return result;
}

static int read_table(struct tare_input *input, struct tare_profile *profile)
{
    if (strlen(input->text) != input->size)
        return tare_fail(EINVAL, "%s: byte %zu is NUL, which no table holds", input->name,
                         strlen(input->text));
    char *lines = NULL;
    int result = is_json(input->text) ? tare_table_from_json(input, &lines) : 0;
    tare_make_plain(input->text);
    bool is_labelled = !lines && tare_table_is_labelled(input->text);
    if (result == 0 && is_labelled)
        result = tare_table_from_labelled(input->text, &lines);
    result = result ?: read_text(input, lines ?: input->text, !is_labelled, profile);
    free(lines);
    return result;
}

const struct tare_importer tare_import_table = {.recognizes = recognizes, .read = read_table};
