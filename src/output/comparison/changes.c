/* Tables of changes: a command's counters, and the scopes inside it by their contribution. */
#include "analysis/compare/counters.h"
#include "base/ranking.h"
#include "output/comparison/view.h"

#include <string.h>

enum { MOST_ROWS = TARE_RANKING_ROOM, MOST_FURTHER_ROWS = 5, MOST_FURTHER_TABLES = 3 };

static const char *const kind_titles[] = {"Commands",   "Regions",     "Layers",  "Functions",
                                          "Operators",  "Engines",     "Records", "Intervals",
                                          "Benchmarks", "Other scopes"};

enum tare_style tare_verdict_style(enum tare_verdict verdict)
{
    return verdict == TARE_VERDICT_MORE   ? TARE_STYLE_BAD
           : verdict == TARE_VERDICT_LESS ? TARE_STYLE_GOOD
                                          : TARE_STYLE_PLAIN;
}

struct tare_label tare_interval_label(const struct tare_comparison *comparison)
{
    /* A single pair has a range of no width, which would look like certainty. */
    if (!isfinite(comparison->low) || !isfinite(comparison->high) || comparison->details.pairs == 1)
        return (struct tare_label){""};
    return tare_label("%s … %s", tare_percent_label(comparison->low).text,
                      tare_percent_label(comparison->high).text);
}

static const struct tare_counter *counter_of(const struct tare_comparison *comparison)
{
    return tare_counter_find(comparison->scope, comparison->counter);
}

static bool has_changed(const struct tare_comparison *comparison)
{
    return comparison->verdict == TARE_VERDICT_MORE || comparison->verdict == TARE_VERDICT_LESS;
}

static bool was_judged(const struct tare_comparison *comparison)
{
    return comparison->verdict != TARE_VERDICT_UNRESOLVED || isfinite(comparison->low) ||
           comparison->details.method;
}

static void value_cell(const struct tare_view *view, const struct tare_scope *scope,
                       const char *key, double value)
{
    const struct tare_counter *counter = tare_counter_find(scope, key);
    struct tare_document *document = view->document;
    if (!counter)
        tare_table_text(document, "");
    else
        tare_table_number(document, counter->status,
                          tare_view_value(view,
                                          isnan(value) ? tare_runs_of(scope, counter).mean : value,
                                          counter->unit));
}

static struct tare_label signed_number(double value, enum tare_unit unit)
{
    return tare_label("%s%s", value > 0 && isfinite(value) ? "+" : "",
                      tare_number(value, unit).text);
}

/* Before, after and the change; from a baseline of zero, that is a difference. */
static void change_cells(const struct tare_view *view, const struct tare_comparison *comparison)
{
    struct tare_document *document = view->document;
    const struct tare_comparison_details *details = &comparison->details;
    const struct tare_counter *counter = counter_of(comparison);
    const char *baseline_key = details->baseline_counter ?: comparison->counter;
    value_cell(view, comparison->baseline, baseline_key, details->before);
    value_cell(view, comparison->scope, comparison->counter, details->after);
    struct tare_label change = tare_percent_label(comparison->change_percent);
    if (!*change.text && counter)
        change = signed_number(details->difference, counter->unit);
    tare_table_cell(document, tare_verdict_style(comparison->verdict), "%s", change.text);
}

void tare_view_verdict_cell(struct tare_document *document,
                            const struct tare_comparison *comparison)
{
    enum tare_style style = tare_verdict_style(comparison->verdict);
    tare_table_cell(document, style == TARE_STYLE_PLAIN ? TARE_STYLE_FAINT : style, "%s",
                    was_judged(comparison) ? tare_verdict_names[comparison->verdict] : "");
}

static void value_titles(const struct tare_view *view, const struct tare_comparison *comparison,
                         const char *first)
{
    tare_table_header(view->document, first);
    int before = tare_view_number(view, tare_scope_top(comparison->baseline));
    int after = tare_view_number(view, tare_scope_top(comparison->scope));
    tare_table_header(view->document, view->is_diff
                                          ? "before|after"
                                          : tare_label("in %d|in %d", before, after).text);
}

/* It changed, and the counter that it is a part or a twin of does not say so already. */
static bool is_news(struct tare_span span, const struct tare_comparison *minor,
                    const struct tare_counter *counter)
{
    const char *whole = counter->unit == TARE_UNIT_NS ? "cpu-time" : counter->event;
    if (counter->source == TARE_SOURCE_SIMULATOR)
        return false;
    for (size_t i = 0; i < span.count; i++)
        if (span.items[i] != minor && span.items[i]->verdict == minor->verdict &&
            strcmp(span.items[i]->counter, whole) == 0)
            return false;
    return has_changed(minor);
}

/* Paired runs give medians, but a count that is often zero gives means. */
static bool has_medians(struct tare_span span)
{
    for (size_t i = 0; i < span.count; i++)
        if (span.items[i]->details.of_medians && span.items[i]->details.pairs > 1)
            return true;
    return false;
}

static struct tare_label row_label(const struct tare_comparison *comparison, const char *name,
                                   bool among_medians)
{
    return tare_label("%s%s", name,
                      among_medians && !comparison->details.of_medians ? " (mean)" : "");
}

void tare_view_command_changes(const struct tare_view *view, struct tare_span span)
{
    struct tare_document *document = view->document;
    const struct tare_scope *scope = span.items[0]->scope, *baseline = span.items[0]->baseline;
    if (!view->is_diff)
        tare_document_heading(document, "Change from %d to %d", tare_view_number(view, baseline),
                              tare_view_number(view, scope));
    else if (strcmp(scope->name, baseline->name) == 0)
        tare_document_heading(document, "%s", scope->name);
    else
        tare_document_heading(document, "%s → %s", baseline->name, scope->name);

    tare_table_begin(document, "nrrrrl");
    value_titles(view, span.items[0], has_medians(span) ? "median run" : "counter");
    tare_table_header(document, "change|interval|verdict");
    for (size_t i = 0; i < span.count; i++) {
        const struct tare_comparison *comparison = span.items[i];
        const struct tare_counter *counter = counter_of(comparison);
        if (counter && tare_view_is_minor(view, scope, counter) &&
            !is_news(span, comparison, counter))
            continue;
        tare_table_row(document);
        tare_table_text(document,
                        row_label(comparison, comparison->counter, has_medians(span)).text);
        change_cells(view, comparison);
        tare_table_text(document, tare_interval_label(comparison).text);
        tare_view_verdict_cell(document, comparison);
    }
    tare_table_end(document);
}

static void benchmark_row(const struct tare_view *view, const struct tare_comparison *comparison,
                          const char *name)
{
    bool paired = comparison->details.pairs > 1 && comparison->details.method != TARE_METHOD_RANGE;
    tare_table_row(view->document);
    tare_table_text(view->document, row_label(comparison, name, paired).text);
    change_cells(view, comparison);
    tare_table_text(view->document, tare_interval_label(comparison).text);
    tare_view_verdict_cell(view->document, comparison);
}

bool tare_view_leads(const struct tare_view *view, const struct tare_comparison *comparison)
{
    return counter_of(comparison) == tare_scope_lead(view->profile, comparison->scope);
}

/* A benchmark's other counters follow it if they changed. Simulated ones move with any edit. */
void tare_view_benchmark_changes(const struct tare_view *view, struct tare_span span)
{
    struct tare_document *document = view->document;
    size_t rows = 0, left_out = 0;
    for (size_t i = 0; i < span.count; i++)
        rows += tare_view_leads(view, span.items[i]);
    const struct tare_counter *lead = tare_scope_lead(view->profile, span.items[0]->scope);
    tare_document_heading(document, "%s of an iteration", lead ? lead->key : "The counters");
    tare_table_begin(document, "nrrrRl");
    value_titles(view, span.items[0], "benchmark");
    tare_table_header(document, "change|interval|verdict");
    for (size_t i = 0; i < span.count; i++) {
        const struct tare_comparison *comparison = span.items[i];
        if (!tare_view_leads(view, comparison))
            continue;
        if (rows > MOST_ROWS && comparison->verdict == TARE_VERDICT_SAME) {
            left_out++;
            continue;
        }
        benchmark_row(view, comparison, comparison->scope->name);
        for (size_t j = 0; j < span.count; j++) {
            const struct tare_comparison *other = span.items[j];
            const struct tare_counter *counter = counter_of(other);
            if (other != comparison && other->scope == comparison->scope && has_changed(other) &&
                counter && !tare_view_is_minor(view, other->scope, counter) &&
                (counter->source != TARE_SOURCE_SIMULATOR || view->profile->details.events))
                benchmark_row(view, other, tare_label("  %s", other->counter).text);
        }
    }
    tare_table_end(document);
    if (left_out)
        tare_document_note(document, "And %zu that are the same, in JSON and HTML.", left_out);
}

static bool calls_differ(const struct tare_comparison *comparison)
{
    double before = tare_scope_calls_per_run(comparison->baseline);
    return comparison->scope->kind == TARE_KIND_REGION &&
           fabs(tare_scope_calls_per_run(comparison->scope) - before) > before / 100;
}

static void calls_row(struct tare_document *document, const struct tare_comparison *comparison)
{
    double before = tare_scope_calls_per_run(comparison->baseline);
    double after = tare_scope_calls_per_run(comparison->scope);
    tare_table_row(document);
    tare_table_cell(document, TARE_STYLE_FAINT, "  calls");
    tare_table_text(document, tare_number(before, TARE_UNIT_COUNT).text);
    tare_table_text(document, tare_number(after, TARE_UNIT_COUNT).text);
    tare_table_text(document, tare_percent_label(100 * (after / before - 1)).text);
}

static void inner_row(const struct tare_view *view, const struct tare_comparison *comparison,
                      bool among_medians)
{
    struct tare_document *document = view->document;
    const struct tare_counter *counter = counter_of(comparison);
    double margin = fmax(comparison->high - comparison->change_percent,
                         comparison->change_percent - comparison->low);
    tare_table_row(document);
    tare_table_text(
        document,
        row_label(comparison, tare_scope_label(comparison->scope).text, among_medians).text);
    change_cells(view, comparison);
    if (margin > 0 && margin < 900)
        tare_table_text(document, tare_percent_label(margin).text + 1);
    else
        tare_table_text(document, margin >= 900 ? "wide" : "");
    enum tare_unit unit = counter ? counter->unit : TARE_UNIT_COUNT;
    tare_table_text(document, signed_number(comparison->details.contribution, unit).text);
    tare_view_verdict_cell(document, comparison);
    if (calls_differ(comparison))
        calls_row(document, comparison);
}

/* The first table of a kind lists all that moved, and the rest too if they are a few regions or
 * layers. Further ones list what is known to have changed. */
static bool is_listed(const struct tare_comparison *comparison, bool is_first, size_t rows)
{
    enum tare_kind kind = comparison->scope->kind;
    bool moved = comparison->details.difference != 0;
    if (is_first)
        return moved || calls_differ(comparison) ||
               (rows <= MOST_ROWS && (kind == TARE_KIND_REGION || kind == TARE_KIND_LAYER));
    /* Without a verdict, only what cannot be noise: bytes moved, and work done. */
    const struct tare_counter *counter = counter_of(comparison);
    bool steady = counter &&
                  (counter->unit == TARE_UNIT_BYTES || strcmp(counter->event, "instructions") == 0);
    return has_changed(comparison) || (!was_judged(comparison) && moved && steady);
}

/* Beside a function that gained a million misses, one that gained three is not worth a row. */
static bool is_dwarfed(const struct tare_comparison *comparison,
                       const struct tare_comparison *largest)
{
    return comparison->scope->kind == TARE_KIND_FUNCTION &&
           fabs(comparison->details.contribution) < fabs(largest->details.contribution) / 100;
}

static bool inner_table(const struct tare_view *view, struct tare_span span, bool is_first)
{
    struct tare_document *document = view->document;
    const struct tare_comparison *first = span.items[0];
    enum tare_kind kind = first->scope->kind;
    size_t most = is_first ? MOST_ROWS : MOST_FURTHER_ROWS, shown = 0, left_out = 0;
    bool medians = has_medians(span);
    for (size_t i = 0; i < span.count; i++) {
        if (!is_listed(span.items[i], is_first, span.count))
            continue;
        if (shown == most || is_dwarfed(span.items[i], first)) {
            left_out++;
            continue;
        }
        if (shown++ == 0) {
            tare_document_heading(document, "%s by %s%s%s", kind_titles[kind], first->counter,
                                  kind == TARE_KIND_REGION ? ", mean of a call" : "",
                                  medians ? ", in the median run" : "");
            tare_table_begin(document, "nrrrrrl");
            value_titles(view, first, tare_scope_kind_name(first->scope));
            tare_table_header(document, "change|±|in all|verdict");
        }
        inner_row(view, span.items[i], medians);
    }
    if (shown)
        tare_table_end(document);
    else if (is_first)
        tare_document_paragraph(document, TARE_STYLE_FAINT, "No %s's %s changed.",
                                tare_scope_kind_name(first->scope), first->counter);
    if (shown && left_out)
        tare_document_note(document, "And %zu with less effect, in JSON and HTML.", left_out);
    return shown > 0;
}

static size_t same_counter(struct tare_span span)
{
    size_t count = 1;
    while (count < span.count && !strcmp(span.items[count]->counter, span.items[0]->counter))
        count++;
    return count;
}

/* By how many percent the whole command's counter is known to have changed. */
static double change_of_whole(struct tare_span of_command, const char *key)
{
    for (size_t i = 0; i < of_command.count; i++)
        if (strcmp(of_command.items[i]->counter, key) == 0 && has_changed(of_command.items[i]))
            return fmin(fabs(of_command.items[i]->change_percent), 1e18);
    return 0;
}

void tare_view_inner_changes(const struct tare_view *view, struct tare_span span,
                             struct tare_span of_command)
{
    int further = 0;
    for (size_t at = 0, count; at < span.count && further < MOST_FURTHER_TABLES; at += count) {
        count = same_counter((struct tare_span){span.items + at, span.count - at});
        struct tare_span table = {span.items + at, count};
        enum tare_kind kind = table.items[0]->scope->kind;
        /* Some function's misses move with any edit. */
        bool matters = kind == TARE_KIND_FUNCTION
                           ? change_of_whole(of_command, table.items[0]->counter) > 0
                           : kind == TARE_KIND_REGION || kind == TARE_KIND_LAYER;
        const struct tare_counter *counter = counter_of(table.items[0]);
        if (at == 0)
            inner_table(view, table, true);
        else if (matters && !(counter && tare_view_is_minor(view, table.items[0]->scope, counter)))
            further += inner_table(view, table, false);
    }
}

static double size_of(const struct tare_scope *scope, const struct tare_counter *lead)
{
    if (lead && scope->kind == TARE_KIND_BENCHMARK)
        return tare_typical(scope, lead);
    return lead ? tare_real(lead->total) / tare_scope_runs(scope) : NAN;
}

static void unmatched_row(const struct tare_view *view, const struct tare_scope *scope)
{
    const struct tare_counter *lead = tare_scope_lead(view->profile, scope);
    struct tare_document *document = view->document;
    tare_table_row(document);
    if (view->is_diff)
        tare_table_text(document, tare_match_names[scope->details.match]);
    else
        tare_table_cell(document, TARE_STYLE_PLAIN, "only in %d",
                        tare_view_number(view, tare_scope_top(scope)));
    tare_table_text(document, tare_scope_kind_name(scope));
    tare_table_text(document, tare_scope_label(scope).text);
    double calls = scope->kind == TARE_KIND_REGION ? tare_scope_calls_per_run(scope) : NAN;
    tare_table_text(document, tare_number(calls, TARE_UNIT_COUNT).text);
    if (lead) {
        tare_table_number(document, lead->status, tare_number(size_of(scope, lead), lead->unit));
        tare_table_text(document, lead->key);
    }
}

void tare_view_unmatched(const struct tare_view *view)
{
    const struct tare_profile *profile = view->profile;
    struct tare_document *document = view->document;
    struct tare_ranking largest = {.room = MOST_ROWS};
    TARE_FOR_EACH (scope, scope, profile)
        if (scope->details.match)
            tare_ranking_offer(&largest, scope, size_of(scope, tare_scope_lead(profile, scope)));
    if (largest.count == 0)
        return;
    tare_document_heading(document, "Added and removed");
    tare_table_begin(document, "llnrrl");
    tare_table_header(document, "change|kind|name|calls|in all|counter");
    for (size_t i = 0; i < largest.count; i++)
        unmatched_row(view, largest.items[i]);
    tare_table_end(document);
    if (largest.left_out)
        tare_document_note(document, "And %zu smaller ones, which JSON and HTML list.",
                           largest.left_out);
}
