#include "output/report/report.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ACROSS = 12, ROOMY_LABEL = 26, NARROW_LABEL = 18, DEEPEST_INDENT = 8 };

struct tare_grid *tare_grid_new(struct tare_document *document, const char *title,
                                const char *count_title)
{
    struct tare_grid *grid = calloc(1, sizeof *grid);
    if (!grid || !(grid->scratch = tare_profile_new())) {
        document->out_of_memory = true;
        free(grid);
        return NULL;
    }
    grid->title = title;
    grid->count_title = count_title;
    return grid;
}

void tare_grid_free(struct tare_grid *grid)
{
    tare_profile_free(grid->scratch);
    free(grid);
}

void tare_grid_add_line(struct tare_grid *grid, struct tare_grid_line line)
{
    if (line.depth > DEEPEST_INDENT) {
        line.label = tare_profile_printf(grid->scratch, "(%d) %s", line.depth + 1, line.label);
        line.depth = DEEPEST_INDENT;
    }
    if (grid->line_count < TARE_GRID_LINES)
        grid->lines[grid->line_count++] = line;
}

struct entry {
    struct tare_number number;
    enum tare_status status;
    bool is_zero;
};

static struct entry counter_entry(const struct tare_grid_line *line,
                                  const struct tare_counter *counter, bool self)
{
    int64_t value = line->row ? tare_row_value(line->row, counter)
                    : self    ? counter->self
                              : counter->total;
    if (value == TARE_ABSENT && !line->row && !self && tare_counter_is_peak(counter))
        value = tare_whole(counter->spread.max);
    if (counter->status == TARE_STATUS_UNAVAILABLE || (self && line->row))
        value = TARE_ABSENT;
    struct entry entry = {tare_number_exact(value, counter->unit), counter->status, value == 0};
    struct tare_number error = tare_number_error(counter);
    if (*error.text && !line->row && !self)
        snprintf(entry.number.text, sizeof entry.number.text, "%.26s %.20s",
                 tare_number(tare_real(value), counter->unit).text, error.text);
    return entry;
}

/* A scope's only call is its total. */
static struct entry call_entry(const struct tare_grid_line *line,
                               const struct tare_counter *counter, double value)
{
    bool is_news = line->count > 1 && counter->status != TARE_STATUS_UNAVAILABLE;
    return (struct entry){tare_number(is_news ? value : NAN, counter->unit), counter->status,
                          value == 0};
}

static struct entry entry_at(const struct tare_grid *grid, const struct tare_grid_line *line,
                             const struct tare_grid_column *column)
{
    struct entry none = {{""}, TARE_STATUS_MEASURED, false};
    if (column->figure == TARE_GRID_PREEMPTED || column->figure == TARE_GRID_MIGRATED) {
        int64_t value = column->figure == TARE_GRID_PREEMPTED ? line->scope->details.preempted_calls
                                                              : line->scope->details.migrated_calls;
        return (struct entry){tare_number_count(value), TARE_STATUS_MEASURED, value == 0};
    }
    if (column->figure == TARE_GRID_METRIC) {
        const struct tare_metric *metric = tare_metric_find(line->scope, column->key);
        return metric ? (struct entry){tare_number_ratio(metric->value, metric->unit),
                                       metric->status, false}
                      : none;
    }
    const struct tare_counter *counter = tare_counter_find(line->scope, column->key);
    if (!counter)
        return none;
    switch (column->figure) {
    case TARE_GRID_SHARE:
        return (struct entry){tare_number_share(tare_own_cost(counter), grid->whole),
                              counter->status, false};
    case TARE_GRID_MEAN:
        return call_entry(line, counter, counter->spread.mean);
    case TARE_GRID_MEDIAN:
        return call_entry(line, counter, counter->spread.median);
    case TARE_GRID_P99:
        return call_entry(line, counter, counter->spread.p99);
    default:
        return counter_entry(line, counter, column->figure == TARE_GRID_SELF);
    }
}

void tare_grid_add_column(struct tare_grid *grid, const char *key, enum tare_grid_figure figure,
                          const char *title)
{
    for (size_t i = 0; i < grid->column_count; i++)
        if (grid->columns[i].figure == figure && !strcmp(grid->columns[i].key, key))
            return;
    if (grid->column_count < TARE_GRID_COLUMNS)
        grid->columns[grid->column_count++] = (struct tare_grid_column){key, figure, title, 0};
}

bool tare_grid_drop_column(struct tare_grid *grid, const char *key)
{
    size_t count = grid->column_count;
    grid->column_count = 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(grid->columns[i].key, key) != 0)
            grid->columns[grid->column_count++] = grid->columns[i];
    return grid->column_count < count;
}

const struct tare_counter *tare_leading_counter(const struct tare_scope *scope)
{
    const struct tare_counter *first = NULL;
    TARE_FOR_EACH (counter, counter, scope) {
        if (counter->total == TARE_ABSENT)
            continue;
        if (strcmp(counter->event, "wall-time") == 0)
            return counter;
        first = first ? first : counter;
    }
    return first;
}

double tare_own_cost(const struct tare_counter *counter)
{
    return counter && counter->total != TARE_ABSENT
               ? fmax(0, (double)(counter->self != TARE_ABSENT ? counter->self : counter->total))
               : NAN;
}

void tare_grid_add_counters(struct tare_grid *grid)
{
    for (size_t i = 0; i < grid->line_count; i++) {
        const struct tare_scope *scope = grid->lines[i].scope;
        const struct tare_counter *leading = tare_leading_counter(scope);
        if (leading && grid->column_count == 0)
            tare_grid_add_column(grid, leading->key, TARE_GRID_TOTAL, NULL);
        for (size_t j = 0; leading && j < scope->counter_count; j++)
            tare_grid_add_column(grid, scope->counters[j]->key, TARE_GRID_TOTAL, NULL);
    }
}

void tare_grid_add_metrics(struct tare_grid *grid)
{
    for (size_t i = 0; i < grid->line_count; i++) {
        const struct tare_scope *scope = grid->lines[i].scope;
        for (size_t j = 0; j < scope->metric_count; j++)
            tare_grid_add_column(grid, scope->metrics[j]->key, TARE_GRID_METRIC, NULL);
    }
}

static struct tare_number mark_of(const struct tare_grid *grid,
                                  const struct tare_grid_column *column)
{
    for (size_t i = 0; !column->title && i < grid->line_count; i++) {
        const struct tare_counter *counter = tare_counter_find(grid->lines[i].scope, column->key);
        if (counter)
            return tare_counter_mark(counter);
    }
    return (struct tare_number){""};
}

/* 0 for a column with nothing to tell. */
static int measure_column(struct tare_grid *grid, const struct tare_grid_column *column)
{
    int width = 0;
    bool moved = false, has_zero = false;
    for (size_t i = 0; i < grid->line_count; i++) {
        struct entry entry = entry_at(grid, &grid->lines[i], column);
        moved |= *entry.number.text && !entry.is_zero;
        has_zero |= entry.is_zero;
        width = tare_wider(width, entry.number.text, entry.status != TARE_STATUS_MEASURED);
    }
    /* The first column stays, so that the lines are shown at all. */
    if (moved || (has_zero && column == grid->columns))
        return tare_wider(width, column->title ?: column->key,
                          (int)strlen(mark_of(grid, column).text));
    if (has_zero && column->figure == TARE_GRID_TOTAL)
        tare_list_add(&grid->zeros, "%s", column->key);
    return 0;
}

static void put_table(struct tare_document *document, const struct tare_grid *grid, size_t first,
                      size_t end)
{
    char kinds[MOST_ACROSS + 3] = "n";
    memset(kinds + 1, 'r', 1 + end - first);
    tare_table_begin(document, kinds);
    tare_table_cell(document, TARE_STYLE_FAINT, "%s", grid->title);
    tare_table_cell(document, TARE_STYLE_FAINT, "%s", grid->count_title);
    for (const struct tare_grid_column *column = grid->columns + first;
         column < grid->columns + end; column++)
        tare_table_cell(document, TARE_STYLE_FAINT, "%s%s", column->title ?: column->key,
                        mark_of(grid, column).text);
    for (const struct tare_grid_line *line = grid->lines; line < grid->lines + grid->line_count;
         line++) {
        tare_table_row(document);
        tare_table_cell(document, TARE_STYLE_PLAIN, "%*s%s", 2 * line->depth, "", line->label);
        tare_table_text(document, tare_number_count(first ? TARE_ABSENT : line->count).text);
        for (size_t i = first; i < end; i++) {
            struct entry entry = entry_at(grid, line, &grid->columns[i]);
            tare_table_number(document, entry.status, entry.number);
        }
    }
    tare_table_end(document);
}

/* Drops the columns with nothing to tell. Gives where the table that starts at `first` ends. */
static size_t end_of_table(const struct tare_document *document, struct tare_grid *grid,
                           size_t first)
{
    int label_width = tare_wider(0, grid->title, 0), count_width = 0;
    for (const struct tare_grid_line *line = grid->lines; line < grid->lines + grid->line_count;
         line++) {
        label_width = tare_wider(label_width, line->label, 2 * line->depth);
        if (line->count != TARE_ABSENT && first == 0)
            count_width = tare_wider(tare_wider(count_width, grid->count_title, 2),
                                     tare_number_count(line->count).text, 2);
    }
    size_t count = 0;
    for (struct tare_grid_column *column = grid->columns;
         column < grid->columns + grid->column_count; column++)
        if (column->width || (column->width = measure_column(grid, column)))
            grid->columns[count++] = *column;
    grid->column_count = count;

    int page = document->markdown || document->html ? 120 : document->width;
    int most_for_label = (int)fmax(NARROW_LABEL, ROOMY_LABEL + page - 80);
    int left = page - 2 - (int)fmin(label_width, most_for_label) - count_width;
    size_t end = first;
    for (; end < count && end - first < MOST_ACROSS; end++)
        if ((left -= grid->columns[end].width + 2) < 0 && end > first)
            break;
    return end;
}

void tare_grid_put_first(struct tare_document *document, struct tare_grid *grid)
{
    document->out_of_memory |= grid->scratch->incomplete;
    put_table(document, grid, 0, end_of_table(document, grid, 0));
}

void tare_grid_put_rest(struct tare_document *document, struct tare_grid *grid)
{
    size_t first = end_of_table(document, grid, 0);
    /* Figures of one call have a table of their own. */
    while (first < grid->column_count && grid->columns[first].figure >= TARE_GRID_MEAN &&
           grid->columns[first].figure <= TARE_GRID_P99)
        first++;
    for (size_t end; first < grid->column_count; first = end) {
        end = end_of_table(document, grid, first);
        put_table(document, grid, first, end);
    }
}

void tare_grid_put(struct tare_document *document, struct tare_grid *grid)
{
    tare_grid_put_first(document, grid);
    TARE_IF_ROOM(document, "more counters", tare_grid_put_rest(document, grid));
}
