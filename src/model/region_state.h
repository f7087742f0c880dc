/* What the steps from trackers to region scopes share. */
#pragma once

#include "model/region_sums.h"

struct tare_region_source;

/* A region on its way to being a scope. */
struct tare_path {
    struct tare_scope *parent, *scope;
    const char *name;
    bool covers_process;
    struct tare_path *next;
    size_t others; /* 1 + the place of the row of other threads, or 0 */
    const struct tare_counter *slowed_faults;
    struct tare_region_sums *sums; /* one for each of the scope's counters */
    struct tare_moments *ratios;   /* and for each of its metrics */
    int64_t preempted, migrated, unclosed, open, stray, items;
    bool watched;
    int64_t others_time; /* ns that threads without regions ran during its calls, at least */
    /* Under a call in which a parallel loop may have run: that call, and its process. */
    int64_t loop_start, loop_end, loop_pid, loop_source;
    struct tare_path *next_in_loop;
};

struct tare_regions {
    struct tare_profile *profile;
    struct tare_scope *parent;
    void *by_path, *in_loops;
    struct tare_path *first, *last;
    double *spent; /* by probes, for each of the parent's counters */
    int64_t untracked, sources;
};

/* region_loops.c. A parallel loop's region is nested on the thread that started the loop, and
 * outermost on its workers. They are one if a worker's first call began during the first call of
 * the region around it. */
void tare_loop_offer(struct tare_regions *regions, struct tare_path *region,
                     const struct tare_node *node, const struct tare_region_source *source);
/* NULL unless `node` is a worker's part of such a region. */
struct tare_path *tare_loop_find(struct tare_regions *regions, const struct tare_node *node,
                                 const struct tare_region_source *source, const char *name);

/* region_findings.c */
void tare_regions_explain(struct tare_regions *regions);
