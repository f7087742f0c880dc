/* What a count is worth when its probes may not have cost what was taken off for them.
 * Freestanding, so that firmware's table and `tare report` say the same. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct tare_bounds {
    int64_t low, high; /* neither is negative */
};

/* For probes that may have cost up to `doubt` more. Calibration finds their best case, so they can
 * have cost only a little less. */
static inline void tare_bound(struct tare_bounds *bounds, int64_t count, int64_t doubt)
{
    bounds->low = count > doubt ? count - doubt : 0;
    if (__builtin_add_overflow(count > 0 ? count : 0, doubt >> 3, &bounds->high))
        bounds->high = INT64_MAX;
}

/* It may be off by more than 3%. */
static inline bool tare_needs_bounds(int64_t count, const struct tare_bounds *bounds)
{
    int64_t slack = (count >> 5) - (count >> 10);
    return bounds->low < bounds->high &&
           (count <= 0 || count - bounds->low > slack || bounds->high - count > slack);
}

/* For all that is known, it is nothing but probes. */
static inline bool tare_is_swamped(const struct tare_bounds *bounds)
{
    return bounds->low == 0 && bounds->high > 0;
}
