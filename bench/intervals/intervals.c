/* bench_intervals WORKLOADS prints how many of so many seeded uneven workloads had their true count
 * inside the interval of the counter i1, how many had an interval, and its mean half-width in
 * percent. */
#include "core/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <tare.h>
#include <tare/profile.h>

enum { CALLS = 200 };

/* Rare giants, a trend, phases, or a skewed spread. */
static long rounds_for(uint64_t *random, long seed, int call)
{
    long usual = 20000 + tare_random_below(random, 20000);
    const long factors[] = {tare_random_below(random, 50) ? 1 : 60, 1 + call / 40,
                            call / 25 % 2 ? 8 : 1, 1L << tare_random_below(random, 5)};
    return usual * factors[seed % 4];
}

/* Two instructions a round. */
static void work(long rounds)
{
    TARE_BEGIN("work");
#if defined(__aarch64__)
    __asm__ volatile("0: subs %0, %0, 1\nbne 0b" : "+r"(rounds) : : "cc");
#else
    __asm__ volatile("0: sub $1, %0\njne 0b" : "+r"(rounds) : : "cc");
#endif
    TARE_END("work");
}

int main(int argc, char **argv)
{
    long workloads = argc > 1 ? strtol(argv[1], NULL, 10) : 1, held = 0, given = 0;
    double width = 0;
    for (long seed = 0; seed < workloads; seed++) {
        uint64_t random = (uint64_t)seed;
        double truth = 0, low, high;
        for (int call = 0; call < CALLS; call++) {
            long rounds = rounds_for(&random, seed, call);
            work(rounds);
            truth += 2 * (double)rounds;
        }
        struct tare_profile *profile;
        if (tare_profile_fetch(&profile) < 0 ||
            tare_profile_value(profile, "work", "i1", "total", &low, NULL) < 0) {
            fprintf(stderr, "workload %ld: %s\n", seed, tare_last_error());
            return 1;
        }
        if (tare_profile_value(profile, "work", "i1", "low", &low, NULL) == 0 &&
            tare_profile_value(profile, "work", "i1", "high", &high, NULL) == 0) {
            given++;
            held += low <= truth && truth <= high;
            width += 50 * (high - low) / truth;
        }
        tare_profile_free(profile);
        tare_profile_reset();
    }
    printf("%ld %ld %.0f\n", held, given, given ? width / (double)given : 0);
    return 0;
}
