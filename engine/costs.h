/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counts that instrumented code adds to. */
#pragma once

#include "settings.h"

struct costs {
    _Alignas(16) ULong of[TARE_COSTS];
};

extern struct live {
    struct costs costs; /* the running thread's, since it began */
    ULong visible;      /* 0 while tare's own code runs, else 1 */
} live;

/* Where many sums are kept, they hold only instructions if no more is counted. */
static inline bool costs_are_wide(void)
{
    return settings.costs != COST(FETCHES);
}

static inline SizeT costs_size(void)
{
    return costs_are_wide() ? sizeof(struct costs) : sizeof(ULong);
}

/* A sum gains what is counted between its start and its stop. */
static inline void costs_start(ULong *restrict sum)
{
    if (!costs_are_wide())
        sum[0] -= live.costs.of[0];
    else
        for (int i = 0; i < TARE_COSTS; i++)
            sum[i] -= live.costs.of[i];
}

static inline void costs_stop(ULong *restrict sum)
{
    if (!costs_are_wide())
        sum[0] += live.costs.of[0];
    else
        for (int i = 0; i < TARE_COSTS; i++)
            sum[i] += live.costs.of[i];
}
