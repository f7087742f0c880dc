#include "stats/change.h"

#include "noise.h"
#include "unit.h"

enum { MOST_PAIRS = 400, TRIALS = 1000 };

/* What the machine multiplies the work by, in the run of that number. */
typedef double noise(uint64_t *state, int run);

static double skewed(uint64_t *state, int run)
{
    (void)run;
    return 1 + 0.02 * exp(1.2 * normal(state));
}

static double bimodal(uint64_t *state, int run)
{
    (void)run;
    double mode = uniform(state) < 0.3 ? 1.4 : 1;
    return mode * (1 + 0.01 * normal(state));
}

static double drifting(uint64_t *state, int run)
{
    return (1 + 0.003 * run) * (1 + 0.005 * normal(state));
}

static noise *const noises[] = {skewed, bimodal, drifting};

struct runs {
    double before[MOST_PAIRS], after[MOST_PAIRS];
};

static void run_pairs(struct runs *runs, int count, double ratio, noise *machine, uint64_t *state)
{
    for (int i = 0; i < count; i++) {
        int first = (int)tare_random_below(state, 2);
        runs->before[i] = 8e6 * machine(state, 2 * i + first);
        runs->after[i] = 8e6 * ratio * machine(state, 2 * i + !first);
    }
}

static bool claims_change(struct tare_change change)
{
    return change.verdict == TARE_VERDICT_MORE || change.verdict == TARE_VERDICT_LESS;
}

/* 93.5% is two standard errors below 95%, for this many trials. */
static void intervals_hold_the_truth(void **unused)
{
    (void)unused;
    static const int counts[] = {4, 6, 17, 120};
    uint64_t state = 1;
    for (size_t kind = 0; kind < TARE_COUNT_OF(noises); kind++) {
        for (size_t i = 0; i < TARE_COUNT_OF(counts); i++) {
            int held = 0;
            for (int trial = 0; trial < TRIALS; trial++) {
                struct runs runs;
                run_pairs(&runs, counts[i], 1.05, noises[kind], &state);
                struct tare_change change = tare_change_paired(
                    runs.before, runs.after, (size_t)counts[i], TARE_CHANGE_DEFAULTS);
                held += change.low <= 5 && 5 <= change.high;
            }
            assert_in_range(held, 935, counts[i] == 120 ? 985 : TRIALS);
        }
    }
}

static void two_percent_is_found(void **unused)
{
    (void)unused;
    uint64_t state = 2;
    struct tare_change_options options = TARE_CHANGE_DEFAULTS;
    options.alpha = 0.02;
    for (size_t kind = 0; kind < TARE_COUNT_OF(noises); kind++) {
        int verdicts[4] = {0};
        for (int trial = 0; trial < TRIALS; trial++) {
            struct runs runs;
            run_pairs(&runs, 120, 1.02, noises[kind], &state);
            verdicts[tare_change_paired(runs.before, runs.after, 120, options).verdict]++;
        }
        assert_in_range(verdicts[TARE_VERDICT_MORE], 950, TRIALS);
        assert_int_equal(verdicts[TARE_VERDICT_LESS], 0);
    }
}

static int alarms_when_stopping_early(bool anytime)
{
    uint64_t state = 3;
    struct tare_change_options options = {.alpha = 0.05, .anytime = anytime};
    int alarms = 0;
    for (int trial = 0; trial < 200; trial++) {
        struct runs runs;
        run_pairs(&runs, MOST_PAIRS, 1, skewed, &state);
        bool claimed = false;
        for (size_t count = 3; count <= MOST_PAIRS && !claimed; count += 1 + count / 10)
            claimed = claims_change(tare_change_paired(runs.before, runs.after, count, options));
        alarms += claimed;
    }
    return alarms;
}

static void watching_needs_the_anytime_interval(void **unused)
{
    (void)unused;
    assert_in_range(alarms_when_stopping_early(false), 30, 200);
    assert_in_range(alarms_when_stopping_early(true), 0, 10);
}

/* Tables give the 6th and 15th of 20 for 95%, and the 40th and 61st of 100. */
static void ranks_are_the_binomial_ones(void **unused)
{
    (void)unused;
    struct runs runs;
    for (int i = 0; i < 100; i++) {
        runs.before[i] = 100;
        runs.after[i] = 101 + i;
    }
    struct tare_change change =
        tare_change_paired(runs.before, runs.after, 20, TARE_CHANGE_DEFAULTS);
    assert_float_equal(change.low, 6, 1e-4);
    assert_float_equal(change.high, 15, 1e-4);
    change = tare_change_paired(runs.before, runs.after, 100, TARE_CHANGE_DEFAULTS);
    assert_float_equal(change.low, 40, 1e-4);
    assert_float_equal(change.high, 61, 1e-4);
    assert_int_equal(change.method, TARE_METHOD_SIGN);
}

static struct tare_change constant(double before, double after, size_t count)
{
    struct runs runs;
    for (size_t i = 0; i < count; i++) {
        runs.before[i] = before;
        runs.after[i] = after;
    }
    return tare_change_paired(runs.before, runs.after, count, TARE_CHANGE_DEFAULTS);
}

static void exact_counts_zeros_and_negatives(void **unused)
{
    (void)unused;
    assert_int_equal(constant(1e6, 1e6, 3).verdict, TARE_VERDICT_SAME);
    assert_int_equal(constant(1e6, 1.005e6, 10).verdict, TARE_VERDICT_SAME);
    assert_int_equal(constant(1e6, 1.02e6, 3).verdict, TARE_VERDICT_MORE);
    assert_int_equal(constant(0, 0, 10).verdict, TARE_VERDICT_SAME);
    assert_int_equal(constant(-3, -3, 10).verdict, TARE_VERDICT_SAME);
    /* One switch three times running is easily luck. */
    assert_int_equal(constant(0, 1, 3).verdict, TARE_VERDICT_UNRESOLVED);

    struct tare_change change = constant(0, 50, 10);
    assert_int_equal(change.verdict, TARE_VERDICT_MORE);
    assert_true(isnan(change.percent) && isnan(change.low) && change.difference == 50);
    change = constant(50, 0, 10);
    assert_int_equal(change.verdict, TARE_VERDICT_LESS);
    assert_true(change.percent == -100 && change.low == -100);
    change = constant(-10, -30, 10);
    assert_true(change.verdict == TARE_VERDICT_LESS && isnan(change.percent));
}

static void too_few_pairs_give_no_interval(void **unused)
{
    (void)unused;
    struct tare_change change = constant(100, 200, 2);
    assert_int_equal(change.verdict, TARE_VERDICT_UNRESOLVED);
    assert_float_equal(change.percent, 100, 1e-4);
    assert_true(isnan(change.low) && isnan(change.high) && change.pairs_needed == 6);
    assert_true(isnan(constant(1, 1, 0).percent));
    assert_int_equal(constant(NAN, 1, 10).pairs, 0);
}

static void sparse_counts_raise_few_alarms(void **unused)
{
    (void)unused;
    uint64_t state = 4;
    int alarms = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct runs runs;
        for (int i = 0; i < 40; i++) {
            runs.before[i] = floor(-0.7 * log(uniform(&state)));
            runs.after[i] = floor(-0.7 * log(uniform(&state)));
        }
        alarms +=
            claims_change(tare_change_paired(runs.before, runs.after, 40, TARE_CHANGE_DEFAULTS));
    }
    assert_in_range(alarms, 0, 65);
}

static void rare_stalls_are_not_called_the_same(void **unused)
{
    (void)unused;
    struct runs runs;
    for (int i = 0; i < 200; i++) {
        runs.before[i] = 1e6;
        runs.after[i] = i % 10 ? 1e6 : 5e6;
    }
    struct tare_change change =
        tare_change_paired(runs.before, runs.after, 200, TARE_CHANGE_DEFAULTS);
    assert_true(change.verdict == TARE_VERDICT_UNRESOLVED && change.means_differ);
}

static void the_pairs_asked_for_mostly_resolve_it(void **unused)
{
    (void)unused;
    uint64_t state = 5;
    int tried = 0, resolved = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct runs runs;
        run_pairs(&runs, 20, 1.01, skewed, &state);
        struct tare_change change =
            tare_change_paired(runs.before, runs.after, 20, TARE_CHANGE_DEFAULTS);
        if (change.verdict != TARE_VERDICT_UNRESOLVED)
            continue;
        int count = (int)fmin(change.pairs_needed, MOST_PAIRS);
        run_pairs(&runs, count, 1.01, skewed, &state);
        tried++;
        resolved += tare_change_paired(runs.before, runs.after, (size_t)count, TARE_CHANGE_DEFAULTS)
                        .verdict != TARE_VERDICT_UNRESOLVED;
    }
    assert_in_range(tried, 300, TRIALS);
    assert_in_range(100 * resolved / (tried ? tried : 1), 70, 100);
}

/* A machine whose speed wanders, and goes on wandering from one series to the next. */
static struct tare_runs series(int64_t *samples, double *speed, uint64_t *state)
{
    enum { RUNS = 150 };
    double sum = 0, squares = 0;
    for (int i = 0; i < RUNS; i++) {
        *speed = 0.98 * *speed + 0.006 * normal(state);
        samples[i] = (int64_t)(8e6 * (1 + *speed + 0.01 * normal(state)));
        sum += (double)samples[i];
        squares += (double)samples[i] * (double)samples[i];
    }
    return (struct tare_runs){.mean = sum / RUNS,
                              .stddev = sqrt((squares - sum * sum / RUNS) / (RUNS - 1)),
                              .count = RUNS,
                              .samples = samples};
}

static void stored_runs_allow_for_drift(void **unused)
{
    (void)unused;
    uint64_t state = 6;
    double speed = 0;
    int naive = 0, allowing = 0, found = 0;
    for (int trial = 0; trial < 200; trial++) {
        int64_t samples[2][MOST_PAIRS];
        struct tare_runs before = series(samples[0], &speed, &state);
        struct tare_runs after = series(samples[1], &speed, &state);
        struct tare_change_options options = TARE_CHANGE_DEFAULTS;
        naive += claims_change(tare_change_unpaired(&before, &after, options));
        options.drifts = true;
        allowing += claims_change(tare_change_unpaired(&before, &after, options));
        after.mean *= 1.25;
        found += tare_change_unpaired(&before, &after, options).verdict == TARE_VERDICT_MORE;
    }
    assert_in_range(naive, 100, 200);
    assert_in_range(allowing, 0, 10);
    assert_in_range(found, 190, 200);
}

/* t is 2.101 at 18 degrees of freedom. */
static void steady_counts_get_welchs_interval(void **unused)
{
    (void)unused;
    struct tare_runs before = {.mean = 1000, .stddev = 10, .count = 10}, after = before;
    after.mean = 1050;
    struct tare_change change = tare_change_unpaired(&before, &after, TARE_CHANGE_DEFAULTS);
    assert_float_equal(change.high - 5, 2.101 * sqrt(20) / 10, 1e-3);

    after.stddev = 2000;
    assert_true(tare_change_unpaired(&before, &after, TARE_CHANGE_DEFAULTS).low == -100);

    before.count = 1;
    change = tare_change_unpaired(&before, &after, TARE_CHANGE_DEFAULTS);
    assert_true(change.verdict == TARE_VERDICT_UNRESOLVED && isnan(change.low));
    struct tare_change_options simulated = TARE_CHANGE_DEFAULTS;
    simulated.repeatable = true;
    change = tare_change_unpaired(&before, &after, simulated);
    assert_true(change.verdict == TARE_VERDICT_MORE && isnan(change.low));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_hold_the_truth),
        cmocka_unit_test(two_percent_is_found),
        cmocka_unit_test(watching_needs_the_anytime_interval),
        cmocka_unit_test(ranks_are_the_binomial_ones),
        cmocka_unit_test(exact_counts_zeros_and_negatives),
        cmocka_unit_test(too_few_pairs_give_no_interval),
        cmocka_unit_test(sparse_counts_raise_few_alarms),
        cmocka_unit_test(rare_stalls_are_not_called_the_same),
        cmocka_unit_test(the_pairs_asked_for_mostly_resolve_it),
        cmocka_unit_test(stored_runs_allow_for_drift),
        cmocka_unit_test(steady_counts_get_welchs_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
