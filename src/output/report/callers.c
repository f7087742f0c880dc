/* What a graph adds to a command's functions: callers, the functions in each region, and lines. */
#include "base/ranking.h"
#include "model/graph.h"
#include "output/report/report.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_FUNCTIONS = 12, MOST_REGIONS = 5, MOST_IN_REGION = 3, MOST_LINES = 5 };

/* Ranks by the first counter, without callees, and gives the sum of it. */
static double rank(struct tare_ranking *ranking, const struct tare_graph *graph,
                   enum tare_graph_table table)
{
    double sum = 0;
    for (size_t i = 0; i < graph->tables[table].count; i++) {
        const struct tare_graph_row *row = tare_graph_row(graph, table, i);
        if (row->values[0] > 0)
            tare_ranking_offer(ranking, row, (double)row->values[0]);
        sum += (double)row->values[0];
    }
    return sum;
}

static const char *main_caller(const struct tare_graph *graph, const struct tare_graph_row *callee)
{
    struct tare_ranking callers = {.room = 1};
    for (size_t i = 0; i < graph->tables[TARE_GRAPH_CALLS].count; i++) {
        const struct tare_graph_row *call = tare_graph_row(graph, TARE_GRAPH_CALLS, i);
        if (call->key.from != TARE_GRAPH_NONE &&
            tare_graph_row(graph, TARE_GRAPH_FUNCTIONS, call->key.function) == callee)
            tare_ranking_offer(&callers, call, (double)call->values[graph->counter_count]);
    }
    const struct tare_graph_row *call = callers.count ? callers.items[0] : NULL;
    return call ? tare_graph_name(graph, call->key.from) : "";
}

static void put_function(struct tare_document *document, const struct tare_graph *graph,
                         const struct tare_graph_row *row, enum tare_status status, double total)
{
    tare_table_text(document, tare_graph_text(graph, row->key.text));
    tare_table_text(document, tare_number((double)row->calls, TARE_UNIT_COUNT).text);
    tare_table_number(document, status, tare_number_count(row->values[0]));
    tare_table_text(document, tare_number_share((double)row->values[0], total).text);
    tare_table_text(document,
                    tare_number_share((double)row->values[graph->counter_count], total).text);
}

static void put_functions(struct tare_document *document, const struct tare_graph *graph,
                          enum tare_status status)
{
    struct tare_ranking ranking = {.room = tare_screen_rows(document, MOST_FUNCTIONS)};
    double total = rank(&ranking, graph, TARE_GRAPH_FUNCTIONS);
    tare_table_begin(document, "nrrrrN");
    tare_table_header(document, "function|calls|self||in all|main caller");
    for (size_t i = 0; i < ranking.count; i++) {
        tare_table_row(document);
        put_function(document, graph, ranking.items[i], status, total);
        tare_table_text(document, main_caller(graph, ranking.items[i]));
    }
    tare_table_end(document);
    tare_screen_note_rest(document, ranking.left_out, "smaller function");
}

static void rank_regions(struct tare_ranking *regions, const struct tare_scope *command)
{
    for (const struct tare_scope *scope = command->first_child; scope;) {
        struct tare_ranking unused = {.room = 1};
        if (scope->graph)
            tare_ranking_offer(regions, scope, rank(&unused, scope->graph, TARE_GRAPH_FUNCTIONS));
        if (scope->first_child) {
            scope = scope->first_child;
            continue;
        }
        while (!scope->next_sibling && scope->parent != command)
            scope = scope->parent;
        scope = scope->next_sibling;
    }
}

static void put_regions(struct tare_document *document, const struct tare_scope *command,
                        enum tare_status status)
{
    struct tare_ranking regions = {.room = tare_screen_rows(document, MOST_REGIONS)};
    rank_regions(&regions, command);
    if (regions.count == 0)
        return;
    tare_table_begin(document, "nnRrrR");
    tare_table_header(document, "in region|largest functions|calls|self||in all");
    for (size_t i = 0; i < regions.count; i++) {
        const struct tare_scope *region = regions.items[i];
        struct tare_ranking ranking = {.room = MOST_IN_REGION};
        double total = rank(&ranking, region->graph, TARE_GRAPH_FUNCTIONS);
        for (size_t j = 0; j < ranking.count; j++) {
            tare_table_row(document);
            tare_table_text(document, j ? "" : region->name);
            put_function(document, region->graph, ranking.items[j], status, total);
        }
    }
    tare_table_end(document);
    tare_screen_note_rest(document, regions.left_out, "smaller region");
}

static void put_lines(struct tare_document *document, const struct tare_graph *graph,
                      enum tare_status status)
{
    struct tare_ranking ranking = {.room = MOST_LINES}, functions = {.room = 1};
    double total = rank(&functions, graph, TARE_GRAPH_FUNCTIONS);
    rank(&ranking, graph, TARE_GRAPH_LINES);
    /* Where only libc has debug information, its lines would pass for the hottest. */
    if (ranking.count == 0 || ranking.weights[0] < total / 100)
        return;
    tare_table_begin(document, "nrrn");
    tare_table_header(document, "costliest lines|self||function");
    for (size_t i = 0; i < ranking.count; i++) {
        const struct tare_graph_row *row = ranking.items[i];
        const char *path = tare_graph_text(graph, row->key.text), *slash = strrchr(path, '/');
        tare_table_row(document);
        tare_table_cell(document, TARE_STYLE_PLAIN, "%s:%" PRIu32, slash ? slash + 1 : path,
                        row->key.line);
        tare_table_number(document, status, tare_number_count(row->values[0]));
        tare_table_text(document, tare_number_share((double)row->values[0], total).text);
        tare_table_text(document, tare_graph_name(graph, row->key.function));
    }
    tare_table_end(document);
}

/* The counter that its graph is ranked by, or NULL. */
static const struct tare_counter *graph_counter(const struct tare_scope *command)
{
    return tare_counter_find(command, tare_graph_text(command->graph, 0));
}

void tare_report_callers(struct tare_document *document, const struct tare_scope *command)
{
    const struct tare_counter *counter = graph_counter(command);
    if (!counter)
        return;
    tare_document_heading(document, "Functions by %s", counter->key);
    struct tare_label runs =
        tare_label("summed over %s; ", tare_number_of(command->count, "run").text);
    tare_document_note(document, "%s\"self\" is without callees, and \"in all\" with them",
                       command->count > 1 ? runs.text : "");
    put_functions(document, command->graph, counter->status);
}

void tare_report_caller_detail(struct tare_document *document, const struct tare_scope *command)
{
    const struct tare_counter *counter = graph_counter(command);
    if (!counter)
        return;
    TARE_IF_ROOM(document, "functions in regions", put_regions(document, command, counter->status));
    TARE_IF_ROOM(document, "lines", put_lines(document, command->graph, counter->status));
}
