/* The work of every benchmark here: a chain of multiplications, at one address in each program. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

__attribute__((noinline, aligned(64))) static uint64_t chain(long steps)
{
    uint64_t state = 1;
    for (long i = 0; i < steps; i++) {
        state = state * 6364136223846793005U + 1;
        __asm__ volatile("" : "+r"(state));
    }
    return state;
}

enum { STEPS = 10000 };

/* The first variant takes BUILT_STEPS, which tells two builds apart. The second takes as many more
 * as EXTRA_STEPS in the environment says. */
#ifndef BUILT_STEPS
#define BUILT_STEPS STEPS
#endif

static inline long second_steps(void)
{
    const char *extra = getenv("EXTRA_STEPS");
    return STEPS + (extra ? strtol(extra, NULL, 10) : 0);
}
