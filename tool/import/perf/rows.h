/* The lines of `perf stat`, before they are added up. rows.c reads -x and -j, and table.c the
 * default table. */
#pragma once

#include "import/text.h"

struct tare_perf_row {
    const char *event, *unit;
    const char *place;  /* a CPU, core, socket or thread, or NULL */
    const char *cgroup; /* or NULL */
    const char *title;  /* what the table's heading says was counted, or NULL */
    bool is_thread;
    bool is_system_wide; /* by the table's heading */
    bool starts_run;     /* it follows a heading, or "# started on" */
    bool supported;
    size_t line;
    int64_t runs;          /* of which `value` is the mean; 0 if perf does not say */
    long double value;     /* NAN if it was not counted */
    double time;           /* the end of its interval in seconds, or NAN */
    double running;        /* ns; NAN in a table */
    double coverage;       /* running over enabled */
    double standard_error; /* in percent, with -r; else NAN */
};

struct tare_perf_rows {
    struct tare_perf_row *items; /* on the heap */
    size_t count;
    struct tare_profile *texts; /* owns the rows' text */
    struct tare_unread unread;
};

int tare_perf_rows_recognize(const struct tare_input *input);
int tare_perf_rows_read(const char *text, struct tare_perf_rows *rows);

bool tare_perf_is_table(const char *text);
int tare_perf_table_read(const char *text, struct tare_perf_rows *rows);

/* Copies the row and its text, but for the title. */
int tare_perf_row_keep(struct tare_perf_rows *rows, struct tare_perf_row row);

/* After a group's name comes the number of its CPUs. */
enum tare_perf_place { TARE_PERF_NOWHERE, TARE_PERF_CPU, TARE_PERF_GROUP, TARE_PERF_THREAD };
enum tare_perf_place tare_perf_place_of(const char *name);

/* The size of the time at which an interval ended, if the text starts with one; else 0. */
size_t tare_perf_time_size(const char *text);

/* Before perf 4.19, task-clock and cpu-clock are in milliseconds and have no unit. */
bool tare_perf_is_clock(const char *event);

/* Unscales the rows of a hybrid CPU's kinds of core, and adds a row for their sum. */
int tare_perf_join_hybrid(struct tare_perf_rows *rows);
