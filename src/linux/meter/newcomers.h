/* Threads of this process that have no counters of their own, as they started after those opened.
 * The kernel's accounts still give each one's CPU time and page faults, while it lives. */
#pragma once

#include "linux/events/event.h"

#include <sys/types.h>

enum { TARE_ACCOUNT_CPU_TIME, TARE_ACCOUNT_FAULTS, TARE_ACCOUNTS };

/* Which of those counts the same as this event, or -1. */
int tare_account_of(const struct tare_event *event);

struct tare_newcomer {
    pid_t tid;
    char name[16];
    bool listed;
    int64_t counts[TARE_ACCOUNTS], growth[TARE_ACCOUNTS]; /* in all, and in the last update */
};

struct tare_newcomers {
    struct tare_newcomer *items;
    size_t count, room;
    size_t live, fresh; /* after the last update: those still there, and those that it found */
    bool missed;        /* the last update lost some */
};

/* An update: begin, then name each thread that has no counters. */
void tare_newcomers_begin(struct tare_newcomers *newcomers);
void tare_newcomers_see(struct tare_newcomers *newcomers, pid_t tid);

/* The CPU time of any thread of this process, in ns; or -1 if it is gone. */
int64_t tare_thread_cpu_time(pid_t tid);
