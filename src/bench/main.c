/* The main() of a benchmark program. */
#include "analysis/audit/audit.h"
#include "base/error.h"
#include "bench/conductor.h"
#include "bench/registry.h"
#include "bench/simulated.h"
#include "bench/worker.h"
#include "output/write.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { MOST_FILES = 8 };

struct request {
    struct tare_conductor_options options;
    const char *filter, *paths[MOST_FILES];
    size_t path_count;
    int64_t iterations;
    enum tare_format format;
    bool format_given, list, strict, verbose, help;
};

static const char usage[] =
    "Runs each group's variants in turn, and says how they differ from the first.\n\n"
    "  -d, --duration MS      time to spend on each variant (default 500)\n"
    "  -e, --events EVENTS    count these, as in tare stat; the first is the headline\n"
    "      --filter GLOB      run only these groups or benchmarks\n"
    "      --list             name the benchmarks, and run none\n"
    "      --same PCT         call a change within this much the same (default 1%)\n"
    "      --seed N           repeat the order and offsets of an earlier run\n"
    "      --iterations N     how many to count under tare stat --simulate (default 20)\n"
    "  -o, --export FILE      also write FILE; .json .csv .md .html or .gbench.json\n"
    "                         picks its format (may be repeated; - is stdout)\n"
    "      --format FORMAT    text, markdown, csv, json, html or gbench, which is Google\n"
    "                         Benchmark's JSON: of FILE, or without -o of what is printed\n"
    "  -v, --verbose          show all the tables and advice, not one screen\n"
    "      --strict           fail if there is a warning\n\n"
    "Two builds of this program are compared by: tare compare --bench OLD NEW\n";

static volatile sig_atomic_t interrupt;

static void note_interrupt(int number)
{
    interrupt = number;
}

static int interrupted(void)
{
    return interrupt;
}

static int take_integer(const char *option, int64_t least, int64_t *value)
{
    char *end;
    *value = strtoll(optarg, &end, 10);
    if (end == optarg || *end || *value < least || *value > INT32_MAX)
        return tare_fail(EINVAL, "%s takes a whole number from %d to %d, not '%s'", option,
                         (int)least, INT32_MAX, optarg);
    return 0;
}

static int take(struct request *request, int code, char **argv)
{
    struct tare_conductor_options *options = &request->options;
    static char events[2048];
    char *end;
    switch (code) {
    case 'd':
        return take_integer("-d", 1, &options->duration_ms);
    case 'S':
        return take_integer("--seed", 0, &options->seed);
    case 'I':
        return take_integer("--iterations", 1, &request->iterations);
    case 'e':
        if (strlen(events) + strlen(optarg) + 2 > sizeof events)
            return tare_fail(E2BIG, "the list of events is too long");
        stpcpy(stpcpy(strchr(events, '\0'), *events ? "," : ""), optarg);
        options->events = events;
        return 0;
    case 'P':
        options->same_percent = strtod(optarg, &end);
        if (end == optarg || end[*end == '%'] || !(options->same_percent >= 0) ||
            isinf(options->same_percent))
            return tare_fail(EINVAL, "--same takes a percentage such as 0.5%%, not '%s'", optarg);
        return 0;
    case 'o':
        if (request->path_count == MOST_FILES)
            return tare_fail(E2BIG, "-o can be given at most %d times", MOST_FILES);
        request->paths[request->path_count++] = optarg;
        return tare_write_check(optarg);
    case 'T':
        request->format_given = true;
        return tare_format_named(optarg, &request->format);
    case 'F':
        request->filter = optarg;
        return 0;
    case 'v':
        request->verbose = true;
        return 0;
    case 'L':
    case 'W':
    case 'h':
        *(code == 'L' ? &request->list : code == 'W' ? &request->strict : &request->help) = true;
        return 0;
    case ':':
        return tare_fail(EINVAL, "%s needs a value", argv[optind - 1]);
    default:
        return tare_fail(EINVAL, "unknown option %s; --help lists them",
                         optopt ? tare_label("-%c", optopt).text : argv[optind - 1]);
    }
}

static int parse(struct request *request, int argc, char **argv)
{
    static const struct option names[] = {{"duration", 1, NULL, 'd'},
                                          {"events", 1, NULL, 'e'},
                                          {"filter", 1, NULL, 'F'},
                                          {"list", 0, NULL, 'L'},
                                          {"same", 1, NULL, 'P'},
                                          {"seed", 1, NULL, 'S'},
                                          {"iterations", 1, NULL, 'I'},
                                          {"export", 1, NULL, 'o'},
                                          {"format", 1, NULL, 'T'},
                                          {"strict", 0, NULL, 'W'},
                                          {"verbose", 0, NULL, 'v'},
                                          {"help", 0, NULL, 'h'},
                                          {0}};
    for (int code; (code = getopt_long(argc, argv, ":d:e:o:vh", names, NULL)) != -1;)
        if (take(request, code, argv) < 0)
            return -EINVAL;
    if (optind < argc)
        return tare_fail(EINVAL, "'%s' is not an option; to choose benchmarks, use --filter",
                         argv[optind]);
    return request->help ? 0 : tare_benchmarks_choose(request->filter);
}

static void show_step(void *context, const char *text)
{
    (void)context;
    fprintf(stderr, "\r\033[K%.70s", text);
}

static int fail(void)
{
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, tare_last_error());
    return 2;
}

/* One output that fails must not cost the others. */
static int write_outputs(const struct request *request, const struct tare_profile *profile)
{
    int status = 0;
    bool stdout_taken = false;
    const char *brief = request->verbose ? NULL : "-v";
    for (size_t i = 0; i < request->path_count; i++) {
        const char *path = request->paths[i];
        struct tare_write_options options = {
            .format = request->format_given ? request->format : tare_format_of_path(path),
            .brief = brief};
        status = tare_write_file(profile, path, &options) < 0 ? fail() : status;
        stdout_taken |= tare_path_descriptor(path) == STDOUT_FILENO;
    }
    struct winsize size = {0};
    const char *plain = getenv("NO_COLOR");
    bool terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
    struct tare_write_options style = {.format =
                                           request->path_count ? TARE_FORMAT_TEXT : request->format,
                                       .color = terminal && !(plain && *plain),
                                       .width = size.ws_col,
                                       .brief = brief};
    return !stdout_taken && tare_write_stream(profile, stdout, &style) < 0 ? fail() : status;
}

static int conduct(struct request *request)
{
    struct tare_conductor_options *options = &request->options;
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    options->interrupted = interrupted;
    options->on_step = isatty(STDERR_FILENO) ? show_step : NULL;
    struct tare_profile *profile;
    int result = tare_conduct(options, &profile);
    if (options->on_step)
        show_step(NULL, "");
    int status = result < 0 ? fail() : write_outputs(request, profile);
    if (status == 0)
        status = tare_benchmarks_failed(profile) ||
                 (request->strict && tare_profile_has_warning(profile));
    tare_profile_free(profile);
    return interrupt ? 128 + interrupt : status;
}

int main(int argc, char **argv)
{
    struct tare_bench_program self = {.name = argv[0]};
    struct request request = {
        .options = {&self, 1, .duration_ms = -1, .seed = -1, .same_percent = TARE_SAME_PERCENT},
        .iterations = TARE_SIMULATED_ITERATIONS};
    if (parse(&request, argc, argv) < 0)
        return fail();
    if (request.help)
        return printf("Usage: %s [OPTIONS]\n\n%s", argv[0], usage) < 0;
    signal(SIGCHLD, SIG_DFL);
    const char *socket = getenv(TARE_WORKER_VARIABLE);
    if (socket) {
        int fd = (int)strtol(socket, NULL, 10);
        unsetenv(TARE_WORKER_VARIABLE);
        tare_worker_serve(fd);
    }
    for (size_t i = 0; request.list && tare_benchmark_at(i); i++)
        puts(tare_benchmark_at(i)->entry.name);
    if (request.list)
        return 0;
    if (!getenv("TARE_SIMULATE"))
        return conduct(&request);
    if (request.path_count || request.format_given || request.options.events) {
        tare_set_error("under --simulate, give -e, -o and --format to tare");
        return fail();
    }
    return tare_benchmarks_simulate(request.iterations) > 0;
}
