/* Events that the kernel schedules as one and that one read() returns (one for each core type). */
#pragma once

#include "linux/events/event.h"

#include <sys/types.h>

/* A group has a row of descriptors for each core type or uncore PMU, and may have one for a clock.
 */
enum { TARE_GROUP_MAX = 24, TARE_GROUP_ROWS = TARE_MAX_CORE_TYPES + 1 };

struct tare_group_options {
    pid_t pid; /* as perf_event_open takes them */
    int cpu;
    bool cgroup; /* pid is the descriptor of a cgroup's folder */
    bool inherit, enable_on_exec, pinned;
    bool threads_only; /* with inherit: leave out child processes (Linux 5.13) */
    bool user_read;    /* the caller will map the descriptors and read the counters itself */
    /* The host program may close our descriptors and reuse their numbers. Take high ones, and check
     * an event's id after each read and before each ioctl or close. */
    bool guest;
};

struct tare_group {
    int count, core_types;
    bool guest, has_clock;
    bool boxed; /* one event, and `core_types` counts its uncore PMUs */
    double factors[TARE_GROUP_MAX];
    int fds[TARE_GROUP_ROWS][TARE_GROUP_MAX];
    uint64_t ids[TARE_GROUP_ROWS][TARE_GROUP_MAX];
};

/* On a hybrid CPU, values and running times are added over core types. Values are in their
 * events' units. */
struct tare_group_reading {
    uint64_t enabled, running;
    uint64_t values[TARE_GROUP_MAX];
    uint64_t raw_running; /* before the skew between core types was forgiven */
    uint64_t overlooked;  /* of `enabled`, the last moments of tasks that ended while it waited */
    uint64_t faults;      /* of inherited tasks, whether or not the group ran; see turnover.h */
};

/* Raises `*last` to `now`. A sum over inherited counters can dip for a moment as a thread exits. */
static inline uint64_t tare_growth(uint64_t *last, uint64_t now)
{
    uint64_t grown = now > *last ? now - *last : 0;
    *last += grown;
    return grown;
}

/* None of these allocates. A group opens disabled, close-on-exec. */
int tare_group_open(struct tare_group *group, const struct tare_event *const *events, int count,
                    const struct tare_group_options *options);
int tare_group_enable(const struct tare_group *group, bool on);
/* -ENODATA when a pinned group lost its counters, -EBADF when the descriptor is no longer ours. */
int tare_group_read(const struct tare_group *group, struct tare_group_reading *reading);
/* Accepts a group that is closed, zeroed or failed to open. */
void tare_group_close(struct tare_group *group);

/* Adds an event to a disabled or zeroed group, which stays as it was if that fails. */
int tare_group_add(struct tare_group *group, const struct tare_event *event,
                   const struct tare_group_options *options);
/* Closes all but the first `count` events. */
void tare_group_truncate(struct tare_group *group, int count);
