/* How commands that ran side by side differ from their baselines. */
#pragma once

#include "experiment/rounds_values.h"
#include "stats/change.h"

/* The headline counter so far. Its interval holds however often one looks. */
struct tare_glance {
    const char *counter; /* NULL before the first run */
    enum tare_unit unit;
    double median;
    struct tare_change change;
};
struct tare_glance tare_rounds_glance(const struct tare_rounds *rounds, int command);

/* Gives a profile of the commands that ran, in order, with their comparisons. `cut_short` says that
 * someone chose when to stop. */
int tare_rounds_finish(struct tare_rounds *rounds, bool cut_short, struct tare_profile **profile);
/* A command's scope in that profile, or NULL if it never ran. */
struct tare_scope *tare_rounds_root(const struct tare_rounds *rounds,
                                    const struct tare_profile *profile, int command);
