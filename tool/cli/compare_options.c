#include "cli/compare.h"

#include "base/error.h"
#include "cli/percent.h"

#include <errno.h>
#include <string.h>

enum {
    OPTION_SEED = TARE_OPTION_OWN,
    OPTION_SAME,
    OPTION_LAYOUTS,
    OPTION_BUILD,
    OPTION_INPUT,
    OPTION_OUTPUT
};

#define QUOTING_HINT "A command and its arguments go in one pair of quotes: tare compare 'ls -l'"

void tare_compare_print_help(void)
{
    printf("Usage: tare compare [OPTIONS] 'COMMAND' ['COMMAND'...]\n\n"
           "Runs the commands side by side in random order, and says how each one and its\n"
           "regions differ from the first: more, less, same or unresolved.\n\n"
           "  -e, --events EVENTS    count these beside time and memory; the first is the\n"
           "                         headline\n"
           "  -d, --duration MS      time to spend on each command (default 5000)\n"
           "  -r, --runs N           run each command N times instead\n"
           "  -w, --warmup N         runs to discard first (default 1)\n"
           "  -f, --allow-failures   go on when a command fails, and mark those runs\n"
           "      --seed N           repeat the order and offsets of an earlier comparison\n"
           "      --same PCT         call a change within this much the same (default 1%%)\n"
           "  -n, --command-name NAME\n"
           "                         name the next command (may be repeated)\n"
           "  -L, --parameter-list VAR VALUES\n"
           "                         put each of the comma-separated VALUES for {VAR}\n"
           "  -S, --shell SHELL      run commands through SHELL -c (default: none)\n"
           "  -s, --setup CMD        run CMD before all runs\n"
           "  -p, --prepare CMD      run CMD before every run (once, or for each command)\n"
           "  -c, --cleanup CMD      run CMD after all runs\n"
           "      --input WHERE      the commands' stdin: null (default) or a file\n"
           "      --output WHERE     their stdout: null (default), pipe, inherit or a file\n"
           "      --layouts N        take each of N builds as one sample\n"
           "      --build CMD        makes one of them; {seed} is 1 to N, here and in the\n"
           "                         commands\n"
           "%s%s\n"
           "Examples:\n"
           "  tare compare './old input' './new input'\n"
           "  tare compare -d 2000 -L level 1,6,9 'gzip -{level} -c notes.txt'\n"
           "  tare compare --simulate --functions ./old ./new\n"
           "  tare compare --layouts 12 --build 'make SEED={seed}' ./old-{seed} ./new-{seed}\n",
           tare_simulation_help, tare_output_help);
}

static int add_text(struct tare_texts *texts, const char *text, const char *what)
{
    if (texts->count == TARE_MOST_COMMANDS)
        return tare_fail(E2BIG, "there can be at most %d %s", TARE_MOST_COMMANDS, what);
    texts->items[texts->count++] = text;
    return 0;
}

static int add_parameter(struct tare_compare_options *options, int argc, char **argv)
{
    if (optind == argc)
        return tare_fail(EINVAL, "-L takes a name and its values, as in -L threads 1,2,4");
    if (options->parameter_count == TARE_MOST_PARAMETERS)
        return tare_fail(E2BIG, "-L can be given at most %d times", TARE_MOST_PARAMETERS);
    for (int i = 0; i < options->parameter_count; i++)
        if (strcmp(options->parameters[i].name, optarg) == 0)
            return tare_fail(EINVAL, "-L %s is given twice", optarg);
    options->parameters[options->parameter_count].name = optarg;
    options->parameters[options->parameter_count++].values = argv[optind++];
    return 0;
}

static int set_once(const char **place, const char *option)
{
    if (*place)
        return tare_fail(EINVAL, "%s can be given only once", option);
    *place = optarg;
    return 0;
}

static int refuse_option(int option, char **argv)
{
    const char *word = argv[optind - 1];
    if (option == '?' && optopt == 0 && strncmp(word, "--export-", strlen("--export-")) == 0)
        return tare_fail(EINVAL, "for %s, use -o FILE: .json, .csv, .md or .html picks the format",
                         word);
    int result = tare_option_refuse(option, argv);
    return option == '?' ? tare_fail(-result, "%s\n%s", tare_last_error(), QUOTING_HINT) : result;
}

static int take_shared_option(struct tare_compare_options *options, int option, char **argv)
{
    int taken = tare_simulation_option(&options->simulation, option, optarg);
    if (taken == 0)
        taken = tare_output_option(&options->output, option, optarg);
    return taken ? taken : refuse_option(option, argv);
}

static int take_option(struct tare_compare_options *options, int option, int argc, char **argv)
{
    switch (option) {
    case 'e':
        return add_text(&options->events, optarg, "uses of -e");
    case 'd':
        return tare_option_integer("-d", optarg, 1, INT32_MAX, &options->duration_ms);
    case 'r':
        return tare_option_integer("-r", optarg, 1, INT32_MAX, &options->runs);
    case 'w':
        return tare_option_integer("-w", optarg, 0, INT32_MAX, &options->warmup);
    case 'f':
    case 'i':
        options->allow_failures = true;
        return 0;
    case 'h':
        options->help = true;
        return 0;
    case 'n':
        return add_text(&options->names, optarg, "names");
    case 'L':
        return add_parameter(options, argc, argv);
    case 'N':
    case 'S':
        options->shell = option == 'S' ? optarg : NULL;
        return 0;
    case 's':
        return set_once(&options->setup, "--setup");
    case 'p':
        return add_text(&options->prepares, optarg, "uses of --prepare");
    case 'c':
        return set_once(&options->cleanup, "--cleanup");
    case OPTION_SEED:
        return tare_option_integer("--seed", optarg, 0, INT64_MAX, &options->seed);
    case OPTION_SAME:
        return tare_option_percent("--same", optarg, 0, &options->same_percent);
    case OPTION_LAYOUTS:
        return tare_option_integer("--layouts", optarg, 2, TARE_MOST_LAYOUTS, &options->layouts);
    case OPTION_BUILD:
        return set_once(&options->build, "--build");
    case OPTION_INPUT:
        return set_once(&options->input, "--input");
    case OPTION_OUTPUT:
        return set_once(&options->command_output, "--output");
    default:
        return take_shared_option(options, option, argv);
    }
}

static int check_layouts(const struct tare_compare_options *options)
{
    if ((options->layouts > 0) != (options->build != NULL))
        return tare_fail(EINVAL, "--layouts N and --build CMD go together");
    if (!options->build)
        return 0;
    if (!strstr(options->build, "{seed}"))
        return tare_fail(EINVAL, "--build needs {seed}, or every layout would be the same");
    for (int i = 0; i < options->parameter_count; i++)
        if (strcmp(options->parameters[i].name, "seed") == 0)
            return tare_fail(EINVAL, "--layouts sets {seed}; give -L another name");
    for (int i = 0; i < options->commands.count; i++)
        if (strstr(options->commands.items[i], "{seed}"))
            return 0;
    return tare_fail(EINVAL, "with --layouts, each build needs a file of its own: put {seed} in "
                             "the commands too, as in ./app-{seed}");
}

int tare_compare_parse(struct tare_compare_options *options, int argc, char **argv)
{
    static const struct option known[] = {{"events", required_argument, NULL, 'e'},
                                          {"duration", required_argument, NULL, 'd'},
                                          {"runs", required_argument, NULL, 'r'},
                                          {"warmup", required_argument, NULL, 'w'},
                                          {"allow-failures", no_argument, NULL, 'f'},
                                          {"ignore-failure", no_argument, NULL, 'i'},
                                          {"command-name", required_argument, NULL, 'n'},
                                          {"parameter-list", required_argument, NULL, 'L'},
                                          {"shell", required_argument, NULL, 'S'},
                                          {"setup", required_argument, NULL, 's'},
                                          {"prepare", required_argument, NULL, 'p'},
                                          {"cleanup", required_argument, NULL, 'c'},
                                          {"seed", required_argument, NULL, OPTION_SEED},
                                          {"same", required_argument, NULL, OPTION_SAME},
                                          {"layouts", required_argument, NULL, OPTION_LAYOUTS},
                                          {"build", required_argument, NULL, OPTION_BUILD},
                                          {"input", required_argument, NULL, OPTION_INPUT},
                                          {"output", required_argument, NULL, OPTION_OUTPUT},
                                          {"help", no_argument, NULL, 'h'},
                                          TARE_SIMULATION_OPTIONS,
                                          TARE_OUTPUT_OPTIONS,
                                          {0}};
    options->duration_ms = options->runs = options->warmup = options->seed = options->layouts = -1;
    options->same_percent = TARE_SAME_PERCENT;
    for (int option;
         (option = getopt_long(argc, argv, ":e:d:r:w:fin:L:S:Ns:p:c:o:h", known, NULL)) != -1;)
        if (take_option(options, option, argc, argv) < 0)
            return -EINVAL;
    if (options->help)
        return 0;
    for (int i = optind; i < argc; i++) {
        if (argv[i][0] == '-')
            return tare_fail(EINVAL, "'%s' is not a command\n%s", argv[i], QUOTING_HINT);
        if (add_text(&options->commands, argv[i], "commands") < 0)
            return -E2BIG;
    }
    if (options->commands.count == 0)
        return tare_fail(EINVAL, "compare needs a command; see 'tare compare --help'");
    int result = check_layouts(options);
    return result < 0 ? result : tare_output_check(&options->output);
}
