/* Starting the engine, and telling why it failed. */
#pragma once

#include "simulate/geometry.h"
#include "simulate/options.h"
#include "simulate/replay.h"
#include "simulate/scratch.h"

struct tare_engine {
    char path[PATH_MAX];
    struct tare_simulation_options options;
    struct tare_geometry caches[TARE_CACHES];
    struct tare_simulated_counters counters;
};

/* Sets `path`, or says what to install. */
int tare_engine_find(struct tare_engine *engine);

/* Runs the command to its end, with the engine's files in `scratch`. */
int tare_engine_launch(const struct tare_engine *engine, const struct tare_scratch *scratch,
                       const struct tare_launch *launch, struct tare_outcome *outcome);

/* Fails if the engine could not run a part of `command` as the CPU would have. `must_finish` makes
 * any early end a failure. */
int tare_engine_judge(const struct tare_scratch *scratch, const struct tare_program *program,
                      const char *command, bool must_finish);

/* For a command that left no stream. One that was not found changes the outcome instead. */
int tare_engine_judge_start(const char *command, struct tare_outcome *outcome);
