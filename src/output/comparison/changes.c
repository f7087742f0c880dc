/* Tables of changes: a command's counters, and the scopes inside it by their contribution. */
#include "analysis/compare/counters.h"
#include "base/ranking.h"
#include "output/comparison/view.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ON_SCREEN = 13, MOST_ROWS = 20, MOST_FURTHER_ROWS = 5, MOST_FURTHER_TABLES = 3 };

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

static size_t most_rows(const struct tare_view *view)
{
    return tare_screen_is_limited(view->document) ? MOST_ON_SCREEN
                                                  : tare_screen_rows(view->document, MOST_ROWS);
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
                    tare_was_judged(comparison) ? tare_verdict_names[comparison->verdict] : "");
}

void tare_view_change_cells(const struct tare_view *view, const struct tare_comparison *comparison)
{
    change_cells(view, comparison);
    tare_table_text(view->document, tare_interval_label(comparison).text);
    tare_view_verdict_cell(view->document, comparison);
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
    return tare_has_changed(minor);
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
    return tare_label("%s%s%s", name, tare_waits_mark(comparison),
                      among_medians && !comparison->details.of_medians ? " (mean)" : "");
}

/* " (a commit, 2 failed)", or "". */
static struct tare_label remarks_on(const struct tare_scope *command)
{
    struct tare_list remarks = {0};
    if (*tare_view_commit(command))
        tare_list_add(&remarks, "%.10s", tare_view_commit(command));
    if (command->details.failed_runs > 0)
        tare_list_add(&remarks, "%s failed", tare_number_count(command->details.failed_runs).text);
    return remarks.count ? tare_label(" (%s)", tare_list_text(&remarks)) : tare_label("%s", "");
}

static void command_heading(const struct tare_view *view, const struct tare_comparison *first)
{
    const struct tare_scope *scope = first->scope, *baseline = first->baseline;
    if (!view->is_diff)
        tare_document_heading(view->document, "%d: %s%s → %d: %s%s",
                              tare_view_number(view, baseline), baseline->name,
                              remarks_on(baseline).text, tare_view_number(view, scope), scope->name,
                              remarks_on(scope).text);
    else if (strcmp(scope->name, baseline->name) == 0)
        tare_document_heading(view->document, "%s", scope->name);
    else
        tare_document_heading(view->document, "%s → %s", baseline->name, scope->name);
}

static int by_place(const void *left, const void *right)
{
    const void *a = *(const void *const *)left, *b = *(const void *const *)right;
    return (a > b) - (a < b);
}

/* Ranks places in `span`: the leading counter, those that changed, and then the others. Leaves the
 * chosen in their order, and gives how many that changed are not among them. */
static size_t choose_counters(const struct tare_view *view, struct tare_span span,
                              struct tare_ranking *chosen)
{
    size_t changed = 0;
    for (size_t i = 0; i < span.count; i++) {
        const struct tare_comparison *comparison = span.items[i];
        const struct tare_counter *counter = counter_of(comparison);
        if (view->document->brief && counter &&
            tare_view_is_minor(view, comparison->scope, counter) &&
            !is_news(span, comparison, counter)) {
            tare_screen_omit(view->document, "minor counters");
            continue;
        }
        changed += tare_has_changed(comparison);
        tare_ranking_offer(chosen, &span.items[i],
                           tare_view_leads(view, comparison) ? 2 : tare_has_changed(comparison));
    }
    for (size_t i = 0; i < chosen->count; i++)
        changed -= tare_has_changed(*(struct tare_comparison *const *)chosen->items[i]);
    qsort(chosen->items, chosen->count, sizeof *chosen->items, by_place);
    return changed;
}

void tare_view_command_changes(const struct tare_view *view, struct tare_span span, size_t most)
{
    struct tare_document *document = view->document;
    bool is_cut = tare_screen_is_limited(document) && !view->profile->details.events;
    struct tare_ranking chosen = {.room = is_cut ? most : TARE_MOST_ROWS};
    size_t changed_unshown = choose_counters(view, span, &chosen);
    bool medians = has_medians(span);
    command_heading(view, span.items[0]);
    tare_table_begin(document, "nrrrRl");
    value_titles(view, span.items[0],
                 medians                            ? "median run"
                 : tare_statistic_of(span.items[0]) ? "mean run"
                                                    : "counter");
    tare_table_header(document, "change|interval|verdict");
    for (size_t i = 0; i < chosen.count; i++) {
        const struct tare_comparison *comparison =
            *(struct tare_comparison *const *)chosen.items[i];
        tare_table_row(document);
        tare_table_text(document, row_label(comparison, comparison->counter, medians).text);
        tare_view_change_cells(view, comparison);
    }
    tare_table_end(document);
    if (changed_unshown)
        tare_document_note(document, "and %s, %zu of them changed, which %s shows",
                           tare_number_of((int64_t)chosen.left_out, "more counter").text,
                           changed_unshown, document->brief ?: "JSON");
    else
        tare_screen_note_rest(document, chosen.left_out, "more counter");
}

static void benchmark_row(const struct tare_view *view, const struct tare_comparison *comparison,
                          const char *name, bool among_medians)
{
    tare_table_row(view->document);
    tare_table_text(view->document, row_label(comparison, name, among_medians).text);
    tare_view_change_cells(view, comparison);
}

bool tare_view_leads(const struct tare_view *view, const struct tare_comparison *comparison)
{
    return counter_of(comparison) == tare_scope_lead(view->profile, comparison->scope);
}

static const struct tare_comparison *
leading_change(const struct tare_view *view, struct tare_span span, const struct tare_scope *scope)
{
    for (size_t i = 0; scope->kind == TARE_KIND_BENCHMARK && i < span.count; i++)
        if (span.items[i]->scope == scope && tare_view_leads(view, span.items[i]))
            return span.items[i];
    return NULL;
}

/* A benchmark's other counters follow it if they changed. Simulated ones move with any edit. */
void tare_view_benchmark_changes(const struct tare_view *view, struct tare_span span)
{
    struct tare_document *document = view->document;
    size_t rows = 0, left_out = 0;
    bool medians = has_medians(span);
    for (size_t i = 0; i < span.count; i++)
        rows += tare_view_leads(view, span.items[i]);
    const struct tare_counter *lead = tare_scope_lead(view->profile, span.items[0]->scope);
    tare_document_heading(document, "%s of the %s iteration", lead ? lead->key : "The counters",
                          medians ? "median" : "mean");
    tare_table_begin(document, "nrrrRl");
    value_titles(view, span.items[0], "benchmark");
    tare_table_header(document, "change|interval|verdict");
    TARE_FOR_EACH (scope, benchmark, view->profile) {
        const struct tare_comparison *comparison = leading_change(view, span, benchmark);
        if (!comparison)
            continue;
        if (rows > most_rows(view) && comparison->verdict == TARE_VERDICT_SAME) {
            left_out++;
            continue;
        }
        benchmark_row(view, comparison, comparison->scope->name, medians);
        for (size_t j = 0; j < span.count; j++) {
            const struct tare_comparison *other = span.items[j];
            const struct tare_counter *counter = counter_of(other);
            if (other != comparison && other->scope == comparison->scope &&
                tare_has_changed(other) && counter &&
                !tare_view_is_minor(view, other->scope, counter) &&
                (counter->source != TARE_SOURCE_SIMULATOR || view->profile->details.events))
                benchmark_row(view, other, tare_label("  %s", other->counter).text, medians);
        }
    }
    tare_table_end(document);
    tare_screen_note_rest(document, left_out, "unchanged benchmark");
}

static bool calls_differ(const struct tare_comparison *comparison)
{
    double before = tare_scope_calls_per_run(comparison->baseline);
    return comparison->scope->kind == TARE_KIND_REGION &&
           fabs(tare_scope_calls_per_run(comparison->scope) - before) > before / 100;
}

static void calls_cell(struct tare_document *document, const struct tare_comparison *comparison)
{
    double before = tare_scope_calls_per_run(comparison->baseline);
    double after = tare_scope_calls_per_run(comparison->scope);
    if (calls_differ(comparison))
        tare_table_cell(document, TARE_STYLE_CAUTION, "%s → %s",
                        tare_number(before, TARE_UNIT_COUNT).text,
                        tare_number(after, TARE_UNIT_COUNT).text);
    else
        tare_table_text(document, "");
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
    calls_cell(document, comparison);
    tare_view_verdict_cell(document, comparison);
}

static bool is_any(const struct tare_comparison *comparison)
{
    return comparison;
}

static bool has_moved(const struct tare_comparison *comparison)
{
    return comparison->details.difference != 0 || calls_differ(comparison);
}

static bool is_known_to_have_moved(const struct tare_comparison *comparison)
{
    bool moved = comparison->details.difference != 0;
    /* Without a verdict, only what cannot be noise: bytes moved, and work done. */
    const struct tare_counter *counter = counter_of(comparison);
    bool steady = counter &&
                  (counter->unit == TARE_UNIT_BYTES || strcmp(counter->event, "instructions") == 0);
    return tare_has_changed(comparison) || (!tare_was_judged(comparison) && moved && steady);
}

/* Beside a function that gained a million misses, one that gained three is not worth a row. */
static bool is_dwarfed(const struct tare_comparison *comparison,
                       const struct tare_comparison *largest)
{
    return comparison->scope->kind == TARE_KIND_FUNCTION &&
           fabs(comparison->details.contribution) < fabs(largest->details.contribution) / 100;
}

/* The first table of a kind lists all that moved, and the rest too if they are a few regions or
 * layers. Further ones list what is known to have changed. */
static bool inner_table(const struct tare_view *view, struct tare_span span, bool is_first)
{
    struct tare_document *document = view->document;
    const struct tare_comparison *first = span.items[0];
    enum tare_kind kind = first->scope->kind;
    struct tare_ranking rows = {.room = is_first ? most_rows(view)
                                                 : tare_screen_rows(document, MOST_FURTHER_ROWS)};
    bool are_few = span.count <= rows.room && (kind == TARE_KIND_REGION || kind == TARE_KIND_LAYER);
    tare_view_rank(view, span,
                   !is_first ? is_known_to_have_moved
                   : are_few ? is_any
                             : has_moved,
                   &rows);
    if (rows.count == 0) {
        if (is_first)
            tare_document_paragraph(document, TARE_STYLE_FAINT, "No %s's %s changed.",
                                    tare_scope_kind_name(first->scope), first->counter);
        return false;
    }
    bool medians = has_medians(span), is_region = kind == TARE_KIND_REGION;
    tare_document_heading(document, "%s by %s%s%s", kind_titles[kind], first->counter,
                          is_region ? ", mean of a call" : "",
                          medians                                  ? ", in the median run"
                          : !is_region && tare_statistic_of(first) ? ", in the mean run"
                                                                   : "");
    tare_table_begin(document, "nrrrRRrl");
    value_titles(view, first, tare_scope_kind_name(first->scope));
    tare_table_header(document, "change|±|in all|calls|verdict");
    for (size_t i = 0; i < rows.count; i++) {
        if (i > 0 && document->brief && is_dwarfed(rows.items[i], first))
            rows.left_out++;
        else
            inner_row(view, rows.items[i], medians);
    }
    tare_table_end(document);
    tare_screen_note_rest(document, rows.left_out, "smaller change");
    return true;
}

/* By how many percent the whole command's counter is known to have changed. */
static double change_of_whole(struct tare_span of_command, const char *key)
{
    for (size_t i = 0; i < of_command.count; i++)
        if (strcmp(of_command.items[i]->counter, key) == 0 && tare_has_changed(of_command.items[i]))
            return fmin(fabs(of_command.items[i]->change_percent), 1e18);
    return 0;
}

void tare_view_inner_changes(const struct tare_view *view, struct tare_span span)
{
    inner_table(view, tare_span_of_counter(span), true);
}

static bool deserves_table(const struct tare_view *view, const struct tare_comparison *first,
                           struct tare_span of_command)
{
    const struct tare_counter *counter = counter_of(first);
    enum tare_kind kind = first->scope->kind;
    if (counter && tare_view_is_minor(view, first->scope, counter))
        return false;
    /* Some function's misses move with any edit. */
    return kind == TARE_KIND_FUNCTION ? change_of_whole(of_command, first->counter) > 0
                                      : kind == TARE_KIND_REGION || kind == TARE_KIND_LAYER;
}

void tare_view_further_changes(const struct tare_view *view, struct tare_span span,
                               struct tare_span of_command)
{
    size_t shown = 0, most = tare_screen_rows(view->document, MOST_FURTHER_TABLES);
    struct tare_label what =
        tare_label("%ss by other counters", tare_scope_kind_name(span.items[0]->scope));
    struct tare_span table = tare_span_of_counter(span);
    for (size_t at = table.count; at < span.count; at += table.count) {
        table = tare_span_of_counter((struct tare_span){span.items + at, span.count - at});
        if (!deserves_table(view, table.items[0], of_command))
            continue;
        if (shown < most)
            TARE_IF_ROOM(view->document, what.text, shown += inner_table(view, table, false));
        else
            tare_screen_omit(view->document, what.text);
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
    struct tare_ranking largest = {.room = tare_screen_is_limited(document) ? MOST_FURTHER_ROWS
                                                                            : most_rows(view)};
    TARE_FOR_EACH (scope, scope, profile)
        if (scope->details.match)
            tare_ranking_offer(&largest, scope, size_of(scope, tare_scope_lead(profile, scope)));
    if (largest.count == 0)
        return;
    tare_document_heading(document, "Added and removed");
    tare_table_begin(document, "lLnRrl");
    tare_table_header(document, "change|kind|name|calls|in all|counter");
    for (size_t i = 0; i < largest.count; i++)
        unmatched_row(view, largest.items[i]);
    tare_table_end(document);
    tare_screen_note_rest(document, largest.left_out, "smaller one");
}
