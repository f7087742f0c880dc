/* tare/compat/perf.h. Each counter sums differences of tare's first counter; they may overlap. */
#include "hooks.h"
#include "report.h"
#include "run.h"
#include "serial.h"

#include <tare/compat/perf.h>

#ifndef TARE_PERF_PUTCHAR
#define TARE_PERF_PUTCHAR putchar
#endif
int TARE_PERF_PUTCHAR(int character);

enum { USUAL_ROWS = 8 };

static struct slot {
    uint64_t raw;    /* while it is enabled, less the reading at its start */
    uint64_t nested; /* other counters' stops meanwhile, kept in the same way */
    uint64_t spans;  /* the starts that `raw` holds */
    uint64_t starts;
    bool enabled;
} slots[TARE_PERF_COUNTERS];

static uint64_t stops, cycle_offset;
static uint32_t out_of_range;

TARE_INLINE struct slot *slot_of(int counter)
{
    if (__builtin_expect((unsigned)counter < TARE_PERF_COUNTERS, 1))
        return &slots[counter];
    out_of_range++;
    return NULL;
}

__attribute__((noinline)) void tare_perf_enable_(int counter)
{
    tare_ensure_started();
    struct slot *slot = slot_of(counter);
    if (!slot || tare_state.paused)
        return;
    unsigned long state = tare_lock();
    slot->starts++;
    if (!slot->enabled) {
        slot->enabled = true;
        slot->spans++;
        slot->nested -= stops;
        slot->raw -= tare_source_read(0);
    }
    tare_unlock(state);
}

__attribute__((noinline)) void tare_perf_disable_(int counter)
{
    struct slot *slot = slot_of(counter);
    if (!slot || !slot->enabled)
        return;
    unsigned long state = tare_lock();
    slot->raw += tare_source_read(0);
    slot->nested += stops++;
    slot->enabled = false;
    tare_charge(tare_innermost(), NULL, TARE_COST_PERF);
    tare_unlock(state);
}

static int64_t net_of(const struct slot *slot)
{
    unsigned long state = tare_lock();
    uint64_t raw = slot->raw + (slot->enabled ? tare_source_read(0) : 0);
    uint64_t nested = slot->nested + (slot->enabled ? stops : 0);
    int64_t cost = tare_pairs_cost(TARE_COST_PERF_INSIDE, 0, slot->spans, nested);
    tare_unlock(state);
    return (int64_t)(raw - tare_unscale(cost));
}

static void rehearse(enum tare_cost inside, int64_t *inner)
{
    (void)inside;
    struct slot *slot = &slots[0];
    uint64_t preset = slot->raw;
    slot->raw = 0;
    for (int i = 0; i < TARE_REHEARSALS; i++) {
        TARE_AROUND_BEGIN();
        tare_perf_enable_(0);
        tare_perf_disable_(0);
        TARE_AROUND_END();
    }
    tare_clear(inner, TARE_BARE_COUNTERS * sizeof *inner);
    inner[0] = net_of(slot);
    tare_clear(slot, sizeof *slot);
    slot->raw = preset;
}

void tare_perf_calibrate(void)
{
    tare_calibrate(TARE_COST_PERF_INSIDE, rehearse);
}

static unsigned saturate(uint64_t value)
{
    return value > (unsigned)-1 ? (unsigned)-1 : (unsigned)value;
}

uint64_t perf_get_mcycle64(void)
{
    tare_ensure_started();
    return tare_source_read(0) - cycle_offset;
}

unsigned perf_get_mcycle(void)
{
    return (unsigned)perf_get_mcycle64();
}

void perf_set_mcycle(unsigned cycles)
{
    tare_ensure_started();
    cycle_offset = tare_source_read(0) - cycles;
}

/* The interface is unsigned, so what is below the probe's own cost reads 0. */
uint64_t perf_get_counter64(int counter)
{
    const struct slot *slot = slot_of(counter);
    int64_t net = slot ? net_of(slot) : 0;
    return net > 0 ? (uint64_t)net : 0;
}

unsigned perf_get_counter(int counter)
{
    return saturate(perf_get_counter64(counter));
}

void perf_set_counter(int counter, unsigned cycles)
{
    struct slot *slot = slot_of(counter);
    if (!slot)
        return;
    unsigned long state = tare_lock();
    slot->spans = slot->enabled;
    slot->nested = slot->enabled ? -stops : 0;
    slot->raw = cycles - (slot->enabled ? tare_source_read(0) : 0);
    tare_unlock(state);
}

unsigned perf_get_counter_enable(int counter)
{
    const struct slot *slot = slot_of(counter);
    return slot && slot->enabled;
}

unsigned perf_get_start_count(int counter)
{
    const struct slot *slot = slot_of(counter);
    return slot ? saturate(slot->starts) : 0;
}

void perf_zero_start_counts(void)
{
    for (int i = 0; i < TARE_PERF_COUNTERS; i++)
        slots[i].starts = 0;
}

void perf_reset_all_counters(void)
{
    tare_ensure_started();
    for (int i = 0; i < TARE_PERF_COUNTERS; i++) {
        unsigned long state = tare_lock();
        tare_clear(&slots[i], sizeof slots[i]);
        tare_unlock(state);
    }
    out_of_range = 0;
}

static void put(char character)
{
    TARE_PERF_PUTCHAR((unsigned char)character);
}

void perf_print_human(uint64_t value)
{
    uint32_t unit = value >= 10000000 ? 1000000 : value >= 10000 ? 1000 : 1;
    bool round_up = 2 * tare_divide(&value, unit) >= unit;
    tare_print_to(put, 0);
    tare_print_number((int64_t)(value + round_up), 6);
    tare_print(unit == 1 ? " " : unit == 1000 ? "k" : "M");
}

void perf_print_value(uint64_t value)
{
    perf_print_human(value);
    tare_print(" ( ");
    tare_print_number((int64_t)value, 12);
    tare_print(" ) ");
}

static void print_row(int counter)
{
    uint64_t total = perf_get_counter64(counter), starts = slots[counter].starts;
    tare_print_number(counter, 5);
    tare_print("    |");
    perf_print_human(total);
    tare_print(" | ");
    tare_print_number((int64_t)starts, 5);
    tare_print("  |");
    if (starts)
        perf_print_human(tare_mean(total, starts));
    else
        tare_print("   n/a ");
    tare_print("  | ");
    tare_print_number((int64_t)total, 12);
    tare_print("\n");
}

void perf_print_all_counters(void)
{
    tare_ensure_started();
    for (int i = 0; i < TARE_PERF_COUNTERS; i++)
        tare_perf_disable_(i);

    tare_print_to(put, 0);
    if (tare_counter_info[0].health == TARE_HEALTH_STUCK) {
        tare_print("Perf counters not enabled.\n");
    } else {
        tare_print(" Counter |  Total | Starts | Average |     Raw\n"
                   "---------+--------+--------+---------+--------------\n");
        for (int i = 0; i < TARE_PERF_COUNTERS; i++)
            if (i < USUAL_ROWS || slots[i].starts || slots[i].raw)
                print_row(i);
    }
    /* Without this line, a reader would take the table to have CFU Playground's unit and costs. */
    tare_print_counter_line("perf", 0, TARE_COST_PERF_INSIDE);
    if (out_of_range) {
        tare_line_begin("perf-ignored");
        tare_line_count(out_of_range);
        tare_line_count(TARE_PERF_COUNTERS);
        tare_line_end();
    }
}

void perf_test_menu(void)
{
    tare_ensure_started();
    tare_print_to(put, 0);
    tare_print("An enable and disable cost ");
    tare_print_number(tare_unscale(tare_state.costs[TARE_COST_PERF][0]), 0);
    tare_print(" ");
    tare_print(tare_counter_info[0].unit);
    tare_print(", which is taken off the counters.\n");
}
