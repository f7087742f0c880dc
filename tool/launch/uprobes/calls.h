/* From one thread's hits to its calls. An entry need not begin a call, nor be followed by a return:
 * the stack pointer tells. */
#pragma once

#include "launch/uprobes/costs.h"

/* The kernel follows no more returns than this on a thread. */
enum { TARE_MOST_RETURNS = 64 };

struct tare_calls {
    struct tare_tracker tracker;
    const struct tare_uprobe_costs *costs;   /* for each start */
    const struct tare_uprobe_costs *nominal; /* those that the tracker takes off by itself */
    uint64_t user_only;                      /* columns */
    int64_t loop_turns, too_deep;
    int depth, returns;
    struct tare_open_call {
        const struct tare_probe_site *site;
        uint64_t frame;
        int returns; /* that the kernel holds for it */
    } open[TARE_MOST_RETURNS];
};

static inline uint64_t tare_function_tag(int function)
{
    return (uint64_t)(function + 1) * (TARE_TAG_FLAGS + 1);
}

void tare_calls_take(struct tare_calls *calls, const struct tare_hit *hit);
/* The thread has ended, or runs another program. */
void tare_calls_abandon(struct tare_calls *calls);
