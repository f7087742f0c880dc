/* Follows a command's threads and children with ptrace, and probes each before it runs: before
 * Linux 6.12 a sampled reading cannot be inherited. */
#pragma once

#include "base/pool.h"
#include "launch/uprobes/calls.h"

#include <pthread.h>
#include <signal.h>

struct tare_tracee {
    struct tare_tracee *next;
    pid_t tid, pid;
    char name[16];
    bool exiting, ended, aborted_in_call;
    struct tare_hits hits;
    struct tare_calls *calls; /* NULL until it has a probe */
    const struct tare_probe_site *hook;
    int hook_fd;
};

struct tare_tracer {
    struct tare_allocator allocator;
    /* Set these in a zeroed tracer. */
    struct tare_sites *sites;
    const struct tare_hit_columns *columns;
    struct tare_uprobe_costs *costs; /* for each start; rehearsed when first needed */

    int gate[2]; /* the command sends its pid to the second, and waits for a byte from it */
    struct tare_tracee *tracees, **last;
    int rings;
    char failure[200]; /* why some calls are missing, or "" */
    struct tare_pool pool;
    pthread_t thread;
    sigset_t mask;
};

int tare_tracer_start(struct tare_tracer *tracer);
/* Once the command has ended. Lets go of what outlives it. */
void tare_tracer_stop(struct tare_tracer *tracer);
