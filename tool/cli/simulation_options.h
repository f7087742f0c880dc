/* --simulate and its options, for stat and compare. */
#pragma once

#include "cli/options.h"
#include "launch/command.h"

/* clang-format off */
#define TARE_SIMULATION_OPTIONS \
    {"simulate", no_argument, NULL, TARE_OPTION_SIMULATION}, \
    {"functions", no_argument, NULL, TARE_OPTION_SIMULATION + 1}, \
    {"icache", required_argument, NULL, TARE_OPTION_SIMULATION + 2}, \
    {"dcache", required_argument, NULL, TARE_OPTION_SIMULATION + 3}, \
    {"llcache", required_argument, NULL, TARE_OPTION_SIMULATION + 4}
/* clang-format on */
extern const char tare_simulation_help[];

struct tare_simulation_options {
    bool simulate, functions;
    const char *icache, *dcache, *llcache;
};

/* Gives 1 if the option was one of these, or 0. */
int tare_simulation_option(struct tare_simulation_options *simulation, int option,
                           const char *argument);

/* The simulator with --simulate, otherwise the machine's counters. */
int tare_runner_choose(struct tare_runner **runner,
                       const struct tare_simulation_options *simulation,
                       const struct tare_runner_options *options);
