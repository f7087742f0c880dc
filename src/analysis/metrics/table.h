/* The built-in metrics, and what each needs of a CPU. */
#pragma once

#include "model/model.h"

enum tare_cpu_trait {
    TARE_CPU_ANY = 0,
    TARE_CPU_NEVER = 1 << 0, /* a spelling met only in imported data */
    TARE_CPU_TSC = 1 << 1,
    TARE_CPU_INTEL_CORE = 1 << 2, /* Ivy Bridge or later, with one core type */
    TARE_CPU_ZEN = 1 << 3,
    TARE_CPU_ZEN3 = 1 << 4,
    TARE_CPU_ARM_L2 = 1 << 5,
    TARE_CPU_ARM_LAST_LEVEL = 1 << 6,
};

enum tare_metric_rule {
    TARE_METRIC_PER_CPU = 1 << 0,    /* only for counters that cover CPUs */
    TARE_METRIC_PER_TASK = 1 << 1,   /* only for the others */
    TARE_METRIC_NOT_THREAD = 1 << 2, /* says little of one thread, so only if asked for */
    TARE_METRIC_WHOLE_TIME = 1 << 3, /* low without the kernel's share, so then only if asked for */
    TARE_METRIC_ON_REQUEST = 1 << 4,
    TARE_METRIC_BESIDE_LAST = 1 << 5, /* its first input is only part of a sum */
};

/* Rows with one key are alternatives: the first whose counters are present is used, and the first
 * that suits this CPU names the events to count. A metric is shown beside its first input. */
struct tare_metric_row {
    const char *key, *set, *unit;
    const char *label;   /* follows the value in a table */
    const char *formula; /* TSC stands for the rate of the time-stamp counter, in GHz */
    enum tare_cpu_trait needs;
    unsigned rules;
};

enum { TARE_METRIC_ROWS = 39 };
extern const struct tare_metric_row tare_metric_rows[TARE_METRIC_ROWS];

/* How -e spells an event of the table that has no generic name, or NULL. */
const char *tare_metric_event_spelling(const char *name, size_t size);

struct tare_cpu {
    unsigned traits;
    double (*tsc_ghz)(void); /* with TARE_CPU_TSC */
};
