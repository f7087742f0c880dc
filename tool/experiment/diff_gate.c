/* Gates. One passes only on evidence: every gated scope has the counter on both sides, nothing that
 * it cost is missing from the later side, and the rise is within the limit. */
#include "analysis/compare/comparisons.h"
#include "analysis/compare/counters.h"
#include "experiment/diff_sides.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { FIGURE_MEAN, FIGURE_TOTAL };
const char *const tare_gate_figures[] = {"mean", "total", "min", "median",
                                         "p99",  "p999",  "max", NULL};

static bool is_after(const struct tare_sides *sides, const struct tare_scope *scope)
{
    return scope->id >= sides->first_after;
}

/* One rise that a gate looked at. */
struct rise {
    const struct tare_scope *scope;
    const struct tare_counter *counter;
    const char *figure; /* "" for the mean */
    const char *remark;
    double after, percent;
};

struct judgement {
    const struct tare_sides *sides;
    const struct tare_gate *gate;
    const char *obstacle; /* why the gate cannot be judged */
    size_t judged, over;
    struct rise worst;
    bool *gated; /* by id */
};

bool tare_gate_names(const struct tare_gate *gate, const struct tare_counter *counter)
{
    static const char *const suffixes[] = {":uk", ":u", ":k", ":h"};
    size_t size = strlen(counter->event);
    return strcmp(gate->counter, counter->key) == 0 ||
           (strncasecmp(gate->counter, counter->event, size) == 0 &&
            (!gate->counter[size] || !strcmp(gate->counter + size, suffixes[counter->privilege])));
}

/* A bare name takes the fullest privilege that both sides share. */
static const struct tare_counter *gated_counter(const struct tare_gate *gate,
                                                const struct tare_scope *after,
                                                const struct tare_scope *before)
{
    const struct tare_counter *best = NULL;
    TARE_FOR_EACH (counter, counter, after) {
        const struct tare_counter *partner = tare_counter_partner(after, counter, before);
        if (!partner || !(tare_gate_names(gate, counter) || tare_gate_names(gate, partner)))
            continue;
        if (strcmp(counter->key, gate->counter) == 0)
            return counter;
        if (!best || counter->privilege < best->privilege)
            best = counter;
    }
    return best;
}

static const char *why_missing(struct tare_profile *profile, const struct tare_gate *gate,
                               const struct tare_scope *scope, const char *side)
{
    const struct tare_counter *named = NULL;
    TARE_FOR_EACH (counter, counter, scope)
        if (tare_gate_names(gate, counter) && !tare_counter_has_number(named))
            named = counter;
    if (tare_counter_has_number(named))
        return NULL;
    if (!named)
        return tare_profile_printf(profile, "is missing from %s", side);
    return tare_profile_printf(profile, "is unavailable in %s (%s)", side,
                               named->reason ?: "no number");
}

static const char *why_not_compared(const struct tare_sides *sides, const struct tare_gate *gate,
                                    const struct tare_scope *after)
{
    struct tare_profile *profile = sides->profile;
    const char *why = NULL;
    for (size_t i = 0; !why && i < after->counter_count; i++)
        if (tare_gate_names(gate, after->counters[i]))
            why = tare_counter_mismatch(sides, after, after->counters[i]);
    why =
        why ?: why_missing(profile, gate, sides->partners[after->id], sides->options->before_name);
    why = why ?: why_missing(profile, gate, after, sides->options->after_name);
    return tare_profile_printf(profile, "%s of '%s' %s", gate->counter,
                               tare_scope_label(after).text,
                               why ?: "was counted differently on the two sides");
}

static bool matches(const char *pattern, const struct tare_scope *scope)
{
    return !strcmp(pattern, scope->name) || fnmatch(pattern, scope->name, 0) == 0 ||
           fnmatch(pattern, tare_scope_plain_label(scope).text, 0) == 0;
}

static bool is_outermost(const struct tare_sides *sides, const struct tare_scope *scope)
{
    const struct tare_scope *partner = sides->partners[scope->id];
    /* The whole of a benchmark program is mostly set-up, and a new benchmark is no regression. */
    if (scope->kind == TARE_KIND_BENCHMARK || tare_has_benchmarks(scope))
        return scope->kind == TARE_KIND_BENCHMARK && (partner || !is_after(sides, scope));
    if (partner)
        return !scope->parent || !partner->parent;
    bool inside_partnered = scope->parent && sides->partners[scope->parent->id];
    return !inside_partnered && scope->details.match;
}

static bool is_gated(const struct tare_sides *sides, const struct tare_scope *scope,
                     const char *pattern)
{
    if (!pattern)
        return is_outermost(sides, scope);
    return !tare_is_of_interval(scope) && matches(pattern, scope);
}

static bool has_failed(const struct tare_scope *scope)
{
    const struct tare_scope_details *details = &tare_scope_top(scope)->details;
    return details->failed_runs > 0 || details->exit_status > 0;
}

static bool has_lost_counts(const struct tare_finding *finding, const struct tare_scope *scope)
{
    bool of_regions = scope->kind == TARE_KIND_REGION && !strcmp(finding->id, "regions-dropped");
    return finding->severity == TARE_SEVERITY_WARNING
               ? of_regions || !strcmp(finding->id, "damaged-log")
               : !strcmp(finding->id, "interrupted") || !strcmp(finding->id, "shared-output");
}

/* What a scope of the later side cost and its counters do not hold, or NULL. */
static const char *why_incomplete(const struct tare_sides *sides, const struct tare_scope *after)
{
    const char *side = sides->options->after_name;
    if (after->details.unclosed_calls > 0 || after->details.open_calls > 0)
        return tare_profile_printf(sides->profile, "'%s' has a call that never ended in %s",
                                   tare_scope_label(after).text, side);
    TARE_FOR_EACH (finding, finding, sides->after) {
        if (has_lost_counts(finding, after))
            return tare_profile_printf(sides->profile, "%s is incomplete (%s)", side, finding->id);
        /* A layer or trace event that never ended has no scope to say so. */
        bool of_run = finding->scope && finding->scope->kind == TARE_KIND_COMMAND;
        if (of_run && after->kind != TARE_KIND_COMMAND && !strcmp(finding->id, "unbalanced-region"))
            return tare_profile_printf(sides->profile, "%s is incomplete (%s)", side, finding->id);
    }
    return NULL;
}

static const char *why_assumed(const struct tare_sides *sides, const struct tare_scope *scope,
                               const struct tare_counter *counter, bool needs_every_call)
{
    if (!tare_counter_is_assumed(scope, counter) &&
        !(needs_every_call && counter->status == TARE_STATUS_ESTIMATED))
        return NULL;
    const char *side =
        is_after(sides, scope) ? sides->options->after_name : sides->options->before_name;
    return tare_profile_printf(
        sides->profile,
        "%s of '%s' is estimated in %s from a part, which can hide any change in the rest",
        counter->key, tare_scope_label(scope).text, side);
}

/* An estimate counts at the end of its interval that is worse for the gate. */
static double figure_of(const struct tare_sides *sides, const struct tare_scope *scope,
                        const struct tare_counter *counter, int figure)
{
    double total = tare_real(counter->total), doubt = 0, runs = tare_scope_runs(scope);
    if (counter->status == TARE_STATUS_ESTIMATED)
        doubt = tare_real(is_after(sides, scope) ? counter->high : counter->low) - total;
    double summed_over = scope->kind == TARE_KIND_REGION ? fmax(1, (double)scope->count) : runs;
    const struct tare_spread *spread = &counter->spread;
    return (double[]){tare_runs_of(scope, counter).mean + doubt / summed_over,
                      (total + doubt) / runs,
                      spread->min,
                      spread->median,
                      spread->p99,
                      spread->p999,
                      spread->max}[figure];
}

static struct rise rise_between(double from, double to, struct rise rise)
{
    rise.after = to;
    rise.percent = to == from ? 0 : 100 * (to - from) / fabs(from);
    return rise;
}

static void weigh(struct judgement *judgement, struct rise rise)
{
    judgement->over += !(rise.percent <= judgement->gate->percent);
    if (judgement->judged++ == 0 || rise.percent > judgement->worst.percent)
        judgement->worst = rise;
}

/* Only tare compare has these. */
static const struct tare_comparison *paired_change(const struct tare_profile *profile,
                                                   const struct tare_scope *after,
                                                   const struct tare_counter *counter)
{
    TARE_FOR_EACH (comparison, comparison, profile)
        if (comparison->scope == after && comparison->details.pairs > 0 &&
            !strcmp(comparison->counter, counter->key))
            return comparison;
    return NULL;
}

/* Gives why it cannot be judged, or NULL. */
static const char *judge_counter(struct judgement *judgement, const struct tare_scope *before,
                                 const struct tare_scope *after, const struct tare_counter *counter)
{
    const struct tare_sides *sides = judgement->sides;
    const struct tare_gate *gate = judgement->gate;
    const struct tare_counter *partner = tare_counter_partner(after, counter, before);
    int figure = gate->figure ? tare_name_index(tare_gate_figures, gate->figure) : FIGURE_MEAN;
    const char *why = why_assumed(sides, after, counter, figure > FIGURE_TOTAL)
                          ?: why_assumed(sides, before, partner, figure > FIGURE_TOTAL);
    double from = figure_of(sides, before, partner, figure),
           to = figure_of(sides, after, counter, figure);
    if (why || isnan(from + to))
        return why
                   ?: tare_profile_printf(
                          sides->profile, "%s of '%s' has no %s in %s", counter->key,
                          tare_scope_label(after).text, tare_gate_figures[figure],
                          isnan(to) ? sides->options->after_name : sides->options->before_name);

    bool estimated =
        counter->status == TARE_STATUS_ESTIMATED || partner->status == TARE_STATUS_ESTIMATED;
    struct rise like = {.scope = after,
                        .counter = counter,
                        .figure = gate->figure ?: "",
                        .remark = estimated ? " at worst (estimated)" : ""};
    struct rise rise = rise_between(from, to, like);
    bool repeats = tare_counter_repeats(after, counter) && tare_counter_repeats(before, partner);
    const struct tare_comparison *paired =
        figure == FIGURE_MEAN && !repeats ? paired_change(sides->profile, after, counter) : NULL;
    if (paired && (paired->details.means_differ || !paired->details.method))
        return tare_profile_printf(sides->profile, "%s of '%s' has %s", counter->key,
                                   tare_scope_label(after).text,
                                   paired->details.means_differ ? "like medians but unlike means"
                                                                : "no interval to judge it by");
    if (paired && isfinite(paired->high)) {
        rise.percent = paired->high;
        rise.remark = counter->source == TARE_SOURCE_SIMULATOR ? " at worst without --fixed-random"
                                                               : " at worst";
    }
    double calls = tare_scope_calls_per_run(after), calls_before = tare_scope_calls_per_run(before);
    if (!gate->figure && after->kind == TARE_KIND_REGION && calls > calls_before) {
        like.remark = tare_profile_printf(sides->profile, "%s over %s calls in place of %s",
                                          like.remark, tare_number(calls, TARE_UNIT_COUNT).text,
                                          tare_number(calls_before, TARE_UNIT_COUNT).text);
        struct rise in_all = rise_between(figure_of(sides, before, partner, FIGURE_TOTAL),
                                          figure_of(sides, after, counter, FIGURE_TOTAL), like);
        rise = in_all.percent > rise.percent ? in_all : rise;
    }
    weigh(judgement, rise);
    return NULL;
}

/* On the scope, or on one inside it. */
static bool has_warning(const struct tare_profile *profile, const struct tare_scope *outer,
                        const char *id)
{
    TARE_FOR_EACH (finding, finding, profile)
        if (finding->severity == TARE_SEVERITY_WARNING && !strcmp(finding->id, id))
            for (const struct tare_scope *scope = finding->scope; scope; scope = scope->parent)
                if (scope == outer)
                    return true;
    return false;
}

/* Work that went to other threads, or into the background, has not gone. */
static const char *why_escaped(const struct tare_sides *sides, const struct tare_scope *before,
                               const struct tare_scope *after, const struct tare_counter *counter)
{
    const char *id = counter->covers == TARE_COVERS_THREAD    ? "other-threads"
                     : counter->covers == TARE_COVERS_PROCESS ? "unattributed"
                                                              : NULL;
    if (!id || !strcmp(counter->event, "wall-time") || !has_warning(sides->profile, after, id) ||
        has_warning(sides->profile, before, id))
        return NULL;
    return tare_profile_printf(sides->profile, "%s of '%s' misses some of the work in %s (%s)",
                               counter->key, tare_scope_label(after).text,
                               sides->options->after_name, id);
}

static const char *judge_scope(struct judgement *judgement, const struct tare_scope *before)
{
    const struct tare_sides *sides = judgement->sides;
    const struct tare_scope *after = sides->partners[before->id];
    if (!after)
        return tare_profile_printf(sides->profile, "'%s' is missing from %s",
                                   tare_scope_label(before).text, sides->options->after_name);
    const char *why = why_incomplete(sides, after);
    const struct tare_counter *counter = gated_counter(judgement->gate, after, before);
    if (why || !counter)
        return why ?: why_not_compared(sides, judgement->gate, after);
    /* A program that dies early does less work. */
    if (has_failed(after) && !has_failed(before))
        return tare_profile_printf(sides->profile, "'%s' failed in %s", tare_scope_top(after)->name,
                                   sides->options->after_name);
    return why_escaped(sides, before, after, counter)
               ?: judge_counter(judgement, before, after, counter);
}

static void choose_scopes(struct judgement *judgement, const char *pattern)
{
    const struct tare_sides *sides = judgement->sides;
    bool found = false;
    TARE_FOR_EACH (scope, scope, sides->profile) {
        const struct tare_scope *partner = sides->partners[scope->id];
        bool gated =
            is_gated(sides, scope, pattern) || (partner && is_gated(sides, partner, pattern));
        judgement->gated[scope->id] |= gated;
        found |= gated && !is_after(sides, scope);
    }
    if (!found && !judgement->obstacle)
        judgement->obstacle =
            pattern ? tare_profile_printf(sides->profile, "no scope on both sides matches '%s'",
                                          pattern)
                    : "the two sides share no scope";
}

static bool is_inside_gated(const struct judgement *judgement, const struct tare_scope *scope)
{
    while ((scope = scope->parent))
        if (judgement->gated[scope->id])
            return true;
    return false;
}

/* A new scope has nothing to rise from, so all the gated ones are also judged as a whole. */
static const char *judge_new_scopes(struct judgement *judgement)
{
    const struct tare_sides *sides = judgement->sides;
    const struct tare_gate *gate = judgement->gate;
    struct rise rise = {.figure = "", .remark = " in all, with what is new"};
    double sums[2] = {0, 0}, largest = -INFINITY;
    TARE_FOR_EACH (scope, scope, sides->profile) {
        if (!judgement->gated[scope->id] || is_inside_gated(judgement, scope))
            continue;
        const struct tare_scope *partner = sides->partners[scope->id];
        const struct tare_counter *counter = gated_counter(gate, scope, partner ?: scope);
        if (!partner) {
            const char *why =
                why_incomplete(sides, scope)
                    ?: counter ? why_assumed(sides, scope, counter, false)
                               : tare_profile_printf(sides->profile, "'%s' is new, and has no %s",
                                                     tare_scope_label(scope).text, gate->counter);
            if (why)
                return why;
        }
        double total = counter ? figure_of(sides, scope, counter, FIGURE_TOTAL) : NAN;
        sums[is_after(sides, scope)] += total;
        if (!partner && total > largest) {
            largest = total;
            rise.scope = scope;
            rise.counter = counter;
        }
    }
    if (rise.scope)
        weigh(judgement, rise_between(sums[0], sums[1], rise));
    return NULL;
}

static const char *describe(struct tare_profile *profile, const struct judgement *judgement)
{
    const struct rise *worst = &judgement->worst;
    struct tare_label change =
        isfinite(worst->percent)
            ? tare_percent_label(worst->percent)
            : tare_label("went from 0 to %s", tare_number(worst->after, worst->counter->unit).text);
    struct tare_label others = {""};
    if (judgement->over > 1)
        others = tare_label(", the worst of %zu over the limit", judgement->over);
    else if (judgement->judged > 1)
        others = tare_label(", the worst of %zu", judgement->judged);
    return tare_profile_printf(profile, "%s%s%s %s%s in '%s'%s; the limit is %+g%%",
                               worst->counter->key, *worst->figure ? "." : "", worst->figure,
                               change.text, worst->remark, tare_scope_label(worst->scope).text,
                               others.text, judgement->gate->percent);
}

static void judge_gate(const struct tare_sides *sides, const struct tare_gate *gate)
{
    const struct tare_diff_options *options = sides->options;
    struct tare_profile *profile = sides->profile;
    struct judgement judgement = {
        sides, gate, .gated = tare_profile_alloc(profile, profile->scope_count + 1, sizeof(bool))};
    if (!judgement.gated)
        return;
    if (options->gated_scope_count == 0)
        choose_scopes(&judgement, NULL);
    for (size_t i = 0; i < options->gated_scope_count; i++)
        choose_scopes(&judgement, options->gated_scopes[i]);
    for (int id = 1; id < sides->first_after && !judgement.obstacle; id++)
        if (judgement.gated[id])
            judgement.obstacle = judge_scope(&judgement, profile->scopes[id - 1]);
    judgement.obstacle = judgement.obstacle ?: judge_new_scopes(&judgement);
    if (!judgement.obstacle && !judgement.worst.counter)
        judgement.obstacle = "nothing could be judged";
    tare_gate_add(profile, judgement.obstacle ?: describe(profile, &judgement),
                  !judgement.obstacle && judgement.over == 0);
}

void tare_sides_judge_gates(const struct tare_sides *sides)
{
    for (size_t i = 0; i < sides->options->gate_count; i++)
        judge_gate(sides, &sides->options->gates[i]);
}
