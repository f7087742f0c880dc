/* Counting a command on the engine, where there are no counters to read. */
#pragma once

#include "launch/command.h"
#include "simulate/options.h"

/* The first that is set of the options which mean nothing without --simulate, or NULL. */
const char *tare_option_that_needs_simulation(const struct tare_simulation_options *simulation);

/* The simulator with --simulate, otherwise the machine's counters. */
int tare_runner_choose(struct tare_runner **runner,
                       const struct tare_simulation_options *simulation,
                       const struct tare_runner_options *options);
