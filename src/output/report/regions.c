/* The tree of regions: totals, then how single calls spread. */
#include "base/array.h"
#include "output/report/report.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_REGIONS = 40, MOST_RECURSIONS = 2, SPREAD_ROWS = 60, MOST_THREADED_REGIONS = 4 };

struct node {
    const struct tare_scope *scope;
    size_t parent; /* 1 + its place among the nodes, or 0 */
    int depth;
    double weight;
    bool is_recursion, shown; /* a recursion stands for itself and all below it */
};

struct tree {
    struct node *nodes;
    size_t count;
};

static bool repeats_too_often(const struct tare_scope *scope)
{
    int repeats = 0;
    for (const struct tare_scope *up = scope->parent; up && up->kind == TARE_KIND_REGION;
         up = up->parent)
        repeats += strcmp(up->name, scope->name) == 0;
    return repeats >= MOST_RECURSIONS && scope->first_child;
}

static const struct tare_scope *next_region(const struct tare_scope *scope)
{
    while (scope && scope->kind != TARE_KIND_REGION)
        scope = scope->next_sibling;
    return scope;
}

/* The next in preorder, without leaving `top`. Keeps `depth` up to date. */
static const struct tare_scope *step(const struct tare_scope *scope, const struct tare_scope *top,
                                     bool descend, int *depth)
{
    if (descend && next_region(scope->first_child)) {
        ++*depth;
        return next_region(scope->first_child);
    }
    for (; scope != top; scope = scope->parent, --*depth)
        if (next_region(scope->next_sibling))
            return next_region(scope->next_sibling);
    return NULL;
}

static int64_t calls_from(const struct tare_scope *top)
{
    double calls = 0;
    int depth = 0;
    for (const struct tare_scope *scope = top; scope; scope = step(scope, top, true, &depth))
        calls += tare_real(scope->count);
    return tare_whole(calls);
}

static bool add_node(struct tree *tree, const struct tare_scope *scope, int depth)
{
    size_t parent = tree->count;
    while (parent && tree->nodes[parent - 1].depth >= depth)
        parent = tree->nodes[parent - 1].parent;
    const struct tare_counter *leading = tare_leading_counter(scope);
    struct node node = {.scope = scope,
                        .parent = parent,
                        .depth = depth,
                        .weight = leading ? (double)leading->total : 0,
                        .is_recursion = repeats_too_often(scope)};
    return TARE_APPEND(tree->nodes, tree->count, node) == 0;
}

/* The heaviest, each with the regions around it. Gives how many are shown. */
static size_t choose_nodes(struct tree *tree)
{
    size_t shown = 0;
    while (shown < MOST_REGIONS && shown < tree->count) {
        struct node *best = NULL;
        for (struct node *node = tree->nodes; node < tree->nodes + tree->count; node++)
            if (!node->shown && (!best || node->weight > best->weight))
                best = node;
        if (!best)
            break;
        while (best->parent && !tree->nodes[best->parent - 1].shown)
            best = &tree->nodes[best->parent - 1];
        best->shown = true;
        shown++;
    }
    return shown;
}

/* Gives how many regions were left out. */
static size_t fill_grid(struct tare_document *document, struct tare_grid *grid,
                        const struct tare_scope *first)
{
    struct tree tree = {0};
    int depth = 0;
    for (const struct tare_scope *scope = first; scope;
         scope = step(scope, first->parent, !tree.nodes[tree.count - 1].is_recursion, &depth)) {
        if (!add_node(&tree, scope, depth)) {
            document->out_of_memory = true;
            break;
        }
    }
    size_t left_out = tree.count - choose_nodes(&tree);
    for (size_t i = 0; i < tree.count; i++) {
        const struct node *node = &tree.nodes[i];
        if (node->shown && node->is_recursion)
            tare_grid_add_line(grid, (struct tare_grid_line){.label = "… deeper",
                                                             .depth = node->depth,
                                                             .count = calls_from(node->scope)});
        else if (node->shown)
            tare_grid_add_line(grid,
                               (struct tare_grid_line){node->scope->name, node->depth,
                                                       node->scope->count, node->scope, NULL});
    }
    free(tree.nodes);
    return left_out;
}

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
    if (!scope || scope->count < 2)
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
    const double figures[] = {of->spread.mean,   of->spread.stddev, of->spread.min,
                              of->spread.median, of->spread.p99,    of->spread.max};
    tare_table_row(document);
    tare_table_cell(document, TARE_STYLE_PLAIN, "%*s%s", 2 + 2 * line->depth, "", line->label);
    for (size_t i = 0; i < TARE_COUNT_OF(figures); i++)
        tare_table_number(document, of->status, figure_text(of, figures[i]));
}

/* For regions that never left the CPU, task-clock would only repeat wall-time. */
static bool repeats_wall_time(const struct tare_grid *grid, const struct tare_grid_column *column)
{
    if (strcmp(column->key, "task-clock") != 0)
        return false;
    for (size_t i = 0; i < grid->line_count; i++) {
        const struct tare_counter *on_cpu = tare_counter_find(grid->lines[i].scope, column->key);
        const struct tare_counter *wall = tare_counter_find(grid->lines[i].scope, "wall-time");
        if (on_cpu && (!wall || fabs(on_cpu->spread.mean - wall->spread.mean) >
                                    0.01 * fabs(wall->spread.mean)))
            return false;
    }
    return true;
}

static void put_distributions(struct tare_document *document, const struct tare_grid *grid)
{
    struct tare_list left_out = {0};
    size_t rows = 0;
    tare_table_begin(document, "nrrrrrr");
    tare_table_header(document, "per call|mean|stddev|min|median|p99|max");
    for (const struct tare_grid_column *column = grid->columns;
         column < grid->columns + grid->column_count; column++) {
        struct distribution found;
        size_t count = 0;
        for (size_t i = 0; i < grid->line_count; i++)
            count += find_distribution(grid->lines[i].scope, column, &found);
        if (count == 0 || repeats_wall_time(grid, column))
            continue;
        if (rows > 0 && rows + count > SPREAD_ROWS) {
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
        tare_document_note(document, "per call in CSV and JSON too: %s", tare_list_text(&left_out));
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
        for (size_t j = 0; scope && j < scope->counter_count; j++)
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
        if (grid->lines[i].scope && tare_region_covers_process(grid->lines[i].scope) != whole)
            tare_list_add(&unlike, "%s", grid->lines[i].label);
    if (unlike.count)
        tare_document_note(document, "but %s in: %s",
                           whole ? "calling thread only" : "whole process",
                           tare_list_text(&unlike));
}

static void put_totals(struct tare_document *document, struct tare_grid *grid)
{
    bool nests = false;
    for (size_t i = 0; i < grid->line_count; i++)
        nests |= grid->lines[i].depth > 0;
    tare_grid_add_counters(grid, nests);
    tare_grid_add_metrics(grid);
    tare_grid_add_column(grid, "preempted_calls", TARE_GRID_PREEMPTED, "preempted");
    tare_grid_add_column(grid, "migrated_calls", TARE_GRID_MIGRATED, "migrated");
    tare_grid_put(document, grid, grid->line_count > 20 ? 2 : 8);
}

void tare_report_regions(struct tare_document *document, const struct tare_scope *first)
{
    first = next_region(first);
    struct tare_grid *grid = first ? tare_grid_new(document, "total", "calls") : NULL;
    if (!grid)
        return;
    size_t left_out = fill_grid(document, grid, first);
    const struct tare_scope *typical = typical_region(grid, first);
    put_heading(document, grid, typical, first->parent);
    put_totals(document, grid);
    if (left_out)
        tare_document_note(document, "and %s in CSV and JSON",
                           tare_number_of((int64_t)left_out, "smaller region").text);
    else if (grid->zeros.count)
        tare_document_note(document, "0 in every region: %s", tare_list_text(&grid->zeros));
    tare_note_unavailable(document, typical, first->parent);
    put_distributions(document, grid);
    note_overhead(document, typical);
    tare_report_slowest(document, grid);

    /* Every run has new threads, so their rows would say nothing. */
    bool repeated = first->parent && first->parent->count > 1;
    bool by_rank = tare_report_ranks(document, grid);
    for (size_t i = 0, shown = 0;
         !repeated && !by_rank && i < grid->line_count && shown < MOST_THREADED_REGIONS; i++) {
        if (grid->lines[i].scope && grid->lines[i].scope->thread_count > 1) {
            tare_report_threads(document, grid->lines[i].scope);
            shown++;
        }
    }
    free(grid);
}
