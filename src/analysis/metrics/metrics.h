/* Metrics: named formulas over counters, from one table and from the user. */
#pragma once

#include "analysis/metrics/choice.h"

/* Sets each scope's metric values from sums of one window. Keeps a spread that is there already.
 * Here and below, NULL stands for the built-in metrics. */
void tare_metrics_apply(const struct tare_metrics *metrics, struct tare_profile *profile);

/* After merging: works out again the medians, and the metrics that the profile has. */
void tare_profile_settle(struct tare_profile *profile);

/* Words that can follow a metric's value and unit when it stands beside its counter. */
const char *tare_metric_label(const struct tare_metric *metric);

/* A metric's value for one traced call, from its formula. Binding gives false if it has none. */
struct tare_call_metric {
    struct tare_formula formula;
    const struct tare_counter *inputs[TARE_FORMULA_INPUTS];
};
bool tare_call_metric_bind(struct tare_call_metric *bound, const struct tare_scope *scope,
                           const struct tare_metric *metric);
double tare_call_metric_value(const struct tare_call_metric *bound, const struct tare_row *row);

/* A metric tied to places in a list of counters, to evaluate single calls. */
struct tare_bound_metric {
    char key[64];
    uint64_t inputs; /* a bit for each counter that it reads */
    const void *formula;
    unsigned char places[TARE_FORMULA_INPUTS];
};

/* Gives how many of the metrics these counters (at most 64) can feed, up to `room`. */
size_t tare_metrics_bind(const struct tare_metrics *metrics, const struct tare_identity *counters,
                         size_t count, struct tare_bound_metric *bound, size_t room);

/* Does not allocate. NAN where it is undefined. */
double tare_metric_evaluate(const struct tare_bound_metric *metric, const double *values);
