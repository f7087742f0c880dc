#include "cli/options.h"

#include "analysis/audit/audit.h"
#include "base/error.h"
#include "base/utf8.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

const char tare_output_help[] =
    "  -o, --export FILE      also write FILE; .json .csv .md .html or .trace.json\n"
    "                         picks its format (may be repeated; - is stdout)\n"
    "      --format FORMAT    text, markdown, csv, json, html or perfetto: of FILE,\n"
    "                         or without -o of what is printed\n"
    "      --color WHEN       auto, always or never\n"
    "      --strict           fail if there is a warning\n";

const char tare_import_help[] =
    "      --max-size SIZE    refuse input larger than this, unpacked (default 1G)\n"
    "      --max-rows N       layers or records kept apart (default 10000)\n"
    "      --tick-cycles N    cycles in a tick of a firmware log\n"
    "      --level LEVEL      show device records by layer, record or engine\n";

static int parse_color(struct tare_output *output, const char *when)
{
    if (!strcasecmp(when, "auto"))
        output->color = TARE_COLOR_AUTO;
    else if (!strcasecmp(when, "always") || !strcasecmp(when, "ansi")) /* as poop spells it */
        output->color = TARE_COLOR_ALWAYS;
    else if (!strcasecmp(when, "never"))
        output->color = TARE_COLOR_NEVER;
    else
        return tare_fail(EINVAL, "--color takes auto, always or never, not '%s'", when);
    return 1;
}

int tare_output_option(struct tare_output *output, int option, const char *argument)
{
    switch (option) {
    case 'o':
        if (output->path_count == TARE_COUNT_OF(output->paths))
            return tare_fail(EINVAL, "-o can be given at most %zu times", output->path_count);
        output->paths[output->path_count++] = argument;
        return 1;
    case TARE_OPTION_FORMAT:
        output->format_given = true;
        return tare_format_named(argument, &output->format) < 0 ? -EINVAL : 1;
    case TARE_OPTION_COLOR:
        return parse_color(output, argument);
    case TARE_OPTION_STRICT:
        output->strict = true;
        return 1;
    default:
        return 0;
    }
}

static int parse_size(const char *text, int64_t *bytes)
{
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        size = ldexp(size, 10 * (int)(unit - units + 1));
        end += 1 + (tolower((unsigned char)end[1]) == 'i');
    }
    end += toupper((unsigned char)*end) == 'B';
    if (*end || !(size >= 1 && size < 0x1p62))
        return tare_fail(EINVAL, "--max-size takes a size such as 500M or 4G, not '%s'", text);
    *bytes = (int64_t)size;
    return 1;
}

static int parse_level(const char *text, const char **level)
{
    static const char *const levels[] = {"layer", "record", "engine"};
    for (size_t i = 0; i < TARE_COUNT_OF(levels); i++) {
        if (strcasecmp(text, levels[i]) == 0) {
            *level = levels[i];
            return 1;
        }
    }
    return tare_fail(EINVAL, "--level takes layer, record or engine, not '%s'", text);
}

int tare_import_option(struct tare_import_options *options, int option, const char *argument)
{
    switch (option) {
    case TARE_OPTION_MAX_SIZE:
        return parse_size(argument, &options->max_bytes);
    case TARE_OPTION_TICK_CYCLES:
        if (tare_option_integer("--tick-cycles", argument, 1, INT32_MAX, &options->tick_cycles) < 0)
            return -EINVAL;
        return 1;
    case TARE_OPTION_MAX_ROWS:
        if (tare_option_integer("--max-rows", argument, 1, INT32_MAX / 4, &options->max_rows) < 0)
            return -EINVAL;
        return 1;
    case TARE_OPTION_LEVEL:
        return parse_level(argument, &options->level);
    default:
        return 0;
    }
}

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

struct tare_write_options tare_output_style(const struct tare_output *output, FILE *terminal)
{
    struct tare_write_options style = {.color = output->color == TARE_COLOR_ALWAYS};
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

static int write_all(const struct tare_output *output, const struct tare_profile *profile,
                     struct tare_write_options options, FILE *terminal)
{
    /* One output that fails must not cost the others. Files go first: a pager may block. */
    struct outcome outcome = {0};
    bool terminal_taken = false;
    for (size_t i = 0; i < output->path_count; i++) {
        const char *path = output->paths[i];
        bool is_terminal = tare_path_descriptor(path) == fileno(terminal);
        options.format = output->format_given ? output->format : tare_format_of_path(path);
        record(&outcome, tare_write_file(profile, path, &options),
               is_terminal && terminal == stdout);
        terminal_taken |= is_terminal;
    }
    if (!terminal_taken) {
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
    return write_all(output, profile, (struct tare_write_options){0}, terminal);
}

int tare_output_write_own(const struct tare_output *output, struct tare_write_options own,
                          FILE *terminal)
{
    return write_all(output, NULL, own, terminal);
}

int tare_option_integer(const char *option, const char *text, int64_t least, int64_t most,
                        int64_t *value)
{
    char *end;
    errno = 0;
    long long number = strtoll(text, &end, 10);
    if (errno || end == text || *end || number < least || number > most)
        return tare_fail(EINVAL,
                         "%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                         option, least, most, text);
    *value = number;
    return 0;
}

int tare_option_refuse(int option, char **argv)
{
    /* Inside a cluster such as -xq, optind has not moved on yet. */
    char letter[] = {'-', (char)optopt, '\0'};
    const char *word = option == '?' && optopt > 0 && optopt < 128 ? letter : argv[optind - 1];
    if (option == ':')
        return tare_fail(EINVAL, "%s needs a value", word);
    return tare_fail(EINVAL, "unknown option %s; try 'tare %s --help'", word, argv[0]);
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
    char message[1024], *rest = message;
    snprintf(message, sizeof message, "%s", tare_last_error());
    fputs("tare: ", stderr);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        char *safe = tare_text_printable(line);
        fprintf(stderr, "%s\n", safe ? safe : "out of memory");
        free(safe);
    }
    return status;
}
