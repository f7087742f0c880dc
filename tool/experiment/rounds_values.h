/* Commands that ran side by side, round after round. Every counter's value in every run is kept,
 * which merging does not do for regions. */
#pragma once

#include "base/name_table.h"
#include "model/model.h"

struct tare_rounds_options {
    int commands;
    const int *baselines; /* for each command, an earlier one or itself; NULL for the first */
    int layouts;          /* 0 if each command has one build */
    const char *headline; /* the event that matters most; NULL for wall time */
    double same_percent;
};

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

struct tare_rounds *tare_rounds_new(struct tare_rounds_options options);
void tare_rounds_free(struct tare_rounds *rounds);

/* Layouts come in passes: each once, in any order. Without layouts, pass 0. */
int tare_rounds_begin(struct tare_rounds *rounds, int layout);
/* Takes over `run`, a profile of one command scope. */
int tare_rounds_add(struct tare_rounds *rounds, int command, struct tare_profile *run);

/* Keeps a value for this round that is no counter's. False if memory ran out. */
bool tare_rounds_note(struct tare_rounds *rounds, size_t place, const char *key, int command,
                      double value);

/* Some simulated run did, so that one round does not show what the next will count. */
bool tare_rounds_drew_random(const struct tare_rounds *rounds);

/* Gives each scope's place, by its id, to be freed; or NULL. Adds the places that are new. */
size_t *tare_rounds_locate(struct tare_rounds *rounds, const struct tare_profile *profile);
struct tare_series *tare_rounds_series(const struct tare_rounds *rounds, size_t place,
                                       const char *key);

static inline int tare_rounds_baseline(const struct tare_rounds *rounds, int command)
{
    return rounds->options.baselines ? rounds->options.baselines[command] : 0;
}

static inline double tare_series_value(const struct tare_rounds *rounds,
                                       const struct tare_series *series, size_t round, int command)
{
    return round < series->rounds ? series->values[round * rounds->options.commands + command]
                                  : NAN;
}
