/* perf.h's counts from CFU Playground's eight 32-bit counters, which inline probes switch.
 *
 * Those probes keep nothing but a count of starts. So from time to time a sweep adds what each
 * counter has gained to a 64-bit total, and works out what it can from the cycles that passed. */
#include "hooks.h"
#include "perf_counts.h"
#include "run.h"

#if TARE_PERF_CFU

_Static_assert(TARE_PERF_COUNTERS == 8, "the core has eight counters");

/* Calibration times the two switches alone. Counting a start adds one instruction where the
 * compiler keeps the count in a register, and otherwise a load, its stall and a store too. A switch
 * waits for the pipeline to drain, which takes a little more or less after other code. */
enum {
    START_COST = TARE_REHEARSALS,
    START_DOUBT = 6 * TARE_REHEARSALS,
    DRAIN_DOUBT = 2 * TARE_REHEARSALS
};
/* A sweep is a small part of a gap this long between readings of the clock. */
enum { LONG_GAP = 1 << 16, LONGEST_UNSWEPT = 1 << 30 };

uint32_t tare_perf_starts_[TARE_PERF_COUNTERS], tare_perf_ignored_;

static struct total {
    int64_t net, less, more; /* it may be that much less or more; in the scale of costs */
    uint64_t starts;
    uint32_t count_seen, starts_seen;
    bool may_have_wrapped;
} totals[TARE_PERF_COUNTERS];

static uint64_t swept_at, clock_read_at, uncharged;
/* In the scale of costs. A count of starts may miss, and evict a line that the counted code uses.
 */
static int32_t miss_cost;

#ifdef TARE_USES_CFU
#define IS_TARES(counter) ((counter) == TARE_BARE_CFU)
#else
#define IS_TARES(counter) false
#endif

static __attribute__((noinline)) uint32_t read_count(int counter)
{
#define READ(n) \
    case n:     \
        return TARE_CSR_READ(0xB04 + 2 * (n));
    switch (IS_TARES(counter) ? -1 : counter) {
        TARE_PERF_EACH_(READ)
    default:
        return 0;
    }
}

/* The enable cannot be read. */
static bool is_running(int counter)
{
    uint32_t first = read_count(counter);
    return read_count(counter) != first;
}

void tare_perf_halt(int counter)
{
    if (!IS_TARES(counter))
        tare_perf_stop_(counter);
}

static void resume(int counter)
{
    tare_perf_start_(counter);
    tare_perf_starts_[counter]--;
}

/* Counters that run already must not count the set-up. */
static void prepare(void)
{
    if (tare_state.free)
        return;
    unsigned running = 0;
    for (int i = 0; i < TARE_PERF_COUNTERS; i++) {
        running |= (unsigned)is_running(i) << i;
        tare_perf_halt(i);
    }
    tare_ensure_started();
    for (int i = 0; i < TARE_PERF_COUNTERS; i++)
        if (running >> i & 1)
            resume(i);
}

/* Of the other counters' probes, those that do not fit in the time when this one was stopped ran
 * inside it. The rest may have. */
static void add_gain(struct total *total, uint32_t gain, uint32_t starts, uint32_t other_starts,
                     uint64_t passed)
{
    const int32_t *pair = tare_state.costs[TARE_COST_INLINE];
    int64_t counted = (int64_t)gain * TARE_REHEARSALS -
                      (int64_t)starts * tare_state.costs[TARE_COST_INLINE_INSIDE][0];
    int64_t surely = (int64_t)other_starts * pair[0] - (int64_t)(passed - gain) * TARE_REHEARSALS;
    int64_t at_most = (int64_t)other_starts * (pair[0] + pair[TARE_DOUBT(0)]);
    if (surely < 0)
        surely = 0;
    if (at_most > counted)
        at_most = counted;
    total->net += counted - surely;
    total->less +=
        (at_most > surely ? at_most - surely : 0) + (int64_t)starts * (DRAIN_DOUBT + miss_cost);
    total->more += (int64_t)starts * DRAIN_DOUBT + surely / 2;
}

static void sweep(void)
{
    uint32_t gains[TARE_PERF_COUNTERS], starts[TARE_PERF_COUNTERS], all_starts = 0;
    unsigned long state = tare_lock();
    uint64_t began = tare_source_read(0);
    for (int i = 0; i < TARE_PERF_COUNTERS; i++) {
        totals[i].count_seen += gains[i] = read_count(i) - totals[i].count_seen;
        totals[i].starts_seen += starts[i] = tare_perf_starts_[i] - totals[i].starts_seen;
        all_starts += starts[i];
    }
    uint64_t passed = tare_source_read(0) - swept_at;
    for (int i = 0; i < TARE_PERF_COUNTERS; i++) {
        if (!gains[i] && !starts[i])
            continue;
        totals[i].starts += starts[i];
        totals[i].may_have_wrapped |= passed >= gains[i] + ((uint64_t)1 << 32);
        add_gain(&totals[i], gains[i], starts[i], all_starts - starts[i], passed);
    }
    uncharged += all_starts;
    swept_at = began;
    tare_unlock(state);
}

uint64_t tare_perf_clock(void)
{
    prepare();
    uint64_t now = tare_source_read(0);
    if (now - clock_read_at >= LONG_GAP || now - swept_at >= LONGEST_UNSWEPT) {
        sweep();
        now = tare_source_read(0);
    }
    return clock_read_at = now;
}

void tare_perf_read(int counter, struct tare_perf_count *count)
{
    prepare();
    sweep();
    const struct total *total = &totals[counter];
    count->net = tare_unscale(total->net);
    count->bounds.low = total->net > total->less ? tare_unscale(total->net - total->less) : 0;
    count->bounds.high = tare_unscale((total->net > 0 ? total->net : 0) + total->more);
    count->starts = total->starts;
    count->is_running = is_running(counter);
    count->may_have_wrapped = total->may_have_wrapped;
}

void tare_perf_set(int counter, uint32_t cycles)
{
    prepare();
    sweep();
    totals[counter].net = (int64_t)cycles * TARE_REHEARSALS;
    totals[counter].less = totals[counter].more = 0;
    totals[counter].may_have_wrapped = false;
}

void tare_perf_zero_starts(int counter)
{
    prepare();
    sweep();
    totals[counter].starts = 0;
}

enum tare_cost tare_perf_cost(void)
{
    return TARE_COST_INLINE_INSIDE;
}

uint64_t tare_perf_take_pairs(void)
{
    sweep();
    uint64_t pairs = uncharged;
    uncharged = 0;
    return pairs;
}

#if defined(TARE_USES_CFU) && TARE_BARE_CFU == 0
#define SPARE 1
#else
#define SPARE 0
#endif
#define SWITCH(n, on) TARE_PERF_SWITCH_(n, on)

static void rehearse(enum tare_cost inside, unsigned count, int32_t *inner)
{
    bool was_running = is_running(SPARE);
    SWITCH(SPARE, 0);
    uint32_t before = read_count(SPARE);
    for (unsigned i = 0; i < count; i++) {
        TARE_AROUND_BEGIN();
        SWITCH(SPARE, 1);
        SWITCH(SPARE, 0);
        TARE_AROUND_END();
    }
    tare_charge_pairs(tare_state.around.node_, count);
    tare_clear(inner, TARE_BARE_COUNTERS * sizeof *inner);
    inner[0] = (int32_t)(read_count(SPARE) - before -
                         tare_unscale((int64_t)count * tare_state.costs[inside][0]));
    TARE_CSR_WRITE(0xB04 + 2 * SPARE, before);
    if (was_running)
        SWITCH(SPARE, 1);
}

static __attribute__((noinline)) int32_t time_load(const volatile uint32_t *word)
{
    uint32_t start = tare_source_read_low(0), value = *word;
    __asm__ volatile("mv %0, %0" : "+r"(value)); /* waits for it */
    return (int32_t)(tare_source_read_low(0) - start);
}

static int32_t time_miss(void)
{
    enum { LONGEST_LINE = 64 };
    static const _Alignas(LONGEST_LINE) uint32_t unread[LONGEST_LINE / 4] = {1};
    unsigned long state = tare_lock();
    time_load(tare_perf_starts_);
    int32_t excess = time_load(unread);
    excess -= time_load(unread);
    tare_unlock(state);
    return excess > 0 ? excess : 0;
}

/* These probes lie in the program's own lines of the instruction cache. */
void tare_perf_calibrate(void)
{
    tare_calibrate(TARE_COST_INLINE_INSIDE, rehearse);
    int32_t *pair = tare_state.costs[TARE_COST_INLINE];
    TARE_EACH_COUNTER(c) {
        /* Other events are not allowed for. */
        pair[c] += c < 2 ? START_COST : 0;
        pair[TARE_DOUBT(c)] = c < 2 ? START_DOUBT : 0;
    }
    miss_cost = time_miss() * TARE_REHEARSALS;
    pair[TARE_DOUBT(0)] += 2 * miss_cost;
#if TARE_PROBES_TIME_THEMSELVES
    tare_state.pair_total[TARE_COST_INLINE / 2][0] = pair[0];
#endif
}

#endif
