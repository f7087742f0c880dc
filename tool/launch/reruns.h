/* Making one run out of launches that each counted a turn of the hardware events. */
#pragma once

#include "model/model.h"

/* Makes the first launch's counts the first window of each scope. */
void tare_reruns_begin(struct tare_profile *profile);

/* Adds the counters that only `rerun` has, to the command and to its regions, as one more window.
 * Calls, times and software counts stay those of the first launch. */
void tare_reruns_add(struct tare_profile *profile, const struct tare_profile *rerun);
