/* The inside of struct tare_metrics: what -M chose. */
#pragma once

#include "analysis/metrics/formula.h"
#include "analysis/metrics/metrics.h"
#include "analysis/metrics/table.h"

enum { TARE_MAX_OWN_METRICS = 16 };

struct tare_metric_definition {
    struct tare_metric_row row;
    struct tare_formula formula; /* without inputs if it cannot be used here */
    bool asked;
};

struct tare_metrics {
    struct tare_metric_definition definitions[TARE_METRIC_ROWS + TARE_MAX_OWN_METRICS];
    size_t count;
    char *text, *events;
    char *items;                      /* a copy of the text, cut into the users' own rows */
    char *formulas[TARE_METRIC_ROWS]; /* those with this machine's TSC rate filled in */
};

/* What NULL stands for. */
const struct tare_metrics *tare_metrics_built_in(void);

/* tare_metrics_parse() for any CPU. */
int tare_metrics_choose(struct tare_metrics **metrics, const char *text,
                        struct tare_cpu (*find_cpu)(void));
