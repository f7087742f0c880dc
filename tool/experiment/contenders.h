/* From what was typed to what runs: parameters, revisions, layouts, quoting and the shell. */
#pragma once

#include "model/model.h"

enum {
    TARE_MOST_COMMANDS = 256,
    TARE_MOST_PARAMETERS = 8,
    TARE_MOST_LAYOUTS = 1000,
    TARE_MOST_REVISIONS = 64
};

struct tare_texts {
    const char *items[TARE_MOST_COMMANDS];
    int count;
};

struct tare_revision {
    const char *name, *commit, *date;
    const char *folder; /* its worktree's counterpart of the current one */
};

struct tare_contender_options {
    struct tare_texts commands, names, prepares, concludes;
    const char *reference;
    const struct tare_revision *revisions;
    int revision_count;
    struct {
        const char *name, *values;
    } parameters[TARE_MOST_PARAMETERS];
    int parameter_count;
    const char *setup, *cleanup, *build, *shell;
    int64_t layouts; /* or 0 */
};

/* One command with one choice of parameters. Text that holds {seed} has a form for each layout. */
struct tare_variant {
    const char *text, *build;
    char **argv, **prepare, **conclude;
};
struct tare_contender {
    const char *name, *setup, *cleanup;
    struct tare_variant *variants;
    const struct tare_revision *revision; /* or NULL */
    int baseline;                         /* the one that it is compared with, or itself */
    /* With parameters: all their values as JSON, the one to plot against, and the name with that
     * one left open. */
    const char *parameters, *parameter, *family;
    double parameter_value;
};
struct tare_contenders {
    struct tare_contender *items;
    int count, variant_count;
    char **shell;                /* NULL without --shell */
    struct tare_profile *memory; /* owns all of this */
};

int tare_contenders_make(struct tare_contenders *contenders,
                         const struct tare_contender_options *options);
/* For a script that is not measured: `script` under --shell, or else under sh. */
char **tare_contenders_script(const struct tare_contenders *contenders, const char *script);
/* What to add to "cannot run", or "". */
const char *tare_shell_hint(const struct tare_contenders *contenders, const char *word);
