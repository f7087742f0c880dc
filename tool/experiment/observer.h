/* What the probes really cost, from runs with them on and off. */
#pragma once

#include "experiment/repeat.h"

/* As tare_repeat(), where each of the runs is a pair. */
int tare_observe(const struct tare_repeat_options *options, struct tare_outcome *outcome,
                 struct tare_profile **profile);
