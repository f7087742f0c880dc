/* tare/compat/perf.h: its functions and its table. */
#include "perf_counts.h"
#include "regions.h"
#include "report.h"
#include "serial.h"

#ifndef TARE_PERF_PUTCHAR
#define TARE_PERF_PUTCHAR putchar
#endif
int(TARE_PERF_PUTCHAR)(int character);

enum { USUAL_ROWS = 8 };

static uint64_t cycle_offset;

static bool read_count(int counter, struct tare_perf_count *count)
{
    if (!tare_perf_is_in_range(counter))
        return false;
    tare_perf_read(counter, count);
    return true;
}

static unsigned saturate(uint64_t value)
{
    return value > (unsigned)-1 ? (unsigned)-1 : (unsigned)value;
}

uint64_t perf_get_mcycle64(void)
{
    return tare_perf_clock() - cycle_offset;
}

unsigned perf_get_mcycle(void)
{
    tare_ensure_started();
    return tare_source_read_low(0) - (uint32_t)cycle_offset;
}

void perf_set_mcycle(unsigned cycles)
{
    cycle_offset = tare_perf_clock() - cycles;
}

/* The interface is unsigned, so what is below the probe's own cost reads 0. */
static uint64_t shown(int64_t net)
{
    return net > 0 ? (uint64_t)net : 0;
}

uint64_t perf_get_counter64(int counter)
{
    struct tare_perf_count count;
    return read_count(counter, &count) ? shown(count.net) : 0;
}

unsigned perf_get_counter(int counter)
{
    return saturate(perf_get_counter64(counter));
}

void perf_set_counter(int counter, unsigned cycles)
{
    if (tare_perf_is_in_range(counter))
        tare_perf_set(counter, cycles);
}

unsigned perf_get_counter_enable(int counter)
{
    struct tare_perf_count count;
    return read_count(counter, &count) && count.is_running;
}

unsigned perf_get_start_count(int counter)
{
    struct tare_perf_count count;
    return read_count(counter, &count) ? saturate(count.starts) : 0;
}

void perf_zero_start_counts(void)
{
    for (int i = 0; i < TARE_PERF_COUNTERS; i++)
        tare_perf_zero_starts(i);
}

void perf_reset_all_counters(void)
{
    for (int i = 0; i < TARE_PERF_COUNTERS; i++) {
        tare_perf_halt(i);
        tare_perf_set(i, 0);
        tare_perf_zero_starts(i);
    }
    tare_perf_ignored_ = 0;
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
    struct tare_perf_count count;
    tare_perf_read(counter, &count);
    uint64_t total = shown(count.net), starts = count.starts;
    if (counter >= USUAL_ROWS && !starts && !total)
        return;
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

/* On lines of their own, so that the table stays CFU Playground's. */
static void print_bounds(int counter)
{
    struct tare_perf_count count;
    tare_perf_read(counter, &count);
    if (count.bounds.low == count.bounds.high && !count.may_have_wrapped)
        return;
    tare_line_begin("perf-bounds");
    tare_line_count((uint32_t)counter);
    tare_line_number(count.bounds.low);
    tare_line_number(count.bounds.high);
    tare_line_count(count.may_have_wrapped);
    tare_line_end();
    if (!count.may_have_wrapped && !tare_needs_bounds(count.net, &count.bounds))
        return;
    tare_print("counter ");
    tare_print_number(counter, 0);
    if (count.may_have_wrapped)
        tare_print("  counter-wrapped: it may have lost multiples of 2^32");
    else
        tare_print_bounds(tare_counter_info[0].unit, count.net, &count.bounds);
    tare_print("\n");
}

void perf_print_all_counters(void)
{
    for (int i = 0; i < TARE_PERF_COUNTERS; i++)
        tare_perf_halt(i);
    tare_perf_clock();

    tare_print_to(put, 0);
    if (tare_counter_info[0].health == TARE_HEALTH_STUCK) {
        tare_print("Perf counters not enabled.\n");
    } else {
        tare_print(" Counter |  Total | Starts | Average |     Raw\n"
                   "---------+--------+--------+---------+--------------\n");
        for (int i = 0; i < TARE_PERF_COUNTERS; i++)
            print_row(i);
    }
    /* Without this line, a reader would take the table to have CFU Playground's unit and costs. */
    tare_print_counter_line("perf", 0, tare_perf_cost());
    for (int i = 0; i < TARE_PERF_COUNTERS; i++)
        print_bounds(i);
    if (tare_perf_ignored_) {
        tare_line_begin("perf-ignored");
        tare_line_count(tare_perf_ignored_);
        tare_line_count(TARE_PERF_COUNTERS);
        tare_line_end();
    }
}

void perf_test_menu(void)
{
    tare_ensure_started();
    tare_print_to(put, 0);
    tare_print("An enable and disable cost ");
    tare_print_number(tare_unscale(tare_state.costs[tare_perf_cost() + 1][0]), 0);
    tare_print(" ");
    tare_print(tare_counter_info[0].unit);
    tare_print(", which is taken off the counters.\n");
}
