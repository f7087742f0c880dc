/* The findings that need more than the scopes keep. */
#include "model/region_state.h"
#include "model/regions.h"

enum { MAX_UNBALANCED_FINDINGS = 10 };

/* Counting adds well under a microsecond to a fault, which matters where they are this dense. */
enum { MANY_FAULTS = 1000, DENSE_FAULTS_NS = 15000 };

static void explain_unbalanced(struct tare_regions *regions)
{
    int said = 0;
    for (const struct tare_path *region = regions->first; region && said < MAX_UNBALANCED_FINDINGS;
         region = region->next) {
        if (region->unclosed)
            tare_finding_add(regions->profile, TARE_FINDING_UNBALANCED_PROBES, region->scope,
                             "\"%s\" began and never ended (%lld %s, left out of its counts).",
                             region->name, (long long)region->unclosed,
                             region->unclosed == 1 ? "call" : "calls");
        if (region->stray)
            tare_finding_add(
                regions->profile, TARE_FINDING_UNBALANCED_PROBES, region->scope,
                "\"%s\" ended while it was not open on that thread (%lld %s, ignored).",
                region->name, (long long)region->stray, region->stray == 1 ? "time" : "times");
        said += region->unclosed || region->stray;
    }
    if (regions->untracked)
        tare_finding_add(regions->profile, TARE_FINDING_REGIONS_PAST_LIMIT, NULL,
                         "%lld calls are counted only as part of the region around them: they were "
                         "over %d deep, past %d paths on a thread, or memory ran out.",
                         (long long)regions->untracked, TARE_MAX_DEPTH, TARE_MAX_NODES);
}

static void explain_fault_cost(const struct tare_regions *regions)
{
    const struct tare_path *worst = NULL;
    for (const struct tare_path *region = regions->first; region; region = region->next) {
        const struct tare_counter *faults = region->slowed_faults, *time = NULL;
        if (faults && !(time = tare_counter_find(region->scope, "task-clock")))
            time = tare_counter_find(region->scope, "wall-time");
        if (time && time->total != TARE_ABSENT && faults->total >= MANY_FAULTS &&
            time->total / faults->total < DENSE_FAULTS_NS &&
            (!worst || faults->total >= worst->slowed_faults->total))
            worst = region;
    }
    if (worst)
        tare_finding_add(regions->profile, TARE_FINDING_FAULT_COST, worst->scope,
                         "\"%s\" spends much of its time in %lld page faults. Counting makes each "
                         "one dearer, and that stays in its time.",
                         worst->name, (long long)worst->slowed_faults->total);
}

static bool counts_other_threads(const struct tare_scope *scope)
{
    while (scope && !tare_region_covers_process(scope))
        scope = scope->parent;
    return scope;
}

static bool holds_all_threads(const struct tare_scope *scope)
{
    for (const struct tare_scope *child = scope->first_child; child; child = child->next_sibling)
        if (tare_region_covers_process(child) || holds_all_threads(child))
            return true;
    return false;
}

static void explain_other_threads(const struct tare_regions *regions)
{
    const struct tare_path *worst = NULL;
    for (const struct tare_path *region = regions->first; region; region = region->next)
        if (region->scope && region->others_time && !counts_other_threads(region->scope) &&
            !holds_all_threads(region->scope) &&
            (!worst || region->others_time >= worst->others_time))
            worst = region;
    if (worst)
        tare_finding_add(regions->profile, tare_severe_if(true, TARE_FINDING_OTHER_THREADS),
                         worst->scope,
                         "\"%s\" counts only its own thread. During its calls, threads with no "
                         "regions ran for at least %s.",
                         worst->name, tare_number((double)worst->others_time, TARE_UNIT_NS).text);
    for (const struct tare_path *region = regions->first; region && !worst; region = region->next)
        if (region->scope && region->scope->details.parallel &&
            !counts_other_threads(region->scope))
            tare_finding_add(regions->profile, TARE_FINDING_OTHER_THREADS, (worst = region)->parent,
                             "\"%s\" counts only its own thread, while \"%s\" inside it counts "
                             "every thread that ran it.",
                             region->parent->name, region->name);
}

void tare_regions_explain(struct tare_regions *regions)
{
    explain_unbalanced(regions);
    explain_fault_cost(regions);
    explain_other_threads(regions);
}
