/* Seeded noise for the statistics' tests. */
#pragma once

#include "core/random.h"

#include <math.h>

static inline double uniform(uint64_t *state)
{
    return ((double)(tare_random(state) >> 11) + 0.5) / 0x1p53;
}

static inline double normal(uint64_t *state)
{
    double radius = sqrt(-2 * log(uniform(state)));
    return radius * cos(2 * M_PI * uniform(state));
}
