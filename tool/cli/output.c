#include "cli/output.h"

#include "analysis/audit/audit.h"
#include "base/error.h"
#include "base/utf8.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

/* An unknown extension gets text, which nobody who types one of these expects. */
static int check_extension(const char *path)
{
    static const char *const others[] = {".gz",  ".xz",  ".zst", ".bz2",  ".zip",     ".pdf",
                                         ".png", ".svg", ".xls", ".xlsx", ".pftrace", ".xml"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < TARE_COUNT_OF(others); i++)
        if (strcasecmp(extension, others[i]) == 0)
            return tare_fail(EINVAL,
                             "%s: tare writes no %s files; name it .json, .csv, .md, .html, "
                             ".trace.json or .txt",
                             path, others[i]);
    return 0;
}

int tare_output_check(const struct tare_output *output)
{
    int result = 0;
    for (size_t i = 0; i < output->path_count && result == 0; i++) {
        result = output->format_given ? 0 : check_extension(output->paths[i]);
        result = result ?: tare_write_check(output->paths[i]);
    }
    return result;
}

static const char *brief_of(const struct tare_output *output)
{
    return output->verbose ? NULL : "-v";
}

struct tare_write_options tare_output_style(const struct tare_output *output, FILE *terminal)
{
    struct tare_write_options style = {.color = output->color == TARE_COLOR_ALWAYS,
                                       .brief = brief_of(output)};
    if (output->format_given && output->path_count == 0)
        style.format = output->format;

    struct winsize size;
    if (ioctl(fileno(terminal), TIOCGWINSZ, &size) == 0) {
        const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");
        style.width = size.ws_col;
        if (output->color == TARE_COLOR_AUTO)
            style.color = !(no_color && *no_color) && term && strcmp(term, "dumb") != 0;
    }
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    if (width > 0 && width <= 1000)
        style.width = (int)width;
    return style;
}

/* Set when the only failure was that stdout's reader, such as head, had seen enough. */
static bool reader_has_left;

struct outcome {
    int error;
    char message[1024];
    bool reader_has_left;
};

static void record(struct outcome *outcome, int written, bool to_reader)
{
    if (written == -EPIPE && to_reader) {
        outcome->reader_has_left = true;
    } else if (written < 0 && !outcome->error) {
        outcome->error = written;
        snprintf(outcome->message, sizeof outcome->message, "%s", tare_last_error());
    }
}

int tare_output_write_with(const struct tare_output *output, const struct tare_profile *profile,
                           struct tare_write_options options, FILE *terminal)
{
    /* One output that fails must not cost the others. Files go first: a pager may block. */
    struct outcome outcome = {0};
    bool terminal_taken = false;
    options.brief = brief_of(output);
    for (size_t i = 0; i < output->path_count; i++) {
        const char *path = output->paths[i];
        bool is_terminal = terminal && tare_path_descriptor(path) == fileno(terminal);
        options.format = output->format_given ? output->format : tare_format_of_path(path);
        record(&outcome, tare_write_file(profile, path, &options),
               is_terminal && terminal == stdout);
        terminal_taken |= is_terminal;
    }
    if (terminal && !terminal_taken) {
        struct tare_write_options style = tare_output_style(output, terminal);
        style.writer = options.writer;
        style.context = options.context;
        record(&outcome, tare_write_stream(profile, terminal, &style), terminal == stdout);
    }
    if (outcome.error)
        return tare_fail(-outcome.error, "%s", outcome.message);
    reader_has_left = outcome.reader_has_left;
    return reader_has_left ? -EPIPE : 0;
}

int tare_output_write(const struct tare_output *output, const struct tare_profile *profile,
                      FILE *terminal)
{
    return tare_output_write_with(output, profile, (struct tare_write_options){0}, terminal);
}

int tare_cli_conclude(const struct tare_output *output, const struct tare_profile *profile,
                      int result)
{
    if (result < 0 || tare_output_write(output, profile, stdout) < 0)
        return tare_cli_fail(2);
    return output->strict && tare_profile_has_warning(profile);
}

int tare_cli_fail(int status)
{
    if (reader_has_left)
        return 128 + SIGPIPE;
    /* A message may have lines of its own, such as a caret under a typo. */
    char message[1024];
    snprintf(message, sizeof message, "%s", tare_last_error());
    fputs("tare: ", stderr);
    tare_cli_print_lines("", message);
    return status;
}

void tare_cli_print_lines(const char *indent, char *text)
{
    for (const char *line; (line = strsep(&text, "\n"));) {
        char *safe = tare_text_printable(line);
        fprintf(stderr, "%s%s\n", indent, safe ? safe : "out of memory");
        free(safe);
    }
}
