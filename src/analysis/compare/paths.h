/* The call paths that a change lies in. */
#pragma once

#include "model/graph.h"

enum { TARE_MOST_CHANGED_PATHS = 4 };

struct tare_changed_paths {
    struct tare_graph *graph; /* holds the paths of both sides; to be freed */
    size_t count;
    struct tare_changed_path {
        uint32_t path;
        double change;                /* in one run, without that of the listed paths below it */
    } items[TARE_MOST_CHANGED_PATHS]; /* largest first */
};

/* The deepest paths that each hold a quarter of the counter's change, or none if that is too small
 * to place. False if memory ran out. */
bool tare_paths_changed(struct tare_changed_paths *changed, const struct tare_graph *before,
                        const struct tare_graph *after, const char *counter);
