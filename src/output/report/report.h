/* The parts of the text and Markdown report. */
#pragma once

#include "output/document.h"

/* A short list in words, cut off with "and N more". Start it as {0}. */
struct tare_list {
    char text[400];
    size_t count, left_out;
};
TARE_PRINTF(2) void tare_list_add(struct tare_list *list, const char *format, ...);
const char *tare_list_text(struct tare_list *list);

/* An estimate's 95% interval, "±1.2%"; "" for other counters. */
struct tare_number tare_number_error(const struct tare_counter *counter);

/* What a key leaves unsaid: " (user)" for one given by name=, or a later release's unit. */
struct tare_number tare_counter_mark(const struct tare_counter *counter);

/* What the scope's counters cover, as a phrase. */
void tare_describe_coverage(struct tare_list *phrase, const struct tare_scope *scope);
/* Says why counters and metrics have no number, but for those that `said` lacks too. */
void tare_note_unavailable(struct tare_document *document, const struct tare_scope *scope,
                           const struct tare_scope *said);

/* A grid has scopes or threads down its side, and counters and metrics across. */
struct tare_grid_line {
    const char *label;
    int depth;
    int64_t count;
    const struct tare_scope *scope; /* NULL for a line with only a label and a count */
    const struct tare_row *row;     /* in place of the scope's totals */
};

enum tare_grid_figure {
    TARE_GRID_TOTAL,
    TARE_GRID_SELF,
    TARE_GRID_METRIC,
    TARE_GRID_PREEMPTED,
    TARE_GRID_MIGRATED
};

struct tare_grid_column {
    const char *key;
    enum tare_grid_figure figure;
    const char *title; /* NULL for the key */
};

enum { TARE_GRID_LINES = 128, TARE_GRID_COLUMNS = 128 };

struct tare_grid {
    const char *title, *count_title;
    struct tare_grid_line lines[TARE_GRID_LINES];
    struct tare_grid_column columns[TARE_GRID_COLUMNS];
    size_t line_count, column_count;
    struct tare_list zeros; /* counters that have no column because they never moved */
};

/* To be freed; NULL, and noted in the document, if memory ran out. */
struct tare_grid *tare_grid_new(struct tare_document *document, const char *title,
                                const char *count_title);
void tare_grid_add_line(struct tare_grid *grid, struct tare_grid_line line);
void tare_grid_add_column(struct tare_grid *grid, const char *key, enum tare_grid_figure figure,
                          const char *title);
/* A column for each counter that any line has a number for, and then for each metric. */
void tare_grid_add_counters(struct tare_grid *grid, bool with_self);
void tare_grid_add_metrics(struct tare_grid *grid);
/* Columns that do not fit go on in further tables, up to `most_tables`, and the rest are named.
 * With 0, there is one table and no word of the rest. */
void tare_grid_put(struct tare_document *document, struct tare_grid *grid, int most_tables);

/* The counter that scopes are ranked by: wall-time, or else the first that has a total. */
const struct tare_counter *tare_leading_counter(const struct tare_scope *scope);

void tare_report_command(struct tare_document *document, const struct tare_scope *command);
/* `first` is the first child of a scope, or the first root. Each shows nothing without its kind. */
void tare_report_regions(struct tare_document *document, const struct tare_scope *first);
void tare_report_functions(struct tare_document *document, const struct tare_scope *first);
void tare_report_callers(struct tare_document *document, const struct tare_scope *command);
void tare_report_intervals(struct tare_document *document, const struct tare_scope *first);
void tare_report_threads(struct tare_document *document, const struct tare_scope *scope);
void tare_report_slowest(struct tare_document *document, const struct tare_grid *grid);
/* False if no region ran on several MPI ranks. */
bool tare_report_ranks(struct tare_document *document, const struct tare_grid *regions);
/* For all scopes that have `items`. */
void tare_report_items(struct tare_document *document, const struct tare_profile *profile);
/* What probes really cost beside what was calibrated, for a profile of `tare stat --observer`. */
void tare_report_observer(struct tare_document *document, const struct tare_profile *profile);
