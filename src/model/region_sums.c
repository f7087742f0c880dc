#include "model/region_sums.h"

#include "model/summary.h"

#include <stdlib.h>
#include <string.h>

/* How far the cost taken off a call may be from its probes' own. Intervals allow for it. */
enum { CALIBRATION_ERROR = 4 };
/* How far the time of the missed calls may be from the sample's in any case, for noise. */
#define CLOCK_TOLERANCE 0.05

static long double mean_of(const struct tare_moments *moments)
{
    return moments->count > 0 ? moments->sum / moments->count : 0;
}

static bool join(struct tare_moments *moments, const struct tare_moments *more)
{
    if (more->count <= 0)
        return true;
    struct tare_bin *bins =
        reallocarray(moments->bins, moments->bin_count + more->bin_count + 1, sizeof *bins);
    if (!bins)
        return false;
    memcpy(bins + moments->bin_count, more->bins, more->bin_count * sizeof *bins);
    moments->bins = bins;
    moments->bin_count = tare_bins_normalize(bins, moments->bin_count + more->bin_count);

    double apart = mean_of(more) - mean_of(moments), count = moments->count + more->count;
    moments->squares += more->squares + apart * apart * moments->count * more->count / count;
    moments->min = moments->count > 0 ? fmin(moments->min, more->min) : more->min;
    moments->max = moments->count > 0 ? fmax(moments->max, more->max) : more->max;
    moments->sum += more->sum;
    moments->count = count;
    return true;
}

bool tare_moments_add(struct tare_moments *moments, const struct tare_tally *tally, double scale)
{
    double usual = round((double)tally->usual * scale);
    struct tare_moments usuals = {.count = (double)tally->usual_calls,
                                  .sum = (long double)tally->usual * tally->usual_calls * scale,
                                  .min = usual,
                                  .max = usual,
                                  .bins = &(struct tare_bin){llround(usual), tally->usual_calls},
                                  .bin_count = 1};
    if (!join(moments, &usuals))
        return false;
    int64_t count = (int64_t)((uint64_t)tare_tally_count(tally) - (uint64_t)tally->usual_calls);
    if (count <= 0)
        return true;
    double distances = (double)((long double)tally->sum - (long double)count * tally->min);
    struct tare_moments more = {
        .count = (double)count,
        .sum = (long double)tally->sum * scale,
        .squares = fmax(0, tally->squares - distances * distances / (double)count) * scale * scale,
        .min = round((double)tally->min * scale),
        .max = round((double)tare_tally_max(tally) * scale),
        .bins = calloc((size_t)tally->bucket_count, sizeof *more.bins),
    };
    if (!more.bins)
        return false;
    for (int i = tally->first_bucket; i < tally->first_bucket + tally->bucket_count; i++) {
        int64_t calls = *tare_tally_bucket(tally, i);
        if (calls <= 0)
            continue;
        double value = fmin(fmax((double)tare_bucket_middle(i) * scale, more.min), more.max);
        more.bins[more.bin_count++] = (struct tare_bin){llround(value), calls};
    }
    bool joined = join(moments, &more);
    free(more.bins);
    return joined;
}

struct tare_spread tare_moments_spread(const struct tare_moments *moments)
{
    if (moments->count <= 0)
        return TARE_NO_SPREAD;
    return (struct tare_spread){
        .mean = mean_of(moments),
        .stddev = moments->count > 1 ? sqrt(moments->squares / (moments->count - 1)) : NAN,
        .min = moments->min,
        .median = tare_bins_quantile(moments->bins, moments->bin_count, 0.5),
        .p99 = tare_bins_quantile(moments->bins, moments->bin_count, 0.99),
        .p999 = tare_bins_quantile(moments->bins, moments->bin_count, 0.999),
        .max = moments->max,
    };
}

bool tare_region_sums_add(struct tare_region_sums *sums, const struct tare_tracker *tracker,
                          const struct tare_node *node, int column, double scale)
{
    const struct tare_column *own = &node->columns[column];
    const struct tare_partial *partial = own->partial;
    double before = sums->exact.count + sums->sampled.count;
    struct tare_tally quiet = tare_quiet_tally(tracker, node, column);
    if (!tare_moments_add(&sums->exact, &own->exact, scale) ||
        !tare_moments_add(&sums->exact, &quiet, scale) ||
        (partial && !tare_moments_add(&sums->sampled, &partial->sampled, scale)))
        return false;

    const struct tare_column_cost *cost = &tracker->costs[column];
    double overhead = (sums->exact.count + sums->sampled.count - before) * (double)cost->nominal;
    sums->overhead += overhead * scale;
    sums->removed += (overhead + own->removed + (long double)node->nested * cost->probe.pair +
                      (long double)node->notes * cost->note) *
                     scale;
    if (!partial)
        return true;

    double calls = (double)partial->turn_calls;
    sums->turns += (double)partial->turns;
    sums->sum_squares +=
        (partial->sum_squares + partial->turn_sum * partial->turn_sum) * scale * scale;
    sums->sum_products += (partial->sum_products + partial->turn_sum * calls) * scale;
    sums->call_squares += partial->call_squares + calls * calls;
    sums->missed_time += (double)partial->missed_time;
    sums->scaled_time += (double)partial->scaled_time;
    sums->scaled_calls += (double)partial->scaled_calls;
    sums->scaled += (double)partial->scaled.total * scale;
    sums->scaled_low += (double)partial->scaled.low * scale;
    sums->scaled_high += (double)partial->scaled.high * scale;
    sums->scaled_coverage += partial->scaled.coverage;
    return true;
}

void tare_region_sums_time(struct tare_region_sums *sums, const struct tare_node *node)
{
    const struct tare_column *clock = &node->columns[0];
    const struct tare_tally *tallies[] = {&clock->exact, &node->quiet,
                                          clock->partial ? &clock->partial->sampled : NULL};
    for (size_t i = 0; i < TARE_COUNT_OF(tallies) && tallies[i]; i++) {
        sums->time += (double)tare_tally_sum(tallies[i]);
        sums->timed_calls += (double)tare_tally_count(tallies[i]);
        const struct tare_tally *tally = tallies[i];
        sums->least_time +=
            (double)tally->usual * (double)tally->usual_calls +
            (double)tally->min * (double)(tare_tally_count(tally) - tally->usual_calls);
    }
}

struct range {
    double middle, low, high;
    bool clock_agrees;
};

/* What the calls that were not read add up to, judged by `sample`. */
static struct range estimate_missed(const struct tare_region_sums *sums,
                                    const struct tare_moments *sample, double missed)
{
    double mean = mean_of(sample), turns = sample->count, scatter = sample->squares;
    if (sample == &sums->sampled) {
        turns = sums->turns;
        scatter =
            sums->sum_squares - 2 * mean * sums->sum_products + mean * mean * sums->call_squares;
    }
    double all = sample->count + missed;
    double error = sqrt(fmax(scatter, 0) * turns / (turns - 1) * missed * all) / sample->count;
    double margin = tare_student_t(0.95, turns - 1) * error, middle = mean * missed;
    if (isnan(margin))
        return (struct range){middle, NAN, NAN, false};

    /* Costs are skewed: a sample without the rare long calls is both too low and too sure. */
    double stretch = middle > 0 ? fmin(1 + margin / middle, 3) : 1;
    struct range range = {middle, middle - margin, middle + margin * stretch, false};

    /* No sample can show a rare call that it lacks, but a clock that timed every call can. The
     * interval stands only if the missed calls took about as long as the sample says. */
    double read = sums->exact.count + sums->sampled.count;
    double read_time = sums->time - sums->missed_time - sums->scaled_time;
    if (sums->timed_calls >= read + missed + sums->scaled_calls && read_time > 0) {
        double surprise = fabs(sums->missed_time / missed / (read_time / read) - 1);
        range.clock_agrees =
            surprise <= fmax(CLOCK_TOLERANCE, middle > 0 ? fmin(margin / middle, 1) : 0);
        double by_time =
            (double)(sums->exact.sum + sums->sampled.sum) * sums->missed_time / read_time;
        range.low = fmin(range.low, by_time - margin / 2);
        /* Interrupts in the calls that were read can hide as much work in those that were not. */
        double noise = fmin(CLOCK_TOLERANCE, 1 - sums->least_time / sums->time);
        range.high = fmax(range.high, by_time * (1 + fmax(noise, 0)) + margin / 2);
    }
    range.low = fmax(range.low, fmin(0, sample->min * missed));
    return range;
}

/* Lets each sampled call stand for `weight` calls in the distribution. */
static void reweigh(struct tare_moments *moments, double weight)
{
    for (size_t i = 0; i < moments->bin_count; i++)
        moments->bins[i].count = llround((double)moments->bins[i].count * weight);
    moments->count *= weight;
    moments->sum *= weight;
    moments->squares *= weight;
}

static void set_distribution(struct tare_region_sums *sums, struct tare_profile *profile,
                             struct tare_counter *counter)
{
    struct tare_moments *all = &sums->exact;
    profile->incomplete |= !join(all, &sums->sampled);
    counter->spread = tare_moments_spread(all);
    counter->bins = tare_profile_alloc(profile, all->bin_count, sizeof *counter->bins);
    if (counter->bins && all->bin_count) {
        memcpy(counter->bins, all->bins, all->bin_count * sizeof *all->bins);
        counter->bin_count = all->bin_count;
    }
}

bool tare_region_sums_apply(struct tare_region_sums *sums, int64_t calls,
                            struct tare_profile *profile, struct tare_counter *counter)
{
    double read = sums->exact.count + sums->sampled.count;
    double missed = fmax(0, (double)calls - read - sums->scaled_calls);
    long double total = sums->exact.sum + sums->sampled.sum;
    if (read > 0)
        counter->overhead = sums->overhead / read;

    if (missed == 0 && sums->scaled_calls == 0) {
        counter->total = llroundl(total);
        counter->raw = llroundl(total + sums->removed);
        set_distribution(sums, profile, counter);
        return true;
    }

    struct range rest = {0, 0, 0, true};
    if (missed > 0) {
        struct tare_moments *sample =
            sums->sampled.count > 1 || sums->exact.count == 0 ? &sums->sampled : &sums->exact;
        rest = estimate_missed(sums, sample, missed);
        if (isnan(rest.low))
            return false;
        reweigh(sample, 1 + missed / sample->count);
    }
    counter->status = TARE_STATUS_ESTIMATED;
    counter->coverage = (read + sums->scaled_coverage) / (double)calls;
    counter->total = llroundl(total + sums->scaled + rest.middle);
    /* Other threads are no sample of one that could not count. */
    counter->details.clock_checked = !sums->gap && rest.clock_agrees;
    if (counter->details.clock_checked) {
        double calibration =
            read > 0 ? fmin(counter->overhead, CALIBRATION_ERROR) * (double)calls : 0;
        counter->low = llroundl(floorl(total + sums->scaled_low + rest.low - calibration));
        counter->high = llroundl(ceill(total + sums->scaled_high + rest.high + calibration));
    }
    if (sums->scaled_calls == 0)
        set_distribution(sums, profile, counter);
    counter->spread.mean = (double)counter->total / (double)calls;
    return true;
}

void tare_region_sums_free(struct tare_region_sums *sums)
{
    free(sums->exact.bins);
    free(sums->sampled.bins);
}
