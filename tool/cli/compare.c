#include "base/error.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "experiment/schedule.h"

#include <stdlib.h>
#include <string.h>

#define QUOTING_HINT "A command and its arguments go in one pair of quotes: tare compare 'ls -l'"

struct request {
    struct tare_shared_options shared;
    struct tare_schedule_options schedule;
    char *events, **argv;
};

static const char usage[] =
    "Usage: tare compare [OPTIONS] 'COMMAND' ['COMMAND'...]\n\n"
    "Runs the commands side by side in random order, and says how each one and its\n"
    "regions differ from the first: more, less, same or unresolved.\n\n"
    "  -e, --events EVENTS    count these beside time and memory; the first is the\n"
    "                         headline\n"
    "  -d, --duration MS      time to spend on each command (default 5000)\n"
    "  -r, --runs N           run each command N times instead\n"
    "  -w, --warmup N         runs to discard first (default 1)\n"
    "  -f, --allow-failures   go on when a command fails, and mark those runs\n"
    "      --seed N           repeat the order and offsets of an earlier comparison\n"
    "      --same PCT         call a change within this much the same (default 1%)\n"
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
    "                         commands\n";

static const char examples[] =
    "\nExamples:\n"
    "  tare compare './old input' './new input'\n"
    "  tare compare -d 2000 -L level 1,6,9 'gzip -{level} -c notes.txt'\n"
    "  tare compare --simulate --functions ./old ./new\n"
    "  tare compare --layouts 12 --build 'make SEED={seed}' ./old-{seed} ./new-{seed}\n";

static int add_text(struct tare_texts *texts, const char *text, const char *what)
{
    if (texts->count == TARE_MOST_COMMANDS)
        return tare_fail(E2BIG, "there can be at most %d %s", TARE_MOST_COMMANDS, what);
    texts->items[texts->count++] = text;
    return 0;
}

static int add_name(const struct tare_option *option)
{
    return add_text(option->place, optarg, "names");
}

static int add_prepare(const struct tare_option *option)
{
    return add_text(option->place, optarg, "uses of --prepare");
}

static int add_parameter(const struct tare_option *option)
{
    struct request *request = option->place;
    struct tare_contender_options *options = &request->schedule.contenders;
    if (!request->argv[optind])
        return tare_fail(EINVAL, "-L takes a name and its values, as in -L threads 1,2,4");
    if (options->parameter_count == TARE_MOST_PARAMETERS)
        return tare_fail(E2BIG, "-L can be given at most %d times", TARE_MOST_PARAMETERS);
    for (int i = 0; i < options->parameter_count; i++)
        if (strcmp(options->parameters[i].name, optarg) == 0)
            return tare_fail(EINVAL, "-L %s is given twice", optarg);
    options->parameters[options->parameter_count].name = optarg;
    options->parameters[options->parameter_count++].values = request->argv[optind++];
    return 0;
}

static int check_layouts(const struct tare_contender_options *options)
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

static int parse(struct request *request, int argc, char **argv)
{
    struct tare_schedule_options *schedule = &request->schedule;
    struct tare_contender_options *contenders = &schedule->contenders;
    const struct tare_option options[] = {
        {"events", 'e', .list = &request->events},
        {"duration", 'd', .integer = &schedule->duration_ms, .least = 1, .most = INT32_MAX},
        {"runs", 'r', .integer = &schedule->runs, .least = 1, .most = INT32_MAX},
        {"warmup", 'w', .integer = &schedule->warmup, .most = INT32_MAX},
        {"allow-failures", 'f', .flag = &schedule->allow_failures},
        {"ignore-failure", 'i', .flag = &schedule->allow_failures},
        {"command-name", 'n', .take = add_name, .place = &contenders->names},
        {"parameter-list", 'L', .take = add_parameter, .place = request},
        {"shell", 'S', .text = &contenders->shell},
        {NULL, 'N', .text = &contenders->shell, .bare = true}, /* back to none */
        {"setup", 's', .text = &contenders->setup, .once = true},
        {"prepare", 'p', .take = add_prepare, .place = &contenders->prepares},
        {"cleanup", 'c', .text = &contenders->cleanup, .once = true},
        {"seed", .integer = &schedule->seed, .most = INT64_MAX},
        {"same", .percent = &schedule->same_percent},
        {"layouts", .integer = &contenders->layouts, .least = 2, .most = TARE_MOST_LAYOUTS},
        {"build", .text = &contenders->build, .once = true},
        {"input", .text = &schedule->input, .once = true},
        {"output", .text = &schedule->output, .once = true},
        {0}};
    struct tare_syntax syntax = {
        usage, examples, options, &request->shared, .simulates = true, .hint = QUOTING_HINT};
    if (tare_options_parse(&syntax, argc, argv) < 0)
        return -EINVAL;
    for (int i = optind; i < argc; i++) {
        if (argv[i][0] == '-')
            return tare_fail(EINVAL, "'%s' is not a command\n%s", argv[i], QUOTING_HINT);
        if (add_text(&contenders->commands, argv[i], "commands") < 0)
            return -E2BIG;
    }
    if (contenders->commands.count == 0)
        return tare_fail(EINVAL, "compare needs a command; see 'tare compare --help'");
    int result = check_layouts(contenders);
    return result < 0 ? result : tare_output_check(&request->shared.output);
}

static void show_failure(void *progress, const struct tare_streams *streams)
{
    tare_progress_clear(progress);
    tare_cli_fail(1);
    struct tare_stderr_tail tail = tare_streams_errors(streams);
    if (tail.empty)
        return;
    fputs(tail.cut ? "The end of its stderr:\n" : "Its stderr:\n", stderr);
    tare_cli_print_lines("  ", tail.text);
}

static int run(struct tare_schedule *schedule, const struct tare_output *output,
               struct tare_progress *progress)
{
    struct tare_profile *profile = NULL;
    int result = tare_schedule_run(schedule, &profile), interrupt = tare_interrupted();
    tare_progress_clear(progress);
    int status = result == TARE_COMMAND_FAILED ? 1 : tare_cli_conclude(output, profile, result);
    tare_profile_free(profile);
    result = tare_schedule_clean_up(schedule);
    tare_progress_clear(progress);
    if (result < 0 && result != TARE_COMMAND_FAILED)
        tare_cli_fail(1);
    if (interrupt)
        return 128 + interrupt;
    return status ? status : result < 0;
}

static int compare(struct request *request)
{
    const struct tare_output *output = &request->shared.output;
    struct tare_schedule_options options = request->schedule;
    struct tare_progress progress = tare_progress_start(tare_output_style(output, stderr).width);
    if (options.output && strcmp(options.output, "inherit") == 0)
        progress.enabled = false;
    options.simulation = request->shared.simulation;
    options.events = request->events;
    options.on_step = tare_progress_say;
    options.on_round = tare_progress_show;
    options.on_failure = show_failure;
    options.context = &progress;
    struct tare_schedule *schedule;
    int status = tare_schedule_open(&schedule, &options) < 0 ? tare_cli_fail(2)
                                                             : run(schedule, output, &progress);
    tare_schedule_close(schedule);
    return status;
}

int tare_cli_compare(int argc, char **argv)
{
    struct request request = {.argv = argv,
                              .schedule = {.duration_ms = -1,
                                           .runs = -1,
                                           .warmup = -1,
                                           .seed = -1,
                                           .same_percent = TARE_SAME_PERCENT}};
    int status = parse(&request, argc, argv) < 0 ? tare_cli_fail(2) : compare(&request);
    free(request.events);
    return status;
}
