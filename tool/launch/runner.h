/* Counting a command with the machine's own counters. */
#pragma once

#include "launch/command.h"

int tare_runner_open(struct tare_runner **runner, const struct tare_runner_options *options);
