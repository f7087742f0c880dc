/* A small seeded generator (SplitMix64), for orders and samples that must not follow a workload. */
#pragma once

#include <stdint.h>

static inline uint64_t tare_random(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

static inline uint32_t tare_random_below(uint64_t *state, uint32_t bound)
{
    return (uint32_t)((tare_random(state) >> 32) * bound >> 32);
}

/* Fills `order` with 0 to count - 1, in random order. */
static inline void tare_random_order(uint64_t *state, int *order, int count)
{
    for (int i = 0; i < count; i++) {
        int other = (int)tare_random_below(state, (uint32_t)i + 1);
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}
