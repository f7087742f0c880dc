#include "experiment/rounds_waits.h"

#include "analysis/compare/comparisons.h"
#include "base/error.h"

/* No counter can have this key. */
#define AWAKE "awake,"
enum {
    SWITCHES_TO_EXIT = 1,
    SLACK_NS = 200000, /* by which the two clocks of a run start and stop apart */
    TIME_SLICE_NS = 1000000,
};
/* A lock in the kernel puts any program to sleep now and then. */
#define LEAST_AWAKE_SHARE 0.8
#define LEAST_DISTURBED_SHARE 0.1
#define DISTURBANCE 0.01

int tare_rounds_note_waits(struct tare_rounds *rounds, int command, const struct tare_profile *run,
                           int64_t voluntary_switches)
{
    const struct tare_counter *cpu = tare_counter_find(run->first_root, "cpu-time");
    if (!tare_counter_has_number(cpu) || voluntary_switches > SWITCHES_TO_EXIT)
        return 0;
    return tare_rounds_note(rounds, 0, AWAKE, command, (double)cpu->total) ? 0 : tare_no_memory();
}

const struct tare_series *tare_rounds_without_waits(const struct tare_rounds *rounds, int command)
{
    const struct tare_series *wall = tare_rounds_series(rounds, 0, "wall-time");
    const struct tare_series *awake = tare_rounds_series(rounds, 0, AWAKE);
    const int sides[] = {tare_rounds_baseline(rounds, command), command};
    double pairs = 0, disturbed = 0;
    for (size_t round = 0; wall && awake && round < rounds->count; round++) {
        double waits[2], mean = 0;
        for (int i = 0; i < 2; i++) {
            double cpu = tare_series_value(rounds, awake, round, sides[i]);
            waits[i] = tare_series_value(rounds, wall, round, sides[i]) - cpu;
            mean += cpu / 2;
            /* Threads ran side by side. */
            if (waits[i] < -SLACK_NS - DISTURBANCE * cpu)
                return NULL;
        }
        pairs += !isnan(waits[0] - waits[1]);
        /* Equal waits add no noise, but dilute the change. */
        disturbed += fabs(waits[0] - waits[1]) > SLACK_NS + DISTURBANCE * mean ||
                     (waits[0] + waits[1]) / 2 > TIME_SLICE_NS + DISTURBANCE * mean;
    }
    return pairs >= LEAST_AWAKE_SHARE * (double)rounds->count &&
                   disturbed > LEAST_DISTURBED_SHARE * pairs
               ? awake
               : NULL;
}
