/* Reads a subcommand's options from a table, beside those that the subcommands share. */
#pragma once

#include "cli/output.h"
#include "import/import.h"
#include "simulate/simulator.h"

#include <getopt.h>

struct tare_shared_options {
    struct tare_output output;
    struct tare_import_options import;
    struct tare_simulation_options simulation;
};

/* An option has a name, a letter or both, and one of the places to go. */
struct tare_option {
    const char *name;
    char letter;
    bool *flag;
    const char **text; /* with `count`, an array of `most` */
    size_t *count;
    char **list; /* all its values with commas between; starts as NULL and is to be freed */
    double *percent;
    int64_t *integer, least, most;
    int (*take)(const struct tare_option *option); /* reads optarg into `place` */
    void *place;
    bool once, bare; /* it may not be repeated; it takes no value */
};

struct tare_syntax {
    const char *usage, *examples;      /* the help before and after that for the shared options */
    const struct tare_option *options; /* its own, ending with {0}; or NULL */
    struct tare_shared_options *shared;
    const char *output_help; /* NULL for the usual */
    const char *hint;        /* a line to follow the refusal of an unknown option; or NULL */
    bool imports, simulates; /* which shared options it has beside those for output */
    bool runs_operands;      /* they are a command, so options end at the first of them */
};

/* Leaves optind at the operands. For -h, prints the help and exits. */
int tare_options_parse(const struct tare_syntax *syntax, int argc, char **argv);

/* A whole number in a range; the error names `option`. */
int tare_option_integer(const char *option, const char *text, int64_t least, int64_t most,
                        int64_t *value);
/* "2%", "2" or "+0.1%", and at least `least`. */
int tare_option_percent(const char *option, const char *text, double least, double *percent);
