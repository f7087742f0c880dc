/* Tasks that come and go under inherited groups that share the PMU. Each starts with its parent's
 * groups on the counters, so the others see no start, and all their estimates are misled. */
#pragma once

#include "linux/events/group.h"

/* One for all the groups on the same tasks. Starts zeroed. */
struct tare_turnover {
    uint64_t overlooked, faults; /* the most of any group, in the readings in hand */
    int64_t last_pid;
    bool task_has_ended;
};

/* Takes a group's reading, and raises `last` to it. */
void tare_turnover_see(struct tare_turnover *turnover, struct tare_group_reading *last,
                       const struct tare_group_reading *now);

/* After a reading of every group: gives what to add to each estimator's `overlooked`. */
uint64_t tare_turnover_take(struct tare_turnover *turnover);
