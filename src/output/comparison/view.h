/* The parts of the text and Markdown report of a comparison or a diff. */
#pragma once

#include "analysis/compare/comparisons.h"
#include "output/screen.h"

struct tare_view {
    struct tare_document *document;
    const struct tare_profile *profile;
    bool is_diff;
};

/* Comparisons that follow each other in the profile. */
struct tare_span {
    struct tare_comparison *const *items;
    size_t count;
};

static inline struct tare_view tare_view_of(struct tare_document *document,
                                            const struct tare_profile *profile)
{
    return (struct tare_view){document, profile, profile->details.view == TARE_VIEW_DIFF};
}

/* Declares `span` as the comparisons of each command, and of each kind of scope inside one. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `span` is being declared. */
#define TARE_FOR_EACH_SPAN(span, view)                                                          \
    for (struct tare_span span = tare_view_span_after(view, (struct tare_span){0}); span.count; \
         span = tare_view_span_after(view, span))
/* NOLINTEND(bugprone-macro-parentheses) */
/* Empty after the last. */
struct tare_span tare_view_span_after(const struct tare_view *view, struct tare_span span);
/* Its start, as far as that is of one counter. */
struct tare_span tare_span_of_counter(struct tare_span span);
/* That of the counter that says most, or NULL. */
const struct tare_comparison *tare_view_headline(const struct tare_view *view,
                                                 struct tare_span span);

/* Commands that differ by their parameters, or one program's benchmarks: they get a row each. */
bool tare_view_is_scan(const struct tare_view *view);
bool tare_view_has_variants(const struct tare_view *view);
/* A command that is neither in a scan nor a benchmark program, whose whole is mostly set-up. */
bool tare_view_has_own_tables(const struct tare_view *view, const struct tare_scope *scope);

static inline bool tare_was_judged(const struct tare_comparison *comparison)
{
    return comparison->verdict != TARE_VERDICT_UNRESOLVED || isfinite(comparison->low) ||
           comparison->details.method;
}

/* It changed, or it moved and has too few runs to tell. */
static inline bool tare_may_be_news(const struct tare_comparison *comparison)
{
    return tare_has_changed(comparison) ||
           (!tare_was_judged(comparison) && fabs(comparison->details.difference) > 0);
}

/* For a command's wall time, if that is not what its runs' figures show. */
static inline const char *tare_waits_mark(const struct tare_comparison *comparison)
{
    return comparison->details.on_cpu && tare_is_top_command(comparison->scope)
               ? " less waits for a CPU"
               : "";
}

/* What tare_typical() gives for it. */
static inline const char *tare_typical_name(const struct tare_counter *counter)
{
    return isnan(counter->spread.median) ? "mean" : "median";
}

/* What its change is, of the changes in its pairs. */
static inline const char *tare_statistic_of_pairs(const struct tare_comparison *comparison)
{
    bool is_ranked = comparison->details.method == TARE_METHOD_SIGN ||
                     comparison->details.method == TARE_METHOD_RANGE;
    return !comparison->details.of_medians ? "mean" : is_ranked ? "median" : "geometric mean";
}

/* "median" or "mean" of the runs; NULL if each side had only one. */
const char *tare_statistic_of(const struct tare_comparison *comparison);
/* Offers the scopes of one counter that `accepts`: those known to have changed first, and then by
 * the part of their change that no scope inside them accounts for. */
void tare_view_rank(const struct tare_view *view, struct tare_span span,
                    bool (*accepts)(const struct tare_comparison *), struct tare_ranking *ranking);

/* From 1, among the profile's outermost scopes. */
int tare_view_number(const struct tare_view *view, const struct tare_scope *command);
/* "" unless it was built from one, unchanged. */
const char *tare_view_commit(const struct tare_scope *command);
/* It mostly repeats another counter, and was not asked for. */
bool tare_view_is_minor(const struct tare_view *view, const struct tare_scope *command,
                        const struct tare_counter *counter);

/* As tare_number(), with times in the unit that -u chose. */
struct tare_number tare_view_value(const struct tare_view *view, double value, enum tare_unit unit);

/* A row for each scope of a kind, for its leading counter and for the others; how families of them
 * grow. */
void tare_view_standings(const struct tare_view *view, enum tare_kind kind);
void tare_view_other_standings(const struct tare_view *view, enum tare_kind kind);
void tare_view_growth(const struct tare_view *view);

/* One command's runs; all commands' histograms on one axis; both in a row for each command. */
void tare_view_runs(const struct tare_view *view, const struct tare_scope *command);
void tare_view_histograms(const struct tare_view *view);
void tare_view_runs_in_short(const struct tare_view *view);

/* The counters of one command, of which a screen shows `most`. */
void tare_view_command_changes(const struct tare_view *view, struct tare_span span, size_t most);
/* The scopes of one kind inside it, by the first counter and by the others. */
void tare_view_inner_changes(const struct tare_view *view, struct tare_span span);
void tare_view_further_changes(const struct tare_view *view, struct tare_span span,
                               struct tare_span of_command);
void tare_view_paths(const struct tare_view *view, const struct tare_comparison *headline);
void tare_view_benchmark_changes(const struct tare_view *view, struct tare_span span);
/* Scopes that one side lacks. */
void tare_view_unmatched(const struct tare_view *view);
/* Up to `most` changes of any kind, for the top of a pull request's comment. */
void tare_view_largest_changes(const struct tare_view *view, size_t most);
/* Before, after, the change, its interval and the verdict. */
void tare_view_change_cells(const struct tare_view *view, const struct tare_comparison *comparison);
/* The gates that a brief answer only counts. */
void tare_view_counted_gates(const struct tare_view *view);

/* It is of the counter that says most about its scope. */
bool tare_view_leads(const struct tare_view *view, const struct tare_comparison *comparison);
void tare_view_verdict_cell(struct tare_document *document,
                            const struct tare_comparison *comparison);
/* Why the cycles of the scopes of one kind changed. */
void tare_view_causes(const struct tare_view *view, struct tare_span span);

enum tare_style tare_verdict_style(enum tare_verdict verdict);
/* "+1.7% … +2.4%", or "". */
struct tare_label tare_interval_label(const struct tare_comparison *comparison);
