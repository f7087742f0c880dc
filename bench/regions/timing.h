/* Times a loop. In the guest a nanosecond is an instruction, the kernel's included. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Runs the body `calls` times, a multiple of 4, with a quarter of a loop's own cost on each. */
#define REPEAT(calls, body)                          \
    for (long left = (calls); left > 0; left -= 4) { \
        body body body body                          \
    }

/* The time for each call of the median of five rounds, after one to warm up. */
static inline double per_call(void (*run)(long calls), long calls)
{
    double times[5];
    run(calls);
    for (int round = 0; round < 5; round++) {
        double start = nanoseconds();
        run(calls);
        double time = (nanoseconds() - start) / (double)calls;
        int place = round;
        for (; place > 0 && times[place - 1] > time; place--)
            times[place] = times[place - 1];
        times[place] = time;
    }
    return times[2];
}
