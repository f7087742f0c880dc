#include "stats/estimate.h"

#include "stats/distribution.h"

static void close_stretch(struct tare_estimator *estimator)
{
    if (estimator->open_running == 0)
        return;
    double count = (double)estimator->open_count;
    estimator->stretches++;
    estimator->squares += count * count / (double)estimator->open_running;
    estimator->largest = fmax(estimator->largest, count);
    estimator->open_count = estimator->open_running = 0;
}

void tare_estimator_add(struct tare_estimator *estimator, uint64_t count, uint64_t running,
                        uint64_t enabled)
{
    estimator->count += count;
    estimator->running += running;
    estimator->enabled += enabled;
    estimator->open_count += count;
    estimator->open_running += running;
    /* Two clocks that are read one after the other differ a little, with no turn lost. */
    if (running + running / 64 < enabled)
        close_stretch(estimator);
}

static int64_t whole(double value)
{
    return value >= 0x1p63 ? INT64_MAX : llround(value);
}

/* Every task starts with the same groups on the PMU, so the others never see the start of any. The
 * waits that the ends of tasks cut off measure that time: they average about a third of it. */
static double blind_time(const struct tare_estimator *sums)
{
    return fmin(3 * (double)sums->overlooked, (double)(sums->enabled - sums->running));
}

/* The unseen time is taken to run at the seen rate. Three doubts make the interval: how much the
 * rate varied between stretches; that one gap was unlike any stretch, as a program's start is; and,
 * upwards only, that bursts are rare enough for the stretches to have caught too few. In
 * blind time, the rate may be anything up to three times the seen one. */
static struct tare_estimate extrapolate(const struct tare_estimator *sums, double coverage)
{
    double count = (double)sums->count, seen = (double)sums->running;
    double unseen = (double)(sums->enabled - sums->running), stretches = (double)sums->stretches;
    double missed = count * unseen / seen;

    double variance = fmax(sums->squares - count * count / seen, 0) / (stretches - 1);
    double varied =
        tare_student_t(0.95, stretches - 1) * sqrt(variance * unseen * (seen + unseen) / seen);
    double doubt = hypot(varied, missed / stretches);
    /* A Poisson count of zero still allows a mean of three. */
    double burst = fmax(sums->largest - count / stretches, 3) * unseen / seen;
    double blind = count * blind_time(sums) / seen;

    return (struct tare_estimate){.status = TARE_STATUS_ESTIMATED,
                                  .total = whole(count + missed),
                                  .low = whole(count + fmax(missed - doubt - blind, 0)),
                                  .high = whole(count + missed + doubt + burst + 2 * blind),
                                  .coverage = coverage};
}

static struct tare_estimate withheld(double coverage, const char *reason)
{
    return (struct tare_estimate){
        TARE_STATUS_UNAVAILABLE, TARE_ABSENT, TARE_ABSENT, TARE_ABSENT, coverage, reason};
}

struct tare_estimate tare_estimator_result(const struct tare_estimator *estimator)
{
    struct tare_estimator sums = *estimator;
    close_stretch(&sums);
    if (sums.running >= sums.enabled) {
        int64_t total = sums.count > INT64_MAX ? INT64_MAX : (int64_t)sums.count;
        return (struct tare_estimate){TARE_STATUS_MEASURED, total, total, total, 1, NULL};
    }
    double coverage = (double)sums.running / (double)sums.enabled;
    if (sums.running == 0)
        return withheld(coverage, "it never got a hardware counter");
    if (sums.stretches < TARE_ESTIMATE_LEAST_STRETCHES)
        return withheld(coverage, "it shared a hardware counter for too short a time to estimate");
    if (blind_time(&sums) > (double)sums.running / 2)
        return withheld(coverage, "its processes were too short to share hardware counters");
    return extrapolate(&sums, coverage);
}
