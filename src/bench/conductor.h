/* Running the benchmarks of one program, or of several builds side by side. */
#pragma once

#include "analysis/metrics/metrics.h"
#include "bench/link.h"

enum { TARE_BENCH_DURATION_MS = 500 };

struct tare_conductor_options {
    /* One has its variants compared. Of several, each is compared with the first. */
    const struct tare_bench_program *programs;
    int program_count;
    const char *events; /* NULL for the default */
    const struct tare_metrics *metrics;
    int64_t duration_ms, seed; /* -1 for the defaults */
    double same_percent;

    /* Each may be NULL. */
    int (*interrupted)(void);
    void (*on_step)(void *context, const char *text);
    void *context;
};

/* A benchmark that fails is a finding, and the rest still run. -ECHILD if a program has none. */
int tare_conduct(const struct tare_conductor_options *options, struct tare_profile **profile);
bool tare_benchmarks_failed(const struct tare_profile *profile);
