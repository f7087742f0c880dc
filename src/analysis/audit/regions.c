/* Rules about the calls of a region. */
#include "analysis/audit/invariants.h"
#include "analysis/audit/rule.h"
#include "core/bounds.h"

#include <string.h>

/* A probe's instructions are the same each time and come off exactly. Its time is not: it overlaps
 * with the region's own work and depends on caches. */
static bool is_time_like(const struct tare_counter *counter)
{
    return counter->status != TARE_STATUS_UNAVAILABLE &&
           (counter->unit == TARE_UNIT_NS || counter->unit == TARE_UNIT_CYCLES ||
            counter->unit == TARE_UNIT_TICKS || strstr(counter->event, "cycles"));
}

/* For one call. A nested pair costs about twice what a region reads of its own. Whatever else came
 * off, such as setting a region up on its first use, was timed and is no guess. */
static double probe_cost(const struct tare_scope *scope, const struct tare_counter *counter)
{
    double taken = (tare_real(counter->raw) - tare_real(counter->total)) / (double)scope->count;
    if (counter->status != TARE_STATUS_MEASURED || !(taken > counter->spread.mean))
        return counter->overhead;
    return fmin(taken,
                counter->overhead * (1 + 2 * tare_calls_below(scope) / (double)scope->count));
}

static double net_per_call(const struct tare_scope *scope, const struct tare_counter *counter)
{
    return isnan(counter->spread.mean) ? tare_real(counter->total) / (double)scope->count
                                       : counter->spread.mean;
}

static const struct tare_counter *dominated_counter(const struct tare_scope *scope)
{
    if (scope->kind != TARE_KIND_REGION || scope->count <= 0)
        return NULL;
    TARE_FOR_EACH (counter, counter, scope) {
        /* A probe that stays in user space reads next to nothing of the kernel. */
        if (is_time_like(counter) && counter->privilege != TARE_PRIVILEGE_KERNEL &&
            probe_cost(scope, counter) > 0 &&
            probe_cost(scope, counter) > net_per_call(scope, counter))
            return counter;
    }
    return NULL;
}

/* Firmware bounds what its probes could have cost. */
static bool is_in_doubt(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    TARE_FOR_EACH (counter, counter, scope) {
        struct tare_bounds bounds = {counter->details.at_least, counter->details.at_most};
        if (bounds.low < 0 || counter->total < bounds.low || counter->total > bounds.high ||
            !tare_needs_bounds(counter->total, &bounds))
            continue;
        return tare_evidence(
            evidence, tare_severe_if(tare_is_swamped(&bounds), TARE_FINDING_PROBES_IN_DOUBT),
            1 - (double)bounds.low / (double)bounds.high,
            "The cost of probes is uncertain: \"%.80s\" read %s %s in all, and took between %s and "
            "%s.",
            scope->name, tare_number_count(counter->total).text, counter->key,
            tare_number_count(bounds.low).text, tare_number_count(bounds.high).text);
    }
    return false;
}

bool tare_rule_probe_dominates(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    const struct tare_counter *counter = dominated_counter(scope);
    bool has_bounds = is_in_doubt(scope, evidence);
    if (!counter || (has_bounds && evidence->finding.severity == TARE_SEVERITY_WARNING))
        return has_bounds;
    double cost = probe_cost(scope, counter), net = net_per_call(scope, counter);
    return tare_evidence(
        evidence,
        tare_counted_event(scope, "instructions") ? TARE_FINDING_PROBE_DOMINATES_TIME
                                                  : TARE_FINDING_PROBE_DOMINATES,
        (cost - net) / cost,
        "\"%.80s\" is too short to time: %s is %s a call after taking off %s for probes.",
        scope->name, counter->key, tare_number(net, counter->unit).text,
        tare_number(cost, counter->unit).text);
}

bool tare_rule_preempted(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    int64_t calls = scope->details.preempted_calls;
    if (calls <= 0 || scope->count <= 0 || tare_region_covers_process(scope))
        return false;
    const struct tare_counter *wall = tare_counted_event(scope, "wall-time");
    const struct tare_counter *on_cpu = tare_counted_event(scope, "task-clock");
    double share = (double)calls / (double)scope->count;
    double away = wall && on_cpu ? 1 - tare_real(on_cpu->total) / tare_real(wall->total) : NAN;
    double skew = wall ? wall->spread.mean / wall->spread.median : NAN;
    if (isnan(away) ? share < 0.01 && !(skew > 1.5) : away < 0.05)
        return false;
    if (isnan(away) || !wall)
        return tare_evidence(evidence, TARE_FINDING_PREEMPTED, share,
                             "\"%.80s\" left the CPU in %s of %s calls.", scope->name,
                             tare_number_count(calls).text, tare_number_count(scope->count).text);
    /* A region that waits in most calls is meant to. Here a few calls hide all the others. */
    bool distorts = scope->count >= 20 && share <= 0.25 && away > 0.9 && skew > 10;
    return tare_evidence(evidence, tare_severe_if(distorts, TARE_FINDING_PREEMPTED),
                         away * tare_real(wall->total),
                         "\"%.80s\" left the CPU in %s of %s calls, for %s of its wall-time.",
                         scope->name, tare_number_count(calls).text,
                         tare_number_count(scope->count).text, tare_number_share(away, 1).text);
}

bool tare_rule_migrated(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    int64_t calls = scope->details.migrated_calls;
    double share = (double)calls / (double)scope->count;
    if (calls <= 0 || scope->count <= 0 || share < 0.01)
        return false;
    return tare_evidence(evidence, TARE_FINDING_MIGRATED, share,
                         "\"%.80s\" moved to another CPU in %s of %s calls.", scope->name,
                         tare_number_count(calls).text, tare_number_count(scope->count).text);
}

bool tare_rule_mean_of_ratios(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    const struct tare_metric *worst = NULL;
    double widest = 0.1;
    TARE_FOR_EACH (metric, metric, scope) {
        double gap = fabs(metric->spread.mean / metric->value - 1);
        /* A user's formula need not be a ratio: then its sum grows with the calls. */
        bool is_sum = fabs(metric->spread.mean * (double)scope->count / metric->value - 1) < 0.01;
        if (isfinite(gap) && gap > widest && !is_sum) {
            widest = gap;
            worst = metric;
        }
    }
    if (!worst || scope->count < 2 || dominated_counter(scope))
        return false;
    return tare_evidence(evidence, TARE_FINDING_MEAN_OF_RATIOS, widest,
                         "In \"%.80s\", %s is %s from the sums, but single calls average %s.",
                         scope->name, worst->key, tare_number_ratio(worst->value, worst->unit).text,
                         tare_number_ratio(worst->spread.mean, worst->unit).text);
}

bool tare_rule_sampled(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    TARE_FOR_EACH (counter, counter, scope)
        if (scope->kind == TARE_KIND_REGION && tare_counter_is_assumed(scope, counter) &&
            counter->coverage < 1)
            return tare_evidence(evidence, TARE_FINDING_SAMPLED, 1 - counter->coverage,
                                 "\"%.80s\" had %s counted in %s of its calls. Its total assumes "
                                 "that the others cost the same, and can miss rare slow calls.",
                                 scope->name, counter->key,
                                 tare_number_share(counter->coverage, 1).text);
    return false;
}
