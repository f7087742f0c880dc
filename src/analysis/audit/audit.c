#include "analysis/audit/audit.h"

#include "analysis/audit/invariants.h"
#include "analysis/audit/rule.h"
#include "analysis/compare/comparisons.h"
#include "analysis/layers/layers.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static tare_rule *const rules[] = {
    tare_rule_counter_stuck,  tare_rule_implausible_ratio, tare_rule_window_too_short,
    tare_rule_multiplexed,    tare_rule_sampled,           tare_rule_probe_dominates,
    tare_rule_preempted,      tare_rule_migrated,          tare_rule_mean_of_ratios,
    tare_rule_drift,          tare_rule_first_run_slower,  tare_rule_imbalance,
    tare_rule_sibling_active,
};

bool tare_evidence(struct tare_evidence *evidence, enum tare_finding_kind kind, double weight,
                   const char *format, ...)
{
    evidence->finding = tare_finding_of(kind);
    evidence->weight = weight;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(evidence->message, sizeof evidence->message, format, arguments);
    va_end(arguments);
    return true;
}

/* By an earlier audit, or by the profile's source, which knows more. */
static bool is_said(const struct tare_profile *profile, const struct tare_finding *like)
{
    TARE_FOR_EACH (finding, finding, profile)
        if (finding->severity >= like->severity && !strcmp(finding->id, like->id))
            return true;
    return false;
}

static bool is_worse(const struct tare_evidence *a, const struct tare_evidence *b)
{
    int gap = (int)a->finding.severity - (int)b->finding.severity;
    return gap ? gap > 0 : a->weight > b->weight;
}

enum { NAMED = 3 };

/* The scopes that a rule applies to. The levels of a recursion share a name, and count as one. */
struct cases {
    struct tare_evidence worst;
    struct tare_scope *worst_scope;
    const char *names[NAMED + 2]; /* ending with NULL */
    size_t name_count, unnamed;
};

static void add_case(struct cases *cases, struct tare_scope *scope,
                     const struct tare_evidence *evidence)
{
    if (!cases->worst_scope || is_worse(evidence, &cases->worst)) {
        cases->worst = *evidence;
        cases->worst_scope = scope;
    }
    if (tare_name_index(cases->names, scope->name) >= 0)
        return;
    if (cases->name_count <= NAMED)
        cases->names[cases->name_count++] = scope->name;
    else
        cases->unnamed++;
}

static void report(const struct cases *cases, struct tare_profile *profile)
{
    char others[256] = "", *end = others;
    size_t named = 0, count = cases->name_count + cases->unnamed - 1;
    for (size_t i = 0; i < cases->name_count && named < NAMED; i++)
        if (strcmp(cases->names[i], cases->worst_scope->name) != 0)
            end += sprintf(end, "%s\"%.48s\"", named++ ? ", " : " Likewise ", cases->names[i]);
    if (named < count)
        sprintf(end, " and %zu more", count - named);
    tare_finding_copy(
        profile, &cases->worst.finding, cases->worst_scope,
        tare_profile_printf(profile, "%s%s%s", cases->worst.message, others, named ? "." : ""));
}

static void apply(tare_rule *rule, struct tare_profile *profile)
{
    struct cases cases = {0};
    TARE_FOR_EACH (scope, scope, profile) {
        /* These are slices of their command, which is judged whole. */
        bool is_slice =
            scope->parent && (scope->kind == TARE_KIND_FUNCTION || tare_is_of_interval(scope));
        struct tare_evidence evidence = {.profile = profile};
        if (!is_slice && rule(scope, &evidence))
            add_case(&cases, scope, &evidence);
    }
    if (cases.worst_scope && !is_said(profile, &cases.worst.finding))
        report(&cases, profile);
}

void tare_audit(struct tare_profile *profile)
{
    tare_invariants_enforce(profile);
    for (size_t i = 0; i < TARE_COUNT_OF(rules); i++)
        apply(rules[i], profile);
}

/* Sources raise some ids too, on evidence that the profile does not keep. These they do not. */
static bool follows_from_sums(const struct tare_finding *finding)
{
    static const char *const ids[] = {"probe-dominates", "preempted", "migrated", "mean-of-ratios",
                                      "sampled",         "imbalance", NULL};
    return tare_name_index(ids, finding->id) >= 0;
}

static bool asks_for_merge(const struct tare_finding *finding)
{
    return !strcmp(finding->id, "shared-output");
}

static bool is_note_on_layers(const struct tare_finding *finding)
{
    return finding->severity == TARE_SEVERITY_NOTE && finding->scope && !finding->scope->parent &&
           (!strcmp(finding->id, "overlap") || !strcmp(finding->id, "unattributed"));
}

void tare_audit_merged(struct tare_profile *profile)
{
    tare_findings_drop(profile, NULL, follows_from_sums);
    tare_findings_drop(profile, NULL, asks_for_merge);
    for (struct tare_scope *run = profile->first_root; run; run = run->next_sibling) {
        if (tare_findings_drop(profile, run, is_note_on_layers))
            tare_layers_audit(profile, run);
        if (run->details.outside_layers != TARE_ABSENT)
            run->details.outside_layers = tare_run_outside_layers(run);
    }
}

bool tare_profile_has_warning(const struct tare_profile *profile)
{
    TARE_FOR_EACH (finding, finding, profile)
        if (finding->severity == TARE_SEVERITY_WARNING)
            return true;
    return false;
}
