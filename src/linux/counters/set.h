/* What is behind tare/counters.h. */
#pragma once

#include "linux/counters/local.h"
#include "linux/meter/meter.h"

#include <tare/counters.h>

struct tare_counters {
    const struct tare_events *events;
    struct tare_counters_options options; /* without its text */
    uint64_t serial;                      /* no other set or thread has the same */
    void *thread;                         /* the serial of the only thread that may read, or NULL */
    struct tare_local *local;             /* one of these two */
    struct tare_meter *meter;
};

struct tare_snapshot {
    struct tare_counters *set;
    uint64_t set_serial;
    uint64_t order; /* grows with each snapshot taken; 0 if this one holds nothing */
    struct tare_meter_reading *reading;
    struct tare_local_reading local;

    /* The shares of the span that ends here and starts at `shares_from`. */
    struct tare_share *shares;
    int share_count;
    uint64_t shares_from;
};

/* Gives the events of checked options, planned. The caller frees them, also on failure. */
int tare_set_plan(struct tare_events **events, const struct tare_counters_options *options);
int tare_set_open(struct tare_counters **set, const struct tare_events *events,
                  const struct tare_counters_options *options);
/* Both at once. libtare-bench calls this, since tare_counters_open() may bind to a libtare.so that
 * the program links too, whose sets this copy of the library must not touch. */
int tare_set_new(struct tare_counters **set, const struct tare_counters_options *options);
enum tare_meter_target tare_set_target(const struct tare_counters_options *options);

int tare_set_read(struct tare_snapshot *snapshot);
/* Takes a snapshot that will only end a span, at a cost that does not vary. */
int tare_set_read_end(struct tare_snapshot *snapshot);

/* The snapshots are of one set, taken, and in order. */
struct tare_estimate tare_set_total(const struct tare_snapshot *after,
                                    const struct tare_snapshot *before, int event);

/* Adds the host, findings and metrics. Frees the profile if memory ran out while it was made. */
int tare_set_finish(struct tare_profile **profile, const struct tare_events *events);

/* Whether a snapshot needs no system call. */
bool tare_set_reads_directly(const struct tare_counters *set);

/* tare_counters_measure(), with checked arguments. */
int tare_set_measure(const struct tare_counters_options *options, const char *name,
                     void (*function)(void *context), void *context, struct tare_profile **profile);
