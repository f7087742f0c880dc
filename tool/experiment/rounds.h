/* Commands that ran side by side, round after round, and how they differ from the first. */
#pragma once

#include "stats/change.h"

struct tare_rounds;

struct tare_rounds_options {
    int commands;
    int layouts;          /* 0 if each command has one build */
    const char *headline; /* the event that matters most; NULL for wall time */
    double same_percent;
};

struct tare_rounds *tare_rounds_new(struct tare_rounds_options options);
void tare_rounds_free(struct tare_rounds *rounds);

/* Layouts come in passes: each once, in any order. Without layouts, pass 0. */
int tare_rounds_begin(struct tare_rounds *rounds, int layout);
/* Takes over `run`, a profile of one command scope. */
int tare_rounds_add(struct tare_rounds *rounds, int command, struct tare_profile *run);
bool tare_rounds_has_run(const struct tare_rounds *rounds, int command);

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
