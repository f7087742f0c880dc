#include "run.h"
#include "hooks.h"
#include "statistics.h"
#include "tasks.h"

/* The first rehearsal misses on about half of the lines that a pair of probes uses, since the
 * probes around it have fetched the rest. In a program each of those lines may also evict another.
 * What a pair measures can suffer those evictions, but few of the probes' own misses. */
enum { PAIR_DOUBT_FACTOR = 4, INSIDE_DOUBT_FACTOR = 2 };
/* A single reading of a coarse timer is this far off, caches or none. */
enum { ROUNDING = 2 * TARE_REHEARSALS };

static void clear_tallies(void)
{
    for (struct tare_node_ *node = tare_state.nodes; node < tare_state.free; node++)
        tare_clear(&node->tally, sizeof node->tally);
}

struct reading {
    int32_t net[2][TARE_BARE_COUNTERS]; /* of the probes, and of the region around them */
#if TARE_PROBES_TIME_THEMSELVES
    int32_t raw[TARE_BARE_COUNTERS];
#endif
};

static __attribute__((noinline)) void measure(enum tare_cost inside, tare_rehearsal *rehearse,
                                              unsigned count, struct reading *reading)
{
    unsigned long state = tare_lock();
    unsigned paused = tare_state.paused;
    tare_state.paused = 0;
    tare_state.current = tare_state.nodes;
    rehearse(inside, count, reading->net[0]);
    TARE_EACH_COUNTER(c) {
        reading->net[1][c] = (int32_t)tare_region_net(&tare_state.nodes[1], c);
#if TARE_PROBES_TIME_THEMSELVES
        reading->raw[c] = (int32_t)tare_state.nodes[1].tally.raw[c];
#endif
    }
    clear_tallies();
    tare_state.paused = paused;
    tare_state.current = &tare_bare_aside_;
    tare_unlock(state);
}

/* An empty region should read 0, so whatever it reads net of the costs is their error. What it
 * takes to refill the caches is in a short run as in a long one, and so not in their difference. */
void tare_calibrate(enum tare_cost inside, tare_rehearsal *rehearse)
{
    /* One round starts cold, the next settles the inner cost, the last the outer. */
    for (unsigned round = 0; round < 3; round++) {
        struct reading one, many;
        measure(inside, rehearse, 1, &one);
        measure(inside, rehearse, 1 + TARE_REHEARSALS, &many);
        TARE_EACH_COUNTER(c) {
            int32_t(*costs)[TARE_COLUMNS] = &tare_state.costs[inside];
            for (unsigned i = 0; i < 2; i++)
                costs[i][c] += many.net[i][c] - one.net[i][c];
            int32_t cold = one.net[1][c] * TARE_REHEARSALS - many.net[1][c] - ROUNDING;
            if (round == 0 && cold > 0) {
                costs[0][TARE_DOUBT(c)] = INSIDE_DOUBT_FACTOR * cold;
                costs[1][TARE_DOUBT(c)] = PAIR_DOUBT_FACTOR * cold;
            }
#if TARE_PROBES_TIME_THEMSELVES
            tare_state.pair_total[inside / 2][c] =
                many.raw[c] - one.raw[c] - tare_state.costs[TARE_COST_INSIDE][c];
#endif
        }
    }
}

static void set_up(void)
{
    /* With its entries in place, the very first rehearsal takes the quick paths. */
    struct tare_node_ *nodes = tare_state.nodes;
    tare_state.around.node_ = nodes[2].parent = &nodes[1];
    nodes[1].parent = nodes;
    tare_state.free = nodes + 3;
    tare_source_open();
#pragma GCC unroll 1
    for (unsigned cost = TARE_COST_INSIDE; cost < TARE_COST_LAYER_INSIDE; cost += 2)
        tare_calibrate(cost, tare_rehearse_regions);
    TARE_IF_LAYERS(tare_layers_calibrate);
    if (tare_perf_calibrate)
        tare_perf_calibrate();
    tare_state.free = nodes + 1;
}

void tare_bare_start(const char *name)
{
    tare_pause(tare_state.paused | TARE_PAUSE_BUSY);
#if TARE_BARE_TASKS
    unsigned long state = tare_lock();
#endif
    if (!tare_state.free)
        set_up();
#if !TARE_BARE_TASKS
    tare_state.skipped = 0;
    tare_state.innermost = tare_state.nodes;
#endif
    if (name)
        tare_state.name = name;
    tare_charge_inline_probes();
    clear_tallies();
    tare_clear(&tare_state.errors, sizeof tare_state.errors);
#if TARE_BARE_STATISTICS
    tare_statistics_clear();
#endif
    TARE_IF_LAYERS(tare_layers_clear);
    tare_source_restart();

    tare_pause(tare_state.paused & TARE_PAUSE_OFF);
    tare_snapshot(tare_state.nodes[0].start);
#if TARE_BARE_TASKS
    tare_tasks_begin_run();
    tare_unlock(state);
#endif
}
