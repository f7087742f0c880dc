/* A set on the calling thread whose events fit at once: snapshots come from the reader. */
#pragma once

#include "linux/reader/reader.h"
#include "stats/estimate.h"

struct tare_local_reading {
    int64_t values[TARE_MAX_EVENTS + 1]; /* by column */
    uint64_t live;
    /* How many readings have found a gap, in all and for each column. */
    uint32_t gaps, column_gaps[TARE_MAX_EVENTS + 1];
};

struct tare_local {
    struct tare_reader reader;
    struct tare_columns columns;
    pid_t pid;
    uint64_t readings;
    uint32_t gaps, column_gaps[TARE_MAX_EVENTS + 1];
    struct tare_events events;
};

int tare_local_open(struct tare_local **local, const struct tare_events *events);
/* Accepts NULL, and may be called in a forked child. */
void tare_local_close(struct tare_local *local);

/* `reading` starts zeroed. Gives its order, which grows from 1. */
uint64_t tare_local_read(struct tare_local *local, struct tare_local_reading *reading);

/* For a reading that only ends a span. Hardware counters are read first, so that they never include
 * the sync which an interrupt in the span made due. */
uint64_t tare_local_read_end(struct tare_local *local, struct tare_local_reading *reading);

struct tare_estimate tare_local_total(const struct tare_local *local,
                                      const struct tare_local_reading *before,
                                      const struct tare_local_reading *after, int event);
