#include "analysis/audit/invariants.h"

#include "analysis/metrics/metrics.h"
#include "model/slowest.h"

#include <string.h>

enum { MOST_FINDINGS = 5 };

/* Clocks differ a little in rate, and the kernel charges CPU time by the tick. */
#define RATE_ERROR 0.02
#define TICK_NS 10e6

struct check {
    struct tare_profile *profile;
    int broken;
};

double tare_calls_below(const struct tare_scope *scope)
{
    double calls = 0;
    for (const struct tare_scope *child = scope->first_child; child; child = child->next_sibling)
        if (child->kind == TARE_KIND_REGION)
            calls += fmax(tare_real(child->count), 0) + tare_calls_below(child);
    return calls;
}

/* How wrong the probes' cost can leave a total. A pair costs a few times what an empty region
 * reads, and at worst all of that was taken off in error. */
static double probe_error(const struct tare_scope *scope, const struct tare_counter *counter)
{
    double pair = fmax(4 * fabs(counter->overhead), counter->details.probe_pair);
    double least = counter->unit == TARE_UNIT_NS ? 100e3 : pair > 0 ? 2000 : 16;
    if (scope->kind != TARE_KIND_REGION || !(pair > 0))
        return least;
    return least + pair * (tare_real(scope->count) + tare_calls_below(scope));
}

/* The walk in probe_error() is made only for a number that is over. */
static bool is_over(const struct tare_scope *scope, const struct tare_counter *counter,
                    double excess)
{
    return excess > 0 && excess > probe_error(scope, counter);
}

static bool is_cpu_time(const struct tare_counter *counter)
{
    static const char *const events[] = {"task-clock",  "cpu-clock", "user-time",
                                         "system-time", "cpu-time",  NULL};
    return counter->unit == TARE_UNIT_NS && tare_name_index(events, counter->event) >= 0;
}

static bool has_finding(const struct tare_profile *profile, const char *id)
{
    TARE_FOR_EACH (finding, finding, profile)
        if (strcmp(finding->id, id) == 0)
            return true;
    return false;
}

/* The most CPU time that fits in the scope's wall time, or NAN. */
static double most_cpu_time(const struct tare_profile *profile, const struct tare_scope *scope,
                            const struct tare_counter *counter)
{
    const struct tare_counter *wall = tare_counter_find(scope, "wall-time");
    if (!wall || wall->status != TARE_STATUS_MEASURED || wall->unit != TARE_UNIT_NS ||
        counter->status != TARE_STATUS_MEASURED)
        return NAN;
    double most = tare_real(wall->total) * (1 + RATE_ERROR);
    if (scope->kind == TARE_KIND_REGION && counter->covers == TARE_COVERS_THREAD)
        return most < tare_real(counter->total) ? most + probe_error(scope, wall) : most;
    if (profile->host.cpus <= 0 || has_finding(profile, "host-mismatch"))
        return NAN;
    double cpus = fmax((double)profile->host.cpus, (double)scope->thread_count);
    return (most + TICK_NS * fmax(1, tare_real(scope->count))) * cpus;
}

/* What is wrong with the counter by itself, or "". */
static struct tare_label flaw_of(const struct tare_profile *profile, const struct tare_scope *scope,
                                 const struct tare_counter *counter)
{
    const struct tare_spread *spread = &counter->spread;
    double total = tare_real(counter->total), least = fmin(total, spread->min);
    if (is_over(scope, counter, -least))
        return tare_label("read %s, which is below zero", tare_number(least, counter->unit).text);
    if (is_cpu_time(counter) &&
        is_over(scope, counter, total - most_cpu_time(profile, scope, counter)))
        return tare_label(
            "read %s, more than fits in a wall time of %s", tare_number(total, counter->unit).text,
            tare_number(tare_real(tare_counter_find(scope, "wall-time")->total), TARE_UNIT_NS)
                .text);
    double rounding = 1 + fabs(spread->mean) / 100;
    if (counter->status == TARE_STATUS_MEASURED &&
        (spread->mean < spread->min - rounding || spread->mean > spread->max + rounding))
        return tare_label("had a mean of %s, outside its range",
                          tare_number(spread->mean, counter->unit).text);
    if (total < tare_real(counter->low) - 1 || total > tare_real(counter->high) + 1)
        return tare_label("was put at %s, outside its own interval",
                          tare_number(total, counter->unit).text);
    return (struct tare_label){""};
}

static void blank(struct tare_row *row, const struct tare_counter *counter)
{
    if (counter->index < row->count)
        row->values[counter->index] = TARE_ABSENT;
}

static void drop_breakdown(struct tare_counter *counter)
{
    counter->breakdown.regions = counter->breakdown.probes = counter->breakdown.outside =
        TARE_ABSENT;
}

static void withhold(struct tare_profile *profile, struct tare_scope *scope,
                     struct tare_counter *counter)
{
    if (!counter || counter->status == TARE_STATUS_UNAVAILABLE)
        return;
    tare_counter_withhold(profile, counter, "it read what cannot be right");
    for (size_t i = 0; i < scope->window_count; i++)
        blank(&scope->windows[i], counter);
    for (size_t i = 0; i < scope->thread_count; i++)
        blank(&scope->threads[i].totals, counter);
    for (size_t i = 0; i < scope->call_count; i++)
        blank(&scope->calls[i].values, counter);
    for (size_t i = 0; i < scope->slowest_count; i++)
        blank(&scope->slowest[i].values, counter);
    struct tare_counter *around = tare_counter_find(scope->parent, counter->key);
    if (around) {
        around->self = TARE_ABSENT;
        drop_breakdown(around);
    }
}

static void report(struct check *check, struct tare_scope *scope,
                   const struct tare_counter *counter, bool severe, const char *flaw)
{
    if (check->broken++ < MOST_FINDINGS)
        tare_finding_add(check->profile, tare_severe_if(severe, TARE_FINDING_INCONSISTENT), scope,
                         "%s of \"%.80s\" %s. That is withheld.", counter->key, scope->name, flaw);
}

/* There is no telling which of them is wrong. */
static void check_children(struct check *check, struct tare_scope *scope,
                           struct tare_counter *counter)
{
    double excess = -tare_real(counter->self);
    if (scope->kind != TARE_KIND_REGION || counter->status != TARE_STATUS_MEASURED ||
        !is_over(scope, counter, excess - RATE_ERROR * fabs(tare_real(counter->total))))
        return;
    report(check, scope, counter, true,
           tare_label("was %s less than that of the regions inside",
                      tare_number(excess, counter->unit).text)
               .text);
    for (struct tare_scope *child = scope->first_child; child; child = child->next_sibling)
        if (child->kind == TARE_KIND_REGION)
            withhold(check->profile, child, tare_counter_find(child, counter->key));
    withhold(check->profile, scope, counter);
}

static bool rests_on_estimate(const struct tare_scope *scope, const struct tare_counter *counter)
{
    for (const struct tare_scope *child = scope->first_child; child; child = child->next_sibling) {
        const struct tare_counter *part = tare_counter_find(child, counter->key);
        if (part && part->status == TARE_STATUS_ESTIMATED)
            return true;
    }
    return counter->status == TARE_STATUS_ESTIMATED;
}

static void check_breakdown(struct check *check, struct tare_scope *scope,
                            struct tare_counter *counter)
{
    double regions = tare_real(counter->breakdown.regions),
           probes = tare_real(counter->breakdown.probes);
    double outside = tare_real(counter->breakdown.outside), total = tare_real(counter->total);
    double error = probe_error(scope, counter) + RATE_ERROR * fabs(total);
    bool adds_up = !(fabs(regions + probes + outside - total) > error);
    if (adds_up && !(fmin(probes, fmin(regions, outside) + fabs(probes)) < -error))
        return;
    report(check, scope, counter, !adds_up || !rests_on_estimate(scope, counter),
           tare_label(
               "had a breakdown of %s into %s in regions, %s in probes and %s outside",
               tare_number(total, counter->unit).text, tare_number(regions, counter->unit).text,
               tare_number(probes, counter->unit).text, tare_number(outside, counter->unit).text)
               .text);
    drop_breakdown(counter);
}

static bool is_withheld(const struct tare_scope *scope, const char *key)
{
    const struct tare_counter *counter = tare_counter_find(scope, key);
    return counter && counter->status == TARE_STATUS_UNAVAILABLE;
}

static void drop_comparisons_of_withheld(struct tare_profile *profile)
{
    size_t kept = 0;
    TARE_FOR_EACH (comparison, comparison, profile)
        if (!is_withheld(comparison->scope, comparison->counter) &&
            !is_withheld(comparison->baseline,
                         comparison->details.baseline_counter ?: comparison->counter))
            profile->comparisons[kept++] = comparison;
    profile->comparison_count = kept;
}

void tare_invariants_enforce(struct tare_profile *profile)
{
    struct check check = {profile, 0};
    /* Children first, so that a wrong one is not blamed on its parent. */
    for (size_t i = profile->scope_count; i-- > 0;) {
        struct tare_scope *scope = profile->scopes[i];
        TARE_FOR_EACH (counter, counter, scope) {
            if (counter->status >= TARE_STATUS_LATER || counter->unit == TARE_UNIT_LATER ||
                scope->kind > TARE_KIND_REGION)
                continue;
            struct tare_label flaw = flaw_of(profile, scope, counter);
            if (*flaw.text) {
                report(&check, scope, counter, true, flaw.text);
                withhold(profile, scope, counter);
            }
            check_children(&check, scope, counter);
            check_breakdown(&check, scope, counter);
        }
    }
    if (check.broken) {
        drop_comparisons_of_withheld(profile);
        tare_profile_settle(profile);
    }
}
