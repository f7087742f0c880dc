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
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STATUS_STRICT = 124, STATUS_ERROR = 125 };

struct request {
    struct tare_shared_options shared;
    struct tare_stat_printer printer;
    char *metrics_text; /* all -M, joined by commas; or NULL */
    enum tare_privilege bare;
    int64_t runs; /* 0 without -r */
    int64_t interval_ms, interval_count, timeout_ms;
    int detail; /* how many -d */
    bool observer, per_thread, per_cpu, per_core, per_socket, topdown, append;
    const char *pre, *post;
    struct tare_control control;
    struct tare_profile *parts;
    char appended[8][32]; /* /dev/fd/N for the files of --append */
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
    "      --topdown          the same as -M topdown\n"
    "  -d, --detailed         add L1 and LLC events; twice, TLBs; three times, prefetches\n"
    "  -r, --repeat N         run N times; events that do not fit get reruns\n"
    "      --all-user         names without :u or :k count user code only\n"
    "      --all-kernel       or the kernel only\n"
    "      --pin CPU          run the command on this CPU\n"
    "      --pre COMMAND      run this in a shell before each launch\n"
    "      --post COMMAND     and this after each\n"
    "      --observer         measure what the probes cost: on against off, in pairs\n"
    "  -p, --pid PIDS         running processes, with all their threads and regions\n"
    "  -t, --tid TIDS         running threads\n"
    "  -C, --cpu CPUS         all that runs on these CPUs, such as 0,2-3\n"
    "  -a, --all-cpus         all that runs on the machine\n"
    "      --per-thread       with those four, each thread's or CPU's share too\n"
    "  -A, --no-aggr          with -a or -C, each CPU's share\n"
    "      --per-core         or each core's\n"
    "      --per-socket       or each socket's\n"
    "  -G, --cgroup NAMES     with -a or -C, count the events so far in these cgroups\n"
    "  -D, --delay MS         count after MS milliseconds, in ranges such as 10-20,30-40,\n"
    "                         or with -1 only when enabled\n"
    "      --control CHANNEL  take enable and disable from fd:CTL[,ACK] or fifo:CTL[,ACK]\n"
    "      --timeout MS       end after MS milliseconds\n"
    "  -I, --interval-print MS  also print the counts and regions of every MS milliseconds\n"
    "      --interval-count N  end after N intervals\n"
    "  -x, --field-separator SEP  print the columns of perf stat -x\n"
    "  -j, --json-output      print the lines of perf stat -j\n"
    "      --append           add to the text, -x or -j file of -o\n";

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

static int set_cgroups(const struct tare_option *option)
{
    struct tare_stat_printer *printer = option->place;
    return tare_cgroups_add(&printer->cgroups, optarg, printer->events);
}

static int set_delay(const struct tare_option *option)
{
    return tare_control_delay(option->place, optarg);
}

static int set_control(const struct tare_option *option)
{
    return tare_control_open(option->place, optarg);
}

static int add_detail(const struct tare_option *option)
{
    ++*(int *)option->place;
    return 0;
}

static bool needs_cpus(const struct request *stat)
{
    return stat->per_cpu || stat->per_core || stat->per_socket || stat->printer.cgroups.named_count;
}

static bool uses_meter(const struct request *stat)
{
    return stat->target || stat->control.given;
}

static bool counts_cpus(const struct request *stat)
{
    return stat->target == 'a' || stat->target == 'C';
}

static const char *conflict_among_perf_options(const struct request *stat, bool simulated)
{
    if (needs_cpus(stat) && !counts_cpus(stat))
        return "-A, --per-core, --per-socket and -G need -a or -C";
    if (stat->per_thread + stat->per_cpu + stat->per_core + stat->per_socket > 1)
        return "give one of --per-thread, -A, --per-core and --per-socket";
    if (stat->interval_count && !stat->interval_ms)
        return "--interval-count needs -I";
    if (stat->timeout_ms && stat->interval_ms)
        return "--timeout does not go with -I; use --interval-count";
    if ((stat->control.given || stat->timeout_ms) && (stat->observer || simulated))
        return "-D, --control and --timeout do not go with --observer or simulation";
    if ((stat->pre || stat->post) && stat->observer)
        return "--pre and --post do not go with --observer";
    if (stat->printer.separator && stat->printer.json)
        return "-x and -j both choose what is printed; give one";
    return NULL;
}

static const char *conflict_in(const struct request *stat)
{
    const struct tare_simulation_options *simulation = &stat->shared.simulation;
    bool simulated = simulation->simulate || tare_option_that_needs_simulation(simulation);
    if (!stat->launch.argv && !stat->target)
        return "stat needs a command, or one of -p, -t, -C and -a; try 'tare stat -- ls'";
    if (!stat->launch.argv && stat->launch.pin)
        return "--pin places a command that tare starts; use taskset for a running one";
    if (!stat->launch.argv && stat->runs > 1)
        return "-r needs a command to repeat";
    if (stat->target && (stat->observer || simulated))
        return "--observer and simulation work on a command, not with -p, -t, -C or -a";
    if (simulation->region_count && (uses_meter(stat) || stat->observer))
        return "--region needs the whole run of a command: it does not go with -p, -t, -C, -a, -D, "
               "--control or --observer";
    if (stat->per_thread && !stat->target)
        return "--per-thread needs -p, -t, -C or -a";
    if (stat->interval_ms && (stat->runs > 1 || stat->observer || simulated))
        return "-I follows one real run: it does not go with -r, --observer or simulation";
    if (stat->observer && (simulated || tare_stat_prints_rows(&stat->printer)))
        return "--observer does not go with simulation, -x or -j";
    if (stat->observer && stat->runs == 1)
        return "--observer needs at least two pairs for an interval; raise -r or leave it out";
    if (tare_stat_prints_rows(&stat->printer) && stat->shared.output.format_given &&
        !stat->shared.output.path_count)
        return "-x, -j and --format each choose what is printed; give one";
    return conflict_among_perf_options(stat, simulated);
}

/* What -d adds to, and then adds, in perf. The events of a ratio share a group. */
static int add_detailed_events(struct request *stat)
{
    static const char *const levels[] = {
        "task-clock,context-switches,cpu-migrations,page-faults,{cycles,instructions},"
        "{branches,branch-misses}",
        "{L1-dcache-loads,L1-dcache-load-misses},{LLC-loads,LLC-load-misses}",
        "{L1-icache-loads,L1-icache-load-misses},{dTLB-loads,dTLB-load-misses},"
        "{iTLB-loads,iTLB-load-misses}",
        "{L1-dcache-prefetches,L1-dcache-prefetch-misses}"};
    int error = 0;
    for (int level = stat->printer.events || stat->metrics_text;
         !error && stat->detail && level <= stat->detail && level < (int)TARE_COUNT_OF(levels);
         level++)
        error = tare_list_append(&stat->printer.events, levels[level], INT_MAX);
    return error;
}

static int choose_events(struct request *stat)
{
    struct tare_stat_printer *printer = &stat->printer;
    int error = stat->topdown ? tare_list_append(&stat->metrics_text, "topdown", INT_MAX) : 0;
    error = error ?: add_detailed_events(stat) ?: tare_cgroups_assign(&printer->cgroups, printer->events);
    for (int i = 0; !error && tare_stat_prints_rows(printer) && i < printer->cgroups.count; i++) {
        char **events = &printer->cgroups.items[i].events;
        if (!*events)
            continue;
        if (!(printer->asked[i] = calloc(1, sizeof *printer->asked[i])))
            return tare_no_memory();
        error = tare_events_parse(printer->asked[i], *events, stat->bare);
        /* Every row has a run time, which only wait4 gives otherwise. */
        if (!error && (uses_meter(stat) || stat->interval_ms))
            error = tare_list_append(events, "task-clock", INT_MAX);
    }
    return error ?: tare_metrics_parse(&printer->metrics, stat->metrics_text);
}

static enum tare_grain grain_of(const struct request *stat)
{
    if (stat->per_core || stat->per_socket)
        return stat->per_core ? TARE_BY_CORE : TARE_BY_SOCKET;
    if (stat->per_cpu || stat->per_thread)
        return counts_cpus(stat) ? TARE_BY_CPU : TARE_BY_THREAD;
    return TARE_BY_NOTHING;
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
        {"interval", .integer = &stat->interval_ms, .least = 1, .most = INT32_MAX},
        {"interval-count", .integer = &stat->interval_count, .most = INT32_MAX},
        {"timeout", .integer = &stat->timeout_ms, .least = 10, .most = INT32_MAX},
        {"no-aggr", 'A', .flag = &stat->per_cpu},
        {"per-core", .flag = &stat->per_core},
        {"per-socket", .flag = &stat->per_socket},
        {"cgroup", 'G', .take = set_cgroups, .place = &stat->printer},
        {"delay", 'D', .take = set_delay, .place = &stat->control},
        {"control", .take = set_control, .place = &stat->control},
        {"detailed", 'd', .take = add_detail, .place = &stat->detail, .bare = true},
        {"topdown", .flag = &stat->topdown},
        {"pre", .text = &stat->pre},
        {"post", .text = &stat->post},
        {"append", .flag = &stat->append},
        {"json-output", 'j', .flag = &stat->printer.json},
        {"field-separator", 'x', .take = set_separator, .place = stat},
        {0}};
    struct tare_syntax syntax = {usage,         examples,          options,
                                 &stat->shared, .simulates = true, .runs_operands = true};
    if (tare_options_parse(&syntax, argc, argv) < 0)
        return -EINVAL;
    stat->launch.pin = cpu >= 0;
    stat->launch.cpu = (int)cpu;
    stat->launch.argv = optind < argc ? argv + optind : NULL;
    if (!stat->launch.argv && !stat->target &&
        (needs_cpus(stat) || stat->timeout_ms || stat->interval_count))
        stat->target = 'a'; /* as in perf */
    stat->printer.grain = grain_of(stat);
    const char *conflict = conflict_in(stat);
    if (conflict)
        return tare_fail(EINVAL, "%s", conflict);
    int error = choose_events(stat);
    return error < 0 ? error : tare_output_check(&stat->shared.output);
}

/* As in perf, -x with -o sends the columns to the file: the first that is text or CSV. -j sends
 * its lines to the first, whatever its name. */
static const char *take_rows_path(struct tare_output *output, bool any)
{
    for (size_t i = 0; !output->format_given && i < output->path_count; i++) {
        const char *path = output->paths[i];
        enum tare_format format = tare_format_of_path(path);
        if (any || format == TARE_FORMAT_TEXT || format == TARE_FORMAT_CSV) {
            output->paths[i] = output->paths[--output->path_count];
            return path;
        }
    }
    return NULL;
}

/* Only text stays readable when more follows it. */
static int open_to_append(struct request *stat)
{
    struct tare_output *output = &stat->shared.output;
    for (size_t i = 0; stat->append && i < output->path_count; i++) {
        const char *path = output->paths[i];
        if (tare_path_descriptor(path) >= 0)
            continue;
        if ((output->format_given ? output->format : tare_format_of_path(path)) != TARE_FORMAT_TEXT)
            return tare_fail(EINVAL,
                             "--append adds to text, or to the rows of -x or -j, and %s is neither",
                             path);
        int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (fd < 0)
            return tare_fail(errno, "cannot write %s: %m", path);
        snprintf(stat->appended[i], sizeof stat->appended[i], "/dev/fd/%d", fd);
        output->paths[i] = stat->appended[i];
    }
    return 0;
}

/* Buffered even on stderr, so that the command's own messages cannot split a row. */
static int open_stream(struct request *stat)
{
    struct tare_stat_printer *printer = &stat->printer;
    bool rows = tare_stat_prints_rows(printer);
    const char *path = rows ? take_rows_path(&stat->shared.output, printer->json) : NULL;
    int error = open_to_append(stat);
    if (error || (!rows && !stat->interval_ms))
        return error;
    int fd = path ? tare_path_descriptor(path) : STDERR_FILENO;
    printer->stream = fd >= 0 ? fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 3), "w")
                              : fopen(path, stat->append ? "ae" : "we");
    if (!printer->stream)
        return tare_fail(errno, "cannot write %s: %m", path ? path : "to stderr");
    if (fd < 0 && (printer->json || stat->append))
        fprintf(printer->stream, "# started on %s\n", ctime(&(time_t){time(NULL)}));
    return 0;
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
    struct tare_scope *root = NULL; /* each interval has a scope for each cgroup, in order */
    for (struct tare_scope *scope = stat->printer.intervals->first_root; scope;
         scope = scope->next_sibling) {
        root = root && root->next_sibling ? root->next_sibling : profile->first_root;
        tare_scope_copy(profile, root, stat->printer.intervals, scope);
    }
    tare_metrics_apply(stat->printer.metrics, profile);
}

/* After columns, or intervals that were shown as they passed: only files get the whole profile. */
static int finish_stream(const struct request *stat, struct tare_profile *profile)
{
    int result = 0;
    if (!tare_stat_prints_rows(&stat->printer)) {
        struct tare_write_options style = tare_output_style(&stat->shared.output, stderr);
        result = tare_write_stream(profile, stderr, &style);
    } else if (!stat->interval_ms) {
        if (stat->printer.grain)
            tare_metrics_apply(stat->printer.metrics, stat->parts);
        tare_stat_print_rows(&stat->printer, stat->printer.grain ? stat->parts : profile);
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
    if (tare_stat_prints_rows(&stat->printer) || (is_text && stat->interval_ms))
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

static int attach(struct request *stat, struct tare_repeat_options repeat,
                  struct tare_outcome *outcome, struct tare_profile **profile)
{
    struct tare_attach_options options = {.list = stat->target_list,
                                          .cgroups = &stat->printer.cgroups,
                                          .control = &stat->control,
                                          .grain = stat->printer.grain,
                                          .parts = &stat->parts};
    struct tare_meter_options *target = &options.target;
    repeat.attach = &options;
    if (counts_cpus(stat)) {
        *target = (struct tare_meter_options){.target = TARE_METER_CPUS, .cpus = stat->target_list};
        return tare_repeat(&repeat, outcome, profile);
    }
    target->target = stat->target == 't' ? TARE_METER_THREADS : TARE_METER_PROCESSES;
    target->children = stat->target != 't';
    target->from_exec = !stat->target;
    if (target->from_exec)
        return tare_repeat(&repeat, outcome, profile);
    pid_t *ids = calloc(strlen(stat->target_list) + 1, sizeof *ids);
    int error = ids ? parse_ids(stat, ids, &target->id_count) : tare_no_memory();
    target->ids = ids;
    if (!error)
        error = tare_repeat(&repeat, outcome, profile);
    free(ids);
    return error;
}

static int count(struct request *stat, struct tare_outcome *outcome, struct tare_profile **profile)
{
    struct tare_runner_options counting = {.events = stat->printer.cgroups.items->events,
                                           .metrics = stat->printer.metrics,
                                           .bare = stat->bare,
                                           .repeated = stat->runs > 1 || stat->observer,
                                           .timeout_ns = stat->timeout_ms * 1000000,
                                           .interval_ns = stat->interval_ms * 1000000,
                                           .interval_count = stat->interval_count,
                                           .on_interval = tare_stat_interval,
                                           .interval_context = &stat->printer};
    struct tare_repeat_options options = {.launch = stat->launch,
                                          .counting = counting,
                                          .simulation = stat->shared.simulation,
                                          .runs = stat->runs,
                                          .pre = stat->pre,
                                          .post = stat->post};
    if (uses_meter(stat))
        return attach(stat, options, outcome, profile);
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
    tare_interrupts_catch_pipe();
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
    struct request stat = {.launch.fds = {-1, -1, -1}, .control = TARE_NO_CONTROL};
    int status = parse(&stat, argc, argv) < 0 ? tare_cli_fail(STATUS_ERROR) : measure(&stat);
    if (stat.printer.stream)
        fclose(stat.printer.stream);
    tare_profile_free(stat.printer.intervals);
    tare_profile_free(stat.parts);
    for (int i = 0; i < stat.printer.cgroups.count; i++)
        free(stat.printer.asked[i]);
    tare_cgroups_free(&stat.printer.cgroups);
    tare_metrics_free(stat.printer.metrics);
    free(stat.printer.events);
    free(stat.metrics_text);
    return tare_reader_left() ? 128 + SIGPIPE : status;
}
