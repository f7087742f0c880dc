/* Other ways to cut the same counts: by thread, by function and by interval. */
#include "analysis/audit/balance.h"
#include "base/ranking.h"
#include "model/graph.h"
#include "output/report/report.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_THREADS = 16, MOST_REGION_THREADS = 8, MOST_FUNCTIONS = 15, MOST_INTERVALS = 20 };
enum { MOST_BESIDE_GRAPH = 6 };
/* A blank line, the header and a last line; then a blank line and a note of two. */
enum { LINES_AROUND_RANKS = 6, LEAST_RANKED = 3 };

static struct tare_label thread_label(const struct tare_thread *thread)
{
    const char *name = thread->name ?: "";
    int64_t id = thread->tid != TARE_ABSENT ? thread->tid : thread->pid;
    if (thread->rank != TARE_ABSENT && thread->tid == thread->pid)
        return tare_label("rank %" PRId64, thread->rank);
    if (thread->tid == TARE_ABSENT && thread->count != TARE_ABSENT && *name)
        return tare_label("%.64s", name);
    if (id != TARE_ABSENT)
        return tare_label("%" PRId64 "%s%.64s", id, *name ? " " : "", name);
    if (thread->cpu != TARE_ABSENT)
        return tare_label("CPU %" PRId64, thread->cpu);
    return tare_label("%s", *name ? name : "others");
}

static const struct tare_counter *thread_measure(const struct tare_scope *scope)
{
    const struct tare_counter *leading =
        tare_thread_balance(scope).counter ?: tare_leading_counter(scope);
    if (leading && tare_row_value(&scope->threads[0].totals, leading) != TARE_ABSENT)
        return leading;
    TARE_FOR_EACH (counter, counter, scope)
        if (tare_row_value(&scope->threads[0].totals, counter) != TARE_ABSENT)
            return counter;
    return NULL;
}

void tare_report_threads(struct tare_document *document, const struct tare_scope *scope)
{
    const struct tare_counter *measure = scope->thread_count > 1 ? thread_measure(scope) : NULL;
    if (!measure)
        return;
    bool is_region = scope->kind == TARE_KIND_REGION, are_cpus = measure->covers == TARE_COVERS_CPU;
    struct tare_ranking ranking = {
        .room = tare_screen_rows(document, is_region ? MOST_REGION_THREADS : MOST_THREADS)};
    bool in_order = scope->thread_count <= ranking.room;
    for (const struct tare_thread *thread = scope->threads;
         thread < scope->threads + scope->thread_count; thread++)
        tare_ranking_offer(&ranking, thread,
                           in_order ? 0 : tare_real(tare_row_value(&thread->totals, measure)));

    struct tare_label title;
    snprintf(title.text, sizeof title.text, "%.64s%sby %s", is_region ? scope->name : "",
             is_region ? " " : "", are_cpus ? "CPU" : "thread");
    struct tare_grid *grid = tare_grid_new(document, title.text, "calls");
    if (!grid)
        return;
    for (size_t i = 0; i < ranking.count; i++) {
        const struct tare_thread *thread = ranking.items[i];
        const char *label = tare_profile_text(grid->scratch, thread_label(thread).text);
        tare_grid_add_line(grid, (struct tare_grid_line){label, 0,
                                                         is_region ? thread->count : TARE_ABSENT,
                                                         scope, &thread->totals});
    }
    tare_grid_add_counters(grid);
    tare_grid_put_first(document, grid);
    if (is_region)
        TARE_IF_UNLIMITED(document, "more counters", tare_grid_put_rest(document, grid));
    else
        tare_grid_put_rest(document, grid);
    tare_screen_note_rest(document, ranking.left_out, are_cpus ? "quieter CPU" : "smaller thread");
    tare_grid_free(grid);
}

static void put_ranks(struct tare_document *document, const struct tare_grid_line *line, int depth)
{
    struct tare_balance ranks = tare_rank_balance(line->scope);
    const double figures[] = {ranks.min, ranks.mean, ranks.max};
    tare_table_row(document);
    tare_table_cell(document, TARE_STYLE_PLAIN, "%*s%s", 2 * depth, "", line->label);
    tare_table_cell(document, TARE_STYLE_PLAIN, "%zu", ranks.count);
    for (size_t i = 0; i < TARE_COUNT_OF(figures); i++)
        tare_table_number(document, ranks.counter->status,
                          tare_number(figures[i], ranks.counter->unit));
    tare_table_cell(document, TARE_STYLE_PLAIN, "rank %" PRId64, ranks.slowest->rank);
}

void tare_report_ranks(struct tare_document *document, const struct tare_grid *regions)
{
    int room = tare_screen_room(document) - LINES_AROUND_RANKS;
    struct tare_ranking uneven = {.room = (size_t)fmin(fmax(room, LEAST_RANKED), TARE_MOST_ROWS)};
    bool in_order = regions->line_count <= uneven.room;
    const struct tare_counter *measure = NULL;
    for (const struct tare_grid_line *line = regions->lines;
         line < regions->lines + regions->line_count; line++) {
        struct tare_balance ranks = tare_rank_balance(line->scope);
        measure = measure ?: ranks.counter;
        if (ranks.counter && !strcmp(measure->key, ranks.counter->key))
            tare_ranking_offer(&uneven, line, in_order ? 0 : ranks.max - ranks.mean);
    }
    if (!measure)
        return;
    tare_table_begin(document, "nRrrrr");
    tare_table_header(document,
                      tare_label("%s by rank|ranks|min|mean|max|slowest", measure->event).text);
    for (size_t i = 0; i < uneven.count; i++) {
        const struct tare_grid_line *line = uneven.items[i];
        put_ranks(document, line, in_order ? line->depth : 0);
    }
    tare_table_end(document);
    tare_screen_note_rest(document, uneven.left_out, "more even region");
}

static const struct tare_graph *graph_above(const struct tare_scope *first)
{
    return first && first->parent ? first->parent->graph : NULL;
}

static void put_function_counters(struct tare_document *document, const struct tare_scope *first)
{
    const struct tare_graph *graph = graph_above(first);
    struct tare_ranking ranking = {
        .room = tare_screen_rows(document, graph ? MOST_BESIDE_GRAPH : MOST_FUNCTIONS)};
    for (const struct tare_scope *scope = first; scope; scope = scope->next_sibling) {
        const struct tare_counter *leading =
            scope->kind == TARE_KIND_FUNCTION ? tare_leading_counter(scope) : NULL;
        if (leading)
            tare_ranking_offer(&ranking, scope, (double)leading->total);
    }
    struct tare_grid *grid = ranking.count ? tare_grid_new(document, "function", "calls") : NULL;
    if (!grid)
        return;
    for (size_t i = 0; i < ranking.count; i++) {
        const struct tare_scope *scope = ranking.items[i];
        tare_grid_add_line(grid, (struct tare_grid_line){scope->name, 0, TARE_ABSENT, scope, NULL});
    }
    /* Misses say more about a function than the accesses that they come from. */
    static const struct {
        const char *event, *title;
    } misses[] = {{"branch-misses", "branch miss"},
                  {"L1-icache-load-misses", "L1i miss"},
                  {"L1-dcache-load-misses", "L1d miss"},
                  {"cache-misses", "LLC miss"}};
    const struct tare_scope *top = ranking.items[0];
    tare_grid_add_column(grid, tare_leading_counter(top)->key, TARE_GRID_TOTAL, NULL);
    for (size_t i = 0; i < TARE_COUNT_OF(misses); i++)
        TARE_FOR_EACH (counter, counter, top)
            if (strcmp(counter->event, misses[i].event) == 0)
                tare_grid_add_column(grid, counter->key, TARE_GRID_TOTAL, misses[i].title);
    tare_grid_add_counters(grid);

    struct tare_list phrase = {0};
    if (top->parent && top->parent->count > 1)
        tare_list_add(&phrase, "summed over %s", tare_number_of(top->parent->count, "run").text);
    tare_describe_coverage(&phrase, top);
    tare_document_heading(document, graph ? "Other events by function" : "Functions");
    tare_document_note(document, "%s, without their callees", tare_list_text(&phrase));
    tare_grid_put(document, grid);
    tare_screen_note_rest(document, ranking.left_out, "smaller function");
    tare_grid_free(grid);
}

void tare_report_functions(struct tare_document *document, const struct tare_scope *first)
{
    if (graph_above(first))
        tare_report_callers(document, first->parent);
    else
        put_function_counters(document, first);
}

void tare_report_function_detail(struct tare_document *document, const struct tare_scope *first)
{
    const struct tare_graph *graph = graph_above(first);
    if (graph)
        tare_report_caller_detail(document, first->parent);
    if (graph && graph->counter_count > 1)
        TARE_IF_ROOM(document, "other events by function", put_function_counters(document, first));
}

void tare_report_intervals(struct tare_document *document, const struct tare_scope *first)
{
    struct tare_grid *grid = NULL;
    size_t count = 0, most = tare_screen_rows(document, MOST_INTERVALS);
    for (const struct tare_scope *scope = first; scope; scope = scope->next_sibling) {
        if (scope->kind != TARE_KIND_INTERVAL || count++ >= most)
            continue;
        if (!grid && !(grid = tare_grid_new(document, "until", "")))
            return;
        const char *label =
            scope->end != TARE_ABSENT && scope->clock == TARE_UNIT_NS
                ? tare_profile_printf(grid->scratch, "%.3f s", (double)scope->end / 1e9)
                : scope->name;
        tare_grid_add_line(grid, (struct tare_grid_line){label, 0, TARE_ABSENT, scope, NULL});
    }
    if (!grid)
        return;
    tare_grid_add_counters(grid);
    tare_grid_add_metrics(grid);
    tare_document_heading(document, "Intervals");
    tare_grid_put(document, grid);
    tare_screen_note_rest(document, count - grid->line_count, "later interval");
    tare_grid_free(grid);
}
