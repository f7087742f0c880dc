#include "analysis/compare/counters.h"

#include "analysis/compare/comparisons.h"

#include <stdlib.h>

enum { LEAST_RANDOM_RUNS = 3 };

struct tare_change tare_change_of_samples(const struct tare_counter *before,
                                          const struct tare_counter *after,
                                          struct tare_change_options options)
{
    size_t count =
        before->sample_count < after->sample_count ? before->sample_count : after->sample_count;
    double *values = calloc(count + 1, 2 * sizeof *values);
    count = values ? count : 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = (double)before->samples[i];
        values[count + i] = (double)after->samples[i];
    }
    struct tare_change change = tare_change_paired(values, values + count, count, options);
    free(values);
    return change;
}

struct tare_runs tare_runs_of(const struct tare_scope *scope, const struct tare_counter *counter)
{
    struct tare_runs runs = {.mean = counter->spread.mean, .stddev = counter->spread.stddev};
    bool per_call = scope->kind == TARE_KIND_REGION || scope->kind == TARE_KIND_BENCHMARK;
    double count = per_call ? fmax(1, (double)scope->count) : tare_scope_runs(scope);
    bool mean_is_per_call = !counter->sample_count && scope->kind != TARE_KIND_COMMAND;
    if (counter->total != TARE_ABSENT && (isnan(runs.mean) || (mean_is_per_call && !per_call)))
        runs.mean = (double)counter->total / count;
    if (counter->sample_count) {
        runs.samples = counter->samples;
        runs.count = (int64_t)counter->sample_count;
    } else if (scope->details.repetitions > 0) {
        runs.count = scope->details.repetitions;
    } else {
        runs.count = scope->kind == TARE_KIND_COMMAND ? scope->count : 1;
    }
    if (counter->low != TARE_ABSENT && counter->high != TARE_ABSENT)
        runs.estimate_error = ((double)counter->high - (double)counter->low) / (2 * 1.96 * count);
    return runs;
}

double tare_typical(const struct tare_scope *scope, const struct tare_counter *counter)
{
    return isnan(counter->spread.median) ? tare_runs_of(scope, counter).mean
                                         : counter->spread.median;
}

bool tare_counter_repeats(const struct tare_scope *scope, const struct tare_counter *counter)
{
    return counter->source == TARE_SOURCE_SIMULATOR && counter->status == TARE_STATUS_MEASURED &&
           tare_scope_top(scope)->details.random != TARE_RANDOM_DRAWN;
}

void tare_check_repeatable(struct tare_profile *profile)
{
    for (const struct tare_scope *root = profile->first_root; root; root = root->next_sibling) {
        if (root->details.random != TARE_RANDOM_DRAWN || root->count >= LEAST_RANDOM_RUNS)
            continue;
        tare_finding_add(
            profile, TARE_FINDING_NOT_REPEATABLE, NULL,
            "'%s' drew random bytes, as seeded hash tables do, and has only %s. Another "
            "run may count differently.",
            root->name, tare_number_of(root->count, "run").text);
        return;
    }
}

struct tare_comparison *tare_change_record(struct tare_profile *profile, struct tare_scope *scope,
                                           struct tare_scope *baseline, const char *counter,
                                           const struct tare_change *change)
{
    struct tare_comparison *comparison = tare_comparison_add(profile, scope, baseline, counter);
    if (!comparison)
        return NULL;
    comparison->change_percent = change->percent;
    comparison->low = change->low;
    comparison->high = change->high;
    comparison->verdict = change->verdict;
    comparison->details.before = change->before;
    comparison->details.after = change->after;
    comparison->details.difference = change->difference;
    comparison->details.method = change->method;
    comparison->details.pairs = change->pairs ? (int64_t)change->pairs : TARE_ABSENT;
    comparison->details.pairs_needed = change->pairs_needed < 1e15 ? change->pairs_needed : NAN;
    comparison->details.means_differ = change->means_differ;
    comparison->details.of_medians = change->of_medians;
    return comparison;
}

void tare_comparison_doubt(struct tare_comparison *comparison, const struct tare_counter *before,
                           const struct tare_counter *after)
{
    if (!tare_counter_is_assumed(comparison->baseline, before) &&
        !tare_counter_is_assumed(comparison->scope, after))
        return;
    comparison->details.assumed = true;
    comparison->details.method = TARE_METHOD_NONE;
    comparison->details.pairs_needed = comparison->low = comparison->high = NAN;
    comparison->verdict = TARE_VERDICT_UNRESOLVED;
}
