#include "model/summary.h"

#include <stdlib.h>

void tare_counter_summarize(struct tare_profile *profile, struct tare_counter *counter)
{
    size_t count = counter ? counter->sample_count : 0;
    double *values = count ? calloc(count, sizeof *values) : NULL;
    profile->incomplete |= count && !values;
    if (!values)
        return;
    __int128 sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += counter->samples[i];
        values[i] = (double)counter->samples[i];
    }
    counter->spread = tare_spread_of(values, count);
    counter->spread.mean = (double)sum / (double)count;
    bool has_total = !tare_counter_is_peak(counter) && sum == (int64_t)sum;
    counter->total = has_total ? (int64_t)sum : TARE_ABSENT;
    free(values);
}

void tare_samples_reserve(struct tare_profile *profile, struct tare_counter *counter, size_t count)
{
    /* tare_sample_add() takes the room to be a power of two. */
    size_t room = 1;
    while (room < count)
        room *= 2;
    if (count)
        counter->samples = tare_profile_alloc(profile, room, sizeof *counter->samples);
}

void tare_counter_estimate(struct tare_profile *profile, struct tare_counter *counter,
                           struct tare_estimate estimate)
{
    if (!counter)
        return;
    if (estimate.status == TARE_STATUS_UNAVAILABLE) {
        tare_counter_withhold(profile, counter, estimate.reason);
        return;
    }
    counter->status = estimate.status;
    counter->total = estimate.total;
    if (estimate.status == TARE_STATUS_ESTIMATED) {
        counter->low = estimate.low;
        counter->high = estimate.high;
        counter->coverage = estimate.coverage;
    }
}
