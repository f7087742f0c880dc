/* The built-in metrics, and what each needs of a CPU. */
#pragma once

#include "model/model.h"

#include <stdio.h>

enum tare_cpu_trait {
    TARE_CPU_ANY = 0,
    TARE_CPU_NEVER = 1 << 0, /* a spelling met only in imported data */
    TARE_CPU_TSC = 1 << 1,
    TARE_CPU_INTEL_CORE = 1 << 2, /* Ivy Bridge or later, with one core type */
    TARE_CPU_ZEN = 1 << 3,
    TARE_CPU_ZEN3 = 1 << 4, /* each Zen has the traits of those before it */
    TARE_CPU_ARM_L2 = 1 << 5,
    TARE_CPU_ARM_LAST_LEVEL = 1 << 6,
    TARE_CPU_ZEN2 = 1 << 7,
    TARE_CPU_ZEN4 = 1 << 8,
    TARE_CPU_ZEN5 = 1 << 9,
    TARE_CPU_SKYLAKE = 1 << 10,
    TARE_CPU_ICE_LAKE = 1 << 11,
    TARE_CPU_GOLDEN_COVE = 1 << 12,
    TARE_CPU_LION_COVE = 1 << 13,
    TARE_CPU_GRACEMONT = 1 << 14,
    TARE_CPU_CRESTMONT = 1 << 15,
    TARE_CPU_HYBRID = 1 << 16,
    TARE_CPU_SMT = 1 << 17,
    TARE_CPU_NEOVERSE_V1 = 1 << 18,
    TARE_CPU_NEOVERSE_N2_EARLY = 1 << 19,
    TARE_CPU_NEOVERSE_N2 = 1 << 20,
    TARE_CPU_NEOVERSE_V2 = 1 << 21,
    TARE_CPU_NEOVERSE_N3 = 1 << 22,
    TARE_CPU_NEOVERSE_V3 = 1 << 23,
    TARE_CPU_ZEN6 = 1 << 24,
    TARE_CPU_ARM_RETIRED_MISSES = 1 << 25,
};

enum tare_metric_rule {
    TARE_METRIC_PER_CPU = 1 << 0,    /* only for counters that cover CPUs */
    TARE_METRIC_PER_TASK = 1 << 1,   /* only for the others */
    TARE_METRIC_NOT_THREAD = 1 << 2, /* says little of one thread, so only if asked for */
    TARE_METRIC_WHOLE_TIME = 1 << 3, /* low without the kernel's share, so then only if asked for */
    TARE_METRIC_ON_REQUEST = 1 << 4,
    TARE_METRIC_BESIDE_LAST = 1 << 5, /* its first input is only part of a sum */
    TARE_METRIC_NOT_ZEN2 = 1 << 6, /* from Zen 2, older kernels map its event to something else */
    TARE_METRIC_ONE_CPU =
        1 << 7,                  /* it says nothing of other CPUs, even to say that it is missing */
    TARE_METRIC_ENERGY = 1 << 8, /* only for a first input in nJ: older profiles have it raw */
};

/* Rows with one key are alternatives: the first whose counters are present is used, and the first
 * that suits this CPU names the events to count. A metric is shown beside its first input. */
struct tare_metric_row {
    const char *key, *set, *unit;
    const char *label;   /* follows the value in a table */
    const char *formula; /* TSC stands for the rate of the time-stamp counter, in GHz; "" if
                          * tare_topdown_formula() has it */
    unsigned needs;
    unsigned rules;
};

enum { TARE_METRIC_ROWS = 57 };
extern const struct tare_metric_row tare_metric_rows[TARE_METRIC_ROWS];

/* Writes an event of the table as -e takes it on a CPU with these traits. */
void tare_metric_event_spell(FILE *list, const char *name, size_t size, unsigned traits);

/* NULL if this CPU has none for the key. */
const char *tare_topdown_formula(const char *key, unsigned traits);

struct tare_cpu {
    unsigned traits;
    double (*tsc_ghz)(void); /* with TARE_CPU_TSC */
};
