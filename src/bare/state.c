#include "state.h"

struct tare_state tare_state;
struct tare_node_ tare_bare_aside_;

void tare_clear(void *memory, size_t size)
{
    /* Volatile, or the compiler would call memset. */
    for (volatile char *byte = memory; size; size--)
        *byte++ = 0;
}

int64_t tare_probe_cost(const struct tare_node_ *region, unsigned column)
{
    int64_t cost = 0;
    int32_t each = tare_state.costs[TARE_COST_INSIDE][column];
    for (const struct tare_node_ *node = region; node < tare_state.free; node++) {
        const struct tare_node_ *above = node;
        while (above && above != region)
            above = above->parent;
        if (above)
            cost += node->tally.charged[column] + (int64_t)node->tally.calls * each;
        each = tare_state.costs[TARE_COST_PAIR][column];
    }
    return cost;
}

int64_t tare_probe_counts(const struct tare_node_ *region, unsigned column)
{
    return tare_unscale(tare_probe_cost(region, column));
}

#if !TARE_IS_MINIMAL
/* Whatever its probes cost, a region took as long as those inside it. */
int64_t tare_region_doubt(const struct tare_node_ *region, unsigned counter)
{
    int64_t doubt = tare_probe_counts(region, TARE_DOUBT(counter));
    int64_t above_children = tare_region_net(region, counter);
    bool has_children = false;
    if (region->parent)
        doubt += tare_unscale(tare_state.errors.unplaced[counter]);
    for (const struct tare_node_ *child = region + 1; doubt && child < tare_state.free; child++) {
        if (child->parent != region || !child->tally.calls)
            continue;
        int64_t least = tare_region_net(child, counter) - tare_region_doubt(child, counter);
        above_children -= least > 0 ? least : 0;
        has_children |= least > 0;
    }
    bool are_all_inside = has_children && !region->tally.unclosed && above_children >= 0;
    return are_all_inside && above_children < doubt ? above_children : doubt;
}
#endif
