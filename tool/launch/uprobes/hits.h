/* One thread's uprobes, in a group with its counters, so that each hit comes with a reading. */
#pragma once

#include "core/tracker.h"
#include "launch/uprobes/sites.h"
#include "linux/events/event.h"

/* Column 0 is the clock, and column 1 + i is attrs[i]. */
struct tare_hit_columns {
    int count;
    struct perf_event_attr attrs[TARE_MAX_EVENTS];
};

struct tare_hit {
    const struct tare_probe_site *site;
    bool is_return;
    uint64_t frame;          /* the stack pointer as the function began */
    uint64_t return_address; /* of an entry */
    int64_t readings[TARE_MAX_COLUMNS];
};

struct tare_uprobe {
    const struct tare_probe_site *site;
    bool is_return;
    int fd;
    uint64_t id;
};

struct tare_hits {
    pid_t tid;
    int columns, fds[TARE_MAX_COLUMNS]; /* the first leads the group and owns the ring */
    struct perf_event_mmap_page *ring;
    struct tare_uprobe *probes;
    size_t probe_count;
    uint64_t taken;
};

/* These give 0 or -errno. Close it even after a failure. */
int tare_hits_open(struct tare_hits *hits, pid_t tid, const struct tare_hit_columns *columns,
                   size_t ring_bytes);
int tare_hits_probe(struct tare_hits *hits, const char *path, const struct tare_probe_site *site,
                    bool is_return);
bool tare_hits_next(struct tare_hits *hits, struct tare_hit *hit);
/* Reads the counters now. Gives the hits so far, or -1 if the group has been off the PMU. */
int64_t tare_hits_read(const struct tare_hits *hits, int64_t *readings);
void tare_hits_close(struct tare_hits *hits);

/* A probe that sends the thread SIGSTOP, with the code POLL_IN. Gives its descriptor or -errno. */
int tare_uprobe_stopping(pid_t tid, const char *path, uint64_t offset);
/* Closing a uprobe takes the kernel tens of milliseconds, so it waits until no command runs. */
void tare_uprobe_retire(int fd);
void tare_uprobes_close_retired(void);
