/* Adding one counter's numbers to another's. */
#pragma once

#include "model/model.h"

/* What each side's numbers are summed over. */
struct tare_merge_sides {
    int64_t into_count, from_count;
    bool are_runs;
    bool into_has_regions, from_has_regions;
};

/* The window is left to the caller. */
void tare_counter_copy(struct tare_profile *profile, struct tare_counter *into,
                       const struct tare_counter *from);
/* `from` is NULL if the other side has no such counter. */
void tare_counter_merge(struct tare_profile *profile, struct tare_counter *into,
                        const struct tare_counter *from, struct tare_merge_sides sides);
void tare_counter_settle(struct tare_profile *profile, struct tare_counter *counter);

/* Quantiles are kept only where both sides agree on them. */
struct tare_spread tare_spread_merge(struct tare_spread a, double a_count, struct tare_spread b,
                                     double b_count);
/* Whole numbers whose key ends in _calls or _runs add up. Of the others, the first stays. */
void tare_details_merge(struct tare_profile *profile, struct tare_detail **into,
                        const struct tare_detail *from);

static inline int64_t tare_add_or_absent(int64_t a, int64_t b)
{
    int64_t sum;
    return a == TARE_ABSENT || b == TARE_ABSENT || __builtin_add_overflow(a, b, &sum) ? TARE_ABSENT
                                                                                      : sum;
}
