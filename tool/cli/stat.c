#include "analysis/audit/audit.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/stat_print.h"
#include "experiment/observer.h"
#include "launch/attach.h"
#include "linux/events/cpu.h"
#include "linux/events/event.h"
#include "model/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_STRICT = 124, STATUS_ERROR = 125 };

struct request {
    struct tare_shared_options shared;
    struct tare_stat_printer printer;
    char *metrics_text; /* all -M, joined by commas; or NULL */
    enum tare_privilege bare;
    int64_t runs; /* 0 without -r */
    int64_t interval_ms;
    bool observer, per_thread;
    /* The option that names what to attach to, 'p', 't', 'C' or 'a', or 0; and its list. */
    char target;
    const char *target_list;
    struct tare_launch launch; /* no argv without a command */
};

static const char usage[] =
    "Usage: tare stat [OPTIONS] [--] COMMAND [ARGUMENTS]\n"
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
    "  -x, --field-separator SEP  print the columns of perf stat -x\n";

static const char examples[] =
    "\nThe report goes to stderr. The exit status is the command's; 124 for a warning\n"
    "under --strict; 125 for tare's own errors; 126 or 127 if it could not start.\n\n"
    "Examples:\n"
    "  tare stat -- gzip -k notes.txt\n"
    "  tare stat -r 10 -e cycles,instructions:u -o run.json -- ./app input\n"
    "  tare stat -p \"$(pidof server)\" -I 1000\n";

static int set_target(const struct tare_option *option)
{
    struct request *stat = option->place;
    if (option->letter == 'a' && stat->target == 'C')
        return 0; /* perf's users write -a -C 0 */
    if (stat->target && !(stat->target == 'a' && option->letter == 'C'))
        return tare_fail(EINVAL, "give one of -p, -t, -C and -a, once; a list takes commas");
    stat->target = option->letter;
    stat->target_list = optarg;
    return 0;
}

static int set_privilege(const struct tare_option *option)
{
    struct request *stat = option->place;
    enum tare_privilege privilege =
        strcmp(option->name, "all-user") == 0 ? TARE_PRIVILEGE_USER : TARE_PRIVILEGE_KERNEL;
    if (stat->bare != TARE_PRIVILEGE_ALL && stat->bare != privilege)
        return tare_fail(EINVAL, "--all-user and --all-kernel exclude each other; give neither to "
                                 "count both");
    stat->bare = privilege;
    return 0;
}

static int set_separator(const struct tare_option *option)
{
    struct request *stat = option->place;
    stat->printer.separator = strcmp(optarg, "\\t") == 0 ? "\t" : optarg;
    return *optarg ? 0 : tare_fail(EINVAL, "-x needs a separator, such as -x,");
}

static const char *conflict_in(const struct request *stat)
{
    const struct tare_simulation_options *simulation = &stat->shared.simulation;
    bool simulated = simulation->simulate || tare_option_that_needs_simulation(simulation);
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
    if (stat->observer && (simulated || stat->printer.separator))
        return "--observer does not go with simulation or -x";
    if (stat->observer && stat->runs == 1)
        return "--observer needs at least two pairs for an interval; raise -r or leave it out";
    if (stat->printer.separator && stat->shared.output.format_given &&
        !stat->shared.output.path_count)
        return "-x and --format both choose what is printed; give one";
    return NULL;
}

static int parse(struct request *stat, int argc, char **argv)
{
    int64_t cpu = -1;
    const struct tare_option options[] = {
        {"event", 'e', .list = &stat->printer.events},
        {"metrics", 'M', .list = &stat->metrics_text},
        {"repeat", 'r', .integer = &stat->runs, .least = 1, .most = 100000000},
        {"all-user", .take = set_privilege, .place = stat, .bare = true},
        {"all-kernel", .take = set_privilege, .place = stat, .bare = true},
        {"pin", .integer = &cpu, .most = CPU_SETSIZE - 1},
        {"observer", .flag = &stat->observer},
        {"pid", 'p', .take = set_target, .place = stat},
        {"tid", 't', .take = set_target, .place = stat},
        {"cpu", 'C', .take = set_target, .place = stat},
        {"all-cpus", 'a', .take = set_target, .place = stat, .bare = true},
        {"per-thread", .flag = &stat->per_thread},
        {"interval-print", 'I', .integer = &stat->interval_ms, .least = 1, .most = INT32_MAX},
        {"field-separator", 'x', .take = set_separator, .place = stat},
        {0}};
    struct tare_syntax syntax = {usage,         examples,          options,
                                 &stat->shared, .simulates = true, .runs_operands = true};
    if (tare_options_parse(&syntax, argc, argv) < 0)
        return -EINVAL;
    stat->launch.pin = cpu >= 0;
    stat->launch.cpu = (int)cpu;
    stat->launch.argv = optind < argc ? argv + optind : NULL;
    const char *conflict = conflict_in(stat);
    if (conflict)
        return tare_fail(EINVAL, "%s", conflict);
    int error = tare_metrics_parse(&stat->printer.metrics, stat->metrics_text);
    return error < 0 ? error : tare_output_check(&stat->shared.output);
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
static int open_stream(struct request *stat)
{
    if (!stat->printer.separator && !stat->interval_ms)
        return 0;
    const char *path = stat->printer.separator ? take_columns_path(&stat->shared.output) : NULL;
    int fd = path ? tare_path_descriptor(path) : STDERR_FILENO;
    stat->printer.stream = fd >= 0 ? fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 3), "w") : fopen(path, "we");
    return stat->printer.stream
               ? 0
               : tare_fail(errno, "cannot write %s: %m", path ? path : "to stderr");
}

/* Or one of tare's descriptors would take a closed one's number, and get the command's output. */
static void hold_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

static void add_intervals(const struct request *stat, struct tare_profile *profile)
{
    if (!stat->printer.intervals)
        return;
    for (struct tare_scope *scope = stat->printer.intervals->first_root; scope;
         scope = scope->next_sibling)
        tare_scope_copy(profile, profile->first_root, stat->printer.intervals, scope);
    tare_metrics_apply(stat->printer.metrics, profile);
}

/* After columns, or intervals that were shown as they passed: only files get the whole profile. */
static int finish_stream(const struct request *stat, struct tare_profile *profile)
{
    int result = 0;
    if (!stat->printer.separator) {
        struct tare_write_options style = tare_output_style(&stat->shared.output, stderr);
        result = tare_write_stream(profile, stderr, &style);
    } else if (!stat->interval_ms) {
        tare_stat_print_columns(&stat->printer, profile->first_root);
    }
    if (fflush(stat->printer.stream) != 0 || ferror(stat->printer.stream))
        result = tare_fail(EIO, "cannot write the counts: %m");
    add_intervals(stat, profile);
    int written = tare_output_write(&stat->shared.output, profile, NULL);
    return written < 0 ? written : result;
}

static int report(struct request *stat, struct tare_profile *profile)
{
    tare_host_describe(profile);
    tare_metrics_apply(stat->printer.metrics, profile);
    tare_audit(profile);
    if (profile->incomplete)
        return tare_no_memory();
    bool is_text = tare_stat_prints_text(&stat->printer);
    if (is_text)
        fputc('\n', stderr); /* parts the report from the command's own output */
    if (stat->printer.separator || (is_text && stat->interval_ms))
        return finish_stream(stat, profile);
    add_intervals(stat, profile);
    return tare_output_write(&stat->shared.output, profile, stderr);
}

/* Commas or spaces part the ids, so that pidof's and pgrep's output both serve. */
static int parse_ids(const struct request *stat, pid_t *ids, int *count)
{
    const char option[] = {'-', stat->target, '\0'};
    char *list = strdup(stat->target_list), *rest = NULL;
    int error = list ? 0 : tare_no_memory();
    for (char *word; !error && (word = strtok_r(rest ? NULL : list, ", \n", &rest));) {
        int64_t id = 0;
        error = tare_option_integer(option, word, 1, INT32_MAX, &id);
        ids[(*count)++] = (pid_t)id;
    }
    free(list);
    return error;
}

static int attach(const struct request *stat, const struct tare_runner_options *counting,
                  struct tare_outcome *outcome, struct tare_profile **profile)
{
    struct tare_attach_options options = {
        .target = {.target = TARE_METER_CPUS, .per_thread = stat->per_thread},
        .list = stat->target_list,
        .launch = &stat->launch,
        .counting = counting};
    if (stat->target == 'C' || stat->target == 'a') {
        options.target.cpus = stat->target_list;
        return tare_attach(&options, outcome, profile);
    }
    pid_t *ids = calloc(strlen(stat->target_list) + 1, sizeof *ids);
    int error = ids ? parse_ids(stat, ids, &options.target.id_count) : tare_no_memory();
    options.target.target = stat->target == 'p' ? TARE_METER_PROCESSES : TARE_METER_THREADS;
    options.target.children = stat->target == 'p';
    options.target.ids = ids;
    if (!error)
        error = tare_attach(&options, outcome, profile);
    free(ids);
    return error;
}

static int count(struct request *stat, struct tare_outcome *outcome, struct tare_profile **profile)
{
    struct tare_runner_options counting = {.events = stat->printer.events,
                                           .metrics = stat->printer.metrics,
                                           .bare = stat->bare,
                                           .repeated = stat->runs > 1 || stat->observer,
                                           .interval_ns = stat->interval_ms * 1000000,
                                           .on_interval = tare_stat_interval,
                                           .interval_context = &stat->printer};
    if (stat->target)
        return attach(stat, &counting, outcome, profile);
    struct tare_repeat_options options = {stat->launch, counting, stat->shared.simulation,
                                          stat->runs};
    return stat->observer ? tare_observe(&options, outcome, profile)
                          : tare_repeat(&options, outcome, profile);
}

static int measure(struct request *stat)
{
    struct tare_profile *profile = NULL;
    struct tare_outcome outcome = {0};
    stat->printer.output = &stat->shared.output;
    stat->printer.repeated = stat->runs > 1;
    int error = open_stream(stat);
    tare_interrupts_catch();
    if (!error)
        error = count(stat, &outcome, &profile);
    int status = error ? STATUS_ERROR : outcome.status;
    if (error || !profile || (!outcome.started && !outcome.interrupted))
        status = tare_cli_fail(status);
    if (profile && report(stat, profile) < 0)
        status = tare_cli_fail(STATUS_ERROR);
    if (profile && status == 0 && stat->shared.output.strict && tare_profile_has_warning(profile))
        status = STATUS_STRICT;
    tare_profile_free(profile);
    return status;
}

int tare_cli_stat(int argc, char **argv)
{
    hold_standard_descriptors();
    struct request stat = {.launch.fds = {-1, -1, -1}};
    int status = parse(&stat, argc, argv) < 0 ? tare_cli_fail(STATUS_ERROR) : measure(&stat);
    if (stat.printer.stream)
        fclose(stat.printer.stream);
    tare_profile_free(stat.printer.intervals);
    tare_metrics_free(stat.printer.metrics);
    free(stat.printer.events);
    free(stat.metrics_text);
    return status;
}
