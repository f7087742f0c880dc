/* The few changes that a pull request's comment shows before it folds the rest. */
#include "output/comparison/view.h"

static void put_row(const struct tare_view *view, const struct tare_comparison *comparison)
{
    const struct tare_scope *scope = comparison->scope;
    const char *statistic = tare_statistic_of(comparison);
    bool is_region = scope->kind == TARE_KIND_REGION;
    tare_table_row(view->document);
    const struct tare_scope *top = tare_scope_top(scope);
    if (!view->is_diff && scope != top && tare_is_top_command(top) &&
        tare_view_number(view, view->profile->last_root) > 2)
        tare_table_cell(view->document, TARE_STYLE_PLAIN, "%s: %s", top->name,
                        tare_scope_label(scope).text);
    else
        tare_table_text(view->document, tare_scope_label(scope).text);
    tare_table_cell(view->document, TARE_STYLE_PLAIN, "%s%s%s%s%s", comparison->counter,
                    tare_waits_mark(comparison), is_region ? ", mean call" : "",
                    statistic ? ", " : "",
                    statistic ? tare_label("%s %s", statistic,
                                           scope->kind == TARE_KIND_BENCHMARK ? "iteration" : "run")
                                    .text
                              : "");
    tare_view_change_cells(view, comparison);
}

/* Commands and benchmarks are wholes, so they go by their percentages. */
static void offer_wholes(const struct tare_view *view, struct tare_span span,
                         struct tare_ranking *wholes)
{
    for (size_t i = 0; i < span.count; i++) {
        const struct tare_comparison *comparison = span.items[i];
        const struct tare_counter *counter =
            tare_counter_find(comparison->scope, comparison->counter);
        bool leads = tare_view_leads(view, comparison);
        double size = fmin(fabs(comparison->change_percent), 1e6);
        if (leads && tare_view_has_own_tables(view, comparison->scope))
            tare_ranking_offer(wholes, comparison, INFINITY);
        else if (tare_may_be_news(comparison) && counter &&
                 !tare_view_is_minor(view, comparison->scope, counter))
            tare_ranking_offer(wholes, comparison, leads ? size : -1 / (size + 1));
    }
}

void tare_view_largest_changes(const struct tare_view *view, size_t most)
{
    struct tare_ranking wholes = {.room = most}, parts = {.room = most};
    bool follows_command = true;
    TARE_FOR_EACH_SPAN(span, view)
    {
        const struct tare_scope *scope = span.items[0]->scope;
        if (scope->kind == TARE_KIND_BENCHMARK ||
            (tare_is_top_command(scope) && !tare_has_benchmarks(scope)))
            offer_wholes(view, span, &wholes);
        else if (follows_command && !tare_is_top_command(scope))
            tare_view_rank(view, tare_span_of_counter(span), tare_may_be_news, &parts);
        follows_command = tare_is_top_command(scope);
    }
    /* The leading counters, then the parts, then the other counters. */
    size_t leading = 0;
    while (leading < wholes.count && wholes.weights[leading] >= 0)
        leading++;
    tare_table_begin(view->document, "nlrrrrl");
    tare_table_header(view->document,
                      "largest changes|counter|before|after|change|interval|verdict");
    size_t rows = 0;
    for (; rows < leading; rows++)
        put_row(view, wholes.items[rows]);
    for (size_t i = 0; i < parts.count && rows < most; i++, rows++)
        put_row(view, parts.items[i]);
    for (size_t i = leading; i < wholes.count && rows < most; i++, rows++)
        put_row(view, wholes.items[i]);
    tare_table_end(view->document);
}
