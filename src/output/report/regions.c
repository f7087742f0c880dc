/* The tree of regions: totals, then how single calls spread. */
#include "analysis/audit/balance.h"
#include "output/report/report.h"

#include <string.h>

enum { FEW_REGIONS = 2 };
enum { MOST_ON_SCREEN = 12, MOST_REGIONS = 40, SPREAD_ROWS = 60, MOST_THREADED_REGIONS = 4 };

struct distribution {
    struct tare_spread spread;
    enum tare_status status;
    const struct tare_counter *counter;
    const struct tare_metric *metric;
};

/* False for a region with one call, whose total says it all. */
static bool find_distribution(const struct tare_scope *scope, const struct tare_grid_column *column,
                              struct distribution *found)
{
    if (scope->count < 2)
        return false;
    const struct tare_counter *counter =
        column->figure == TARE_GRID_TOTAL ? tare_counter_find(scope, column->key) : NULL;
    const struct tare_metric *metric =
        column->figure == TARE_GRID_METRIC ? tare_metric_find(scope, column->key) : NULL;
    if (counter)
        *found = (struct distribution){counter->spread, counter->status, counter, NULL};
    else if (metric)
        *found = (struct distribution){metric->spread, metric->status, NULL, metric};
    else
        return false;
    return !isnan(found->spread.mean) && !(found->spread.min == 0 && found->spread.max == 0);
}

/* Counts keep every digit for as long as that is no wider than a time. */
static struct tare_number figure_text(const struct distribution *of, double value)
{
    if (!of->counter)
        return tare_number_ratio(value, of->metric->unit);
    bool is_exact = of->status == TARE_STATUS_MEASURED && value >= 1000 && of->spread.max < 1e6;
    return is_exact ? tare_number_exact(tare_whole(value), of->counter->unit)
                    : tare_number(value, of->counter->unit);
}

static void put_distribution(struct tare_document *document, const struct tare_grid_line *line,
                             const struct distribution *of)
{
    const double figures[] = {of->spread.mean, of->spread.stddev,
                              of->spread.min,  of->spread.median,
                              of->spread.p99,  line->count >= 1000 ? of->spread.p999 : NAN,
                              of->spread.max};
    tare_table_row(document);
    tare_table_cell(document, TARE_STYLE_PLAIN, "%*s%s", 2 + 2 * line->depth, "", line->label);
    for (size_t i = 0; i < TARE_COUNT_OF(figures); i++)
        tare_table_number(document, of->status, figure_text(of, figures[i]));
}

/* For regions that never left the CPU, task-clock would only repeat wall-time. */
static bool repeats_wall_time(const struct tare_grid *grid, const char *key)
{
    if (strcmp(key, "task-clock") != 0)
        return false;
    for (size_t i = 0; i < grid->line_count; i++) {
        const struct tare_counter *on_cpu = tare_counter_find(grid->lines[i].scope, key);
        const struct tare_counter *wall = tare_counter_find(grid->lines[i].scope, "wall-time");
        if (on_cpu && (!wall || !(fabs(tare_real(on_cpu->total) - tare_real(wall->total)) <=
                                  0.01 * fabs(tare_real(wall->total)))))
            return false;
    }
    return true;
}

static void put_distributions(struct tare_document *document, const struct tare_grid *grid)
{
    struct tare_list left_out = {0};
    size_t rows = 0;
    tare_table_begin(document, "nrRrrrRr");
    tare_table_header(document, "per call|mean|stddev|min|median|p99|p99.9|max");
    for (const struct tare_grid_column *column = grid->columns;
         column < grid->columns + grid->column_count; column++) {
        struct distribution found;
        size_t count = 0;
        for (size_t i = 0; i < grid->line_count; i++)
            count += find_distribution(grid->lines[i].scope, column, &found);
        if (count == 0 || repeats_wall_time(grid, column->key))
            continue;
        if (rows > 0 && rows + count > SPREAD_ROWS && document->brief) {
            tare_list_add(&left_out, "%s", column->key);
            continue;
        }
        rows += count;
        tare_table_row(document);
        tare_table_cell(document, TARE_STYLE_STRONG, "%s", column->key);
        for (size_t i = 0; i < grid->line_count; i++)
            if (find_distribution(grid->lines[i].scope, column, &found))
                put_distribution(document, &grid->lines[i], &found);
    }
    tare_table_end(document);
    if (left_out.count)
        tare_document_note(document, "%s shows these too: %s", document->brief,
                           tare_list_text(&left_out));
}

static void note_overhead(struct tare_document *document, const struct tare_scope *scope)
{
    struct tare_list costs = {0};
    TARE_FOR_EACH (counter, counter, scope)
        if (counter->overhead > 0)
            tare_list_add(&costs, "%s %s", tare_number(counter->overhead, counter->unit).text,
                          counter->key);
    if (costs.count)
        tare_document_note(document, "taken off each call for its probes: %s",
                           tare_list_text(&costs));
}

/* The region with the most numbers speaks for all. */
static const struct tare_scope *typical_region(const struct tare_grid *grid,
                                               const struct tare_scope *first)
{
    size_t most = 0;
    for (size_t i = 0; i < grid->line_count; i++) {
        const struct tare_scope *scope = grid->lines[i].scope;
        size_t counted = 0;
        for (size_t j = 0; j < scope->counter_count; j++)
            counted += scope->counters[j]->status != TARE_STATUS_UNAVAILABLE;
        if (counted > most) {
            most = counted;
            first = scope;
        }
    }
    return first;
}

static void put_heading(struct tare_document *document, const struct tare_grid *grid,
                        const struct tare_scope *typical, const struct tare_scope *parent)
{
    struct tare_list phrase = {0}, unlike = {0};
    if (parent && parent->count > 1)
        tare_list_add(&phrase, "summed over %s", tare_number_of(parent->count, "run").text);
    tare_describe_coverage(&phrase, typical);
    const struct tare_counter *leading = tare_leading_counter(typical);
    if (leading && !isnan(leading->overhead))
        tare_list_add(&phrase, "net of probes");
    tare_document_heading(document, "Regions");
    if (phrase.count)
        tare_document_note(document, "%s", tare_list_text(&phrase));
    bool whole = tare_region_covers_process(typical);
    for (size_t i = 0; i < grid->line_count; i++)
        if (tare_region_covers_process(grid->lines[i].scope) != whole)
            tare_list_add(&unlike, "%s", grid->lines[i].label);
    if (unlike.count)
        tare_document_note(document, "but %s in: %s",
                           whole ? "calling thread only" : "whole process",
                           tare_list_text(&unlike));
}

/* What says most about a region comes first, since the first table may be the only one. */
static void add_telling_columns(struct tare_grid *grid, const struct tare_scope *typical)
{
    static const char *const events[] = {"task-clock", "instructions", "cycles", "cache-misses",
                                         "branch-misses"};
    TARE_FOR_EACH (metric, metric, typical)
        if (metric->details.asked)
            tare_grid_add_column(grid, metric->key, TARE_GRID_METRIC, NULL);
    for (size_t i = 0; i < TARE_COUNT_OF(events); i++) {
        TARE_FOR_EACH (counter, counter, typical) {
            if (strcmp(counter->event, events[i]) != 0 || repeats_wall_time(grid, counter->key))
                continue;
            tare_grid_add_column(grid, counter->key, TARE_GRID_TOTAL, NULL);
            if (!strcmp(counter->event, "instructions"))
                tare_grid_add_column(grid, "ipc", TARE_GRID_METRIC, NULL);
            break;
        }
    }
}

static void add_columns(struct tare_grid *grid, const struct tare_scope *typical,
                        struct tare_document *document)
{
    bool nests = false;
    for (size_t i = 0; i < grid->line_count; i++)
        nests |= grid->lines[i].depth > 0 || tare_next_region(grid->lines[i].scope->first_child);
    const struct tare_counter *leading = tare_leading_counter(typical);
    if (leading) {
        tare_grid_add_column(grid, leading->key, TARE_GRID_TOTAL, NULL);
        if (nests) {
            tare_grid_add_column(grid, leading->key, TARE_GRID_SELF, "self");
            tare_grid_add_column(grid, leading->key, TARE_GRID_SHARE, "share");
        }
        if (isnan(leading->spread.median))
            tare_grid_add_column(grid, leading->key, TARE_GRID_MEAN, "mean call");
        tare_grid_add_column(grid, leading->key, TARE_GRID_MEDIAN, "median call");
        tare_grid_add_column(grid, leading->key, TARE_GRID_P99, "p99");
    }
    add_telling_columns(grid, typical);
    tare_grid_add_counters(grid);
    if (tare_screen_is_limited(document) && repeats_wall_time(grid, "task-clock") &&
        tare_grid_drop_column(grid, "task-clock"))
        tare_screen_omit(document, "more counters");
    tare_grid_add_metrics(grid);
    tare_grid_add_column(grid, "preempted_calls", TARE_GRID_PREEMPTED, "preempted");
    tare_grid_add_column(grid, "migrated_calls", TARE_GRID_MIGRATED, "migrated");
}

/* NULL if there are no regions. */
static struct tare_grid *grid_of(struct tare_document *document, const struct tare_scope *first,
                                 size_t most, size_t *left_out)
{
    first = tare_next_region(first);
    struct tare_grid *grid = first ? tare_grid_new(document, "total", "calls") : NULL;
    if (grid) {
        *left_out = tare_grid_add_regions(document, grid, first, most);
        add_columns(grid, typical_region(grid, first), document);
    }
    return grid;
}

static size_t most_lines(const struct tare_document *document)
{
    return tare_screen_is_limited(document) ? MOST_ON_SCREEN
                                            : tare_screen_rows(document, MOST_REGIONS);
}

static void put_other_counters(struct tare_document *document, struct tare_grid *grid, bool has_all)
{
    tare_grid_put_rest(document, grid);
    if (grid->zeros.count && has_all)
        tare_document_paragraph(document, TARE_STYLE_FAINT, "0 in every region: %s",
                                tare_list_text(&grid->zeros));
}

/* Else they are detail, and wait for room. */
static bool shows_all_counters(const struct tare_document *document, const struct tare_grid *grid)
{
    return !document->markdown && (!document->brief || grid->line_count <= FEW_REGIONS);
}

void tare_report_regions(struct tare_document *document, const struct tare_profile *profile,
                         const struct tare_scope *first)
{
    size_t left_out;
    struct tare_grid *grid = grid_of(document, first, most_lines(document), &left_out);
    if (!grid)
        return;
    const struct tare_scope *typical = typical_region(grid, first);
    put_heading(document, grid, typical, first->parent);
    tare_grid_put_first(document, grid);
    tare_screen_note_rest(document, left_out, "smaller region");
    tare_note_unavailable(document, profile, typical, first->parent);
    if (first->parent && tare_screen_is_limited(document))
        tare_note_breakdown(document, first->parent);
    if (shows_all_counters(document, grid))
        put_other_counters(document, grid, left_out == 0);
    tare_report_ranks(document, grid);
    tare_grid_free(grid);
}

static bool has_ranks(const struct tare_grid *grid)
{
    for (size_t i = 0; i < grid->line_count; i++)
        if (tare_rank_balance(grid->lines[i].scope).counter)
            return true;
    return false;
}

/* Every run has new threads, so for several their rows would say nothing. */
static void put_threads(struct tare_document *document, const struct tare_grid *grid,
                        const struct tare_scope *parent)
{
    size_t shown = 0, most = tare_screen_rows(document, MOST_THREADED_REGIONS);
    for (size_t i = 0; !(parent && parent->count > 1) && i < grid->line_count; i++) {
        const struct tare_scope *scope = grid->lines[i].scope;
        if (scope->thread_count > 1 && shown++ < most)
            TARE_IF_ROOM(document, "threads", tare_report_threads(document, scope));
    }
    if (shown > most)
        tare_screen_omit(document, "threads");
}

void tare_report_region_detail(struct tare_document *document, const struct tare_scope *first)
{
    size_t left_out;
    struct tare_grid *grid = grid_of(document, first, most_lines(document), &left_out);
    if (!grid)
        return;
    TARE_IF_ROOM(document, "slowest calls", tare_report_slowest(document, grid));
    if (!has_ranks(grid))
        put_threads(document, grid, first->parent);
    tare_grid_free(grid);
}

void tare_report_region_statistics(struct tare_document *document, const struct tare_scope *first)
{
    size_t left_out;
    struct tare_grid *grid = grid_of(document, first, most_lines(document), &left_out);
    if (!grid)
        return;
    if (!shows_all_counters(document, grid))
        TARE_IF_ROOM(document, "more counters", put_other_counters(document, grid, left_out == 0));
    TARE_IF_UNLIMITED(document, "per call", put_distributions(document, grid);
                      note_overhead(document, typical_region(grid, first)));
    tare_grid_free(grid);
}
