#include "model/summary.h"

#include <stdlib.h>
#include <string.h>

static int by_value(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

void tare_counter_summarize(struct tare_profile *profile, struct tare_counter *counter)
{
    size_t count = counter ? counter->sample_count : 0;
    if (count == 0)
        return;
    int64_t *sorted = malloc(count * sizeof *sorted);
    if (!sorted) {
        profile->incomplete = true;
        return;
    }
    qsort(memcpy(sorted, counter->samples, count * sizeof *sorted), count, sizeof *sorted,
          by_value);

    __int128 sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += sorted[i];
    double mean = (double)sum / (double)count, squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += ((double)sorted[i] - mean) * ((double)sorted[i] - mean);

    size_t below = (count - 1) / 2, above = count / 2, p99 = (99 * count + 99) / 100 - 1;
    counter->spread = (struct tare_spread){
        .mean = mean,
        .stddev = count > 1 ? sqrt(squares / (double)(count - 1)) : NAN,
        .min = (double)sorted[0],
        .median = ((double)sorted[below] + (double)sorted[above]) / 2,
        .p99 = (double)sorted[p99],
        .max = (double)sorted[count - 1],
    };
    bool has_total = !tare_counter_is_peak(counter) && sum == (int64_t)sum;
    counter->total = has_total ? (int64_t)sum : TARE_ABSENT;
    free(sorted);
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
