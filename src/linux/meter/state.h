/* What the parts of the meter share. */
#pragma once

#include "linux/events/group.h"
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
    struct tare_exit_ring {
        struct perf_event_mmap_page *page; /* NULL without exit records */
        uint64_t id;
    } rings[TARE_GROUP_MAX];
};

/* A thread that was there when the meter opened, with all that it starts; or a CPU. */
struct tare_post {
    pid_t pid, tid;
    int cpu;
    char name[16];
    struct tare_gauge *gauges; /* one for each bundle */
};

/* What a later thread had counted when it exited. */
struct tare_exit {
    pid_t pid, tid;
    int post;
    int64_t *counts; /* one for each event; absent unless it was counted throughout */
};

/* Threads of the target processes, in ascending order of tid. */
struct tare_tasks {
    struct tare_task {
        pid_t tid, pid;
    } * items;
    int count, room;
};

struct tare_meter {
    struct tare_events events;
    struct tare_meter_options options; /* `ids` is the meter's own copy, and `cpus` is not kept */
    pid_t owner;
    int64_t opened;
    int bundle_count, post_count;
    struct tare_bundle bundles[TARE_MAX_EVENTS];
    struct tare_post *posts;
    int doubtful; /* threads that started while the meter opened, and may not be counted */

    pthread_mutex_t lock;        /* guards the gauges and all below */
    struct tare_estimator *sums; /* for each post, one for each event */
    struct tare_exit *exits;
    int exit_count, exit_room;
    uint64_t readings;

    pthread_t sampler;
    pthread_cond_t wake;
    pid_t sampler_tid; /* 0 without a sampler */
    bool counting, closing;
};

struct tare_meter_reading {
    int64_t time;
    uint64_t order;
    /* How many exits were known just before the counters were read, and after `alive` was listed.
     */
    int exits_before, exits_after;
    struct tare_tasks alive;
    struct tare_estimator sums[];
};

int tare_meter_attach(struct tare_meter *meter, const char *cpus);
void tare_meter_detach(struct tare_meter *meter);

int tare_tasks_list(struct tare_tasks *tasks, const struct tare_meter *meter);
bool tare_tasks_have(const struct tare_tasks *tasks, pid_t tid);

/* Exit records are a refinement: where they cannot be had, these do nothing. */
void tare_exits_watch(struct tare_gauge *gauge, pid_t tid);
void tare_exits_unwatch(struct tare_gauge *gauge);
void tare_exits_collect(struct tare_meter *meter);
