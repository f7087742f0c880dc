/* From the streams that a simulated run left to its profile. */
#pragma once

#include "simulate/engine.h"

/* Fills an empty profile. A command that turns out not to have started changes the outcome. */
int tare_simulated_results(const struct tare_engine *engine, const struct tare_scratch *scratch,
                           const struct tare_launch *launch, struct tare_outcome *outcome,
                           struct tare_profile *profile);
