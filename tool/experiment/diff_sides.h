/* What a diff is asked, both its sides in one profile, and which scopes correspond. */
#pragma once

#include "model/model.h"

struct tare_gate {
    const char *counter; /* a key, or an event with or without :u, :k or :h */
    double percent;      /* the most that it may rise */
    const char *figure;  /* NULL for the mean, and for a region its total in a run as well */
};

struct tare_diff_options {
    const char *before_name, *after_name;
    double same_percent;
    const struct tare_gate *gates;
    size_t gate_count;
    /* Shell patterns for the names or paths of the scopes to gate. With none, the outermost. */
    const char *const *gated_scopes;
    size_t gated_scope_count;
};

struct tare_sides {
    struct tare_profile *profile;
    const struct tare_diff_options *options;
    const struct tare_profile *after; /* the later side, as it was read */
    int first_after;                  /* the id of the first scope of the later side */
    struct tare_scope **partners;     /* by id; NULL for a scope that only one side has */
};

/* Fills in `partners`, and marks the outermost scopes that have none as added or removed. */
int tare_sides_match(struct tare_sides *sides);

/* The counter of `other` that may be subtracted from this one, or NULL. Both have numbers. */
const struct tare_counter *tare_counter_partner(const struct tare_scope *scope,
                                                const struct tare_counter *counter,
                                                const struct tare_scope *other);
/* If it has none because the other side counted its event differently, says how; else NULL. */
const char *tare_counter_mismatch(const struct tare_sides *sides, const struct tare_scope *after,
                                  const struct tare_counter *counter);

void tare_sides_check_hosts(const struct tare_sides *sides, const struct tare_host *before,
                            const struct tare_host *after);
void tare_sides_check_probes(const struct tare_sides *sides);

bool tare_gate_names(const struct tare_gate *gate, const struct tare_counter *counter);
void tare_sides_judge_gates(const struct tare_sides *sides);

/* "mean", "total", "p99" and the others that a gate can name, ending with NULL. */
extern const char *const tare_gate_figures[];
