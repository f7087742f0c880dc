#include "experiment/diff.h"

#include "analysis/compare/comparisons.h"
#include "analysis/compare/counters.h"
#include "base/error.h"
#include "experiment/diff_cycles.h"
#include "model/merge.h"
#include "model/merge_counter.h"

#include <string.h>

/* Half of it for commands, and half for all that is inside them. */
#define ALPHA 0.05
enum { MOST_MISMATCHES = 16 };

static bool has_same_finding(const struct tare_profile *profile, const struct tare_finding *finding)
{
    for (size_t i = 0; i < profile->finding_count; i++)
        if (!profile->findings[i]->scope &&
            !strcmp(profile->findings[i]->message, finding->message))
            return true;
    return false;
}

/* Notes that only explain one side's own figures would bury the ones about the change. */
static bool is_aside(const struct tare_finding *finding)
{
    static const char *const asides[] = {"overlap",   "unattributed",   "no-pmu",
                                         "user-only", "mean-of-ratios", NULL};
    return finding->severity != TARE_SEVERITY_WARNING && tare_name_index(asides, finding->id) >= 0;
}

static void copy_side(struct tare_profile *profile, const struct tare_profile *side,
                      const struct tare_profile *other, enum tare_side which, const char *prefix)
{
    for (const struct tare_scope *root = side->first_root; root; root = root->next_sibling) {
        struct tare_scope *copy = tare_scope_copy(profile, NULL, side, root);
        if (copy)
            copy->details.side = which;
    }
    TARE_FOR_EACH (finding, finding, side)
        if (!finding->scope)
            tare_finding_copy(profile, finding, NULL,
                              tare_profile_printf(profile, "%s%s",
                                                  has_same_finding(other, finding) ? "" : prefix,
                                                  finding->message));
}

/* Work that the program decides on repeats from one day to the next. Time and misses do not. */
static bool drifts(const struct tare_counter *counter)
{
    static const char *const steady[] = {"page-faults", "minor-faults", "peak-rss", NULL};
    static const char *const steady_in_user[] = {"instructions", "branches", NULL};
    if (counter->source == TARE_SOURCE_SIMULATOR || counter->unit == TARE_UNIT_BYTES)
        return false;
    if (tare_name_index(steady_in_user, counter->event) >= 0)
        return counter->privilege != TARE_PRIVILEGE_USER;
    return tare_name_index(steady, counter->event) < 0;
}

/* What fails a gate is not called the same. */
static double band_for(const struct tare_diff_options *options, const struct tare_counter *counter)
{
    double band = options->same_percent;
    for (size_t i = 0; i < options->gate_count; i++)
        if (options->gates[i].percent >= 0 && !options->gates[i].figure &&
            tare_gate_names(&options->gates[i], counter))
            band = fmin(band, options->gates[i].percent);
    return band;
}

static void compare_counter(const struct tare_sides *sides, struct tare_scope *scope,
                            const struct tare_counter *counter, const struct tare_counter *partner,
                            double alpha)
{
    struct tare_scope *baseline = sides->partners[scope->id];
    struct tare_runs before = tare_runs_of(baseline, partner), after = tare_runs_of(scope, counter);
    struct tare_change_options options = {.alpha = alpha,
                                          .same_percent = band_for(sides->options, counter),
                                          .repeatable = tare_counter_repeats(scope, counter) &&
                                                        tare_counter_repeats(baseline, partner),
                                          .drifts = drifts(counter)};
    struct tare_change change = tare_change_unpaired(&before, &after, options);
    struct tare_comparison *comparison =
        tare_change_record(sides->profile, scope, baseline, counter->key, &change);
    if (!comparison)
        return;
    tare_comparison_doubt(comparison, partner, counter);
    if (strcmp(partner->key, counter->key) != 0)
        comparison->details.baseline_counter = tare_profile_text(sides->profile, partner->key);
    if (!tare_is_top_command(scope))
        comparison->details.contribution = tare_real(counter->total) / tare_scope_runs(scope) -
                                           tare_real(partner->total) / tare_scope_runs(baseline);
}

static bool has_interval(struct tare_runs runs)
{
    return runs.count > 1 || runs.estimate_error > 0;
}

/* Counts them if `alphas` is NULL. */
static void compare_scopes(const struct tare_sides *sides, size_t counts[2], const double *alphas)
{
    for (size_t i = (size_t)sides->first_after - 1; i < sides->profile->scope_count; i++) {
        struct tare_scope *scope = sides->profile->scopes[i];
        const struct tare_scope *baseline = sides->partners[scope->id];
        for (size_t j = 0; baseline && j < scope->counter_count; j++) {
            const struct tare_counter *counter = scope->counters[j];
            const struct tare_counter *partner = tare_counter_partner(scope, counter, baseline);
            if (partner && alphas)
                compare_counter(sides, scope, counter, partner, alphas[tare_is_top_command(scope)]);
            else if (partner)
                counts[tare_is_top_command(scope)] += has_interval(tare_runs_of(scope, counter));
        }
    }
}

static void add_comparisons(const struct tare_sides *sides)
{
    size_t counts[2] = {0};
    compare_scopes(sides, counts, NULL);
    double share = counts[0] && counts[1] ? ALPHA / 2 : ALPHA;
    double alphas[2] = {share / fmax(1, (double)counts[0]), share / fmax(1, (double)counts[1])};
    compare_scopes(sides, counts, alphas);
}

struct mismatch {
    const char *how, *events;
    size_t count;
};

static bool is_simulated(const struct tare_profile *side)
{
    return side->first_root && side->first_root->details.simulator;
}

static const char *lead_of(const struct tare_profile *side)
{
    const struct tare_counter *lead =
        side->first_root ? tare_scope_lead(side, side->first_root) : NULL;
    return lead ? lead->key : "nothing";
}

static bool counts_only_ticks(const struct tare_profile *side)
{
    TARE_FOR_EACH (scope, scope, side)
        if (scope->kind == TARE_KIND_LAYER)
            return tare_counter_find(scope, "ticks") && !tare_counter_find(scope, "cycles");
    return false;
}

static const char *why_nothing_matches(struct tare_profile *profile,
                                       const struct tare_profile *before,
                                       const struct tare_profile *after)
{
    if (is_simulated(before) != is_simulated(after))
        return is_simulated(before) ? "the counts are simulated before and measured after"
                                    : "the counts are measured before and simulated after";
    if (counts_only_ticks(before) != counts_only_ticks(after))
        return "one side counts ticks; --tick-cycles says how many cycles each has";
    if (strcmp(lead_of(before), lead_of(after)) == 0)
        return "no scope has a counter on both sides";
    return tare_profile_printf(
        profile, "no scope has a counter on both sides, which count %s before and %s after",
        lead_of(before), lead_of(after));
}

/* One finding for each way in which the sides differ, naming its events. */
static void report_mismatches(const struct tare_sides *sides, const char *why_nothing)
{
    struct tare_profile *profile = sides->profile;
    struct mismatch mismatches[MOST_MISMATCHES];
    const char *events[MOST_MISMATCHES + 1] = {0};
    size_t ways = 0, seen = 0;
    for (size_t i = (size_t)sides->first_after - 1; i < profile->scope_count; i++) {
        const struct tare_scope *scope = profile->scopes[i];
        for (size_t j = 0; sides->partners[scope->id] && j < scope->counter_count; j++) {
            const char *event = scope->counters[j]->event;
            if (seen == MOST_MISMATCHES || tare_name_index(events, event) >= 0)
                continue;
            const char *how = tare_counter_mismatch(sides, scope, scope->counters[j]);
            if (!how)
                continue;
            events[seen++] = event;
            size_t way = 0;
            while (way < ways && strcmp(mismatches[way].how, how) != 0)
                way++;
            if (way == ways)
                mismatches[ways++] = (struct mismatch){how, event, 0};
            else
                mismatches[way].events =
                    tare_profile_printf(profile, "%s, %s", mismatches[way].events, event);
            mismatches[way].count++;
        }
    }
    for (size_t i = 0; i < ways; i++)
        tare_finding_add(profile, TARE_FINDING_SCOPE_MISMATCH, NULL, "Not compared: %s%s %s.",
                         mismatches[i].count > 1 ? "each of " : "", mismatches[i].events,
                         mismatches[i].how);
    if (ways == 0 && profile->comparison_count == 0)
        tare_finding_add(profile, TARE_FINDING_SCOPE_MISMATCH, NULL, "Nothing was compared: %s.",
                         why_nothing);
}

static void describe(struct tare_profile *profile, const struct tare_diff_options *options,
                     const struct tare_host *host)
{
    struct tare_profile_details *details = &profile->details;
    details->view = TARE_VIEW_DIFF;
    details->before = tare_profile_text(profile, options->before_name);
    details->after = tare_profile_text(profile, options->after_name);
    details->same_percent = options->same_percent;
    if (options->gate_count)
        details->headline = tare_profile_text(profile, options->gates[0].counter);
    tare_details_merge(profile, &profile->host, host, tare_host_fields);
}

int tare_diff(const struct tare_profile *before, const struct tare_profile *after,
              const struct tare_diff_options *options, struct tare_profile **diff)
{
    struct tare_profile *profile = *diff = tare_profile_new();
    if (!profile)
        return tare_no_memory();
    describe(profile, options, &after->host);
    copy_side(profile, before, after, TARE_SIDE_BEFORE, "Before: ");
    struct tare_sides sides = {profile, options, after,
                               .first_after = (int)profile->scope_count + 1};
    copy_side(profile, after, before, TARE_SIDE_AFTER, "After: ");
    /* A stored comparison has marked the scopes that only some of its commands had. */
    TARE_FOR_EACH (scope, scope, profile)
        scope->details.match = TARE_MATCH_NONE;
    tare_findings_drop(profile, NULL, is_aside);
    sides.partners =
        tare_profile_alloc(profile, profile->scope_count + 1, sizeof(struct tare_scope *));
    if (profile->incomplete || tare_sides_match(&sides) < 0)
        return tare_no_memory();

    add_comparisons(&sides);
    tare_comparisons_sort(profile);
    report_mismatches(&sides, why_nothing_matches(profile, before, after));
    tare_check_repeatable(profile);
    tare_sides_check_hosts(&sides, &before->host, &after->host);
    tare_sides_check_probes(&sides);
    tare_sides_split_cycles(&sides);
    tare_sides_judge_gates(&sides);
    return profile->incomplete ? tare_no_memory() : 0;
}
