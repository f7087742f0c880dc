#include "base/ascii.h"
#include "base/error.h"
#include "bench/conductor.h"
#include "cli/commands.h"
#include "cli/gates.h"
#include "cli/progress.h"
#include "experiment/schedule.h"
#include "linux/events/cpu.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define QUOTING_HINT "A command and its arguments go in one pair of quotes: tare compare 'ls -l'"

struct request {
    struct tare_shared_options shared;
    struct tare_schedule_options schedule;
    struct tare_gate_room gates;
    char *events, *metrics, **argv;
    struct {
        const char *least, *most, *step;
        int place; /* among the parameters */
        char *values;
    } scan;
    bool shows_output;
};

static const char usage[] =
    "Usage: tare compare [OPTIONS] 'COMMAND' ['COMMAND'...]\n\n"
    "Runs the commands side by side in random order, and says how each one and its\n"
    "regions differ from the first: more, less, same or unresolved.\n\n"
    "  -e, --events EVENTS    count these beside time and memory; the first is the\n"
    "                         headline\n"
    "  -M, --metrics METRICS  sets, metrics or NAME=FORMULA; counts what they need\n"
    "  -d, --duration MS      time to spend on each command (default 5000)\n"
    "  -r, --runs N           run each command N times instead\n"
    "  -m, --min-runs N       run each at least N times (default 10)\n"
    "      --max-runs N       and at most N times\n"
    "  -w, --warmup N         runs to discard first (default 1)\n"
    "  -f, --allow-failures   go on when a command fails, and mark those runs\n"
    "      --seed N           repeat the order and offsets of an earlier comparison\n"
    "      --same PCT         call a change within this much the same (default 1%)\n"
    "  -n, --command-name NAME\n"
    "                         name the next command (may be repeated)\n"
    "  -L, --parameter-list VAR VALUES\n"
    "                         put each of the comma-separated VALUES for {VAR}\n"
    "  -P, --parameter-scan VAR MIN MAX\n"
    "                         the same for the numbers from MIN to MAX\n"
    "  -D, --parameter-step-size STEP\n"
    "                         between those numbers (default 1)\n"
    "      --reference CMD    compare every command with this one\n"
    "  -S, --shell SHELL      run commands through SHELL -c (default: none)\n"
    "  -s, --setup CMD        run CMD before all runs\n"
    "  -p, --prepare CMD      run CMD before every run (once, or for each command)\n"
    "  -C, --conclude CMD     run CMD after every run (likewise)\n"
    "  -c, --cleanup CMD      run CMD after all runs\n"
    "      --input WHERE      the commands' stdin: null (default) or a file\n"
    "      --output WHERE     their stdout: null (default), pipe, inherit or a file\n"
    "      --show-output      the same as --output inherit\n"
    "      --pin CPUS         run the commands on these CPUs, such as 2 or 0-3\n"
    "  -u, --time-unit UNIT   show times in ns, us, ms or s\n"
    "      --bench            the commands are builds of a tare/bench.h program: pair\n"
    "                         their benchmarks, for -d each (default 500)\n"
    "      --revs A,B         run in a temporary worktree of each git revision; . is a\n"
    "                         copy of the working tree\n"
    "      --layouts N        take each of N builds as one sample; {seed} is 1 to N, in\n"
    "                         --build and in the commands\n"
    "      --build CMD        builds a revision or a layout\n"
    "      --fail-above COUNTER[.FIGURE]=PCT\n"
    "                         exit 1 unless COUNTER is known to have risen by at most\n"
    "                         PCT percent (may be repeated)\n"
    "      --gate-scope NAME  gate these scopes, as in tare diff\n";

static const char examples[] =
    "\nExamples:\n"
    "  tare compare './old input' './new input'\n"
    "  tare compare -d 2000 -L level 1,6,9 'gzip -{level} -c notes.txt'\n"
    "  tare compare --bench ./old-bench ./new-bench\n"
    "  tare compare --revs main,. --build make --simulate --fail-above instructions=1% ./app\n"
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

static int add_conclude(const struct tare_option *option)
{
    return add_text(option->place, optarg, "uses of --conclude");
}

static int take_time_unit(const struct tare_option *option)
{
    static const char *const names[][3] = {{"ns", "ns", "nanosecond"},
                                           {"µs", "us", "microsecond"},
                                           {"ms", "ms", "millisecond"},
                                           {"s", "s", "second"}};
    for (size_t i = 0; i < 3 * TARE_COUNT_OF(names); i++) {
        if (strcasecmp(optarg, names[i / 3][i % 3]) == 0) {
            *(const char **)option->place = names[i / 3][0];
            return 0;
        }
    }
    return tare_fail(EINVAL, "-u takes ns, us, ms or s, not '%s'", optarg);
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

static int add_scan(const struct tare_option *option)
{
    struct request *request = option->place;
    if (request->scan.least)
        return tare_fail(EINVAL, "-P can be given only once; use -L for other parameters");
    if (!request->argv[optind] || !request->argv[optind + 1])
        return tare_fail(EINVAL, "-P takes a name and two numbers, as in -P threads 1 8");
    request->scan.place = request->schedule.contenders.parameter_count;
    request->scan.least = request->argv[optind];
    int result = add_parameter(option);
    request->scan.most = request->argv[optind++];
    return result;
}

/* As in hyperfine, the first is as typed, and the rest have the decimals of it or of the step. */
static int list_scan(struct request *request)
{
    const char *texts[] = {request->scan.least, request->scan.most, request->scan.step ?: "1"};
    if (!texts[0])
        return request->scan.step ? tare_fail(EINVAL, "-D needs -P") : 0;
    double numbers[3];
    int decimals = 0;
    for (int i = 0; i < 3; i++) {
        char *end;
        numbers[i] = strtod(texts[i], &end);
        if (end == texts[i] || texts[i][strspn(texts[i], "-.0123456789")] || *end ||
            fabs(numbers[i]) > 1e15 || strlen(texts[i]) > 17)
            return tare_fail(EINVAL, "-P and -D take plain numbers of up to 15 digits, not '%s'",
                             texts[i]);
        const char *point = strchr(texts[i], '.');
        decimals = point && i != 1 ? (int)fmax(decimals, (double)strlen(point + 1)) : decimals;
    }
    double steps = floor((numbers[1] - numbers[0]) / numbers[2] + 1e-9);
    if (!(numbers[2] > 0 && steps >= 0))
        return tare_fail(EINVAL, "-P needs MIN at most MAX, and a step above 0");
    if (steps >= TARE_MOST_COMMANDS)
        return tare_fail(E2BIG, "-P gives more than %d values; raise -D", TARE_MOST_COMMANDS);
    char *end = request->scan.values =
        calloc((size_t)steps + 1, sizeof(struct tare_number){0}.text);
    end = end ? stpcpy(end, texts[0]) : NULL;
    for (int i = 1; end && i <= steps; i++) {
        double value = numbers[0] + i * numbers[2];
        /* Rounding must not leave a minus on zero. */
        end = stpcpy(
            end, tare_number_printf(",%.*f", decimals, fabs(value) < numbers[2] * 1e-9 ? 0 : value)
                     .text);
    }
    request->schedule.contenders.parameters[request->scan.place].values = request->scan.values;
    return end ? 0 : tare_no_memory();
}

/* What is about runs, of which benchmarks have none. */
static const char *option_for_runs(const struct tare_schedule_options *options)
{
    const struct tare_contender_options *contenders = &options->contenders;
    if (options->runs > 0 || options->least_runs > 0 || options->most_runs > 0 ||
        options->warmup >= 0)
        return "a number of runs";
    if (contenders->prepares.count || contenders->concludes.count)
        return "a hook for each run";
    return contenders->layouts ? "--layouts" : options->allow_failures ? "-f" : NULL;
}

static int check_runs(const struct request *request)
{
    const struct tare_schedule_options *options = &request->schedule;
    const struct tare_simulation_options *simulation = &request->shared.simulation;
    if (options->runs > 0 && (options->least_runs > 0 || options->most_runs > 0))
        return tare_fail(EINVAL, "give -r, or --min-runs and --max-runs, not both");
    if (options->most_runs > 0 && options->least_runs > options->most_runs)
        return tare_fail(EINVAL, "--min-runs is above --max-runs");
    if (!options->benchmarks || simulation->simulate)
        return 0;
    if (tare_option_that_needs_simulation(simulation))
        return tare_fail(EINVAL, "with --bench, %s needs --simulate",
                         tare_option_that_needs_simulation(simulation));
    return option_for_runs(options)
               ? tare_fail(EINVAL, "%s has no use with --bench, which runs batches for -d",
                           option_for_runs(options))
               : 0;
}

static int check_layouts(const struct tare_contender_options *options, bool has_revisions)
{
    if (options->layouts ? !options->build : options->build && !has_revisions)
        return tare_fail(EINVAL, "--layouts N and --build CMD go together, or --revs and --build");
    if (!options->layouts)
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
        {"min-runs", 'm', .integer = &schedule->least_runs, .least = 1, .most = INT32_MAX},
        {"max-runs", .integer = &schedule->most_runs, .least = 1, .most = INT32_MAX},
        {"metrics", 'M', .list = &request->metrics},
        {"warmup", 'w', .integer = &schedule->warmup, .most = INT32_MAX},
        {"allow-failures", 'f', .flag = &schedule->allow_failures},
        {"ignore-failure", 'i', .flag = &schedule->allow_failures},
        {"command-name", 'n', .take = add_name, .place = &contenders->names},
        {"parameter-list", 'L', .take = add_parameter, .place = request},
        {"parameter-scan", 'P', .take = add_scan, .place = request},
        {"parameter-step-size", 'D', .text = &request->scan.step, .once = true},
        {"reference", .text = &contenders->reference, .once = true},
        {"shell", 'S', .text = &contenders->shell},
        {NULL, 'N', .text = &contenders->shell, .bare = true}, /* back to none */
        {"setup", 's', .text = &contenders->setup, .once = true},
        {"prepare", 'p', .take = add_prepare, .place = &contenders->prepares},
        {"conclude", 'C', .take = add_conclude, .place = &contenders->concludes},
        {"cleanup", 'c', .text = &contenders->cleanup, .once = true},
        {"seed", .integer = &schedule->seed, .most = INT64_MAX},
        {"same", .percent = &schedule->same_percent},
        {"layouts", .integer = &contenders->layouts, .least = 2, .most = TARE_MOST_LAYOUTS},
        {"build", .text = &contenders->build, .once = true},
        {"input", .text = &schedule->input, .once = true},
        {"output", .text = &schedule->output, .once = true},
        {"show-output", .flag = &request->shows_output},
        {"pin", .text = &schedule->pin, .once = true},
        {"time-unit", 'u', .take = take_time_unit, .place = &schedule->time_unit},
        {"bench", .flag = &schedule->benchmarks},
        {"revs", .text = &schedule->revisions, .once = true},
        {"fail-above", .take = tare_take_gate, .place = &request->gates},
        {"gate-scope", .take = tare_take_gate_scope, .place = &request->gates},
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
    if (request->shows_output && schedule->output)
        return tare_fail(EINVAL, "give --show-output or --output, not both");
    if (request->metrics && !request->metrics[strspn(request->metrics, "0123456789")])
        return tare_fail(EINVAL, "-M takes metrics; for at most %s runs, use --max-runs",
                         request->metrics);
    schedule->output = request->shows_output ? "inherit" : schedule->output;
    /* What fails a gate is not called the same. */
    for (size_t i = 0; i < schedule->gates.gate_count; i++)
        if (schedule->gates.gates[i].percent >= 0)
            schedule->same_percent = fmin(schedule->same_percent, schedule->gates.gates[i].percent);
    return list_scan(request)
               ?: check_runs(request)
               ?: check_layouts(contenders, schedule->revisions)
               ?: tare_gates_check(&schedule->gates) ?: tare_output_check(&request->shared.output);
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
    if (result == 0 && status < 2 &&
        (!tare_gates_passed(profile) || tare_benchmarks_failed(profile)))
        status = 1;
    tare_profile_free(profile);
    result = tare_schedule_clean_up(schedule);
    tare_progress_clear(progress);
    if (result < 0 && result != TARE_COMMAND_FAILED)
        tare_cli_fail(1);
    if (interrupt)
        return 128 + interrupt;
    return status ? status : result < 0;
}

static bool is_in_name(char c)
{
    return c && (isalnum((unsigned char)c) || strchr("-_.=", c));
}

/* cpu-time is in every report, but is no event that a formula could ask for. */
static int parse_metrics(struct tare_metrics **metrics, const char *text)
{
    static const char name[] = "cpu-time", sum[] = "(user-time + system-time)";
    char *spelled = calloc(strlen(text) + 1, sizeof sum / strlen(name) + 1), *end = spelled;
    if (!spelled)
        return tare_no_memory();
    for (const char *at = text; *at;) {
        bool is_name = at > text && (at[-1] == '=' || !is_in_name(at[-1])) &&
                       tare_starts_with(at, name) && !is_in_name(at[strlen(name)]);
        end = is_name ? stpcpy(end, sum) : mempcpy(end, at, 1);
        at += is_name ? strlen(name) : 1;
    }
    int result = tare_metrics_parse(metrics, spelled);
    free(spelled);
    return result;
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
    struct tare_schedule *schedule = NULL;
    struct tare_metrics *metrics = NULL;
    int result = request->metrics ? parse_metrics(&metrics, request->metrics) : 0;
    options.metrics = metrics;
    result = result ?: tare_schedule_open(&schedule, &options);
    int status = result < 0 ? tare_cli_fail(2) : run(schedule, output, &progress);
    tare_schedule_close(schedule);
    tare_metrics_free(metrics);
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
    request.gates.options = &request.schedule.gates;
    int status = parse(&request, argc, argv) < 0 ? tare_cli_fail(2) : compare(&request);
    free(request.events);
    free(request.metrics);
    free(request.scan.values);
    return status;
}
