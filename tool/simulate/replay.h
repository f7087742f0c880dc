/* From the journals of a simulated run to its regions. */
#pragma once

#include "simulate/counters.h"
#include "simulate/dump_sums.h"

int tare_replay_regions(const char *folder, const struct tare_dump_sums *sums,
                        const struct tare_simulated_counters *counters,
                        struct tare_profile *profile, struct tare_scope *command);
