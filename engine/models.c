/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "models.h"

#include "caches_avx2.h"

struct predictor predictor;
struct queues queues;
static void (*run_accesses)(const struct access *accesses, UWord count) = caches_run;

void models_start(void)
{
    queues.next_access = queues.accesses;
    queues.next_branch = queues.branches;
    caches_start();
#if defined(VGA_amd64)
    if (caches_avx2_apply())
        run_accesses = caches_avx2_run;
#endif
}

#define WRONG (1ULL << 32)

/* With no branch of its own, which the host would mispredict as often as the program's. */
static inline __attribute__((always_inline)) void run_branches(const struct branch *end,
                                                               bool by_line)
{
    /* By a doubled counter plus 1 if taken: its next value, and in the upper half 1 if wrong. */
    static const ULong steps[] = {0, 2 | WRONG, 0, 4 | WRONG, 2 | WRONG, 6, 4 | WRONG, 6};
    UWord history = predictor.history, sum = 0;
#pragma GCC unroll 4
    for (const struct branch *branch = queues.branches; branch < end; branch++) {
        UChar *counter = &predictor.counters[branch->counters + history];
        UWord taken = branch->taken;
        ULong step = steps[*counter + taken];
        *counter = step;
        sum += step;
        history = (2 * history + taken) % (1 << HISTORY_BITS);
        if (by_line && branch->line)
            ((struct line *)table_at(&lines, branch->line))->costs[TARE_COST_BRANCH_MISSES] +=
                step / WRONG;
    }
    predictor.history = history;
    live.costs.of[TARE_COST_BRANCH_MISSES] += sum / WRONG;
}

void models_catch_up(void)
{
    const struct access *accesses = queues.next_access;
    const struct branch *branches = queues.next_branch;
    queues.next_access = queues.accesses;
    queues.next_branch = queues.branches;
    live.costs.of[TARE_COST_FETCHES] += queues.counts % (1 << QUEUED_READS);
    live.costs.of[TARE_COST_READS] += queues.counts % (1UL << QUEUED_WRITES) >> QUEUED_READS;
    live.costs.of[TARE_COST_WRITES] += queues.counts >> QUEUED_WRITES;
    queues.counts = 0;
    live.costs.of[TARE_COST_CONDITIONALS] += branches - queues.branches;
    if (!live.visible)
        return;
    run_accesses(queues.accesses, accesses - queues.accesses);
    if (lines.count)
        run_branches(branches, true);
    else
        run_branches(branches, false);
}

void models_take_access(Addr address, UWord size, enum tare_cost kind, UWord line)
{
    if (!live.visible)
        return;
    count_at_line(kind, line);
    if (caches[DCACHE].lines)
        *queues.next_access++ = access_of(address, size, kind, line);
}

void models_miss_target(Addr *predicted, Addr target, UWord line)
{
    if (!live.visible || mark_at(target))
        return;
    *predicted = target;
    count_at_line(TARE_COST_BRANCH_MISSES, line);
}
