#include "run.h"
#include "hooks.h"
#include "statistics.h"

/* Equal names at two addresses, as a literal in two files may be. */
static const char names[] = "i\0i";
struct tare_region tare_around = {"a", &tare_bare_aside_};
static struct tare_region inner_begin = {names, &tare_bare_aside_}, inner_end;

static void clear_tallies(void)
{
    for (struct tare_node_ *node = tare_state.nodes; node < tare_state.free; node++)
        tare_clear(&node->tally, sizeof node->tally);
}

static void rehearse_regions(enum tare_cost inside, int64_t *inner)
{
    inner_end.name_ = inside == TARE_COST_MATCH_INSIDE ? names + 2 : names;
    for (int i = 0; i < TARE_REHEARSALS; i++) {
        if (inside == TARE_COST_FIND_INSIDE)
            inner_begin.node_ = &tare_bare_aside_;
        TARE_AROUND_BEGIN();
        TARE_CALL_SITE_(tare_bare_begin_, &inner_begin);
        TARE_CALL_SITE_(tare_bare_end_, &inner_end);
        TARE_AROUND_END();
    }
    TARE_EACH_COUNTER(c)
        inner[c] = tare_region_net(inner_begin.node_, c);
}

/* An empty region should read 0, so whatever it reads net of the costs is their error. */
void tare_calibrate(enum tare_cost inside, void (*rehearse)(enum tare_cost inside, int64_t *inner))
{
    /* One round fills caches and sites, the next settles the inner cost, the last the outer. */
    for (unsigned round = 0; round < 3; round++) {
        int64_t inner[TARE_BARE_COUNTERS];
        unsigned long state = tare_lock();
        unsigned paused = tare_state.paused;
        tare_state.paused = 0;
        tare_current = tare_state.nodes;
        clear_tallies();
        rehearse(inside, inner);
        TARE_EACH_COUNTER(c) {
            const struct tare_node_ *around = tare_around.node_;
            tare_state.costs[inside][c] += (int32_t)inner[c];
            tare_state.costs[inside + 1][c] += (int32_t)tare_region_net(around, c);
            tare_state.pair_total[inside / 2][c] =
                (int32_t)(around->tally.raw[c] - tare_state.costs[TARE_COST_INSIDE][c]);
        }
        tare_state.paused = paused;
        tare_current = &tare_bare_aside_;
        tare_unlock(state);
    }
}

static void set_up(void)
{
    tare_state.free = tare_state.nodes + 1;
    tare_source_open();
#pragma GCC unroll 1
    for (unsigned cost = TARE_COST_INSIDE; cost < TARE_COST_LAYER_INSIDE; cost += 2)
        tare_calibrate(cost, rehearse_regions);
    TARE_IF_LAYERS(tare_layers_calibrate);
    if (tare_perf_calibrate)
        tare_perf_calibrate();
    clear_tallies();
    tare_state.free = tare_state.nodes + 1;
}

void tare_bare_start(const char *name)
{
    tare_pause(tare_state.paused | TARE_PAUSE_BUSY);
    tare_state.skipped = 0;
    if (!tare_state.free)
        set_up();
    tare_state.innermost = tare_state.nodes;
    if (name)
        tare_state.name = name;
    clear_tallies();
    tare_clear(&tare_state.errors, sizeof tare_state.errors);
#if TARE_BARE_STATISTICS
    tare_statistics_clear();
#endif
    TARE_IF_LAYERS(tare_layers_clear);
    tare_source_restart();

    tare_pause(tare_state.paused & TARE_PAUSE_OFF);
    tare_snapshot(tare_state.nodes[0].start);
}
