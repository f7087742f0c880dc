/* The parts of the text and Markdown report of a comparison or a diff. */
#pragma once

#include "analysis/compare/comparisons.h"
#include "output/document.h"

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

/* From 1, among the profile's outermost scopes. */
int tare_view_number(const struct tare_view *view, const struct tare_scope *command);
/* "" unless it was built from one, unchanged. */
const char *tare_view_commit(const struct tare_scope *command);
/* It mostly repeats another counter, and was not asked for. */
bool tare_view_is_minor(const struct tare_view *view, const struct tare_scope *command,
                        const struct tare_counter *counter);

/* As tare_number(), with times in the unit that -u chose. */
struct tare_number tare_view_value(const struct tare_view *view, double value, enum tare_unit unit);

/* A row for each scope of a kind; how families of them grow; what their counters cover. */
void tare_view_standings(const struct tare_view *view, enum tare_kind kind);
void tare_view_growth(const struct tare_view *view);
void tare_view_coverage(const struct tare_view *view, enum tare_kind kind);

/* One command's runs, and all commands' histograms on one axis. */
void tare_view_runs(const struct tare_view *view, const struct tare_scope *command);
void tare_view_histograms(const struct tare_view *view);

/* The counters of one command; the scopes of one kind inside it; scopes that one side lacks. */
void tare_view_command_changes(const struct tare_view *view, struct tare_span span);
void tare_view_inner_changes(const struct tare_view *view, struct tare_span span,
                             struct tare_span of_command);
void tare_view_paths(const struct tare_view *view, const struct tare_comparison *headline);
void tare_view_benchmark_changes(const struct tare_view *view, struct tare_span span);
void tare_view_unmatched(const struct tare_view *view);

/* It is of the counter that says most about its scope. */
bool tare_view_leads(const struct tare_view *view, const struct tare_comparison *comparison);
void tare_view_verdict_cell(struct tare_document *document,
                            const struct tare_comparison *comparison);
/* Why the cycles of the scopes of one kind changed. */
void tare_view_causes(const struct tare_view *view, struct tare_span span);

enum tare_style tare_verdict_style(enum tare_verdict verdict);
/* "+1.7% … +2.4%", or "". */
struct tare_label tare_interval_label(const struct tare_comparison *comparison);
