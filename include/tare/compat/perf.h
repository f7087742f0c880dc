/* CFU Playground's perf.h, for any core that tare supports. See tare-bare(3).
 *
 * Counts are 64 bits wide and net of calibrated probe costs, and a counter number out of range is
 * reported, not written to. Text goes to putchar(). Define any TARE_PERF_ option for tare's files
 * and yours alike. Names that end in an underscore serve the probes: do not use them. */
#ifndef TARE_COMPAT_PERF_H
#define TARE_COMPAT_PERF_H
#ifdef CFU_PLAYGROUND_PERF_H_
#error "CFU Playground's own perf.h came first: replace it, as docs/firmware.md says"
#endif
/* Keeps the original out, should it be included later. */
#define CFU_PLAYGROUND_PERF_H_

#include <stdint.h>

/* In a LiteX build, the original's users count on it to include these. */
#if __has_include(<generated/soc.h>)
#define TARE_PERF_LITEX_
#include <generated/csr.h>
#include <generated/soc.h>
#include <stdio.h>
#endif

/* Whether the core has CFU Playground's eight counters, and they are enough. */
#ifndef TARE_PERF_CFU
#if defined(CONFIG_CPU_PERF_CSRS) && !defined(TARE_PERF_COUNTERS)
#define TARE_PERF_CFU 1
#else
#define TARE_PERF_CFU 0
#endif
#endif

#ifndef TARE_PERF_COUNTERS
#define TARE_PERF_COUNTERS (TARE_PERF_CFU ? 8 : 64)
#endif
#define NUM_PERF_COUNTERS TARE_PERF_COUNTERS

#include "perf_probes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Setting the cycle count moves only what these calls read, never the register. */
uint64_t perf_get_mcycle64(void);
unsigned perf_get_mcycle(void);
void perf_set_mcycle(unsigned cycles);

/* The 32-bit results stop at 4294967295 in place of wrapping. */
uint64_t perf_get_counter64(int counter);
unsigned perf_get_counter(int counter);
void perf_set_counter(int counter, unsigned cycles);
unsigned perf_get_start_count(int counter);
void perf_zero_start_counts(void);
void perf_reset_all_counters(void);
unsigned perf_get_counter_enable(int counter);

#ifdef USE_LITEX_TIMER
/* LiteX's timer counts down from 4294967295, for cores without mcycle. */
static inline void perf_reset_litex_timer(void)
{
    timer_en_write(0);
    timer_reload_write(0);
    timer_load_write(UINT32_MAX);
    timer_en_write(1);
}

static inline uint64_t perf_get_litex_timer(void)
{
    timer_update_value_write(1);
    return timer_value_read();
}
#endif

/* In CFU Playground's own tree, NPROFILE only stops the printing. */
#if (defined(NPROFILE) && !defined(TARE_PERF_LITEX_)) || defined(TARE_DISABLE)
#define TARE_PERF_PROBE_(probe, counter) ((void)(counter))
#else
#define TARE_PERF_PROBE_(probe, counter) probe(counter)
#endif

static inline __attribute__((always_inline)) void perf_enable_counter(int counter)
{
    TARE_PERF_PROBE_(tare_perf_start_, counter);
}

static inline __attribute__((always_inline)) void perf_disable_counter(int counter)
{
    TARE_PERF_PROBE_(tare_perf_stop_, counter);
}

static inline __attribute__((always_inline)) void perf_set_counter_enable(int counter, unsigned on)
{
    if (on)
        perf_enable_counter(counter);
    else
        perf_disable_counter(counter);
}

void perf_print_human(uint64_t value);
void perf_print_value(uint64_t value);
/* Stops every counter, and prints the first eight and any others that were used. */
void perf_print_all_counters(void);
/* CFU Playground's main menu calls this. It prints what a probe costs. */
void perf_test_menu(void);

#ifdef __cplusplus
}
#endif

#endif
