/* What --simulate and its companions ask for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { TARE_MOST_FUNCTION_REGIONS = 64 };

struct tare_simulation_options {
    bool simulate, functions, fixed_random;
    const char *icache, *dcache, *llcache;           /* SIZE,WAYS,LINE, or NULL for the default */
    const char *regions[TARE_MOST_FUNCTION_REGIONS]; /* --region: names of functions */
    size_t region_count;
};
