/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the command asked for. */
#pragma once

#include "core.h"
#include "linux/simulated/protocol.h"

enum { ICACHE, DCACHE, LLCACHE, CACHES };

extern struct settings {
    const HChar *folder;
    UInt costs; /* a bit for each tare_cost */
    struct geometry {
        UInt size, ways, line;
    } caches[CACHES];
    bool functions, fixed_random;
    const HChar **regions; /* names of functions */
    UInt region_count;
} settings;

#define COST(name) (1U << TARE_COST_##name)
#define LAST_LEVEL_COSTS (COST(LL_FETCH_MISSES) | COST(LL_READ_MISSES) | COST(LL_WRITE_MISSES))

static inline bool wants(UInt costs)
{
    return settings.costs & costs;
}

static inline bool follows_calls(void)
{
    return settings.functions || settings.region_count;
}

Bool settings_take(const HChar *argument);
void settings_usage(void);
