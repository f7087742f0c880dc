/* From the journals of a simulated run to its regions. */
#pragma once

#include "simulate/counters.h"
#include "simulate/ledger.h"

int tare_replay_regions(const char *folder, const struct tare_ledger *ledger,
                        const struct tare_simulated_counters *counters,
                        struct tare_profile *profile, struct tare_scope *command);
