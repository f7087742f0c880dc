/* Counting a command on Valgrind's Callgrind, where there are no counters to read. */
#pragma once

#include "launch/command.h"
#include "simulate/geometry.h"

struct tare_simulator_options {
    struct tare_geometry icache, dcache, llcache;
    bool functions;
};

int tare_simulator_open(struct tare_runner **runner, const struct tare_simulator_options *simulator,
                        const struct tare_runner_options *options);
