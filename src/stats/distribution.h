/* Medians, quantiles and spreads, of samples and of histograms. */
#pragma once

#include "base/number.h"

/* `count` values were at or within 1% of `value`. */
struct tare_bin {
    int64_t value, count;
};

/* Over calls or runs. Only a histogram of calls has a p999. */
struct tare_spread {
    double mean, stddev, min, median, p99, max, p999;
};

#define TARE_NO_SPREAD ((struct tare_spread){NAN, NAN, NAN, NAN, NAN, NAN, NAN})

/* Each sorts `values`. With none, the result is NAN. */
double tare_median(double *values, size_t count);
struct tare_spread tare_spread_of(double *values, size_t count);

double tare_mean(const double *values, size_t count);
double tare_variance(const double *values, size_t count);
double tare_weighted_mean(double a, double a_weight, double b, double b_weight);

/* Quantiles are kept only where both sides agree on them. */
struct tare_spread tare_spread_merge(struct tare_spread a, double a_count, struct tare_spread b,
                                     double b_count);

/* Sorts bins and joins those of equal value. Gives how many are left. */
size_t tare_bins_normalize(struct tare_bin *bins, size_t count);

/* The least value that at least `fraction` of the values do not exceed. */
double tare_bins_quantile(const struct tare_bin *bins, size_t count, double fraction);

/* The t for which a Student variable lies within ±t with probability `confidence`. */
double tare_student_t(double confidence, double degrees_of_freedom);
