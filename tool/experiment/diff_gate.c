/* Gates. One passes only if every gated scope has the counter on both sides, within the limit. */
#include "analysis/compare/comparisons.h"
#include "analysis/compare/counters.h"
#include "experiment/diff_sides.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

struct judgement {
    const char *obstacle; /* why the gate cannot be judged */
    size_t judged, over;
    const struct tare_scope *worst;
    const struct tare_counter *counter;
    double after, percent;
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
    return scope->kind != TARE_KIND_INTERVAL && matches(pattern, scope);
}

static bool has_failed(const struct tare_scope *scope)
{
    const struct tare_scope_details *details = &tare_scope_top(scope)->details;
    return details->failed_runs > 0 || details->exit_status > 0;
}

static void judge_scope(const struct tare_sides *sides, const struct tare_gate *gate,
                        const struct tare_scope *before, struct judgement *judgement)
{
    const struct tare_scope *after = sides->partners[before->id];
    const struct tare_counter *counter = after ? gated_counter(gate, after, before) : NULL;
    if (!after) {
        judgement->obstacle =
            tare_profile_printf(sides->profile, "'%s' is missing from %s",
                                tare_scope_label(before).text, sides->options->after_name);
    } else if (!counter) {
        judgement->obstacle = why_not_compared(sides, gate, after);
    } else if (has_failed(after) && !has_failed(before)) {
        /* A program that dies early does less work. */
        judgement->obstacle =
            tare_profile_printf(sides->profile, "'%s' failed in %s", tare_scope_top(after)->name,
                                sides->options->after_name);
    } else {
        double from = tare_runs_of(before, tare_counter_partner(after, counter, before)).mean;
        double to = tare_runs_of(after, counter).mean;
        double percent = to == from ? 0 : 100 * (to - from) / fabs(from);
        judgement->over += !(percent <= gate->percent);
        if (judgement->judged++ == 0 || percent > judgement->percent)
            *judgement = (struct judgement){
                NULL, judgement->judged, judgement->over, after, counter, to, percent};
    }
}

static void judge_pattern(const struct tare_sides *sides, const struct tare_gate *gate,
                          const char *pattern, struct judgement *judgement)
{
    size_t judged = judgement->judged;
    for (int id = 1; id < sides->first_after && !judgement->obstacle; id++) {
        const struct tare_scope *scope = sides->profile->scopes[id - 1];
        const struct tare_scope *partner = sides->partners[id];
        if (is_gated(sides, scope, pattern) || (partner && is_gated(sides, partner, pattern)))
            judge_scope(sides, gate, scope, judgement);
    }
    if (!judgement->obstacle && judgement->judged == judged)
        judgement->obstacle =
            pattern ? tare_profile_printf(sides->profile, "no scope on both sides matches '%s'",
                                          pattern)
                    : "the two sides share no scope";
}

static const char *describe(struct tare_profile *profile, const struct judgement *judgement)
{
    const struct tare_counter *counter = judgement->counter;
    const char *change =
        isfinite(judgement->percent)
            ? tare_profile_printf(profile, "%s %s", counter->key,
                                  tare_percent_label(judgement->percent).text)
            : tare_profile_printf(profile, "%s went from 0 to %s", counter->key,
                                  tare_number(judgement->after, counter->unit).text);
    const char *others = "";
    if (judgement->over > 1)
        others = tare_profile_printf(profile, ", the worst of %zu over the limit", judgement->over);
    else if (judgement->judged > 1)
        others = tare_profile_printf(profile, ", the worst of %zu", judgement->judged);
    return tare_profile_printf(profile, "%s%s in '%s'%s", change,
                               counter->status == TARE_STATUS_ESTIMATED ? " (estimated)" : "",
                               tare_scope_label(judgement->worst).text, others);
}

void tare_sides_judge_gates(const struct tare_sides *sides)
{
    const struct tare_diff_options *options = sides->options;
    struct tare_profile *profile = sides->profile;
    for (size_t i = 0; i < options->gate_count; i++) {
        const struct tare_gate *gate = &options->gates[i];
        struct judgement judgement = {0};
        if (options->gated_scope_count == 0)
            judge_pattern(sides, gate, NULL, &judgement);
        for (size_t j = 0; j < options->gated_scope_count; j++)
            judge_pattern(sides, gate, options->gated_scopes[j], &judgement);

        const char *result = judgement.obstacle;
        if (!result && judgement.counter)
            result = tare_profile_printf(profile, "%s; the limit is %+g%%",
                                         describe(profile, &judgement), gate->percent);
        tare_gate_add(profile, result, !judgement.obstacle && judgement.over == 0);
    }
}
