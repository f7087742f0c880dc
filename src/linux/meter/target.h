/* What a meter counts. */
#pragma once

#include "model/model.h"

#include <sys/types.h>

enum tare_meter_target { TARE_METER_PROCESSES, TARE_METER_THREADS, TARE_METER_CPUS };

struct tare_meter_options {
    enum tare_meter_target target;
    const pid_t *ids; /* processes or threads; those that are gone are skipped, unless all are */
    int id_count;
    const char *cpus; /* such as "0-3,8"; NULL for all */
    bool children;    /* processes that the targets start later are counted too */
    bool per_thread;  /* give each thread's or CPU's share; a process then needs its events twice */
    bool guest;       /* as in tare_group_options; without it the descriptor limit may be raised */
    bool planned;     /* the events have been through tare_meter_prepare() already */
};

static inline enum tare_covers tare_meter_covers(enum tare_meter_target target)
{
    if (target == TARE_METER_CPUS)
        return TARE_COVERS_CPU;
    return target == TARE_METER_THREADS ? TARE_COVERS_THREAD : TARE_COVERS_PROCESS;
}
