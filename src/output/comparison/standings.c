/* Many rivals in one table, a row each: benchmarks, or the commands of a scan. */
#include "analysis/compare/counters.h"
#include "output/comparison/view.h"

#include <string.h>

enum { MOST_COLUMNS = 24 };
/* A mean this far from its median has something to tell. */
#define SKEW 0.1

static const struct tare_comparison *comparison_of(const struct tare_profile *profile,
                                                   const struct tare_scope *scope, const char *key)
{
    TARE_FOR_EACH (comparison, comparison, profile)
        if (comparison->scope == scope && strcmp(comparison->counter, key) == 0)
            return comparison;
    return NULL;
}

/* Simulated counts are exact, and a single instruction may be what someone is after. */
static void figure_cell(const struct tare_view *view, const struct tare_counter *counter,
                        double value)
{
    bool exact = counter->source == TARE_SOURCE_SIMULATOR && value == rint(value);
    tare_table_number(view->document, counter->status,
                      exact ? tare_number_exact(tare_whole(value), counter->unit)
                            : tare_view_value(view, value, counter->unit));
}

static const struct tare_counter *first_lead(const struct tare_profile *profile,
                                             enum tare_kind kind)
{
    TARE_FOR_EACH (scope, scope, profile)
        if (scope->kind == kind && tare_scope_lead(profile, scope))
            return tare_scope_lead(profile, scope);
    return NULL;
}

static void name_cell(const struct tare_view *view, const struct tare_scope *scope)
{
    const struct tare_scope *numbered = scope->kind == TARE_KIND_COMMAND ? scope : scope->parent;
    tare_table_row(view->document);
    if (numbered && view->profile->first_root != view->profile->last_root)
        tare_table_cell(view->document, TARE_STYLE_PLAIN, "%d: %s",
                        tare_view_number(view, numbered), scope->name);
    else
        tare_table_text(view->document, scope->name);
}

static void lead_row(const struct tare_view *view, const struct tare_scope *scope, const char *key)
{
    struct tare_document *document = view->document;
    const struct tare_counter *counter = tare_counter_find(scope, key);
    name_cell(view, scope);
    if (!tare_counter_has_number(counter))
        return;
    double typical = tare_typical(scope, counter), mean = tare_runs_of(scope, counter).mean;
    figure_cell(view, counter, typical);
    figure_cell(view, counter, fabs(mean - typical) > SKEW * fmax(typical, 1) ? mean : NAN);
    const struct tare_comparison *comparison = comparison_of(view->profile, scope, key);
    if (!comparison)
        return;
    tare_table_text(document,
                    scope->kind == TARE_KIND_COMMAND
                        ? tare_label("%d", tare_view_number(view, comparison->baseline)).text
                        : "");
    bool of_means = comparison->details.pairs > 1 && !comparison->details.of_medians;
    struct tare_label change = tare_percent_label(comparison->change_percent);
    tare_table_cell(document, tare_verdict_style(comparison->verdict), "%s%s",
                    of_means && *change.text ? "mean " : "", change.text);
    tare_table_text(document, tare_interval_label(comparison).text);
    tare_view_verdict_cell(document, comparison);
}

/* Counters that moved and say something new, and then metrics. Gives how many are counters. */
static size_t choose_columns(const struct tare_view *view, enum tare_kind kind, const char *lead,
                             const char **keys)
{
    size_t count = 0;
    TARE_FOR_EACH (scope, scope, view->profile)
        TARE_FOR_EACH (counter, counter, scope)
            if (scope->kind == kind && count < MOST_COLUMNS && strcmp(counter->key, lead) != 0 &&
                tare_counter_has_number(counter) && tare_name_index(keys, counter->key) < 0 &&
                (view->profile->details.events || (tare_typical(scope, counter) >= 0.001 &&
                                                   !tare_view_is_minor(view, scope, counter))))
                keys[count++] = counter->key;
    size_t counters = count;
    TARE_FOR_EACH (scope, scope, view->profile)
        TARE_FOR_EACH (metric, metric, scope)
            if (scope->kind == kind && count < MOST_COLUMNS && isfinite(metric->value) &&
                (metric->details.asked || !metric->beside || !strcmp(metric->key, "ipc")) &&
                tare_name_index(keys, metric->key) < 0)
                keys[count++] = metric->key;
    return counters;
}

void tare_view_other_standings(const struct tare_view *view, enum tare_kind kind)
{
    const struct tare_counter *lead = first_lead(view->profile, kind);
    struct tare_document *document = view->document;
    const char *keys[MOST_COLUMNS + 1] = {0};
    size_t counters = lead ? choose_columns(view, kind, lead->key, keys) : 0;
    if (!keys[0])
        return;
    tare_table_begin(document, "nrRRRRRRRRRRRRRRRRRRRRRRR");
    tare_table_cell(document, TARE_STYLE_FAINT, "%s %s", tare_typical_name(lead),
                    kind == TARE_KIND_COMMAND ? "run" : "iteration");
    for (size_t i = 0; keys[i]; i++)
        tare_table_cell(document, TARE_STYLE_FAINT, "%s", keys[i]);
    TARE_FOR_EACH (scope, scope, view->profile) {
        if (scope->kind != kind)
            continue;
        name_cell(view, scope);
        for (size_t i = 0; keys[i]; i++) {
            const struct tare_counter *counter = tare_counter_find(scope, keys[i]);
            const struct tare_metric *metric = tare_metric_find(scope, keys[i]);
            if (i < counters && tare_counter_has_number(counter))
                figure_cell(view, counter, tare_typical(scope, counter));
            else if (i >= counters && metric)
                tare_table_number(document, metric->status,
                                  tare_number_ratio(metric->value, metric->unit ?: ""));
            else
                tare_table_text(document, "");
        }
    }
    tare_table_end(document);
}

void tare_view_standings(const struct tare_view *view, enum tare_kind kind)
{
    struct tare_document *document = view->document;
    const struct tare_counter *lead = first_lead(view->profile, kind);
    bool commands = kind == TARE_KIND_COMMAND;
    const char *key = lead ? lead->key : "";
    if (commands)
        tare_document_heading(document, "%s of a run (%s each)", key,
                              tare_number_of(view->profile->first_root->count, "run").text);
    else
        tare_document_heading(document, "%s of an iteration", lead ? key : "The counters");
    tare_table_begin(document, "nrRrrRl");
    tare_table_header(document, commands ? "command" : "benchmark");
    tare_table_header(document, lead ? tare_typical_name(lead) : "");
    tare_table_header(document, "mean|from|change|interval|verdict");
    TARE_FOR_EACH (scope, scope, view->profile)
        if (scope->kind == kind)
            lead_row(view, scope, key);
    tare_table_end(document);
}

void tare_section_benchmarks(struct tare_document *document, const struct tare_profile *profile)
{
    struct tare_view view = tare_view_of(document, profile);
    if (!tare_profile_has_benchmarks(profile))
        return;
    tare_view_standings(&view, TARE_KIND_BENCHMARK);
    tare_view_growth(&view);
    tare_section_caveats(document, profile);
}

void tare_section_benchmark_detail(struct tare_document *document,
                                   const struct tare_profile *profile)
{
    struct tare_view view = tare_view_of(document, profile);
    TARE_IF_ROOM(document, "more counters", tare_view_other_standings(&view, TARE_KIND_BENCHMARK));
}
