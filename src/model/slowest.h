/* A scope's slowest calls, which stay as few however many threads, processes and runs join. */
#pragma once

#include "model/model.h"

enum { TARE_SLOWEST_CALLS = 10 };

struct tare_slow_call {
    int64_t number;     /* among its thread's calls of the region, from 1 */
    int64_t start, end; /* absent in a simulation */
    int64_t items;      /* may be absent */
    uint64_t tag;
    bool tagged, preempted;
    const char *track;
    struct tare_row values;
};

/* Keeps a copy if the call is among the slowest, by the scope's first counter. They are in order,
 * slowest first. */
void tare_slow_call_offer(struct tare_profile *profile, struct tare_scope *scope,
                          const struct tare_slow_call *call);

/* A row of absent values for the scope's counters, to be freed. Without values if memory ran out.
 */
struct tare_row tare_scratch_row(struct tare_profile *profile, const struct tare_scope *scope);
