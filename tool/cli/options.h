/* Options and messages that the subcommands share. */
#pragma once

#include "import/import.h"
#include "output/write.h"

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
    TARE_OPTION_SIMULATION = 300,
    TARE_OPTION_OWN = 400
};

/* clang-format off */
#define TARE_OUTPUT_OPTIONS /* with "o:" */ \
    {"format", required_argument, NULL, TARE_OPTION_FORMAT}, \
    {"export", required_argument, NULL, 'o'}, \
    {"color", required_argument, NULL, TARE_OPTION_COLOR}, \
    {"strict", no_argument, NULL, TARE_OPTION_STRICT}
#define TARE_IMPORT_OPTIONS \
    {"max-size", required_argument, NULL, TARE_OPTION_MAX_SIZE}, \
    {"max-rows", required_argument, NULL, TARE_OPTION_MAX_ROWS}, \
    {"tick-cycles", required_argument, NULL, TARE_OPTION_TICK_CYCLES}, \
    {"level", required_argument, NULL, TARE_OPTION_LEVEL}
/* clang-format on */
extern const char tare_output_help[], tare_import_help[];

struct tare_output {
    const char *paths[8];
    size_t path_count;
    bool format_given, strict;
    enum tare_format format;
    enum { TARE_COLOR_AUTO, TARE_COLOR_ALWAYS, TARE_COLOR_NEVER } color;
};

/* Each gives 1 if the option was one of its own, 0 if not, or -errno. */
int tare_output_option(struct tare_output *output, int option, const char *argument);
int tare_import_option(struct tare_import_options *options, int option, const char *argument);

/* Fails now if a file could not be written later, so that no measurement is lost. */
int tare_output_check(const struct tare_output *output);
/* The colour and width that suit `terminal`. */
struct tare_write_options tare_output_style(const struct tare_output *output, FILE *terminal);
/* Writes to `terminal` and to each file. */
int tare_output_write(const struct tare_output *output, const struct tare_profile *profile,
                      FILE *terminal);
/* The same for output that is not a profile; `own` gives the writer and its context. */
int tare_output_write_own(const struct tare_output *output, struct tare_write_options own,
                          FILE *terminal);

/* A whole number in a range; the error names `option`. */
int tare_option_integer(const char *option, const char *text, int64_t least, int64_t most,
                        int64_t *value);

/* The error for what getopt_long() gave as '?' or, with ':' leading its letters, as ':'. */
int tare_option_refuse(int option, char **argv);

/* Writes `profile` to stdout and each file, unless `result` is an error. Gives the exit status: 2
 * for an error, which is printed, 1 for a warning under --strict, else 0. */
int tare_cli_conclude(const struct tare_output *output, const struct tare_profile *profile,
                      int result);

/* Prints "tare: " and tare_last_error() on stderr, made safe for a terminal. Gives `status`.
 * After stdout's reader has left, it prints nothing and gives what SIGPIPE would have. */
int tare_cli_fail(int status);
