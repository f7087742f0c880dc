/* CFU Playground's perf.h on tare's counter, for any core that tare supports.
 *
 * Put this folder before CFU Playground's on the include path, and build tare's firmware files in
 * place of perf.cc. Counts are 64 bits wide and net of calibrated probe costs, and a counter number
 * out of range is reported, not written to. Text goes to putchar(). See tare-bare(3). */
#ifndef TARE_COMPAT_PERF_H
#define TARE_COMPAT_PERF_H
/* Keeps the original out, should it be included later. */
#define CFU_PLAYGROUND_PERF_H_

#include <stdint.h>

/* To change it, define it for tare's files and yours alike. */
#ifndef TARE_PERF_COUNTERS
#define TARE_PERF_COUNTERS 64
#endif
#define NUM_PERF_COUNTERS TARE_PERF_COUNTERS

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

void tare_perf_enable_(int counter);
void tare_perf_disable_(int counter);

#if defined(NPROFILE) || defined(TARE_DISABLE)
#define TARE_PERF_PROBE_(probe, counter) ((void)(counter))
#else
#define TARE_PERF_PROBE_(probe, counter) probe(counter)
#endif

static inline __attribute__((always_inline)) void perf_enable_counter(int counter)
{
    TARE_PERF_PROBE_(tare_perf_enable_, counter);
}

static inline __attribute__((always_inline)) void perf_disable_counter(int counter)
{
    TARE_PERF_PROBE_(tare_perf_disable_, counter);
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
