#include "cli/options.h"

#include "base/error.h"
#include "base/size.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 64, FIRST_WITHOUT_LETTER = 256 };

static const char output_help[] =
    "  -o, --export FILE      also write FILE; .json .csv .md .html or .trace.json\n"
    "                         picks its format (may be repeated; - is stdout)\n"
    "      --format FORMAT    text, markdown, csv, json, html, perfetto, gbench,\n"
    "                         callgrind or folded: of FILE, or else of the output\n"
    "  -v, --verbose          show all the tables, rows and advice, not one screen\n"
    "      --color WHEN       auto, always or never\n"
    "      --strict           fail if there is a warning\n";

static const char import_help[] =
    "      --max-size SIZE    refuse input larger than this, unpacked (default 1G)\n"
    "      --max-rows N       layers or records kept apart (default 10000)\n"
    "      --tick-cycles N    cycles in a tick of a firmware log\n"
    "      --level LEVEL      show device records by layer, record or engine\n"
    "      --columns LIST     read any table of layers: name=TITLE,time=TITLE:UNIT,...\n";

static const char simulation_help[] =
    "      --simulate         count on a simulator: no PMU needed, and runs repeat\n"
    "      --functions        with --simulate, count by function, caller, call path and line\n"
    "      --region FUNCTION  make a region of each call of it, with no rebuild; repeatable\n"
    "      --fixed-random     with --simulate, the same random bytes in every run: not for keys\n"
    "      --icache SIZE,WAYS,LINE   the simulated L1 instruction cache (32K,8,64)\n"
    "      --dcache SIZE,WAYS,LINE   the simulated L1 data cache (32K,8,64)\n"
    "      --llcache SIZE,WAYS,LINE  the simulated last-level cache (8M,16,64)\n";

static int take_format(const struct tare_option *option)
{
    struct tare_output *output = option->place;
    output->format_given = true;
    return tare_format_named(optarg, &output->format);
}

static int take_color(const struct tare_option *option)
{
    struct tare_output *output = option->place;
    if (!strcasecmp(optarg, "auto"))
        output->color = TARE_COLOR_AUTO;
    else if (!strcasecmp(optarg, "always") || !strcasecmp(optarg, "ansi")) /* as poop spells it */
        output->color = TARE_COLOR_ALWAYS;
    else if (!strcasecmp(optarg, "never"))
        output->color = TARE_COLOR_NEVER;
    else
        return tare_fail(EINVAL, "--color takes auto, always or never, not '%s'", optarg);
    return 0;
}

static int take_size(const struct tare_option *option)
{
    const char *end;
    double size = tare_size_parse(optarg, &end);
    if (*end || !(size >= 1 && size < 0x1p62))
        return tare_fail(EINVAL, "--max-size takes a size such as 500M or 4G, not '%s'", optarg);
    *(int64_t *)option->place = (int64_t)size;
    return 0;
}

static int take_level(const struct tare_option *option)
{
    static const char *const levels[] = {"layer", "record", "engine"};
    for (size_t i = 0; i < TARE_COUNT_OF(levels); i++) {
        if (strcasecmp(optarg, levels[i]) == 0) {
            *(const char **)option->place = levels[i];
            return 0;
        }
    }
    return tare_fail(EINVAL, "--level takes layer, record or engine, not '%s'", optarg);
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

static int join(char **list, const char *more)
{
    char *joined;
    if (asprintf(&joined, "%s%s%s", *list ? *list : "", *list ? "," : "", more) < 0)
        return tare_no_memory();
    free(*list);
    *list = joined;
    return 0;
}

static int take(const struct tare_option *option)
{
    char spelling[32] = {'-', option->letter};
    if (!option->letter)
        snprintf(spelling, sizeof spelling, "--%s", option->name);
    if (option->take)
        return option->take(option);
    if (option->list)
        return join(option->list, optarg);
    if (option->integer)
        return tare_option_integer(spelling, optarg, option->least, option->most, option->integer);
    if (option->percent)
        return tare_option_percent(spelling, optarg, 0, option->percent);
    if (option->once && *option->text)
        return tare_fail(EINVAL, "--%s can be given only once", option->name);
    if (option->count && *option->count == (size_t)option->most)
        return tare_fail(E2BIG, "%s can be given at most %zu times", spelling, *option->count);
    if (option->flag)
        *option->flag = true;
    else
        option->text[option->count ? (*option->count)++ : 0] = optarg;
    return 0;
}

/* The options in the two forms that getopt_long() wants, and by what it gives for each. */
struct parser {
    char letters[2 * MOST_OPTIONS];
    struct option names[MOST_OPTIONS];
    int name_count;
    const struct tare_option *by_code[FIRST_WITHOUT_LETTER + MOST_OPTIONS];
};

static void add_options(struct parser *parser, const struct tare_option *option)
{
    for (; option && (option->name || option->letter); option++) {
        bool has_value = !option->flag && !option->bare;
        int code = option->letter ?: FIRST_WITHOUT_LETTER + parser->name_count;
        parser->by_code[code] = option;
        if (option->name)
            parser->names[parser->name_count++] =
                (struct option){option->name, has_value, NULL, code};
        if (option->letter)
            memcpy(strchr(parser->letters, '\0'), (char[]){option->letter, ':'}, 1 + has_value);
    }
}

static int refuse(const struct parser *parser, char **argv, const char *hint)
{
    /* Inside a cluster such as -xq, optind has not moved on yet. A known letter is refused only
     * for a value given to its long form. */
    char letter[] = {'-', (char)optopt, '\0'};
    bool is_letter = optopt > 0 && optopt < 128 && !parser->by_code[optopt];
    const char *word = is_letter ? letter : argv[optind - 1];
    if (strncmp(word, "--export-", strlen("--export-")) == 0) /* as hyperfine spells it */
        return tare_fail(EINVAL, "for %s, use -o FILE: its extension picks the format", word);
    return tare_fail(EINVAL, "unknown option %s; 'tare %s --help' lists them%s%s", word, argv[0],
                     hint ? "\n" : "", hint ?: "");
}

/* Said before the run, which may be long. */
static int refuse_graph_formats(const struct tare_output *output)
{
    for (size_t i = 0; i < (output->format_given ? 1 : output->path_count); i++) {
        enum tare_format format =
            output->format_given ? output->format : tare_format_of_path(output->paths[i]);
        if (format == TARE_FORMAT_CALLGRIND || format == TARE_FORMAT_FOLDED)
            return tare_fail(EINVAL,
                             "the callgrind and folded formats need --simulate --functions");
    }
    return 0;
}

int tare_options_parse(const struct tare_syntax *syntax, int argc, char **argv)
{
    bool help = false;
    struct tare_output *output = &syntax->shared->output;
    struct tare_import_options *import = &syntax->shared->import;
    struct tare_simulation_options *simulation = &syntax->shared->simulation;
    const struct tare_option for_all[] = {{"help", 'h', .flag = &help},
                                          {"format", .take = take_format, .place = output},
                                          {"export", 'o', .text = output->paths,
                                           .count = &output->path_count,
                                           .most = TARE_COUNT_OF(output->paths)},
                                          {"color", .take = take_color, .place = output},
                                          {"verbose", 'v', .flag = &output->verbose},
                                          {"strict", .flag = &output->strict},
                                          {0}};
    const struct tare_option for_import[] = {
        {"max-size", .take = take_size, .place = &import->max_bytes},
        {"max-rows", .integer = &import->max_rows, .least = 1, .most = INT32_MAX / 4},
        {"tick-cycles", .integer = &import->tick_cycles, .least = 1, .most = INT32_MAX},
        {"level", .take = take_level, .place = &import->level},
        {"columns", .text = &import->columns},
        {0}};
    const struct tare_option for_simulation[] = {
        {"simulate", .flag = &simulation->simulate},
        {"functions", .flag = &simulation->functions},
        {"icache", .text = &simulation->icache},
        {"dcache", .text = &simulation->dcache},
        {"llcache", .text = &simulation->llcache},
        {"fixed-random", .flag = &simulation->fixed_random},
        {"region", .text = simulation->regions, .count = &simulation->region_count,
         .most = TARE_COUNT_OF(simulation->regions)},
        {0}};
    struct parser parser = {0};
    snprintf(parser.letters, sizeof parser.letters, "%s", syntax->runs_operands ? "+:" : ":");
    add_options(&parser, syntax->options);
    add_options(&parser, for_all);
    add_options(&parser, syntax->imports ? for_import : NULL);
    add_options(&parser, syntax->simulates ? for_simulation : NULL);

    while (!help) {
        int code = getopt_long(argc, argv, parser.letters, parser.names, NULL);
        if (code == -1)
            return syntax->simulates && !simulation->functions ? refuse_graph_formats(output) : 0;
        if (code == '?')
            return refuse(&parser, argv, syntax->hint);
        if (code == ':')
            return tare_fail(EINVAL, "%s needs a value", argv[optind - 1]);
        if (take(parser.by_code[code]) < 0)
            return -EINVAL;
    }
    printf("%s%s%s%s%s", syntax->usage, syntax->simulates ? simulation_help : "",
           syntax->output_help ?: output_help, syntax->imports ? import_help : "",
           syntax->examples);
    exit(0);
}
