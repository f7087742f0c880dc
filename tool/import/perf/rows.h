/* The lines of `perf stat -x` and `perf stat -j`, before they are added up. */
#pragma once

#include "import/import.h"

struct tare_perf_row {
    const char *event, *unit;
    const char *place; /* a CPU, core, socket or thread, or NULL */
    bool is_thread;
    bool starts_run; /* it follows "# started on" */
    bool supported;
    size_t line;
    long double value;     /* NAN if it was not counted */
    double time;           /* the end of its interval in seconds, or NAN */
    double running;        /* ns */
    double coverage;       /* running over enabled */
    double standard_error; /* in percent, with -r; else NAN */
};

struct tare_perf_rows {
    struct tare_perf_row *items; /* on the heap */
    size_t count;
    struct tare_profile *texts; /* owns the rows' text */
};

int tare_perf_rows_recognize(const struct tare_input *input);
int tare_perf_rows_read(const char *name, const char *text, struct tare_perf_rows *rows);
