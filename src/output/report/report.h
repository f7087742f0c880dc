/* The parts of the text and Markdown report. */
#pragma once

#include "output/screen.h"

/* An estimate's 95% interval, "±1.2%"; "" for other counters. */
struct tare_number tare_number_error(const struct tare_counter *counter);

/* What a key leaves unsaid: " (user)" for one given by name=, or a later release's unit. */
struct tare_number tare_counter_mark(const struct tare_counter *counter);

/* What the scope's counters cover, as a phrase. */
void tare_describe_coverage(struct tare_list *phrase, const struct tare_scope *scope);
/* Says why counters and metrics have no number, but for those that `said` lacks too and those that
 * a finding explains. */
void tare_note_unavailable(struct tare_document *document, const struct tare_profile *profile,
                           const struct tare_scope *scope, const struct tare_scope *said);

void tare_report_warnings(struct tare_document *document, const struct tare_profile *profile);
/* Their advice leaves `spare` lines of the screen for what follows. */
void tare_report_notes(struct tare_document *document, const struct tare_profile *profile,
                       int spare);

/* A grid has scopes or threads down its side, and counters and metrics across. */
struct tare_grid_line {
    const char *label;
    int depth;
    int64_t count;
    const struct tare_scope *scope;
    const struct tare_row *row; /* in place of the scope's totals */
};

enum tare_grid_figure {
    TARE_GRID_TOTAL,
    TARE_GRID_SELF,
    TARE_GRID_SHARE, /* of the self of all scopes, which is the grid's `whole` */
    TARE_GRID_MEAN,
    TARE_GRID_MEDIAN,
    TARE_GRID_P99,
    TARE_GRID_METRIC,
    TARE_GRID_PREEMPTED,
    TARE_GRID_MIGRATED
};

struct tare_grid_column {
    const char *key;
    enum tare_grid_figure figure;
    const char *title; /* NULL for the key */
    int width;         /* 0 until it is measured */
};

enum { TARE_GRID_LINES = TARE_MOST_ROWS, TARE_GRID_COLUMNS = 128 };

struct tare_grid {
    const char *title, *count_title;
    struct tare_grid_line lines[TARE_GRID_LINES];
    struct tare_grid_column columns[TARE_GRID_COLUMNS];
    size_t line_count, column_count;
    double whole;
    struct tare_profile *scratch; /* owns the labels and scopes that were made for its lines */
    struct tare_list zeros;       /* counters that have no column because they never moved */
};

/* NULL, and noted in the document, if memory ran out. */
struct tare_grid *tare_grid_new(struct tare_document *document, const char *title,
                                const char *count_title);
void tare_grid_free(struct tare_grid *grid);
void tare_grid_add_line(struct tare_grid *grid, struct tare_grid_line line);
void tare_grid_add_column(struct tare_grid *grid, const char *key, enum tare_grid_figure figure,
                          const char *title);
/* False if it had none. */
bool tare_grid_drop_column(struct tare_grid *grid, const char *key);
/* A column for each counter that any line has a number for, and then for each metric. */
void tare_grid_add_counters(struct tare_grid *grid);
void tare_grid_add_metrics(struct tare_grid *grid);
/* The columns that fit side by side; and further tables with the others. */
void tare_grid_put_first(struct tare_document *document, struct tare_grid *grid);
void tare_grid_put_rest(struct tare_document *document, struct tare_grid *grid);
/* Both, the second if there is room. */
void tare_grid_put(struct tare_document *document, struct tare_grid *grid);
/* A line for each region from `first` on, as a tree, or for the `most` that cost most. Gives how
 * many were left out. */
size_t tare_grid_add_regions(struct tare_document *document, struct tare_grid *grid,
                             const struct tare_scope *first, size_t most);

/* It or its first later sibling that is a region; else NULL. */
const struct tare_scope *tare_next_region(const struct tare_scope *scope);
/* The counter that scopes are ranked by: wall-time, or else the first that has a total. */
const struct tare_counter *tare_leading_counter(const struct tare_scope *scope);
/* Its self, or else its total; never below zero. NAN if it has neither. */
double tare_own_cost(const struct tare_counter *counter);

void tare_report_command(struct tare_document *document, const struct tare_profile *profile,
                         const struct tare_scope *command);
/* Its counts in regions, in probes and outside: a table, or a line for the leading counter. */
void tare_report_breakdown(struct tare_document *document, const struct tare_scope *command);
void tare_note_breakdown(struct tare_document *document, const struct tare_scope *command);
/* `first` is the first child of a scope, or the first root. Each shows nothing without its kind. */
void tare_report_regions(struct tare_document *document, const struct tare_profile *profile,
                         const struct tare_scope *first);
void tare_report_region_detail(struct tare_document *document, const struct tare_scope *first);
void tare_report_region_statistics(struct tare_document *document, const struct tare_scope *first);
void tare_report_functions(struct tare_document *document, const struct tare_scope *first);
void tare_report_function_detail(struct tare_document *document, const struct tare_scope *first);
void tare_report_callers(struct tare_document *document, const struct tare_scope *command);
void tare_report_caller_detail(struct tare_document *document, const struct tare_scope *command);
void tare_report_intervals(struct tare_document *document, const struct tare_scope *first);
void tare_report_threads(struct tare_document *document, const struct tare_scope *scope);
/* How it differs from a median call. */
void tare_describe_slow_call(struct tare_list *list, const struct tare_scope *scope,
                             const struct tare_slow_call *call);
void tare_report_slowest(struct tare_document *document, const struct tare_grid *grid);
/* For the regions that ran on several MPI ranks. */
void tare_report_ranks(struct tare_document *document, const struct tare_grid *regions);
/* For all scopes that have `items`. */
void tare_report_items(struct tare_document *document, const struct tare_profile *profile);
