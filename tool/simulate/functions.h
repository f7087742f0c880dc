/* From the sums of --functions to the graphs of a command and its regions, and to function scopes.
 */
#pragma once

#include "simulate/counters.h"

/* Adds one program's sums. The command's regions must be there already. */
int tare_functions_add(struct tare_stream *stream, const struct tare_simulated_counters *counters,
                       struct tare_scope *command);

/* After the last program of a profile's only command. */
int tare_functions_finish(const struct tare_simulated_counters *counters,
                          struct tare_profile *profile, struct tare_scope *command);
