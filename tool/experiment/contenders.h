/* From what was typed to what runs: parameters, layouts, quoting and the shell. */
#pragma once

#include "model/model.h"

enum { TARE_MOST_COMMANDS = 256, TARE_MOST_PARAMETERS = 8, TARE_MOST_LAYOUTS = 1000 };

struct tare_texts {
    const char *items[TARE_MOST_COMMANDS];
    int count;
};

struct tare_contender_options {
    struct tare_texts commands, names, prepares;
    struct {
        const char *name, *values;
    } parameters[TARE_MOST_PARAMETERS];
    int parameter_count;
    const char *setup, *cleanup, *build, *shell;
    int64_t layouts; /* 0 without `build` */
};

/* One command with one choice of parameters. Text that holds {seed} has a form for each layout. */
struct tare_variant {
    const char *text, *build;
    char **argv, **prepare;
};
struct tare_contender {
    const char *name, *setup, *cleanup;
    struct tare_variant *variants;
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
