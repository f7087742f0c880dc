/* Inside tare_diff(): both sides in one profile, and which scopes correspond. */
#pragma once

#include "experiment/diff.h"

struct tare_sides {
    struct tare_profile *profile;
    const struct tare_diff_options *options;
    int first_after;              /* the id of the first scope of the later side */
    struct tare_scope **partners; /* by id; NULL for a scope that only one side has */
};

static inline bool tare_is_after(const struct tare_sides *sides, const struct tare_scope *scope)
{
    return scope->id >= sides->first_after;
}

/* Fills in `partners`, and marks the outermost scopes that have none as added or removed. */
int tare_sides_match(struct tare_sides *sides);

/* The counter of `other` that may be subtracted from this one, or NULL. Both have numbers. */
const struct tare_counter *tare_counter_partner(const struct tare_scope *scope,
                                                const struct tare_counter *counter,
                                                const struct tare_scope *other);
/* If it has none because the other side counted its event differently, says how; else NULL. */
const char *tare_counter_mismatch(const struct tare_sides *sides, const struct tare_scope *after,
                                  const struct tare_counter *counter);

void tare_sides_check_hosts(const struct tare_sides *sides, const struct tare_detail *before,
                            const struct tare_detail *after);
void tare_sides_check_probes(const struct tare_sides *sides);

bool tare_gate_names(const struct tare_gate *gate, const struct tare_counter *counter);
void tare_sides_judge_gates(const struct tare_sides *sides);
