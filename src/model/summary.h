/* From samples and histograms to the figures that a counter shows. */
#pragma once

#include "model/model.h"

/* Sets the spread, and the total unless it is a peak, from the counter's samples. */
void tare_counter_summarize(struct tare_profile *profile, struct tare_counter *counter);

/* Sorts bins and joins those of equal value. Gives how many are left. */
size_t tare_bins_normalize(struct tare_bin *bins, size_t count);

/* The least value that at least `fraction` of the values do not exceed. */
double tare_bins_quantile(const struct tare_bin *bins, size_t count, double fraction);

/* The t for which a Student variable lies within ±t with probability `confidence`. */
double tare_student_t(double confidence, double degrees_of_freedom);
