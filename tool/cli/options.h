/* The options that the subcommands share. */
#pragma once

#include "cli/output.h"
#include "import/import.h"
#include "simulate/simulator.h"

#include <getopt.h>

/* A subcommand numbers its own long options from TARE_OPTION_OWN. */
enum {
    TARE_OPTION_FORMAT = 256,
    TARE_OPTION_COLOR,
    TARE_OPTION_STRICT,
    TARE_OPTION_MAX_SIZE,
    TARE_OPTION_TICK_CYCLES,
    TARE_OPTION_LEVEL,
    TARE_OPTION_MAX_ROWS,
    TARE_OPTION_SIMULATE,
    TARE_OPTION_FUNCTIONS,
    TARE_OPTION_ICACHE,
    TARE_OPTION_DCACHE,
    TARE_OPTION_LLCACHE,
    TARE_OPTION_OWN
};

/* clang-format off */
#define TARE_OUTPUT_OPTIONS /* with "ho:" */ \
    {"help", no_argument, NULL, 'h'}, \
    {"format", required_argument, NULL, TARE_OPTION_FORMAT}, \
    {"export", required_argument, NULL, 'o'}, \
    {"color", required_argument, NULL, TARE_OPTION_COLOR}, \
    {"strict", no_argument, NULL, TARE_OPTION_STRICT}
#define TARE_IMPORT_OPTIONS \
    {"max-size", required_argument, NULL, TARE_OPTION_MAX_SIZE}, \
    {"max-rows", required_argument, NULL, TARE_OPTION_MAX_ROWS}, \
    {"tick-cycles", required_argument, NULL, TARE_OPTION_TICK_CYCLES}, \
    {"level", required_argument, NULL, TARE_OPTION_LEVEL}
#define TARE_SIMULATION_OPTIONS \
    {"simulate", no_argument, NULL, TARE_OPTION_SIMULATE}, \
    {"functions", no_argument, NULL, TARE_OPTION_FUNCTIONS}, \
    {"icache", required_argument, NULL, TARE_OPTION_ICACHE}, \
    {"dcache", required_argument, NULL, TARE_OPTION_DCACHE}, \
    {"llcache", required_argument, NULL, TARE_OPTION_LLCACHE}
/* clang-format on */
extern const char tare_output_help[], tare_import_help[], tare_simulation_help[];

/* A subcommand gets only those that it lists. */
struct tare_shared_options {
    struct tare_output output;
    struct tare_import_options import;
    struct tare_simulation_options simulation;
    bool help;
};

/* Takes what getopt_long() gave, with ':' leading its letters, and the subcommand did not know. */
int tare_option_shared(struct tare_shared_options *shared, int option, char **argv);

/* A whole number in a range; the error names `option`. */
int tare_option_integer(const char *option, const char *text, int64_t least, int64_t most,
                        int64_t *value);
/* "2%", "2" or "+0.1%", and at least `least`. */
int tare_option_percent(const char *option, const char *text, double least, double *percent);
/* Adds to a list with commas between, which starts as NULL and is to be freed. */
int tare_option_join(char **list, const char *more);
