/* Counting with meters: processes, threads, CPUs and cgroups, or a part of a command's run. */
#pragma once

#include "launch/cgroups.h"
#include "launch/command.h"
#include "launch/control.h"
#include "launch/parts.h"

struct tare_attach_options {
    struct tare_meter_options target;   /* with `from_exec`, the command itself */
    const char *list;                   /* its ids or CPUs as they were typed; NULL for all CPUs */
    const struct tare_cgroups *cgroups; /* each gets a root scope, with the detail "cgroup" */
    struct tare_control *control;
    /* The parts of all runs are merged in `*parts`. Those of an interval follow its other roots. */
    enum tare_grain grain;
    struct tare_profile **parts;
};

/* A run ends with its command. Without argv, it ends with the target or an interrupt. `options`
 * must last as long as the runner. */
int tare_attach_open(struct tare_runner **runner, const struct tare_attach_options *options,
                     const struct tare_runner_options *counting);
