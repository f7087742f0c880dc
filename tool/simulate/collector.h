/* Takes Callgrind's dumps as they are written.
 *
 * They cannot wait for the end of the run: after an exec, Callgrind numbers a process's dumps from
 * 1 again and overwrites the earlier ones. Taking them at once also keeps the folder small. */
#pragma once

#include "simulate/dump_sums.h"
#include "simulate/scratch.h"

#include <pthread.h>

/* The names of Valgrind's files in the folder start with these, and go on with a pid. */
#define TARE_DUMP_PREFIX "out."
#define TARE_LOG_PREFIX "log."

struct tare_collector {
    const struct tare_scratch *scratch;
    struct tare_dump_sums *sums;
    int notices, stop;
    pthread_t thread;
    int result;
    char error[512];
};

/* The sums belong to the collector until it has finished. */
int tare_collector_start(struct tare_collector *collector, const struct tare_scratch *scratch,
                         struct tare_dump_sums *sums);
int tare_collector_finish(struct tare_collector *collector);
