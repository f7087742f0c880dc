/* A rule looks at one scope and says what it sees. The audit reports each rule's worst case once,
 * with the number of other scopes that it applies to. */
#pragma once

#include "model/model.h"

struct tare_evidence {
    const struct tare_profile *profile; /* given to the rule */
    struct tare_finding finding;        /* without its scope and message */
    double weight;                      /* how bad, to choose among scopes */
    char message[400];
};

/* Pure. Gives whether the rule applies to the scope. */
typedef bool tare_rule(const struct tare_scope *scope, struct tare_evidence *evidence);

/* Fills in the evidence and gives true. */
__attribute__((format(printf, 4, 5))) bool tare_evidence(struct tare_evidence *evidence,
                                                         enum tare_finding_kind kind, double weight,
                                                         const char *format, ...);

/* The scope's first counter of that event that has numbers, or NULL. */
const struct tare_counter *tare_counted_event(const struct tare_scope *scope, const char *event);

/* counters.c */
tare_rule tare_rule_implausible_ratio, tare_rule_multiplexed, tare_rule_window_too_short,
    tare_rule_counter_stuck, tare_rule_sibling_active;
/* regions.c */
tare_rule tare_rule_probe_dominates, tare_rule_preempted, tare_rule_migrated,
    tare_rule_mean_of_ratios, tare_rule_sampled;
/* balance.c */
tare_rule tare_rule_imbalance;
/* runs.c */
tare_rule tare_rule_drift, tare_rule_first_run_slower;
