/* Where a subcommand's results and errors go. */
#pragma once

#include "output/write.h"

struct tare_output {
    const char *paths[8];
    size_t path_count;
    bool format_given, strict, verbose;
    enum tare_format format;
    enum { TARE_COLOR_AUTO, TARE_COLOR_ALWAYS, TARE_COLOR_NEVER } color;
};

/* Fails now if a file could not be written later, so that no measurement is lost. */
int tare_output_check(const struct tare_output *output);
/* The colour, width and length that suit `terminal`. */
struct tare_write_options tare_output_style(const struct tare_output *output, FILE *terminal);
/* Writes to each file, and to `terminal` unless that is NULL. */
int tare_output_write(const struct tare_output *output, const struct tare_profile *profile,
                      FILE *terminal);
/* The same, where `options` may give a writer and its context in place of a profile. */
int tare_output_write_with(const struct tare_output *output, const struct tare_profile *profile,
                           struct tare_write_options options, FILE *terminal);

/* Writes `profile` to stdout and each file, unless `result` is an error. Gives the exit status: 2
 * for an error, which is printed, 1 for a warning under --strict, else 0. */
int tare_cli_conclude(const struct tare_output *output, const struct tare_profile *profile,
                      int result);

/* Prints "tare: " and tare_last_error() on stderr, made safe for a terminal. Gives `status`.
 * After stdout's reader has left, it prints nothing and gives what SIGPIPE would have. */
int tare_cli_fail(int status);
/* Prints each line of `text` on stderr, made safe for a terminal. Cuts `text` up. */
void tare_cli_print_lines(const char *indent, char *text);
