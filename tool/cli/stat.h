/* What the parts of `tare stat` share. */
#pragma once

#include "cli/options.h"
#include "cli/simulation_options.h"

enum { TARE_STAT_STRICT = 124, TARE_STAT_ERROR = 125 };

struct tare_stat {
    char *events, *metrics_text; /* all -e and all -M, joined by commas; or NULL */
    struct tare_metrics *metrics;
    enum tare_privilege bare;
    int64_t runs; /* 0 without -r */
    int64_t interval_ms;
    bool observer, per_thread;
    const char *separator; /* -x */
    /* The option that names what to attach to, 'p', 't', 'C' or 'a', or 0; and its list. */
    int target;
    const char *target_list;
    struct tare_launch launch; /* no argv without a command */
    struct tare_simulation_options simulation;
    struct tare_output output;

    FILE *stream;                   /* for intervals as they pass, and for -x */
    struct tare_profile *intervals; /* those that are kept for the profile */
    int64_t input_start;            /* where a file on stdin stood; below 0 if it is none */
};

/* Each measures, and gives the profile and the status to exit with. The profile is NULL if the
 * command did not start. */
int tare_stat_repeat(struct tare_stat *stat, struct tare_profile **profile, int *status);
int tare_stat_observe(struct tare_stat *stat, struct tare_profile **profile, int *status);
int tare_stat_attach(struct tare_stat *stat, struct tare_profile **profile, int *status);

int tare_stat_runner(struct tare_stat *stat, struct tare_runner **runner);

/* The runs of one command, as they add up. */
struct tare_series {
    struct tare_profile *profile;
    bool cut_short; /* its one run was interrupted */
    int64_t failures;
    int status; /* of the first that failed */
};
/* Takes over `run`. */
int tare_series_add(struct tare_series *series, struct tare_profile *run, int status);
/* Settles the profile, and notes in it what failed or was cut short. */
void tare_series_end(struct tare_series *series, int64_t wanted);

/* Whether stderr gets text for people, and not columns or another format. */
bool tare_stat_prints_text(const struct tare_stat *stat);
/* Shows a profile of one interval scope at once, and keeps it if a format has a place for it. */
void tare_stat_interval(void *stat, struct tare_profile *interval);

/* Whether this is one of the four counters that come with any -e, and -e did not name it. */
bool tare_stat_is_unasked(const struct tare_stat *stat, const char *key);
/* A scope's counters in the columns of `perf stat -x`. */
void tare_stat_print_columns(const struct tare_stat *stat, const struct tare_scope *scope);
