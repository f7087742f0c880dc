/* Rules about the order of a command's runs. */
#include "analysis/audit/rule.h"

enum { MAX_BLOCKS = 30, MEDIAN_OF = 63 };

static const struct tare_counter *timed_runs(const struct tare_scope *scope, size_t least)
{
    static const char *const clocks[] = {"wall-time", "task-clock", "cycles"};
    for (size_t i = 0; scope->kind == TARE_KIND_COMMAND && i < TARE_COUNT_OF(clocks); i++) {
        const struct tare_counter *counter = tare_counted_event(scope, clocks[i]);
        if (counter && counter->sample_count >= least)
            return counter;
    }
    return NULL;
}

/* Of a long stretch, evenly spaced runs are enough. */
static double median_of(const int64_t *samples, size_t count)
{
    double taken[MEDIAN_OF];
    size_t size = count < MEDIAN_OF ? count : MEDIAN_OF;
    for (size_t i = 0; i < size; i++) {
        size_t place = i * count / size;
        taken[i] = (double)samples[place];
    }
    return tare_median(taken, size);
}

/* Kendall's tau between time and the medians of consecutive blocks of runs. */
static double trend_of(const struct tare_counter *counter, size_t blocks)
{
    double medians[MAX_BLOCKS], agreement = 0;
    for (size_t i = 0; i < blocks; i++) {
        size_t start = i * counter->sample_count / blocks;
        size_t end = (i + 1) * counter->sample_count / blocks;
        medians[i] = median_of(counter->samples + start, end - start);
        for (size_t j = 0; j < i; j++)
            agreement += (medians[i] > medians[j]) - (medians[i] < medians[j]);
    }
    return 2 * agreement / (double)(blocks * (blocks - 1));
}

/* tare compare runs its commands in rounds, so what slows one slows the others. */
static bool was_paired(const struct tare_profile *profile)
{
    return profile->details.rounds > 0;
}

bool tare_rule_drift(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    const struct tare_counter *counter = timed_runs(scope, 10);
    if (!counter)
        return false;
    size_t count = counter->sample_count, third = count / 3;
    size_t blocks = count < MAX_BLOCKS ? count : MAX_BLOCKS;
    double early = median_of(counter->samples, third);
    double late = median_of(counter->samples + count - third, third);
    double change = fabs(late / early - 1), trend = fabs(trend_of(counter, blocks));
    double by_chance = sqrt((4.0 * (double)blocks + 10) / (9.0 * (double)(blocks * (blocks - 1))));
    if (!(early > 0 && change >= 0.05 && trend >= 0.5 && trend >= 3.3 * by_chance))
        return false;

    bool is_paired = was_paired(evidence->profile);
    bool distorts = !is_paired && change >= 0.15 && trend >= 0.7;
    return tare_evidence(
        evidence,
        is_paired ? TARE_FINDING_PAIRED_DRIFT : tare_severe_if(distorts, TARE_FINDING_DRIFT),
        change, "%s %s by %s over %zu runs, from %s in the first third to %s in the last.",
        counter->key, late > early ? "rose" : "fell", tare_number_share(change, 1).text, count,
        tare_number(early, counter->unit).text, tare_number(late, counter->unit).text);
}

bool tare_rule_first_run_slower(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    const struct tare_counter *counter = timed_runs(scope, 5);
    if (!counter)
        return false;
    size_t count = counter->sample_count;
    double first = (double)counter->samples[0], slowest = 0;
    double usual = median_of(counter->samples + 1, count - 1);
    for (size_t i = 1; i < count; i++)
        slowest = fmax(slowest, (double)counter->samples[i]);
    /* It must stand well clear of what noise did to any other run. */
    if (!(usual > 0 && first > 1.5 * usual && first - usual > 4 * (slowest - usual)))
        return false;
    double shift = (first - usual) / (double)count / usual;
    bool distorts = !was_paired(evidence->profile) && shift > 0.2 &&
                    (counter->unit != TARE_UNIT_NS || first - usual > 20e6);
    return tare_evidence(
        evidence, tare_severe_if(distorts, TARE_FINDING_FIRST_RUN_SLOWER), shift,
        "The first run's %s was %s against %s for the rest, which lifts the mean by %s.",
        counter->key, tare_number(first, counter->unit).text,
        tare_number(usual, counter->unit).text, tare_number_share(shift, 1).text);
}
