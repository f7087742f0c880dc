#include "cli/options.h"

#include "base/error.h"
#include "base/size.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

const char tare_simulation_help[] =
    "      --simulate         count on Valgrind's Callgrind: no PMU needed, and runs repeat\n"
    "      --functions        with --simulate, list the functions that hold the counts\n"
    "      --icache SIZE,WAYS,LINE   the simulated L1 instruction cache (32K,8,64)\n"
    "      --dcache SIZE,WAYS,LINE   the simulated L1 data cache (32K,8,64)\n"
    "      --llcache SIZE,WAYS,LINE  the simulated last-level cache (8M,16,64)\n";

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
    return 0;
}

static int parse_size(const char *text, int64_t *bytes)
{
    const char *end;
    double size = tare_size_parse(text, &end);
    if (*end || !(size >= 1 && size < 0x1p62))
        return tare_fail(EINVAL, "--max-size takes a size such as 500M or 4G, not '%s'", text);
    *bytes = (int64_t)size;
    return 0;
}

static int parse_level(const char *text, const char **level)
{
    static const char *const levels[] = {"layer", "record", "engine"};
    for (size_t i = 0; i < TARE_COUNT_OF(levels); i++) {
        if (strcasecmp(text, levels[i]) == 0) {
            *level = levels[i];
            return 0;
        }
    }
    return tare_fail(EINVAL, "--level takes layer, record or engine, not '%s'", text);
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

int tare_option_percent(const char *option, const char *text, double least, double *percent)
{
    char *end;
    *percent = strtod(text, &end);
    if (end == text || end[*end == '%'] || !isfinite(*percent) || *percent < least)
        return tare_fail(EINVAL, "%s takes a percentage of at least %g, such as 0.5%%, not '%s'",
                         option, least, text);
    return 0;
}

int tare_option_join(char **list, const char *more)
{
    char *joined;
    if (asprintf(&joined, "%s%s%s", *list ? *list : "", *list ? "," : "", more) < 0)
        return tare_fail(ENOMEM, "out of memory");
    free(*list);
    *list = joined;
    return 0;
}

static int refuse(int option, char **argv)
{
    /* Inside a cluster such as -xq, optind has not moved on yet. */
    char letter[] = {'-', (char)optopt, '\0'};
    const char *word = option == '?' && optopt > 0 && optopt < 128 ? letter : argv[optind - 1];
    if (option == ':')
        return tare_fail(EINVAL, "%s needs a value", word);
    return tare_fail(EINVAL, "unknown option %s; try 'tare %s --help'", word, argv[0]);
}

int tare_option_shared(struct tare_shared_options *shared, int option, char **argv)
{
    struct tare_output *output = &shared->output;
    switch (option) {
    case 'h':
        shared->help = true;
        return 0;
    case 'o':
        if (output->path_count == TARE_COUNT_OF(output->paths))
            return tare_fail(EINVAL, "-o can be given at most %zu times", output->path_count);
        output->paths[output->path_count++] = optarg;
        return 0;
    case TARE_OPTION_FORMAT:
        output->format_given = true;
        return tare_format_named(optarg, &output->format);
    case TARE_OPTION_COLOR:
        return parse_color(output, optarg);
    case TARE_OPTION_STRICT:
        output->strict = true;
        return 0;
    case TARE_OPTION_MAX_SIZE:
        return parse_size(optarg, &shared->import.max_bytes);
    case TARE_OPTION_TICK_CYCLES:
        return tare_option_integer("--tick-cycles", optarg, 1, INT32_MAX,
                                   &shared->import.tick_cycles);
    case TARE_OPTION_MAX_ROWS:
        return tare_option_integer("--max-rows", optarg, 1, INT32_MAX / 4,
                                   &shared->import.max_rows);
    case TARE_OPTION_LEVEL:
        return parse_level(optarg, &shared->import.level);
    case TARE_OPTION_SIMULATE:
        shared->simulation.simulate = true;
        return 0;
    case TARE_OPTION_FUNCTIONS:
        shared->simulation.functions = true;
        return 0;
    case TARE_OPTION_ICACHE:
        shared->simulation.icache = optarg;
        return 0;
    case TARE_OPTION_DCACHE:
        shared->simulation.dcache = optarg;
        return 0;
    case TARE_OPTION_LLCACHE:
        shared->simulation.llcache = optarg;
        return 0;
    default:
        return refuse(option, argv);
    }
}
