/* What stat prints by itself: intervals as they pass, and the rows of `perf stat -x` and `-j`. */
#pragma once

#include "analysis/metrics/metrics.h"
#include "cli/output.h"
#include "launch/cgroups.h"
#include "launch/parts.h"

struct tare_stat_printer {
    const struct tare_output *output;
    const char *separator; /* -x */
    bool json;             /* -j */
    char *events;          /* all -e, joined by commas; or NULL */
    struct tare_cgroups cgroups;
    struct tare_events *asked[TARE_MOST_CGROUPS]; /* for rows: each cgroup's, or NULL for all */
    enum tare_grain grain;
    struct tare_metrics *metrics;
    bool repeated;
    FILE *stream;
    struct tare_profile *intervals; /* those that are kept for the profile */
};

static inline bool tare_stat_prints_rows(const struct tare_stat_printer *printer)
{
    return printer->separator || printer->json;
}

/* A detail of the scope, or "". */
const char *tare_stat_detail(const struct tare_scope *scope, const char *key);
/* The first metric that stands beside a counter, or NULL. */
const struct tare_metric *tare_stat_metric_beside(const struct tare_scope *scope,
                                                  const struct tare_counter *counter);

/* Whether stderr gets text for people, and not rows or another format. */
bool tare_stat_prints_text(const struct tare_stat_printer *printer);
/* Shows a profile of one interval at once, and keeps it if a format has a place for it. */
void tare_stat_interval(void *context, struct tare_profile *interval);
/* Prints the profile's roots as perf's rows: with a grain, only the parts among them. */
void tare_stat_print_rows(const struct tare_stat_printer *printer,
                          const struct tare_profile *profile);
