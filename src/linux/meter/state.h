/* What the parts of the meter share. */
#pragma once

#include "linux/events/turnover.h"
#include "linux/meter/activity.h"
#include "linux/meter/meter.h"

#include <pthread.h>

/* Events that open as one group, on every thread or CPU. */
struct tare_bundle {
    int count;
    int places[TARE_GROUP_MAX]; /* in the meter's events */
};

/* One bundle on one thread or CPU. */
struct tare_gauge {
    struct tare_group group; /* empty where the bundle does not apply */
    struct tare_group_reading last;
};

/* The counters on one thread or CPU. */
struct tare_post {
    pid_t pid, tid;
    int cpu;
    char name[16];
    struct tare_gauge *gauges; /* one for each bundle; NULL once the thread is gone */
    uint64_t gone;             /* the order of the first reading without it, or 0 */
    struct tare_activity activity;
    struct tare_turnover turnover;
};

/* Threads of the target processes, in ascending order of tid. */
struct tare_tasks {
    struct tare_task {
        pid_t tid, pid;
    } * items;
    int count;
    size_t room;
};

struct tare_meter {
    struct tare_events events;
    struct tare_meter_options options; /* `ids` is the meter's own copy, and `cpus` is not kept */
    pid_t owner;
    int64_t opened;
    int bundle_count;
    struct tare_bundle bundles[TARE_MAX_EVENTS];
    int doubtful; /* threads that started while the meter opened, and may not be counted */
    /* The first posts make the totals. A process's are inherited by later threads, and the kernel
     * gives only their sum. Its shares come from further posts that each count one thread alone. */
    int total_posts;

    pthread_mutex_t lock; /* guards all below */
    struct tare_post *posts;
    struct tare_estimator *sums; /* for each post, one for each event */
    int post_count, post_room;
    struct tare_tasks seen, listed; /* at the last reading, and at this one */
    uint64_t readings;
    bool paused;
    int64_t switched, counted; /* when it last paused or went on, and how long it had counted */

    pthread_t sampler;
    pthread_cond_t wake;
    pid_t sampler_tid; /* 0 without a sampler */
    bool counting, closing;
};

static inline bool tare_meter_follows_threads(const struct tare_meter *meter)
{
    return meter->options.per_thread && meter->options.target == TARE_METER_PROCESSES;
}

/* Fails in a forked child, where the lock may be held for ever. */
int tare_meter_lock(struct tare_meter *meter);

/* One event on one post, between two readings. */
struct tare_estimator tare_meter_between(const struct tare_meter *meter,
                                         const struct tare_meter_reading *before,
                                         const struct tare_meter_reading *after, int post,
                                         int event);

int tare_meter_attach(struct tare_meter *meter, const char *cpus);
void tare_meter_detach(struct tare_meter *meter);
/* Lists the threads, and gives each new one a post. One that cannot have it stays in the rest.
 * Fails only for lack of memory. */
int tare_meter_greet_threads(struct tare_meter *meter);
/* Closes the posts of threads that were not listed. Their last counts must have been read. */
void tare_meter_dismiss_threads(struct tare_meter *meter);

int tare_tasks_list(struct tare_tasks *tasks, const struct tare_meter *meter);
bool tare_tasks_have(const struct tare_tasks *tasks, pid_t tid);
