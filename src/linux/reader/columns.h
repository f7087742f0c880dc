/* Where each event goes in a reading of the calling thread, and how it gets there. */
#pragma once

#include "linux/events/event.h"

#include <sys/resource.h>

enum tare_way {
    TARE_WAY_CLOCK,
    TARE_WAY_HARDWARE,
    TARE_WAY_CPU_TIME, /* advances with the clock until a context switch */
    TARE_WAY_RING,     /* every occurrence moves the head of a mapped ring */
    TARE_WAY_SWITCHES,
    TARE_WAY_MIGRATIONS, /* can only change at a context switch */
    TARE_WAY_READ,
    TARE_WAY_USAGE, /* faults from getrusage(), where perf events are not to be had */
};

/* Column 0 is wall time; each turn's hardware events follow, side by side, and then the others in
 * the order of their ways. Holds no pointer, so that it can pass through shared memory. */
struct tare_columns {
    int count, turns;
    uint64_t timed; /* the columns in units of the timer: see tare_timer_scale() */
    uint64_t hardware;
    bool pinned;                           /* the hardware events may push unpinned ones aside */
    bool system_calls;                     /* use read() even where there is a way without */
    bool clocks_only;                      /* perf_event_open must not be called */
    signed char of_event[TARE_MAX_EVENTS]; /* -1 for an event that cannot be counted */
    signed char event[TARE_MAX_EVENTS + 1];
    unsigned char way[TARE_MAX_EVENTS + 1];
};

/* `events` are checked and planned. Those that can be had without perf events lose their obstacle,
 * and those that a thread does not have get a reason. */
void tare_columns_assign(struct tare_columns *columns, struct tare_events *events);

/* Whether getrusage() counts the same as this event. */
bool tare_usage_has(const struct tare_event *event);
int64_t tare_usage_count(const struct rusage *usage, const struct tare_event *event);
/* How a clock or getrusage() gives this event, or -1. */
int tare_way_without_counters(const struct tare_event *event);
