/* Counting what runs already: processes, threads or CPUs. */
#pragma once

#include "launch/command.h"
#include "linux/meter/meter.h"

struct tare_attach_options {
    struct tare_meter_options target;
    const char *list; /* its ids or CPUs as they were typed; NULL for all CPUs */
    /* Counting ends when this does. Without argv, it ends with the target or an interrupt. */
    const struct tare_launch *launch;
    const struct tare_runner_options *counting;
};

/* The profile is NULL if the command did not start. */
int tare_attach(const struct tare_attach_options *options, struct tare_outcome *outcome,
                struct tare_profile **profile);
