#include "cli/stat.h"

#include "analysis/audit/audit.h"
#include "base/error.h"
#include "cli/commands.h"
#include "linux/events/cpu.h"
#include "linux/events/event.h"
#include "model/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ALL_USER = TARE_OPTION_OWN, ALL_KERNEL, PIN, OBSERVER, PER_THREAD };

static const struct option long_options[] = {
    {"event", required_argument, NULL, 'e'},
    {"metrics", required_argument, NULL, 'M'},
    {"repeat", required_argument, NULL, 'r'},
    {"all-user", no_argument, NULL, ALL_USER},
    {"all-kernel", no_argument, NULL, ALL_KERNEL},
    {"pin", required_argument, NULL, PIN},
    {"observer", no_argument, NULL, OBSERVER},
    {"pid", required_argument, NULL, 'p'},
    {"tid", required_argument, NULL, 't'},
    {"cpu", required_argument, NULL, 'C'},
    {"all-cpus", no_argument, NULL, 'a'},
    {"per-thread", no_argument, NULL, PER_THREAD},
    {"interval-print", required_argument, NULL, 'I'},
    {"field-separator", required_argument, NULL, 'x'},
    {"help", no_argument, NULL, 'h'},
    TARE_OUTPUT_OPTIONS,
    TARE_SIMULATION_OPTIONS,
    {0},
};

static void print_help(void)
{
    printf("Usage: tare stat [OPTIONS] [--] COMMAND [ARGUMENTS]\n"
           "       tare stat [OPTIONS] -p PID | -t TID | -C CPUS | -a [-- COMMAND]\n\n"
           "Counts a command from exec to exit, with its threads, children and regions; or\n"
           "a running process, thread or CPU, until COMMAND ends or Ctrl-C.\n\n"
           "  -e, --event EVENTS     as perf names them; 'tare list' shows what opens here\n"
           "  -M, --metrics METRICS  sets, metrics or NAME=FORMULA; counts what they need\n"
           "  -r, --repeat N         run N times; events that do not fit get reruns\n"
           "      --all-user         names without :u or :k count user code only\n"
           "      --all-kernel       or the kernel only\n"
           "      --pin CPU          run the command on this CPU\n"
           "      --observer         measure what the probes cost: on against off, in pairs\n"
           "  -p, --pid PIDS         running processes, with all their threads\n"
           "  -t, --tid TIDS         running threads\n"
           "  -C, --cpu CPUS         all that runs on these CPUs, such as 0,2-3\n"
           "  -a, --all-cpus         all that runs on the machine\n"
           "      --per-thread       with those four, each thread's or CPU's share too\n"
           "  -I, --interval-print MS  also print the counts of every MS milliseconds\n"
           "  -x, --field-separator SEP  print the columns of perf stat -x\n"
           "%s%s\n"
           "The report goes to stderr. The exit status is the command's; 124 for a warning\n"
           "under --strict; 125 for tare's own errors; 126 or 127 if it could not start.\n\n"
           "Examples:\n"
           "  tare stat -- gzip -k notes.txt\n"
           "  tare stat -r 10 -e cycles,instructions:u -o run.json -- ./app input\n"
           "  tare stat -p \"$(pidof server)\" -I 1000\n",
           tare_simulation_help, tare_output_help);
}

static int join(char **list, const char *more)
{
    char *joined;
    if (asprintf(&joined, "%s%s%s", *list ? *list : "", *list ? "," : "", more) < 0)
        return tare_fail(ENOMEM, "out of memory");
    free(*list);
    *list = joined;
    return 0;
}

static int set_target(struct tare_stat *stat, int option, const char *list)
{
    if (option == 'a' && stat->target == 'C')
        return 0; /* perf's users write -a -C 0 */
    if (stat->target && !(stat->target == 'a' && option == 'C'))
        return tare_fail(EINVAL, "give one of -p, -t, -C and -a, once; a list takes commas");
    stat->target = option;
    stat->target_list = list;
    return 0;
}

static int set_privilege(struct tare_stat *stat, enum tare_privilege privilege)
{
    if (stat->bare != TARE_PRIVILEGE_ALL && stat->bare != privilege)
        return tare_fail(EINVAL, "--all-user and --all-kernel exclude each other; give neither to "
                                 "count both");
    stat->bare = privilege;
    return 0;
}

static int set_pin(struct tare_launch *launch, const char *text)
{
    int64_t cpu = 0;
    int error = tare_option_integer("--pin", text, 0, CPU_SETSIZE - 1, &cpu);
    launch->pin = true;
    launch->cpu = (int)cpu;
    return error;
}

static int take_option(struct tare_stat *stat, int option, const char *argument)
{
    switch (option) {
    case 'e':
        return join(&stat->events, argument);
    case 'M':
        return join(&stat->metrics_text, argument);
    case 'r':
        return tare_option_integer("-r", argument, 1, 100000000, &stat->runs);
    case 'I':
        return tare_option_integer("-I", argument, 1, INT32_MAX, &stat->interval_ms);
    case 'x':
        stat->separator = strcmp(argument, "\\t") == 0 ? "\t" : argument;
        return *argument ? 0 : tare_fail(EINVAL, "-x needs a separator, such as -x,");
    case 'p':
    case 't':
    case 'C':
    case 'a':
        return set_target(stat, option, argument);
    case ALL_USER:
        return set_privilege(stat, TARE_PRIVILEGE_USER);
    case ALL_KERNEL:
        return set_privilege(stat, TARE_PRIVILEGE_KERNEL);
    case PIN:
        return set_pin(&stat->launch, argument);
    case PER_THREAD:
        stat->per_thread = true;
        return 0;
    case OBSERVER:
        stat->observer = true;
        return 0;
    default:
        if (tare_simulation_option(&stat->simulation, option, argument))
            return 0;
        return tare_output_option(&stat->output, option, argument);
    }
}

static const char *conflict_in(const struct tare_stat *stat)
{
    const struct tare_simulation_options *simulation = &stat->simulation;
    bool simulated = simulation->simulate || simulation->functions || simulation->icache ||
                     simulation->dcache || simulation->llcache;
    if (!stat->launch.argv && !stat->target)
        return "stat needs a command, or one of -p, -t, -C and -a; try 'tare stat -- ls'";
    if (!stat->launch.argv && stat->launch.pin)
        return "--pin places a command that tare starts; use taskset for a running one";
    if (stat->target && (stat->runs > 1 || stat->observer || simulated))
        return "-r, --observer and simulation work on a command, not with -p, -t, -C or -a";
    if (stat->per_thread && !stat->target)
        return "--per-thread needs -p, -t, -C or -a";
    if (stat->interval_ms && (stat->runs > 1 || stat->observer || simulated))
        return "-I follows one real run: it does not go with -r, --observer or simulation";
    if (stat->observer && (simulated || stat->separator))
        return "--observer does not go with simulation or -x";
    if (stat->observer && stat->runs == 1)
        return "--observer needs at least two pairs for an interval; raise -r or leave it out";
    if (stat->separator && stat->output.format_given && !stat->output.path_count)
        return "-x and --format both choose what is printed; give one";
    return NULL;
}

static int refuse_option(int option, char **argv)
{
    const char *word = argv[optind - 1];
    if (option == ':')
        return tare_fail(EINVAL, "%s needs a value", word);
    if (optopt > 0 && optopt < 128 && strncmp(word, "--", 2) != 0)
        return tare_fail(EINVAL, "unknown option -%c; 'tare stat --help' lists them", optopt);
    return tare_fail(EINVAL, "unknown option %s; 'tare stat --help' lists them", word);
}

/* Gives 1 after printing the help. */
static int parse(struct tare_stat *stat, int argc, char **argv)
{
    for (int option;
         (option = getopt_long(argc, argv, "+:e:M:r:p:t:C:aI:x:o:h", long_options, NULL)) != -1;) {
        if (option == 'h') {
            print_help();
            return 1;
        }
        int result = option == '?' || option == ':' ? refuse_option(option, argv)
                                                    : take_option(stat, option, optarg);
        if (result < 0)
            return result;
    }
    stat->launch.argv = optind < argc ? argv + optind : NULL;
    const char *conflict = conflict_in(stat);
    if (conflict)
        return tare_fail(EINVAL, "%s", conflict);
    int error = tare_metrics_parse(&stat->metrics, stat->metrics_text);
    return error < 0 ? error : tare_output_check(&stat->output);
}

/* As in perf, -x with -o sends the columns to the file: the first that is text or CSV. */
static const char *take_columns_path(struct tare_output *output)
{
    for (size_t i = 0; !output->format_given && i < output->path_count; i++) {
        const char *path = output->paths[i];
        enum tare_format format = tare_format_of_path(path);
        if (format == TARE_FORMAT_TEXT || format == TARE_FORMAT_CSV) {
            output->paths[i] = output->paths[--output->path_count];
            return path;
        }
    }
    return NULL;
}

/* Buffered even on stderr, so that the command's own messages cannot split a row. */
static int open_stream(struct tare_stat *stat)
{
    if (!stat->separator && !stat->interval_ms)
        return 0;
    const char *path = stat->separator ? take_columns_path(&stat->output) : NULL;
    int fd = path ? tare_path_descriptor(path) : STDERR_FILENO;
    stat->stream = fd >= 0 ? fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 3), "w") : fopen(path, "we");
    return stat->stream ? 0 : tare_fail(errno, "cannot write %s: %m", path ? path : "to stderr");
}

/* Or one of tare's descriptors would take a closed one's number, and get the command's output. */
static void hold_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

static void add_intervals(const struct tare_stat *stat, struct tare_profile *profile)
{
    if (!stat->intervals)
        return;
    for (struct tare_scope *scope = stat->intervals->first_root; scope; scope = scope->next_sibling)
        tare_scope_copy(profile, profile->first_root, stat->intervals, scope);
    tare_metrics_apply(stat->metrics, profile);
}

static int write_files(const struct tare_output *output, const struct tare_profile *profile)
{
    int result = 0;
    for (size_t i = 0; i < output->path_count; i++) {
        const char *path = output->paths[i];
        struct tare_write_options options = {
            .format = output->format_given ? output->format : tare_format_of_path(path)};
        int written = tare_write_file(profile, path, &options);
        result = written < 0 ? written : result;
    }
    return result;
}

/* After columns, or intervals that were shown as they passed: only files get the whole profile. */
static int finish_stream(const struct tare_stat *stat, struct tare_profile *profile)
{
    int result = 0;
    if (!stat->separator) {
        struct tare_write_options style = tare_output_style(&stat->output, stderr);
        result = tare_write_stream(profile, stderr, &style);
    } else if (!stat->interval_ms) {
        tare_stat_print_columns(stat, profile->first_root);
    }
    if (fflush(stat->stream) != 0 || ferror(stat->stream))
        result = tare_fail(EIO, "cannot write the counts: %m");
    add_intervals(stat, profile);
    int written = write_files(&stat->output, profile);
    return written < 0 ? written : result;
}

static int report(struct tare_stat *stat, struct tare_profile *profile)
{
    tare_host_describe(profile);
    tare_metrics_apply(stat->metrics, profile);
    tare_audit(profile);
    if (profile->incomplete)
        return tare_fail(ENOMEM, "out of memory");
    bool is_text = tare_stat_prints_text(stat);
    if (is_text)
        fputc('\n', stderr); /* parts the report from the command's own output */
    if (stat->separator || (is_text && stat->interval_ms))
        return finish_stream(stat, profile);
    add_intervals(stat, profile);
    return tare_output_write(&stat->output, profile, stderr);
}

static int measure(struct tare_stat *stat)
{
    struct tare_profile *profile = NULL;
    int status = 0, error = open_stream(stat);
    tare_interrupts_catch();
    if (!error)
        error = stat->target     ? tare_stat_attach(stat, &profile, &status)
                : stat->observer ? tare_stat_observe(stat, &profile, &status)
                                 : tare_stat_repeat(stat, &profile, &status);
    if (error || !profile)
        status = tare_cli_fail(error ? TARE_STAT_ERROR : status);
    if (profile && report(stat, profile) < 0)
        status = tare_cli_fail(TARE_STAT_ERROR);
    if (profile && status == 0 && stat->output.strict && tare_profile_has_warning(profile))
        status = TARE_STAT_STRICT;
    tare_profile_free(profile);
    return status;
}

int tare_cli_stat(int argc, char **argv)
{
    hold_standard_descriptors();
    struct tare_stat stat = {.launch.fds = {-1, -1, -1},
                             .input_start = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    int parsed = parse(&stat, argc, argv);
    int status = parsed < 0 ? tare_cli_fail(TARE_STAT_ERROR) : parsed ? 0 : measure(&stat);
    if (stat.stream)
        fclose(stat.stream);
    tare_profile_free(stat.intervals);
    tare_metrics_free(stat.metrics);
    free(stat.events);
    free(stat.metrics_text);
    return status;
}
