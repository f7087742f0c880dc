/* perf.h's counts as sums of differences of tare's first counter. They may overlap.
 *
 * On RISC-V with mcycle, inline probes keep 32-bit sums (see perf_probes.h). Whatever else works on
 * a counter first parks it, which moves those sums here, and then arms it again. */
#include "hooks.h"
#include "perf_counts.h"
#include "run.h"

#if !TARE_PERF_CFU

static struct slot {
    uint64_t raw;    /* while it is enabled, less the reading at its start */
    uint64_t nested; /* other counters' stops meanwhile, kept in the same way */
    uint64_t spans;  /* the starts that `raw` holds */
    uint64_t starts;
    bool enabled;
} slots[TARE_PERF_COUNTERS];

uint32_t tare_perf_ignored_;
static uint64_t slow_stops;
/* Whether the firmware's probes are calls, rather than inline. */
static bool is_called;
/* The most that a store waits for the one before it. Rehearsed probes follow each other closely
 * and pay it. In a program, its own work may fill that time. */
static uint32_t store_wait;
enum { STORES_INSIDE = 2, STORES_OF_PAIR = 7 };

#ifdef __riscv
#define HAS_INLINE_PROBES
struct tare_perf_quick_ tare_perf_quick_;
#endif

#if defined(HAS_INLINE_PROBES) && defined(TARE_USES_RISCV)

enum { PARKED = INT32_MAX };

/* Added to tare_perf_quick_.stops, it gives all stops. Each epoch begins that count anew. */
static uint64_t stops_base, base_when_armed[TARE_PERF_COUNTERS];
static uint32_t epoch;

static uint64_t all_stops(void)
{
    return stops_base + (uint32_t)tare_perf_quick_.stops;
}

static void count_stop(void)
{
    tare_perf_quick_.stops++;
    slow_stops++;
}

static void add_sums(int counter, struct slot *slot)
{
    const struct tare_perf_sums_ *sums = &tare_perf_quick_.counters[counter];
    bool is_running = sums->key < 0;
    slot->raw += sums->sum;
    slot->nested += sums->nested;
    slot->spans += sums->spans + is_running;
    slot->starts += sums->spans + is_running;
    if (is_running) {
        slot->enabled = true;
        slot->raw -= (uint64_t)sums->epoch << 32 | sums->start;
        slot->nested -= base_when_armed[counter] + (uint32_t)sums->key;
    }
}

static void park(int counter)
{
    struct tare_perf_sums_ *sums = &tare_perf_quick_.counters[counter];
    add_sums(counter, &slots[counter]);
    sums->key = PARKED;
    sums->sum = sums->nested = sums->spans = 0;
}

static bool arm(int counter)
{
    if (is_called || slots[counter].enabled || tare_state.paused & TARE_PAUSE_OFF)
        return false;
    uint32_t now = (uint32_t)(tare_source_read(0) >> 32);
    if (now != epoch || tare_perf_quick_.stops >= 0) {
        stops_base = all_stops() - (uint32_t)INT32_MIN;
        tare_perf_quick_.stops = INT32_MIN;
        epoch = now;
    }
    base_when_armed[counter] = stops_base;
    tare_perf_quick_.counters[counter].epoch = now;
    tare_perf_quick_.counters[counter].key = (int32_t)now;
    return true;
}

#else

#define all_stops() slow_stops
#define count_stop() slow_stops++
#define add_sums(counter, slot) ((void)0)
#define park(counter) ((void)(counter))

static bool arm(int counter)
{
    (void)counter;
    return false;
}

#endif

enum tare_cost tare_perf_cost(void)
{
#ifdef HAS_INLINE_PROBES
    if (!is_called)
        return TARE_COST_INLINE_INSIDE;
#endif
    return TARE_COST_PERF_INSIDE;
}

/* These two need the lock, and a parked counter. */
TARE_INLINE void start(struct slot *slot)
{
    if (tare_state.paused)
        return;
    slot->starts++;
    if (!slot->enabled) {
        slot->enabled = true;
        slot->spans++;
        slot->nested -= all_stops();
        slot->raw -= tare_source_read(0);
    }
}

TARE_INLINE void stop(struct slot *slot)
{
    if (!slot->enabled)
        return;
    slot->raw += tare_source_read(0);
    slot->nested += all_stops();
    count_stop();
    slot->enabled = false;
    tare_charge(tare_innermost(), NULL, tare_perf_cost() + 1);
}

__attribute__((noinline)) void tare_perf_enable_(int counter)
{
    tare_ensure_started();
    if (!tare_perf_is_in_range(counter))
        return;
    unsigned long state = tare_lock();
    is_called = true;
    park(counter);
    start(&slots[counter]);
    tare_unlock(state);
}

__attribute__((noinline)) void tare_perf_disable_(int counter)
{
    if (!tare_perf_is_in_range(counter))
        return;
    unsigned long state = tare_lock();
    park(counter);
    stop(&slots[counter]);
    tare_unlock(state);
}

#ifdef HAS_INLINE_PROBES
__attribute__((used)) void tare_perf_start_at(struct tare_perf_sums_ *sums)
{
    int counter = (int)(sums - tare_perf_quick_.counters);
    tare_ensure_started();
    unsigned long state = tare_lock();
    park(counter);
    if (arm(counter))
        TARE_PERF_ASM_(TARE_PERF_START_, &tare_perf_quick_, sums, 0);
    else
        start(&slots[counter]);
    tare_unlock(state);
}

__attribute__((used)) void tare_perf_stop_at(struct tare_perf_sums_ *sums)
{
    tare_perf_disable_((int)(sums - tare_perf_quick_.counters));
}

#ifdef __riscv_32e
#define SAVED "1,5,10,11,12,13,14"
#else
#define SAVED "1,5,10,11,12,13,14,16,17,28,29,30,31"
#endif
#if __riscv_xlen == 32
#define EACH_INTEGER(access) ".irp n," SAVED "\n" access "w x\\n, 4 * \\n(sp)\n.endr\n"
#define INTEGER_BYTES "128"
#else
#define EACH_INTEGER(access) ".irp n," SAVED "\n" access "d x\\n, 8 * \\n(sp)\n.endr\n"
#define INTEGER_BYTES "256"
#endif
#ifndef __riscv_flen
#define EACH_SAVED EACH_INTEGER
#define FRAME INTEGER_BYTES
#else
#define EACH_SAVED(access)                                         \
    EACH_INTEGER(access)                                           \
    ".irp n,0,1,2,3,4,5,6,7,10,11,12,13,14,15,16,17,28,29,30,31\n" \
    "f" access FLOAT " f\\n, " INTEGER_BYTES " + 8 * \\n(sp)\n.endr\n"
#define FRAME "(" INTEGER_BYTES " + 256)"
#if __riscv_flen == 32
#define FLOAT "w"
#else
#define FLOAT "d"
#endif
#endif
#define SAVE "addi sp, sp, -" FRAME "\n" EACH_SAVED("s")
#define RESTORE EACH_SAVED("l") "addi sp, sp, " FRAME "\n"

/* So that the code around an inline probe need not prepare for a call. */
#define SLOW_PATH(name, function)                                        \
    __attribute__((naked, used)) void name(void)                         \
    {                                                                    \
        __asm__(SAVE "mv a0, a5\ncall " #function "\n" RESTORE "jr t0"); \
    }
SLOW_PATH(tare_perf_start_slowly_, tare_perf_start_at)
SLOW_PATH(tare_perf_stop_slowly_, tare_perf_stop_at)
#endif

void tare_perf_halt(int counter)
{
    tare_perf_disable_(counter);
}

/* Regions were switched on or off, and counters follow them from their next start. */
void tare_perf_follow(void)
{
    for (int i = 0; i < TARE_PERF_COUNTERS; i++) {
        unsigned long state = tare_lock();
        park(i);
        arm(i);
        tare_unlock(state);
    }
}

uint64_t tare_perf_clock(void)
{
    tare_ensure_started();
    return tare_source_read(0);
}

static int64_t cost_in(const struct slot *slot, unsigned column)
{
    enum tare_cost inside = tare_perf_cost();
    return tare_unscale((int64_t)slot->spans * tare_state.costs[inside][column] +
                        (int64_t)slot->nested * tare_state.costs[inside + 1][column]);
}

/* Without parking it, since a probe may be half done. */
void tare_perf_read(int counter, struct tare_perf_count *count)
{
    const struct slot *kept = &slots[counter];
    unsigned long state = tare_lock();
    struct slot slot = {kept->raw, kept->nested, kept->spans, kept->starts, kept->enabled};
    add_sums(counter, &slot);
    if (slot.enabled) {
        slot.raw += tare_source_read(0);
        slot.nested += all_stops();
    }
    tare_unlock(state);
    count->net = (int64_t)slot.raw - cost_in(&slot, 0);
    tare_bound(&count->bounds, count->net, cost_in(&slot, TARE_DOUBT(0)));
    count->bounds.high +=
        (int64_t)((slot.spans * STORES_INSIDE + slot.nested * STORES_OF_PAIR) * store_wait);
    count->starts = slot.starts;
    count->is_running = slot.enabled;
    count->may_have_wrapped = false;
}

void tare_perf_set(int counter, uint32_t cycles)
{
    struct slot *slot = &slots[counter];
    tare_ensure_started();
    unsigned long state = tare_lock();
    park(counter);
    slot->spans = slot->enabled;
    slot->nested = slot->enabled ? -all_stops() : 0;
    slot->raw = cycles - (slot->enabled ? tare_source_read(0) : 0);
    arm(counter);
    tare_unlock(state);
}

void tare_perf_zero_starts(int counter)
{
    tare_ensure_started();
    unsigned long state = tare_lock();
    park(counter);
    slots[counter].starts = 0;
    arm(counter);
    tare_unlock(state);
}

uint64_t tare_perf_take_pairs(void)
{
    static uint64_t taken;
    uint64_t before = taken;
    taken = all_stops();
    taken -= slow_stops;
    return taken - before;
}

static void read_rehearsal(int32_t *inner)
{
    tare_charge_pairs(tare_state.around.node_, tare_perf_take_pairs());
    tare_clear(inner, TARE_BARE_COUNTERS * sizeof *inner);
    struct tare_perf_count count;
    tare_perf_read(0, &count);
    inner[0] = (int32_t)count.net;
}

static void rehearse_calls(enum tare_cost inside, unsigned count, int32_t *inner)
{
    (void)inside;
    tare_perf_set(0, 0);
    while (count--) {
        TARE_AROUND_BEGIN();
        tare_perf_enable_(0);
        tare_perf_disable_(0);
        TARE_AROUND_END();
    }
    read_rehearsal(inner);
}

#ifdef HAS_INLINE_PROBES
/* Optimised as the firmware that has these probes is, however this file is compiled. */
#if !defined(__OPTIMIZE__) && !defined(__clang__)
__attribute__((optimize("O2")))
#endif
static void
rehearse_inline(enum tare_cost inside, unsigned count, int32_t *inner)
{
    (void)inside;
    tare_perf_set(0, 0);
    struct tare_perf_quick_ *all = &tare_perf_quick_;
    __asm__("" : "+r"(all)); /* as a loop keeps it in a register */
    while (count--) {
        TARE_AROUND_BEGIN();
        TARE_PERF_ASM_(TARE_PERF_START_, all, all, 4);
        TARE_PERF_ASM_(TARE_PERF_STOP_, all, all, 4);
        TARE_AROUND_END();
    }
    read_rehearsal(inner);
}
#endif

#if defined(HAS_INLINE_PROBES) && defined(TARE_USES_RISCV)
/* 16 instructions in a row, then 16 others with a pause after each. */
#define CLOSE_THEN_APART(close, apart, word)                                  \
    __asm__ volatile(".rept 16\n" close "\n.endr\n li t0, 16\n1: " apart "\n" \
                     "li t1, 32\n2: addi t1, t1, -1\n bnez t1, 2b\n"          \
                     "addi t0, t0, -1\n bnez t0, 1b" ::"r"(word)              \
                     : "t0", "t1", "memory")

static uint32_t time_store_wait(void)
{
    uint32_t word;
    int32_t excess = 0;
    unsigned long state = tare_lock();
    /* The first round fills the caches. */
#pragma GCC unroll 1
    for (int round = 0; round < 2; round++) {
        uint32_t start = tare_source_read_low(0);
        CLOSE_THEN_APART("sw zero, 0(%0)", "nop", &word);
        uint32_t middle = tare_source_read_low(0);
        CLOSE_THEN_APART("nop", "sw zero, 0(%0)", &word);
        excess = (int32_t)(middle - start - (tare_source_read_low(0) - middle));
    }
    tare_unlock(state);
    return excess > 0 ? (uint32_t)excess / 16 : 0;
}
#endif

void tare_perf_calibrate(void)
{
#ifdef HAS_INLINE_PROBES
    tare_calibrate(TARE_COST_INLINE_INSIDE, rehearse_inline);
#endif
#if defined(HAS_INLINE_PROBES) && defined(TARE_USES_RISCV)
    store_wait = time_store_wait();
#endif
    tare_calibrate(TARE_COST_PERF_INSIDE, rehearse_calls);
    is_called = false;
    tare_clear(&slots[0], sizeof slots[0]);
    tare_perf_follow();
}

#endif
