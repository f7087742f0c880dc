/* Whether another thread has run, told from a mapped ring and with no system call. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct tare_activity {
    struct perf_event_mmap_page *page; /* the kernel writes round and round, and never waits */
    uint64_t seen;
    bool asleep, unread;
    bool eventful;  /* it may have started a thread or ended, and the threads need listing */
    bool forked;    /* it surely started one */
    bool is_parent; /* of live threads, which its counters count too */
    uint64_t read_at, parent_at; /* the order of the last reading at which it was read, or that */
};

/* Before the thread's counters are opened. On failure it counts as always running. */
void tare_activity_open(struct tare_activity *activity, pid_t tid);
void tare_activity_close(struct tare_activity *activity, bool forked);
/* Whether its counters may have moved since tare_activity_was_read(). */
bool tare_activity_moved(struct tare_activity *activity);
void tare_activity_was_read(struct tare_activity *activity, uint64_t order, bool ever_ran);
