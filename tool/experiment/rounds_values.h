/* Inside tare_rounds: every counter's value in every run, which merging does not keep for regions.
 */
#pragma once

#include "base/name_table.h"
#include "experiment/rounds.h"

struct tare_series {
    struct tare_series *next;
    const char *key;
    double *values; /* by round, then by command; NAN where there is none */
    size_t rounds, room;
};

/* A place in the tree of scopes, in whichever commands have it. Place 0 is the command. */
struct tare_place {
    struct tare_series *series;
    size_t visit; /* the last walk that came here */
};

struct tare_rounds {
    struct tare_rounds_options options;
    struct tare_profile **merged; /* one for each command */
    struct tare_profile *memory;  /* owns the series, though not their values */
    int *layouts;                 /* each round's */
    size_t count, room;

    struct tare_place *places;
    size_t place_count, place_room, visits;
    struct tare_name_table place_names; /* of places 1 and up */
};

/* Gives each scope's place, by its id, to be freed; or NULL. Adds the places that are new. */
size_t *tare_rounds_locate(struct tare_rounds *rounds, const struct tare_profile *profile);
const struct tare_series *tare_rounds_series(const struct tare_rounds *rounds, size_t place,
                                             const char *key);

static inline double tare_series_value(const struct tare_rounds *rounds,
                                       const struct tare_series *series, size_t round, int command)
{
    return round < series->rounds ? series->values[round * rounds->options.commands + command]
                                  : NAN;
}

/* Raises layout-sensitive for a command whose layouts differ by as much as its changes do. */
void tare_rounds_judge_layouts(const struct tare_rounds *rounds, int command,
                               struct tare_profile *profile, struct tare_scope *scope,
                               bool cut_short);
