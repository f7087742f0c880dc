#include "stats/change.h"

#include "stats/distribution.h"

#include <stdlib.h>

enum {
    LEAST_RUNS = 3,
    STRETCHES = 5,    /* of a stored series, to see how it drifted */
    PRIOR_WEIGHT = 8, /* makes an anytime interval tightest at some hundreds of pairs */
};

static const struct tare_change unknown = {.before = NAN,
                                           .after = NAN,
                                           .percent = NAN,
                                           .low = NAN,
                                           .high = NAN,
                                           .difference = NAN,
                                           .difference_low = NAN,
                                           .difference_high = NAN,
                                           .pairs_needed = NAN};

struct interval {
    double middle, low, high;
};

static double log_beta(double a, double b)
{
    int sign;
    return lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
}

/* The median lies between the rank-th least and the rank-th greatest of `count` values. Gives 0 if
 * not even the extremes are sure enough.
 *
 * For a count fixed in advance, that is the binomial tail. Otherwise it is where a bet on the
 * signs, mixed over a beta prior, has grown 1/alpha-fold: by Ville's inequality a fair coin does
 * that with chance alpha at most, however long it is watched. */
static size_t sign_rank(size_t count, struct tare_change_options options)
{
    double n = (double)count, tail = 0;
    size_t rank = 0;
    for (; 2 * rank < count; rank++) {
        double k = (double)rank, chance;
        if (options.anytime) {
            chance = exp(log_beta(PRIOR_WEIGHT, PRIOR_WEIGHT) - n * M_LN2 -
                         log_beta(k + PRIOR_WEIGHT, n - k + PRIOR_WEIGHT));
        } else {
            tail += exp(-log_beta(k + 1, n - k + 1) - n * M_LN2) / (n + 1);
            chance = 2 * tail;
        }
        if (chance > options.alpha)
            break;
    }
    return rank;
}

/* Far out, where many comparisons share the error, the bound P(|T| > t) <= (1 + t²/df)^(-df/2) is
 * close, safe and much quicker. */
static double critical_t(double alpha, double freedom)
{
    if (alpha < 1e-5)
        return sqrt(freedom * expm1(-2 * log(alpha) / freedom));
    return tare_student_t(1 - alpha, freedom);
}

/* Of the mean. `step` is what a difference of one count would be: a few runs of a small count can
 * agree by luck, so they are taken to vary by half of it at least. */
static struct interval student_interval(const double *values, size_t count, double step,
                                        struct tare_change_options options)
{
    double n = (double)count, mean = tare_mean(values, count);
    if (count < LEAST_RUNS)
        return (struct interval){mean, NAN, NAN};
    double variance = tare_variance(values, count);
    if (variance > 0 || mean != 0)
        variance = fmax(variance, step * step / 4);
    /* These shares add up to alpha over every count at which the runs could have stopped. */
    double alpha = options.anytime ? options.alpha * LEAST_RUNS / (n * (n + 1)) : options.alpha;
    double margin = critical_t(alpha, n - 1) * sqrt(variance / n);
    return (struct interval){mean, mean - margin, mean + margin};
}

static struct interval ranked_interval(double *values, size_t count, size_t rank)
{
    double median = tare_median(values, count);
    return (struct interval){median, values[rank - 1], values[count - rank]};
}

static void set_from_differences(struct tare_change *change, struct interval differences,
                                 double baseline)
{
    change->before = baseline;
    change->difference = differences.middle;
    change->difference_low = differences.low;
    change->difference_high = differences.high;
    bool both_zero = baseline == 0 && differences.middle == 0;
    double scale = baseline > 0 ? 100 / baseline : NAN;
    change->percent = both_zero ? 0 : differences.middle * scale;
    change->low = both_zero && differences.low == 0 ? 0 : differences.low * scale;
    change->high = both_zero && differences.high == 0 ? 0 : differences.high * scale;
}

static void set_from_log_ratios(struct tare_change *change, struct interval logs, double baseline)
{
    change->before = baseline;
    change->percent = 100 * expm1(logs.middle);
    change->low = 100 * expm1(logs.low);
    change->high = 100 * expm1(logs.high);
    change->difference = baseline * change->percent / 100;
    change->difference_low = baseline * change->low / 100;
    change->difference_high = baseline * change->high / 100;
}

static void judge(struct tare_change *change, double same_percent)
{
    if (!isfinite(change->difference_low) || !isfinite(change->difference_high)) {
        change->low = change->high = change->difference_low = change->difference_high = NAN;
        change->method = TARE_METHOD_NONE;
    } else if ((change->low >= -same_percent && change->high <= same_percent) ||
               (change->difference_low == 0 && change->difference_high == 0)) {
        change->verdict = TARE_VERDICT_SAME;
    } else if (change->difference_low > 0) {
        change->verdict = TARE_VERDICT_MORE;
    } else if (change->difference_high < 0) {
        change->verdict = TARE_VERDICT_LESS;
    }
}

/* An interval narrows with the square root of the pairs, until it clears zero or fits the band.
 * Reaching that width only gives an even chance, so ask for twice as many. */
static double pairs_to_resolve(const struct tare_change *change, struct tare_change_options options)
{
    double for_sign_test = ceil(log2(2 / options.alpha));
    if (change->method == TARE_METHOD_NONE)
        return for_sign_test;
    double size = fabs(change->percent), margin = (change->high - change->low) / 2;
    double excess = margin / fmax(size, options.same_percent - size);
    if (!isfinite(excess))
        return NAN;
    double pairs = (double)change->pairs, needed = ceil(2 * pairs * fmax(1, excess * excess));
    /* Most of the width from so few pairs is doubt about the spread, which goes much sooner. */
    return pairs < for_sign_test ? fmin(needed, 4 * for_sign_test) : needed;
}

struct pairs {
    double *before, *after, *differences, *log_ratios;
    size_t count;
    bool positive, never_negative;
};

static void estimate_ratio(struct tare_change *change, const struct pairs *pairs,
                           struct tare_change_options options)
{
    double baseline = tare_median(pairs->before, pairs->count);
    size_t rank = options.repeatable ? 1 : sign_rank(pairs->count, options);
    struct interval logs;
    if (rank > 0) {
        change->method = options.repeatable ? TARE_METHOD_RANGE : TARE_METHOD_SIGN;
        logs = ranked_interval(pairs->log_ratios, pairs->count, rank);
    } else {
        change->method = TARE_METHOD_STUDENT;
        logs = student_interval(pairs->log_ratios, pairs->count, 1 / baseline, options);
    }
    set_from_log_ratios(change, logs, baseline);
    change->after = tare_median(pairs->after, pairs->count);
    change->of_medians = true;
    if (rank > 0)
        change->difference = tare_median(pairs->differences, pairs->count);
}

/* Counts that are often zero have no ratios, and their median says little: use their mean. */
static void estimate_difference(struct tare_change *change, const struct pairs *pairs,
                                struct tare_change_options options)
{
    change->method = options.repeatable ? TARE_METHOD_RANGE : TARE_METHOD_STUDENT;
    set_from_differences(change,
                         options.repeatable
                             ? ranked_interval(pairs->differences, pairs->count, 1)
                             : student_interval(pairs->differences, pairs->count, 1, options),
                         tare_mean(pairs->before, pairs->count));
    change->after = tare_mean(pairs->after, pairs->count);
    if (pairs->never_negative && change->low < -100)
        change->low = -100;
}

static struct tare_change judge_pairs(const struct pairs *pairs, struct tare_change_options options)
{
    struct tare_change of_means = unknown, change = unknown;
    of_means.pairs = change.pairs = pairs->count;
    estimate_difference(&of_means, pairs, options);
    if (pairs->positive)
        estimate_ratio(&change, pairs, options);
    else
        change = of_means;
    judge(&change, options.same_percent);

    /* A median is blind to a stall in every tenth run. */
    if (change.verdict == TARE_VERDICT_SAME && change.method == TARE_METHOD_SIGN &&
        (of_means.low > options.same_percent || of_means.high < -options.same_percent)) {
        change.verdict = TARE_VERDICT_UNRESOLVED;
        change.means_differ = true;
    } else if (change.verdict == TARE_VERDICT_UNRESOLVED && !options.repeatable) {
        change.pairs_needed = pairs_to_resolve(&change, options);
    }
    return change;
}

struct tare_change tare_change_paired(const double *before, const double *after, size_t count,
                                      struct tare_change_options options)
{
    double *room = count ? calloc(count, 4 * sizeof *room) : NULL;
    if (!room)
        return unknown;
    struct pairs pairs = {room,
                          room + count,
                          room + 2 * count,
                          room + 3 * count,
                          .positive = true,
                          .never_negative = true};
    for (size_t i = 0; i < count; i++) {
        if (isnan(before[i]) || isnan(after[i]))
            continue;
        pairs.positive = pairs.positive && before[i] > 0 && after[i] > 0;
        pairs.never_negative = pairs.never_negative && after[i] >= 0;
        pairs.before[pairs.count] = before[i];
        pairs.after[pairs.count] = after[i];
        pairs.differences[pairs.count] = after[i] - before[i];
        pairs.log_ratios[pairs.count++] = pairs.positive ? log(after[i] / before[i]) : 0;
    }
    struct tare_change change = pairs.count ? judge_pairs(&pairs, options) : unknown;
    free(room);
    return change;
}

static double variance_between_stretches(const struct tare_runs *runs)
{
    if (!runs->samples || runs->count < STRETCHES)
        return 0;
    double sums[STRETCHES] = {0}, counts[STRETCHES] = {0};
    for (int64_t i = 0; i < runs->count; i++) {
        sums[i * STRETCHES / runs->count] += (double)runs->samples[i];
        counts[i * STRETCHES / runs->count]++;
    }
    for (int i = 0; i < STRETCHES; i++)
        sums[i] /= counts[i];
    return tare_variance(sums, STRETCHES);
}

/* A series' runs share the machine's state at the time, and more runs do not average that out.
 * So the whole series is taken to be off by as much as its stretches differ from each other, and
 * by half the spread of its runs at least. */
static double variance_of_mean(const struct tare_runs *runs, bool drifts)
{
    double variance = runs->stddev * runs->stddev;
    double shared = drifts ? fmax(variance / 4, variance_between_stretches(runs)) : 0;
    return variance / (double)runs->count + shared + runs->estimate_error * runs->estimate_error;
}

static double degrees_of_freedom(const struct tare_runs *runs, bool drifts)
{
    return (drifts ? fmin((double)runs->count, STRETCHES) : (double)runs->count) - 1;
}

/* Welch's. */
static double unpaired_margin(const struct tare_runs *before, const struct tare_runs *after,
                              struct tare_change_options options)
{
    int64_t least = options.repeatable ? 2 : LEAST_RUNS;
    if (before->count < least || after->count < least)
        return NAN;
    double a = variance_of_mean(before, options.drifts);
    double b = variance_of_mean(after, options.drifts);
    if (!(a + b > 0))
        return a + b;
    double freedom = (a + b) * (a + b) /
                     (a * a / degrees_of_freedom(before, options.drifts) +
                      b * b / degrees_of_freedom(after, options.drifts));
    return critical_t(options.alpha, fmax(freedom, 1)) * sqrt(a + b);
}

struct tare_change tare_change_unpaired(const struct tare_runs *before,
                                        const struct tare_runs *after,
                                        struct tare_change_options options)
{
    struct tare_change change = unknown;
    double difference = after->mean - before->mean;
    double margin = unpaired_margin(before, after, options);
    /* One simulated run supports a verdict, though not an interval. */
    bool verdict_only = isnan(margin) && options.repeatable;
    if (verdict_only)
        margin = 0;
    change.method = TARE_METHOD_UNPAIRED;
    change.after = after->mean;
    set_from_differences(&change,
                         (struct interval){difference, difference - margin, difference + margin},
                         before->mean);
    if (after->mean >= 0 && change.low < -100)
        change.low = -100;
    judge(&change, options.same_percent);
    if (verdict_only) {
        change.low = change.high = change.difference_low = change.difference_high = NAN;
        change.method = TARE_METHOD_NONE;
    }
    return change;
}
