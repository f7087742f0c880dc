/* From threads' trackers to a profile's region scopes. */
#pragma once

#include "core/tracker.h"
#include "model/model.h"

/* A per-call ratio is tallied as a whole number of these. */
#define TARE_RATIO_UNIT 1e-6

/* One counter of the regions. */
struct tare_region_counter {
    struct tare_identity identity;
    int column;                 /* -1 if it is unavailable */
    const char *reason;         /* why it is, or why this thread could not count it */
    const char *if_zero;        /* why a total of 0 cannot be believed, or NULL; a literal */
    const char *if_all_threads; /* why a region of all threads may lack it, or NULL; a literal */
    double scale;               /* from the column's unit to the counter's; 0 stands for 1 */
    bool slows_faults;          /* it counts page faults in a way that makes each dearer */
    int window; /* above 0 for counters that stop and start together, apart from the rest */
};

/* One traced call. */
struct tare_traced_call {
    struct tare_traced_call *next;
    struct tare_node *node;
    int64_t start, end; /* as column 0 read them */
    uint64_t counted;
    int64_t net[];
};

/* What a tracker's numbers mean. */
struct tare_region_source {
    const struct tare_region_counter *counters;
    size_t counter_count;
    const char *(*name_of)(const void *context, uint64_t tag);
    const void *context;
    int64_t pid, tid;    /* may be absent */
    const int64_t *rank; /* NULL outside an MPI job */
    const char *thread_name;
    bool watched;               /* preemptions and migrations were looked for */
    bool timed;                 /* column 0 is a clock */
    int64_t probed_others_time; /* at most so many ns were run by other threads with regions */
    const char *const *ratio_keys;
    size_t ratio_count;
    const struct tare_traced_call *trace;
    int64_t clock_origin, clock_origin_ns; /* one instant, in column 0 and in ns */
    double clock_scale;
};

struct tare_regions;

/* The regions go under `parent`, which may be NULL. Out of memory, this gives NULL, which the other
 * two accept. */
struct tare_regions *tare_regions_start(struct tare_profile *profile, struct tare_scope *parent);

/* Regions with the same path join, whatever their thread or process. */
void tare_regions_add(struct tare_regions *regions, const struct tare_tracker *tracker,
                      const struct tare_region_source *source);

/* Sets the counters, estimates, findings and the parent's breakdown, and frees `regions`. */
void tare_regions_finish(struct tare_regions *regions);
