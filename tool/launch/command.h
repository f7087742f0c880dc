/* A command to run, how it ended, and what counts it from exec to exit. */
#pragma once

#include "analysis/metrics/metrics.h"
#include "launch/interrupt.h"
#include "model/model.h"

/* One launch. */
struct tare_launch {
    const char *name;  /* the scope's name; NULL for the quoted arguments */
    char *const *argv; /* argv[0] is looked up in PATH */
    /* "NAME=value" entries to add or replace, ending with NULL; or NULL. */
    char *const *environment;
    int fds[3];     /* stdin, stdout and stderr; -1 keeps tare's own */
    bool own_group; /* one run of a comparison: without a terminal, in a process group of its own */
    bool pin;
    int cpu;
};

struct tare_outcome {
    int status;       /* as a shell gives it: 128 + signal, or 126 or 127 if it could not start */
    bool started;     /* if not, tare_last_error() says why */
    bool interrupted; /* tare itself was told to stop; see interrupt.h */
    bool timed_out;   /* tare ended it at a limit, and the status is 0 */
    bool was_stopped; /* by a signal, for a while */
    bool left_children;
    int64_t sleeps; /* voluntary context switches; 0 if unknown */
};

struct tare_runner_options {
    const char *events; /* as -e; NULL for the default set */
    const struct tare_metrics *metrics;
    enum tare_privilege bare;
    const char *const *functions; /* --region, with real counters */
    size_t function_count;
    bool repeated; /* the command may run again for events that do not fit at once */
    /* Called before every launch, reruns included. A result below 0 stops the run. */
    int (*before_launch)(void *context);
    void *context;
    /* With real counters and a single run: called every `interval_ns` and at the end, with a
     * profile of one interval scope that lasts for the call. */
    int64_t interval_ns;
    void (*on_interval)(void *context, struct tare_profile *interval);
    void *interval_context;
    int64_t timeout_ns, interval_count; /* with real counters: when to end the command, or 0 */
};

/* Something that measures one run: real counters here, or the simulator. */
struct tare_runner {
    /* Gives a new profile of one command scope, with count 1, one sample for each available
     * counter, and its regions. The host, metrics and audit are left to the caller. A command
     * that did not start is no error, and gives a NULL profile. */
    int (*run)(struct tare_runner *runner, const struct tare_launch *launch,
               struct tare_outcome *outcome, struct tare_profile **profile);
    void (*close)(struct tare_runner *runner);
};
