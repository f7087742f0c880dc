/* Running commands side by side, in rounds of random order, with their hooks. */
#pragma once

#include "experiment/contenders.h"
#include "experiment/diff_sides.h"
#include "experiment/rounds.h"
#include "launch/streams.h"
#include "simulate/simulator.h"

#include <errno.h>

/* Numbers that were not given are -1. */
struct tare_schedule_options {
    struct tare_contender_options contenders;
    struct tare_simulation_options simulation;
    struct tare_diff_options gates;
    const struct tare_metrics *metrics;
    const char *events, *input, *output;
    const char *revisions, *pin, *time_unit;
    int64_t duration_ms, runs, least_runs, most_runs, warmup, seed;
    double same_percent;
    bool allow_failures;
    bool benchmarks; /* the commands are programs of tare/bench.h */

    void (*on_step)(void *context, const char *text);
    /* `done` goes from 0 to 1. */
    void (*on_round)(void *context, const struct tare_rounds *rounds, int64_t round, double done);
    /* A command or a hook failed, and tare_last_error() says how. */
    void (*on_failure)(void *context, const struct tare_streams *streams);
    void *context;
};

/* Beside 0 and -errno: on_failure has been called. */
enum { TARE_COMMAND_FAILED = -ECANCELED };

struct tare_schedule;

/* Close it even after a failure. */
int tare_schedule_open(struct tare_schedule **opened, const struct tare_schedule_options *options);
/* Runs until the budget is spent or tare is interrupted. */
int tare_schedule_run(struct tare_schedule *schedule, struct tare_profile **profile);
/* Runs the cleanup hooks, even after an interrupt. */
int tare_schedule_clean_up(struct tare_schedule *schedule);
void tare_schedule_close(struct tare_schedule *schedule);
