/* What stat prints by itself: intervals as they pass, and the columns of `perf stat -x`. */
#pragma once

#include "analysis/metrics/metrics.h"
#include "cli/output.h"

struct tare_stat_printer {
    const struct tare_output *output;
    const char *separator; /* -x */
    char *events;          /* all -e, joined by commas; or NULL */
    struct tare_metrics *metrics;
    bool repeated;
    FILE *stream;
    struct tare_profile *intervals; /* those that are kept for the profile */
};

/* Whether stderr gets text for people, and not columns or another format. */
bool tare_stat_prints_text(const struct tare_stat_printer *printer);
/* Shows a profile of one interval scope at once, and keeps it if a format has a place for it. */
void tare_stat_interval(void *context, struct tare_profile *interval);
/* A scope's counters in the columns of `perf stat -x`. */
void tare_stat_print_columns(const struct tare_stat_printer *printer,
                             const struct tare_scope *scope);
