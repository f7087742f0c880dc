/* Other ways to cut the same counts: by thread, by function and by interval. */
#include "analysis/audit/balance.h"
#include "base/ranking.h"
#include "model/graph.h"
#include "output/report/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 16, MOST_REGION_THREADS = 8, MOST_FUNCTIONS = 15, MOST_INTERVALS = 40 };
enum { MOST_BESIDE_GRAPH = 6 };

static void note_rest(struct tare_document *document, size_t rest, const char *noun,
                      const char *where)
{
    if (rest)
        tare_document_note(document, "and %s in %s", tare_number_of((int64_t)rest, noun).text,
                           where);
}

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
    struct tare_ranking ranking = {.room = is_region ? MOST_REGION_THREADS : MOST_THREADS};
    bool in_order = scope->thread_count <= ranking.room;
    for (const struct tare_thread *thread = scope->threads;
         thread < scope->threads + scope->thread_count; thread++)
        tare_ranking_offer(&ranking, thread,
                           in_order ? 0 : tare_real(tare_row_value(&thread->totals, measure)));

    struct tare_label title, labels[MOST_THREADS];
    snprintf(title.text, sizeof title.text, "%.64s%sby %s", is_region ? scope->name : "",
             is_region ? " " : "", are_cpus ? "CPU" : "thread");
    struct tare_grid *grid = tare_grid_new(document, title.text, "calls");
    if (!grid)
        return;
    for (size_t i = 0; i < ranking.count; i++) {
        const struct tare_thread *thread = ranking.items[i];
        labels[i] = thread_label(thread);
        tare_grid_add_line(grid, (struct tare_grid_line){labels[i].text, 0,
                                                         is_region ? thread->count : TARE_ABSENT,
                                                         scope, &thread->totals});
    }
    tare_grid_add_counters(grid, false);
    tare_grid_put(document, grid, is_region ? 0 : 3);
    note_rest(document, ranking.left_out, are_cpus ? "quieter CPU" : "smaller thread", "JSON");
    free(grid);
}

bool tare_report_ranks(struct tare_document *document, const struct tare_grid *regions)
{
    const struct tare_counter *measure = NULL;
    for (const struct tare_grid_line *line = regions->lines;
         line < regions->lines + regions->line_count; line++) {
        struct tare_balance ranks =
            line->scope ? tare_rank_balance(line->scope) : (struct tare_balance){0};
        if (!ranks.counter || (measure && strcmp(measure->key, ranks.counter->key) != 0))
            continue;
        if (!measure) {
            tare_table_begin(document, "nrrrrr");
            tare_table_header(
                document,
                tare_label("%s by rank|ranks|min|mean|max|slowest", ranks.counter->event).text);
        }
        measure = ranks.counter;
        tare_table_row(document);
        tare_table_cell(document, TARE_STYLE_PLAIN, "%*s%s", 2 * line->depth, "", line->label);
        tare_table_cell(document, TARE_STYLE_PLAIN, "%zu", ranks.count);
        const double figures[] = {ranks.min, ranks.mean, ranks.max};
        for (size_t i = 0; i < TARE_COUNT_OF(figures); i++)
            tare_table_number(document, measure->status, tare_number(figures[i], measure->unit));
        tare_table_cell(document, TARE_STYLE_PLAIN, "rank %" PRId64, ranks.slowest->rank);
    }
    if (measure)
        tare_table_end(document);
    return measure;
}

void tare_report_functions(struct tare_document *document, const struct tare_scope *first)
{
    const struct tare_graph *graph = first && first->parent ? first->parent->graph : NULL;
    if (graph)
        tare_report_callers(document, first->parent);
    if (graph && graph->counter_count == 1)
        return;
    struct tare_ranking ranking = {.room = graph ? MOST_BESIDE_GRAPH : MOST_FUNCTIONS};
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
    tare_grid_add_counters(grid, false);

    struct tare_list phrase = {0};
    tare_describe_coverage(&phrase, top);
    tare_document_heading(document, graph ? "Other events by function" : "Functions");
    tare_document_note(document, "%s, without their callees", tare_list_text(&phrase));
    tare_grid_put(document, grid, 0);
    note_rest(document, ranking.left_out, "smaller function", "CSV and JSON");
    free(grid);
}

void tare_report_intervals(struct tare_document *document, const struct tare_scope *first)
{
    struct tare_label labels[MOST_INTERVALS];
    struct tare_grid *grid = NULL;
    size_t count = 0;
    for (const struct tare_scope *scope = first; scope; scope = scope->next_sibling) {
        if (scope->kind != TARE_KIND_INTERVAL || count++ >= MOST_INTERVALS)
            continue;
        if (!grid && !(grid = tare_grid_new(document, "until", "")))
            return;
        struct tare_label *label = &labels[count - 1];
        if (scope->end != TARE_ABSENT && scope->clock == TARE_UNIT_NS)
            snprintf(label->text, sizeof label->text, "%.3f s", (double)scope->end / 1e9);
        else
            snprintf(label->text, sizeof label->text, "%s", scope->name);
        tare_grid_add_line(grid, (struct tare_grid_line){label->text, 0, TARE_ABSENT, scope, NULL});
    }
    if (!grid)
        return;
    tare_grid_add_counters(grid, false);
    tare_grid_add_metrics(grid);
    tare_document_heading(document, "Intervals");
    tare_grid_put(document, grid, 2);
    note_rest(document, count - grid->line_count, "later interval", "CSV and JSON");
    free(grid);
}
