#include "experiment/observer.h"

#include "analysis/compare/counters.h"
#include "base/error.h"
#include "base/number.h"
#include "core/random.h"
#include "model/merge.h"

enum side { OFF, ON, SIDES };
enum { DEFAULT_PAIRS = 20 };

/* A disagreement matters if it is this much of the calibrated cost, and of the whole command. */
#define SHARE_OF_COST 0.25
#define SHARE_OF_COMMAND 0.02

struct observation {
    struct tare_runner *runner;
    struct tare_launch launches[SIDES];
    struct tare_repeats repeats[SIDES];
    uint64_t seed;
};

/* A pair counts only if both its runs finished. */
static int run_pair(struct observation *observation, struct tare_outcome *outcome, bool keep)
{
    struct tare_runner *runner = observation->runner;
    struct tare_profile *runs[SIDES] = {0};
    int order[SIDES], statuses[SIDES] = {0}, error = 0;
    tare_random_order(&observation->seed, order, SIDES);
    bool whole = true;
    for (int i = 0; i < SIDES && whole; i++) {
        error = runner->run(runner, &observation->launches[order[i]], outcome, &runs[order[i]]);
        statuses[order[i]] = outcome->status;
        whole = !error && outcome->started && !outcome->interrupted;
    }
    if (whole && runs[ON] && !runs[ON]->first_root->first_child)
        error = tare_fail(EINVAL, "--observer measures the cost of probes, and this command ran "
                                  "none: mark a region with TARE_BEGIN and TARE_END");
    for (int side = 0; side < SIDES; side++) {
        if (whole && keep && !error)
            error = tare_repeats_add(&observation->repeats[side], runs[side], statuses[side]);
        else
            tare_profile_free(runs[side]);
    }
    return error;
}

static void judge(struct tare_profile *profile, struct tare_scope *on,
                  const struct tare_counter *without, const struct tare_change *real,
                  double calibrated)
{
    double gap = fmax(real->difference_low - calibrated, calibrated - real->difference_high);
    if (!(gap > SHARE_OF_COST * fabs(calibrated) && gap > SHARE_OF_COMMAND * without->spread.mean))
        return;
    enum tare_unit unit = without->unit;
    tare_finding_add(
        profile, TARE_FINDING_PROBES_DISTURB, on,
        "Probes really add %s to %s in a run (95%% interval %s to %s), but were calibrated at %s.",
        tare_number(real->difference, unit).text, without->key,
        tare_number(real->difference_low, unit).text, tare_number(real->difference_high, unit).text,
        tare_number(calibrated, unit).text);
}

/* Faults and switches are too few for a share of them to mean anything, and start-up has some. */
static bool measures_work(const struct tare_counter *counter)
{
    return counter->source == TARE_SOURCE_HARDWARE || counter->unit == TARE_UNIT_NS;
}

static void compare_counter(struct tare_profile *profile, struct tare_scope *on,
                            struct tare_scope *off, const struct tare_counter *with)
{
    const struct tare_counter *without = tare_counter_find(off, with->key);
    if (!without || !with->sample_count || without->sample_count != with->sample_count)
        return;
    struct tare_change real = tare_change_of_samples(without, with, TARE_CHANGE_DEFAULTS);
    struct tare_comparison *comparison = tare_change_record(profile, on, off, with->key, &real);
    if (!comparison)
        return;
    double calibrated = tare_real(with->breakdown.probes) / (double)on->count;
    comparison->details.difference_low = real.difference_low;
    comparison->details.difference_high = real.difference_high;
    comparison->details.calibrated = calibrated;
    if (measures_work(with))
        judge(profile, on, without, &real, calibrated);
}

static void compare_sides(struct tare_profile *profile, const struct tare_profile *idle)
{
    struct tare_scope *on = profile->first_root;
    struct tare_scope *off = tare_scope_copy(profile, NULL, idle, idle->first_root);
    if (!off)
        return;
    off->name = tare_profile_printf(profile, "%s (probes off)", on->name);
    profile->details.view = TARE_VIEW_OBSERVER;
    TARE_FOR_EACH (counter, counter, on)
        compare_counter(profile, on, off, counter);
}

int tare_observe(const struct tare_repeat_options *options, struct tare_outcome *outcome,
                 struct tare_profile **profile)
{
    /* Of one length, so that the stack lies at the same offset in both. */
    static char *const environments[SIDES][3] = {{"TARE_REGIONS=off", "TARE_PADDING="},
                                                 {"TARE_REGIONS=on", "TARE_PADDING=."}};
    struct observation observation = {.seed = (uint64_t)tare_monotonic_ns()};
    for (int side = 0; side < SIDES; side++) {
        observation.launches[side] = options->launch;
        observation.launches[side].environment = environments[side];
    }
    int error = tare_repeat_runner(options, &observation.runner);
    if (error)
        return error;
    int64_t pairs = options->runs ? options->runs : DEFAULT_PAIRS;
    /* This one warms caches, and settles the choice of events. */
    error = run_pair(&observation, outcome, false);
    for (int64_t i = 0; i < pairs && !error && outcome->started && !outcome->interrupted; i++)
        error = run_pair(&observation, outcome, true);
    observation.runner->close(observation.runner);

    struct tare_repeats *on = &observation.repeats[ON], *off = &observation.repeats[OFF];
    tare_repeats_end(on, pairs);
    tare_repeats_end(off, pairs);
    if (on->profile && off->profile)
        compare_sides(on->profile, off->profile);
    else if (outcome->interrupted)
        tare_set_error("interrupted before the first pair of runs ended");
    tare_profile_free(off->profile);
    *profile = on->profile;
    if (outcome->interrupted)
        outcome->status = 128 + tare_interrupted();
    else if (outcome->started)
        outcome->status = on->failures.status ? on->failures.status : off->failures.status;
    return error;
}
