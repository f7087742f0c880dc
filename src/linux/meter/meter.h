/* The meter: counts processes, threads or CPUs that run already.
 *
 * Each thread or CPU has counters of its own, and is estimated by its own times when events
 * outnumber counters. For those estimates a thread of the meter's, which is never counted as part
 * of a process, reads sub-windows. Any thread may use a meter. */
#pragma once

#include "linux/events/event.h"

#include <sys/types.h>

enum tare_meter_target { TARE_METER_PROCESSES, TARE_METER_THREADS, TARE_METER_CPUS };

struct tare_meter_options {
    enum tare_meter_target target;
    const pid_t *ids; /* processes or threads; those that are gone are skipped, unless all are */
    int id_count;
    const char *cpus;  /* such as "0-3,8"; NULL for all */
    const int *cgroup; /* with CPUs: NULL, or the open directory of the only cgroup that counts */
    bool from_exec;    /* count only the programs that the targets' children run */
    bool children;     /* processes that the targets start later are counted too */
    bool per_thread; /* give each thread's or CPU's share; a process then needs its events twice */
    bool guest;      /* as in tare_group_options; without it the descriptor limit may be raised */
    bool skips_idle; /* for this process: threads that have not run are not read */
    bool planned;    /* the events have been through tare_meter_prepare() already */
};

static inline enum tare_covers tare_meter_covers(enum tare_meter_target target)
{
    if (target == TARE_METER_CPUS)
        return TARE_COVERS_CPU;
    return target == TARE_METER_THREADS ? TARE_COVERS_THREAD : TARE_COVERS_PROCESS;
}

struct tare_meter;

struct tare_meter_reading {
    int64_t time, counted; /* since the meter opened: in all, and less its pauses */
    uint64_t order;        /* grows with each reading of a meter, from 1 */
    int post_count, post_room;
    struct tare_estimator *sums;
};

/* Checks and plans parsed events. Of those that are not perf's, only wall-time is counted. Optional
 * events that the meter or this CPU lacks are removed, and named ones get an obstacle. */
void tare_meter_prepare(struct tare_events *events, enum tare_meter_target target, bool per_thread);

/* Copies and prepares the parsed events, and starts counting. */
int tare_meter_open(struct tare_meter **meter, const struct tare_events *events,
                    const struct tare_meter_options *options);
/* Accepts NULL, and may be called in a forked child. */
void tare_meter_close(struct tare_meter *meter);

/* As checked and planned; pass them to tare_events_explain(). */
const struct tare_events *tare_meter_events(const struct tare_meter *meter);
/* Whether every target process or thread has exited. */
bool tare_meter_ended(const struct tare_meter *meter);

/* Leaves what happens from now on out of all spans, wall-time included; or ends such a pause. */
int tare_meter_pause(struct tare_meter *meter, bool paused);

/* `*reading` is NULL, or an earlier reading of this meter to overwrite. */
int tare_meter_read(struct tare_meter *meter, struct tare_meter_reading **reading);
struct tare_meter_reading *tare_meter_reading_new(struct tare_meter *meter);
void tare_meter_reading_free(struct tare_meter_reading *reading);

/* Adds a root scope with count 1 for the span between two readings: its counters, windows, shares
 * and findings. A command has samples, and an interval has start and end, in ns since the meter
 * opened. The host, tare_events_explain(), metrics and audit are left to the caller. */
struct tare_scope *tare_meter_scope(struct tare_meter *meter,
                                    const struct tare_meter_reading *before,
                                    const struct tare_meter_reading *after,
                                    struct tare_profile *profile, enum tare_kind kind,
                                    const char *name);

/* tare_event_counter(), with the event's scale. */
void tare_span_counter(struct tare_profile *profile, struct tare_scope *scope,
                       const struct tare_event *event, enum tare_covers covers,
                       struct tare_estimate estimate);

/* One event's total over a span. Its reason lives as long as the meter. */
struct tare_estimate tare_meter_total(const struct tare_meter *meter,
                                      const struct tare_meter_reading *before,
                                      const struct tare_meter_reading *after, int event);

/* One thread's or CPU's part of a span. A process has a share for each thread that was there when
 * the span began, and a last one, with pid and tid 0, for all that started later. */
struct tare_share {
    pid_t pid, tid; /* -1 for a CPU */
    int cpu;        /* -1 for a thread */
    char name[16];
    struct tare_estimate *counts; /* one for each event */
};

/* Gives how many there are, or -errno. Either way, one free() releases them. */
int tare_meter_shares(struct tare_meter *meter, const struct tare_meter_reading *before,
                      const struct tare_meter_reading *after, struct tare_share **shares);
