/* One launch of a command, through the launcher. */
#pragma once

#include "launch/command.h"

#include <sys/resource.h>

/* What a launch gives without any perf event. */
struct tare_usage {
    int64_t wall_ns;
    struct rusage rusage;
};

/* What a measurement adds to a launch. */
struct tare_watch {
    const char *variable; /* one more for the environment, or NULL */
    int kept_fd;          /* to stay open in the command, or -1 */
    /* If set, called as the command starts and then while it runs, with the ns since the start.
     * Gives the ns until its next call, or less than 0 to stop the command. */
    int64_t (*tick)(void *context, int64_t elapsed);
    void *context;
    /* If set and not -1, input on this descriptor calls `tick`, which may then be early. */
    const int *wake_fd;
    const int *gate; /* NULL, or as in launcher.h */
};

/* A command that cannot start is an outcome, not an error. `watch` may be NULL. */
int tare_launch_watched(const struct tare_launch *launch, const struct tare_watch *watch,
                        struct tare_outcome *outcome, struct tare_usage *usage);
/* Runs a command to its end and counts nothing. */
int tare_launch_plain(const struct tare_launch *launch, struct tare_outcome *outcome);

/* Says if the command was stopped for a while, ended early, or left processes running. */
void tare_outcome_explain(const struct tare_outcome *outcome, struct tare_profile *profile);

/* The launch's name, or its arguments as a shell would take them. */
const char *tare_launch_name(struct tare_profile *profile, const struct tare_launch *launch);
