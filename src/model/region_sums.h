/* One counter of one region, gathered over threads, and the estimate when calls were missed. */
#pragma once

#include "core/tracker.h"
#include "model/model.h"

struct tare_moments {
    double count, squares, min, max; /* squares are around the mean */
    long double sum;
    struct tare_bin *bins;
    size_t bin_count;
};

struct tare_region_sums {
    struct tare_moments exact, sampled;
    long double removed;
    double overhead; /* summed over the calls read */
    double turns, sum_squares, sum_products, call_squares;
    double timed_calls, time, missed_time, scaled_time; /* by the clock, in its own unit */
    double least_time; /* if every call had been as quick as the quickest */
    double scaled_calls, scaled, scaled_low, scaled_high, scaled_coverage;
    int window;
    const char *if_zero;
    const char *gap; /* why some thread did not count at all */
};

/* False if memory ran out. */
bool tare_moments_add(struct tare_moments *moments, const struct tare_tally *tally, double scale);
struct tare_spread tare_moments_spread(const struct tare_moments *moments);

bool tare_region_sums_add(struct tare_region_sums *sums, const struct tare_tracker *tracker,
                          const struct tare_node *node, int column, double scale);

/* Adds what the clock saw of the same node's calls. */
void tare_region_sums_time(struct tare_region_sums *sums, const struct tare_node *node);

/* Gives the counter its status and numbers. False if too few calls were read to estimate the rest.
 */
bool tare_region_sums_apply(struct tare_region_sums *sums, int64_t calls,
                            struct tare_profile *profile, struct tare_counter *counter);

void tare_region_sums_free(struct tare_region_sums *sums);
