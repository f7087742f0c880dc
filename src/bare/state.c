#include "state.h"

struct tare_state tare_state;
struct tare_node_ tare_bare_aside_;
struct tare_node_ *tare_current = &tare_bare_aside_;

void tare_clear(void *memory, size_t size)
{
    /* Volatile, or the compiler would call memset. */
    for (volatile char *byte = memory; size; size--)
        *byte++ = 0;
}

int64_t tare_probe_cost(const struct tare_node_ *region, unsigned counter)
{
    int64_t charged = 0;
    uint64_t calls = 0;
    for (const struct tare_node_ *node = region; node < tare_state.free; node++) {
        const struct tare_node_ *above = node;
        while (above && above != region)
            above = above->parent;
        if (above) {
            charged += node->tally.charged[counter];
            calls += node->tally.calls;
        }
    }
    return charged + tare_pairs_cost(TARE_COST_INSIDE, counter, region->tally.calls,
                                     calls - region->tally.calls);
}

int64_t tare_region_net(const struct tare_node_ *region, unsigned counter)
{
    return (int64_t)(region->tally.raw[counter] - tare_unscale(tare_probe_cost(region, counter)));
}
