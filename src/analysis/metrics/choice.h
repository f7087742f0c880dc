/* What -M chose: formulas, and the events that they need. */
#pragma once

#include "analysis/metrics/formula.h"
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

/* `text` is as -M takes it: sets, metrics and NAME=FORMULA, with commas between. NULL asks for no
 * events. The built-in metrics whose counters are present are always included. */
int tare_metrics_choose(struct tare_metrics **metrics, const char *text,
                        struct tare_cpu (*find_cpu)(void));
/* The same, for a profile that may come from another machine: nothing is asked of this CPU. */
int tare_metrics_parse_stored(struct tare_metrics **metrics, const char *text);
void tare_metrics_free(struct tare_metrics *metrics);
const char *tare_metrics_text(const struct tare_metrics *metrics);

/* The events that the chosen metrics need on this CPU, as -e takes them, each ratio's in braces.
 * This and the text are "" when there are none. */
const char *tare_metrics_events(const struct tare_metrics *metrics);
