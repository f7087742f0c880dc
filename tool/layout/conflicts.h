/* Loops that need more lines of a set on each turn than it has ways. */
#pragma once

#include "layout/workload.h"
#include "simulate/geometry.h"

enum { TARE_MOST_CONFLICTS = 8, TARE_CONFLICT_NAMES = 5 };

struct tare_conflict {
    const struct tare_routine *owner; /* of the loop */
    bool surely_runs;
    double miss_share; /* of the hot code's fetches: in the whole profile, or else in this loop */
    uint64_t sets, most_ways;
    const struct tare_function *members[TARE_CONFLICT_NAMES]; /* those that miss most, in order */
    size_t member_count;                                      /* of all */
};

struct tare_conflicts {
    struct tare_conflict items[TARE_MOST_CONFLICTS + 1]; /* the worst first */
    size_t count;
};

/* The workload has been estimated. */
int tare_conflicts_find(struct tare_conflicts *conflicts, const struct tare_workload *workload,
                        struct tare_geometry cache);

/* Whether the two that miss most in one (or its only member) are in the other, of either build. */
bool tare_conflict_is_like(const struct tare_conflict *one, const struct tare_conflict *other);
