#include "stats/estimate.h"

#include "core/random.h"
#include "unit.h"

enum { SLICE = 4000, STEPS_IN_SLICE = 8, STEP = SLICE / STEPS_IN_SLICE, TRIALS = 200 };

static double uniform(uint64_t *seed)
{
    return (double)(tare_random(seed) >> 11) * 0x1p-53;
}

/* A workload's rate holds for a while and then changes. */
struct workload {
    double rate;
    int steps_left;
};
typedef struct workload next_phase(uint64_t *seed, int steps);

static struct workload uneven(uint64_t *seed, int steps)
{
    (void)steps;
    return (struct workload){exp(3 * uniform(seed)), 1 + (int)tare_random_below(seed, 16)};
}

static struct workload bursty(uint64_t *seed, int steps)
{
    (void)steps;
    bool burst = uniform(seed) < 0.05;
    return (struct workload){burst ? 50 + 100 * uniform(seed) : 1,
                             1 + (int)tare_random_below(seed, 8)};
}

static struct workload phased(uint64_t *seed, int steps)
{
    return (struct workload){exp(5 * uniform(seed)),
                             1 + (int)tare_random_below(seed, (uint32_t)steps / 2)};
}

/* The counter runs for one slice in `turns`, and is read every `period` steps. */
static struct tare_estimate multiplex(next_phase *next, uint64_t seed, int period, int64_t *truth)
{
    int turns = 2 + (int)tare_random_below(&seed, 3), own = (int)tare_random_below(&seed, 2);
    int steps = STEPS_IN_SLICE * turns * (15 + (int)tare_random_below(&seed, 100));
    struct tare_estimator estimator = {0};
    struct workload workload = {0};
    uint64_t count = 0, running = 0, enabled = 0;
    *truth = 0;
    for (int step = 0; step < steps; step++) {
        if (workload.steps_left-- <= 0)
            workload = next(&seed, steps);
        uint64_t events = (uint64_t)(workload.rate * STEP);
        bool counting = step / STEPS_IN_SLICE % turns == own;
        *truth += (int64_t)events;
        count += counting ? events : 0;
        running += counting ? STEP : 0;
        enabled += STEP;
        if (step % period == period - 1 || step == steps - 1) {
            tare_estimator_add(&estimator, count, running, enabled);
            count = running = enabled = 0;
        }
    }
    return tare_estimator_result(&estimator);
}

/* Wide intervals would hold anything, so their mean half-width is bounded too. */
static void check_coverage(next_phase *next, double widest)
{
    static const int periods[] = {1, 6, 20};
    for (size_t p = 0; p < TARE_COUNT_OF(periods); p++) {
        int held = 0;
        double width = 0;
        for (uint64_t seed = 0; seed < TRIALS; seed++) {
            int64_t truth;
            struct tare_estimate estimate = multiplex(next, seed, periods[p], &truth);
            assert_int_equal(estimate.status, TARE_STATUS_ESTIMATED);
            held += estimate.low <= truth && truth <= estimate.high;
            width += (double)(estimate.high - estimate.low) / 2 / (double)truth / TRIALS;
        }
        print_message("read every %d steps: %d of %d held, ±%.0f%%\n", periods[p], held, TRIALS,
                      100 * width);
        assert_in_range(held, TRIALS * 9 / 10, TRIALS);
        assert_true(width < widest);
    }
}

static void uneven_workloads_are_covered(void **state)
{
    (void)state;
    check_coverage(uneven, 0.25);
}

static void bursty_workloads_are_covered(void **state)
{
    (void)state;
    check_coverage(bursty, 0.9);
}

static void phased_workloads_are_covered(void **state)
{
    (void)state;
    check_coverage(phased, 0.3);
}

static struct tare_estimate repeat(int times, uint64_t count, uint64_t running, uint64_t enabled)
{
    struct tare_estimator estimator = {0};
    while (times-- > 0)
        tare_estimator_add(&estimator, count, running, enabled);
    return tare_estimator_result(&estimator);
}

static void a_counter_that_ran_throughout_is_measured(void **state)
{
    (void)state;
    struct tare_estimate estimate = repeat(2, 7, 10, 10);
    assert_int_equal(estimate.status, TARE_STATUS_MEASURED);
    assert_int_equal(estimate.total, 14);
}

static void a_steady_rate_is_scaled_and_still_has_an_interval(void **state)
{
    (void)state;
    struct tare_estimate estimate = repeat(100, 1000, 1, 4);
    assert_int_equal(estimate.total, 400000);
    assert_true(estimate.coverage == 0.25);
    assert_int_equal(estimate.low, 397000);
    assert_in_range(estimate.high, 403000, 403010);
}

static void count_times_time_may_pass_64_bits(void **state)
{
    (void)state;
    uint64_t big = UINT64_C(1) << 50;
    assert_int_equal(repeat(8, big, big, 2 * big).total, 16 * big);
}

static void seeing_nothing_does_not_prove_zero(void **state)
{
    (void)state;
    struct tare_estimate estimate = repeat(10, 0, 1, 2);
    assert_int_equal(estimate.low, 0);
    assert_int_equal(estimate.high, 3);
}

static void too_little_evidence_is_withheld(void **state)
{
    (void)state;
    assert_int_equal(repeat(50, 0, 0, 4).status, TARE_STATUS_UNAVAILABLE);
    assert_int_equal(repeat(4, 9, 1, 2).total, TARE_ABSENT);
    assert_int_equal(repeat(5, 9, 1, 2).total, 90);

    struct tare_estimator one_stretch = {0};
    for (int i = 0; i < 100; i++)
        tare_estimator_add(&one_stretch, i < 50 ? 9 : 0, i < 50, 1);
    assert_int_equal(tare_estimator_result(&one_stretch).status, TARE_STATUS_UNAVAILABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uneven_workloads_are_covered),
        cmocka_unit_test(bursty_workloads_are_covered),
        cmocka_unit_test(phased_workloads_are_covered),
        cmocka_unit_test(a_counter_that_ran_throughout_is_measured),
        cmocka_unit_test(a_steady_rate_is_scaled_and_still_has_an_interval),
        cmocka_unit_test(count_times_time_may_pass_64_bits),
        cmocka_unit_test(seeing_nothing_does_not_prove_zero),
        cmocka_unit_test(too_little_evidence_is_withheld),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
