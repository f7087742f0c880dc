/* Work whose counts are known, and short ways to count it. */
#pragma once

#include <stdbool.h>
#include <tare/counters.h>

/* Causes exactly this many page faults. */
void touch_pages(int count);
/* Runs this many instructions, and a few more, on arm64 and x86-64. */
void spin(long instructions);

/* Faults that a thread's stack or a sanitizer's shadow memory may add to known work. */
#ifdef __SANITIZE_ADDRESS__
enum { EXACT = 40, SLACK = 150 };
#else
enum { EXACT = 0, SLACK = 20 };
#endif

struct span {
    struct tare_counters *set;
    struct tare_snapshot *before, *after;
};

/* Opens the set and takes `before`. Skips the test if it needs perf events and there are none. */
struct span span_begin(struct tare_counters_options options);
/* Takes `after`. */
void span_end(const struct span *span);
struct tare_count span_count(const struct span *span, int counter);
/* Fails the test unless the counter was measured. */
long span_measured(const struct span *span, int counter);
void span_close(const struct span *span);

void pin(int cpu);
