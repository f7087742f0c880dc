/* One command, run once or more. */
#pragma once

#include "launch/attach.h"
#include "simulate/simulator.h"

struct tare_repeat_options {
    struct tare_launch launch;
    struct tare_runner_options counting;
    struct tare_simulation_options simulation;
    int64_t runs;                             /* 0 for the default */
    const char *pre, *post;                   /* for the shell, around each launch; or NULL */
    const struct tare_attach_options *attach; /* NULL to count the command from exec to exit */
};

/* The outcome is the last run's, with the status of the whole. The profile is NULL if the command
 * never started. */
int tare_repeat(const struct tare_repeat_options *options, struct tare_outcome *outcome,
                struct tare_profile **profile);

/* A runner that gives every run the same stdin, if that is a file, and runs `pre` and `post`. */
int tare_repeat_runner(const struct tare_repeat_options *options, struct tare_runner **runner);

struct tare_failures {
    int64_t count;
    int status; /* of the first */
};
void tare_failures_note(struct tare_failures *failures, int status);
void tare_failures_explain(const struct tare_failures *failures, struct tare_profile *profile,
                           struct tare_scope *command);

/* The runs of one command, as they add up. */
struct tare_repeats {
    struct tare_profile *profile;
    bool cut_short; /* its one run was interrupted */
    struct tare_failures failures;
};
/* Takes over `run`. */
int tare_repeats_add(struct tare_repeats *repeats, struct tare_profile *run, int status);
/* Settles the profile, and notes in it what failed or was cut short. */
void tare_repeats_end(struct tare_repeats *repeats, int64_t wanted);
