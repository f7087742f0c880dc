/* The perf events of one launch, and the counters that they become. */
#pragma once

#include "launch/launch.h"
#include "launch/plan.h"
#include "linux/events/turnover.h"
#include "stats/estimate.h"

struct tare_counted_group {
    struct tare_group group;
    struct tare_group_reading last;
    bool on_socket;
    unsigned char events[TARE_GROUP_MAX];
};

struct tare_counting {
    struct tare_estimator estimators[TARE_MAX_EVENTS];
    struct tare_estimator recent[TARE_MAX_EVENTS]; /* since the last interval */
    int errors[TARE_MAX_EVENTS];
    int group_count, readings;
    struct tare_turnover turnover;
    struct tare_counted_group groups[2 * TARE_MAX_EVENTS];
};

/* Counts from the exec of each child of `parent`. A socket's events count from now. An event that
 * fails to open is withheld later. */
void tare_counting_open(struct tare_counting *counting, const struct tare_plan *plan, int launch,
                        pid_t parent);
/* Ends a sub-window. */
void tare_counting_read(struct tare_counting *counting);
void tare_counting_close(struct tare_counting *counting);

/* Adds a counter for each event of the plan. Those of other launches are withheld. */
void tare_counting_report(const struct tare_counting *counting, const struct tare_plan *plan,
                          int launch, const struct tare_usage *usage, struct tare_profile *profile,
                          struct tare_scope *command);

/* Adds what perf events counted since the last call to a scope that has its start and end. */
void tare_counting_interval(struct tare_counting *counting, const struct tare_plan *plan,
                            struct tare_profile *profile, struct tare_scope *interval);
