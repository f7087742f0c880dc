#include "stats/distribution.h"

#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double tare_median(double *values, size_t count)
{
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double tare_mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

double tare_variance(const double *values, size_t count)
{
    double mean = tare_mean(values, count), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return squares / (double)(count - 1);
}

struct tare_spread tare_spread_of(double *values, size_t count)
{
    if (count == 0)
        return TARE_NO_SPREAD;
    double median = tare_median(values, count);
    return (struct tare_spread){.mean = tare_mean(values, count),
                                .stddev = count > 1 ? sqrt(tare_variance(values, count)) : NAN,
                                .min = values[0],
                                .median = median,
                                .p99 = values[(99 * count + 99) / 100 - 1],
                                .max = values[count - 1],
                                .p999 = NAN};
}

double tare_weighted_mean(double a, double a_weight, double b, double b_weight)
{
    return a == b ? a : (a * a_weight + b * b_weight) / (a_weight + b_weight);
}

static double squares_about_mean(struct tare_spread spread, double count)
{
    return count > 1 ? spread.stddev * spread.stddev * (count - 1) : 0;
}

struct tare_spread tare_spread_merge(struct tare_spread a, double a_count, struct tare_spread b,
                                     double b_count)
{
    double count = a_count + b_count, gap = b.mean - a.mean;
    double squares = squares_about_mean(a, a_count) + squares_about_mean(b, b_count) +
                     gap * gap * a_count * b_count / count;
    return (struct tare_spread){
        .mean = tare_weighted_mean(a.mean, a_count, b.mean, b_count),
        .stddev = sqrt(squares / (count - 1)),
        .min = isnan(a.min + b.min) ? NAN : fmin(a.min, b.min),
        .median = a.median == b.median ? a.median : NAN,
        .p99 = a.p99 == b.p99 ? a.p99 : NAN,
        .p999 = a.p999 == b.p999 ? a.p999 : NAN,
        .max = isnan(a.max + b.max) ? NAN : fmax(a.max, b.max),
    };
}

static int by_value(const void *left, const void *right)
{
    const struct tare_bin *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

size_t tare_bins_normalize(struct tare_bin *bins, size_t count)
{
    if (count == 0)
        return 0;
    qsort(bins, count, sizeof *bins, by_value);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (bins[i].value != bins[kept - 1].value)
            bins[kept++] = bins[i];
        else if (__builtin_add_overflow(bins[kept - 1].count, bins[i].count, &bins[kept - 1].count))
            bins[kept - 1].count = INT64_MAX;
    }
    return kept;
}

double tare_bins_quantile(const struct tare_bin *bins, size_t count, double fraction)
{
    double all = 0, seen = 0;
    for (size_t i = 0; i < count; i++)
        all += (double)bins[i].count;
    for (size_t i = 0; i < count; i++) {
        seen += (double)bins[i].count;
        if (seen >= fraction * all)
            return (double)bins[i].value;
    }
    return NAN;
}

/* With t = sqrt(df) tan(angle), Student's density is cos(angle)^(df - 1): Simpson's rule on that.
 */
static double student_area(double angle, double degrees_of_freedom)
{
    enum { STEPS = 128 };
    double sum = 0;
    for (int i = 0; i <= STEPS; i++) {
        double weight = i == 0 || i == STEPS ? 1 : 2 + 2 * (i % 2);
        sum += weight * pow(cos(angle * i / STEPS), degrees_of_freedom - 1);
    }
    return sum * angle / (3 * STEPS);
}

double tare_student_t(double confidence, double degrees_of_freedom)
{
    if (!(degrees_of_freedom >= 1))
        return NAN;
    double df = fmin(degrees_of_freedom, 1e6);
    int sign;
    double whole = sqrt(M_PI) / 2 * exp(lgamma_r(df / 2, &sign) - lgamma_r((df + 1) / 2, &sign));
    /* The area is concave in the angle, so Newton's steps from 0 approach it from below. */
    double angle = 0;
    for (int i = 0; i < 60; i++) {
        double step = (confidence * whole - student_area(angle, df)) / pow(cos(angle), df - 1);
        angle += step;
        if (fabs(step) < 1e-9 * angle)
            break;
    }
    return sqrt(df) * tan(angle);
}
