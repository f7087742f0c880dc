/* How a profile's comparisons fall into tables, and which of them matter most. */
#include "output/comparison/view.h"

#include <stdlib.h>
#include <string.h>

static bool same_table(const struct tare_comparison *a, const struct tare_comparison *b)
{
    if (tare_is_top_command(a->scope) || tare_is_top_command(b->scope))
        return a->scope == b->scope;
    const struct tare_scope *top_a = tare_scope_top(a->scope), *top_b = tare_scope_top(b->scope);
    return a->scope->kind == b->scope->kind &&
           (top_a == top_b || (!tare_is_top_command(top_a) && !tare_is_top_command(top_b)));
}

struct tare_span tare_view_span_after(const struct tare_view *view, struct tare_span span)
{
    const struct tare_profile *profile = view->profile;
    size_t at = span.items ? (size_t)(span.items - profile->comparisons) + span.count : 0;
    if (at == profile->comparison_count)
        return (struct tare_span){0};
    span = (struct tare_span){profile->comparisons + at, 1};
    while (at + span.count < profile->comparison_count &&
           same_table(span.items[0], span.items[span.count]))
        span.count++;
    return span;
}

struct tare_span tare_span_of_counter(struct tare_span span)
{
    size_t count = 0;
    while (count < span.count && !strcmp(span.items[count]->counter, span.items[0]->counter))
        count++;
    return (struct tare_span){span.items, count};
}

const struct tare_comparison *tare_view_headline(const struct tare_view *view,
                                                 struct tare_span span)
{
    const struct tare_comparison *headline = NULL;
    int best = 0;
    for (size_t i = 0; i < span.count; i++) {
        const struct tare_counter *counter =
            tare_counter_find(span.items[i]->scope, span.items[i]->counter);
        if (counter && (!headline || tare_counter_rank(view->profile, counter) < best)) {
            headline = span.items[i];
            best = tare_counter_rank(view->profile, counter);
        }
    }
    return headline;
}

bool tare_view_is_scan(const struct tare_view *view)
{
    const struct tare_scope *last = view->profile->last_root;
    return !view->is_diff && last && tare_is_top_command(last) && last->details.parameter &&
           tare_view_number(view, last) > 2;
}

bool tare_view_has_variants(const struct tare_view *view)
{
    const struct tare_scope *first = view->profile->first_root;
    return !view->is_diff && first && first->kind == TARE_KIND_BENCHMARK;
}

bool tare_view_has_own_tables(const struct tare_view *view, const struct tare_scope *scope)
{
    return tare_is_top_command(scope) && !tare_has_benchmarks(scope) && !tare_view_is_scan(view);
}

const char *tare_statistic_of(const struct tare_comparison *comparison)
{
    if (comparison->details.of_medians && comparison->details.pairs > 1)
        return "median";
    bool repeated = comparison->scope->kind == TARE_KIND_BENCHMARK ||
                    tare_scope_runs(comparison->scope) > 1 ||
                    tare_scope_runs(comparison->baseline) > 1;
    return repeated ? "mean" : NULL;
}

static double contribution_of(const struct tare_comparison *comparison)
{
    return isfinite(comparison->details.contribution) ? comparison->details.contribution : 0;
}

void tare_view_rank(const struct tare_view *view, struct tare_span span,
                    bool (*accepts)(const struct tare_comparison *), struct tare_ranking *ranking)
{
    double *inside = calloc(view->profile->scope_count + 1, sizeof *inside); /* by id */
    if (!inside) {
        view->document->out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < span.count; i++)
        if (span.items[i]->scope->parent)
            inside[span.items[i]->scope->parent->id] += contribution_of(span.items[i]);
    for (size_t i = 0; i < span.count; i++) {
        const struct tare_comparison *comparison = span.items[i];
        double whole = contribution_of(comparison);
        /* The whole only breaks ties. */
        double size =
            fmin(fabs(whole - inside[comparison->scope->id]), fabs(whole)) + fabs(whole) / 1000;
        if (accepts(comparison))
            tare_ranking_offer(ranking, comparison,
                               tare_has_changed(comparison) ? size : -1 / (size + 1));
    }
    free(inside);
}
