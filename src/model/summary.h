/* From samples and estimates to the figures that a counter shows. */
#pragma once

#include "model/model.h"
#include "stats/estimate.h"

/* Sets the spread, and the total unless it is a peak, from the counter's samples. */
void tare_counter_summarize(struct tare_profile *profile, struct tare_counter *counter);

/* Sets a counter's status and total, with the interval and coverage of an estimate, or withholds
 * it. Samples and spread are left to the caller. */
void tare_counter_estimate(struct tare_profile *profile, struct tare_counter *counter,
                           struct tare_estimate estimate);

/* Room for a counter's first `count` samples, for the caller to fill. */
void tare_samples_reserve(struct tare_profile *profile, struct tare_counter *counter, size_t count);
