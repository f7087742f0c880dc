/* Taking the probes' own cost off a reading. Freestanding, and shared by every source of regions.
 */
#pragma once

#include <stdint.h>

/* What probes add to one counter, found by running empty regions. */
struct tare_overhead {
    int64_t inside; /* what an empty region reads */
    int64_t pair;   /* what a whole begin and end add to the region around them */
};

/* The net of `calls` calls that read `raw` in all and held `nested` begin-and-end pairs.
 * It may be negative: clamping would bias the mean. */
static inline int64_t tare_net(int64_t raw, struct tare_overhead overhead, int64_t calls,
                               int64_t nested)
{
    return raw - overhead.inside * calls - overhead.pair * nested;
}
