/* The parts of `tare compare`. */
#pragma once

#include "cli/options.h"
#include "cli/simulation_options.h"
#include "experiment/rounds.h"

#include <pthread.h>

enum { TARE_MOST_COMMANDS = 256, TARE_MOST_PARAMETERS = 8, TARE_MOST_LAYOUTS = 1000 };

struct tare_texts {
    const char *items[TARE_MOST_COMMANDS];
    int count;
};

/* The command line. Numbers that were not given are -1. */
struct tare_compare_options {
    struct tare_output output;
    struct tare_simulation_options simulation;
    struct tare_texts commands, names, prepares, events;
    struct {
        const char *name, *values;
    } parameters[TARE_MOST_PARAMETERS];
    int parameter_count;
    const char *setup, *cleanup, *build, *shell, *input, *command_output;
    int64_t duration_ms, runs, warmup, seed, layouts;
    double same_percent;
    bool allow_failures, help;
};

int tare_compare_parse(struct tare_compare_options *options, int argc, char **argv);
void tare_compare_print_help(void);

/* One command with one choice of parameters. Text that holds {seed} has a form for each layout. */
struct tare_variant {
    const char *text, *build;
    char **argv, **prepare;
};
struct tare_contender {
    const char *name, *setup, *cleanup;
    struct tare_variant *variants;
    int64_t failures;
    int first_failure;       /* its exit status */
    const char *failed_runs; /* their numbers, while there are few */
};
struct tare_contenders {
    struct tare_contender *items;
    int count, variant_count;
    char **shell;                /* NULL without --shell */
    struct tare_profile *memory; /* owns all of this */
};

int tare_contenders_make(struct tare_contenders *contenders,
                         const struct tare_compare_options *options);
/* For a script that is not measured: `script` under --shell, or else under sh. */
char **tare_contenders_script(const struct tare_contenders *contenders, const char *script);
/* What to add to "cannot run", or "". */
const char *tare_shell_hint(const struct tare_contenders *contenders, const char *word);

/* The commands' stdin, stdout and stderr. */
struct tare_streams {
    int fds[3], null;
    bool rewinds_input, truncates_output, keeps_errors, drains;
    int drained;
    pthread_t drainer;
};

int tare_streams_open(struct tare_streams *streams, const struct tare_compare_options *options);
void tare_streams_reset(const struct tare_streams *streams);
/* Shows the end of what the last command wrote to stderr. */
void tare_streams_show_errors(const struct tare_streams *streams);
void tare_streams_close(struct tare_streams *streams);

/* One line on stderr, redrawn in place. Does nothing unless that is a terminal. */
struct tare_progress {
    bool enabled, drawn;
    int width;
    int64_t next_ns;
};

struct tare_progress tare_progress_start(const struct tare_compare_options *options);
void tare_progress_say(struct tare_progress *progress, const char *text);
void tare_progress_show(struct tare_progress *progress, const struct tare_rounds *rounds,
                        int commands, int64_t round, double done);
void tare_progress_clear(struct tare_progress *progress);
