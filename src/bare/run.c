/* Starting a run, and before the first one, finding what probes cost by rehearsing them. */
#include "state.h"

struct tare_meter tare_meters[TARE_BARE_COUNTERS];

/* Equal names at two addresses, as a literal in two files may be. */
static const char names[] = "i\0i";
struct tare_region tare_around = {"a", &tare_bare_aside_};
static struct tare_region inner_begin = {names, &tare_bare_aside_}, inner_end;

void tare_clear(void *memory, size_t size)
{
    /* Volatile, or the compiler would call memset. */
    for (volatile char *byte = memory; size; size--)
        *byte++ = 0;
}

static void clear_tallies(void)
{
    for (unsigned i = 0; i < tare_state.node_count; i++)
        tare_clear(&tare_state.nodes[i].tally, sizeof(struct tare_tally));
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

/* An empty region should read 0, so whatever it reads net of the known costs is the next cost. */
void tare_calibrate(enum tare_cost inside, void (*rehearse)(enum tare_cost inside, int64_t *inner))
{
    /* The first round only fills caches and sites. */
    for (unsigned round = 0; round < 3; round++) {
        int64_t inner[TARE_BARE_COUNTERS];
        unsigned long state = tare_lock();
        unsigned paused = tare_state.paused;
        tare_state.paused = 0;
        clear_tallies();
        tare_make_innermost(tare_state.nodes);
        rehearse(inside, inner);
        TARE_EACH_COUNTER(c) {
            const struct tare_node_ *around = tare_around.node_;
            if (round == 1)
                tare_state.costs[inside][c] = (int32_t)inner[c];
            if (round == 2)
                tare_state.costs[inside + 1][c] = (int32_t)tare_region_net(around, c);
            tare_state.whole[inside / 2][c] =
                (int32_t)(around->tally.raw[c] - tare_state.costs[TARE_COST_INSIDE][c]);
        }
        tare_pause(paused, true);
        tare_unlock(state);
    }
}

static void set_up(void)
{
    tare_state.name = "firmware";
    tare_state.node_count = 1;
    tare_source_open();
    for (unsigned cost = TARE_COST_INSIDE; cost < TARE_COST_LAYER_INSIDE; cost += 2)
        tare_calibrate(cost, rehearse_regions);
    if (tare_layers_calibrate)
        tare_layers_calibrate();
    if (tare_perf_calibrate)
        tare_perf_calibrate();
    clear_tallies();
    tare_state.node_count = 1;
}

void tare_bare_start(const char *name)
{
    unsigned long state = tare_lock();
    bool first = !tare_state.held;
    tare_state.paused |= TARE_PAUSE_BUSY;
    tare_state.skipped = 0;
    tare_make_innermost(tare_state.nodes);
    tare_unlock(state);

    if (first)
        set_up();
    if (name)
        tare_state.name = name;
    clear_tallies();
    tare_clear(&tare_state.mishaps, sizeof tare_state.mishaps);
#if TARE_BARE_STATISTICS
    tare_statistics_clear();
#endif
    if (tare_layers_clear)
        tare_layers_clear();
    TARE_EACH_COUNTER(c)
        if (tare_meters[c].health == TARE_HEALTH_DISTURBED)
            tare_meters[c].health = TARE_HEALTH_UNTENDED;

    tare_pause(TARE_PAUSE_BUSY, false);
    tare_read_all(tare_state.nodes[0].start);
}
