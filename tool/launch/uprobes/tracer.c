#include "launch/uprobes/tracer.h"

#include "base/array.h"
#include "launch/interrupt.h"

#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE_RINGS = 16, LARGE_RING = 4 << 20, SMALL_RING = 1 << 19, LONGEST_WAIT_MS = 20 };

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared. */
#define FOR_EACH_RUNNING(name, tracer)                                          \
    for (struct tare_tracee *name = (tracer)->tracees; name; name = name->next) \
        if (!name->ended)
/* NOLINTEND(bugprone-macro-parentheses) */

__attribute__((format(printf, 2, 3))) static void fail(struct tare_tracer *tracer,
                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!tracer->failure[0])
        vsnprintf(tracer->failure, sizeof tracer->failure, format, arguments);
    va_end(arguments);
}

static void *take(struct tare_allocator *allocator, size_t size)
{
    struct tare_tracer *tracer = (struct tare_tracer *)allocator;
    char *memory = tare_pool_take(&tracer->pool, 1, size);
    if (!memory)
        fail(tracer, "memory ran out");
    return memory;
}

static void read_status(struct tare_tracee *tracee)
{
    char line[64];
    snprintf(line, sizeof line, "/proc/%d/status", tracee->tid);
    FILE *file = fopen(line, "re");
    while (file && fgets(line, sizeof line, file) && strncmp(line, "Tgid:", 5) != 0)
        if (!strncmp(line, "Name:\t", 6))
            snprintf(tracee->name, sizeof tracee->name, "%.*s", (int)strcspn(line + 6, "\n"),
                     line + 6);
    if (file) {
        tracee->pid = (pid_t)strtol(line + 5, NULL, 10);
        fclose(file);
    }
}

static struct tare_tracee *find(const struct tare_tracer *tracer, pid_t tid)
{
    FOR_EACH_RUNNING(tracee, tracer)
    if (tracee->tid == tid)
        return tracee;
    return NULL;
}

static struct tare_tracee *greet(struct tare_tracer *tracer, pid_t tid)
{
    struct tare_tracee *tracee = take(&tracer->allocator, sizeof *tracee);
    if (!tracee)
        return NULL;
    *tracee = (struct tare_tracee){.tid = tid, .hook_fd = -1};
    read_status(tracee);
    *tracer->last = tracee;
    tracer->last = &tracee->next;
    return tracee;
}

static void drain(struct tare_tracee *tracee)
{
    for (struct tare_hit hit; tare_hits_next(&tracee->hits, &hit);)
        tare_calls_take(tracee->calls, &hit);
}

static void part_with(struct tare_tracer *tracer, struct tare_tracee *tracee)
{
    if (!tracee)
        return;
    if (tracee->hits.ring) {
        int64_t readings[TARE_MAX_COLUMNS], fired = tare_hits_read(&tracee->hits, readings);
        drain(tracee);
        if (fired < 0)
            fail(tracer, "other users of the PMU left their events too few counters");
        else if ((uint64_t)fired > tracee->hits.taken)
            fail(tracer, "the kernel dropped %" PRIu64 " of a thread's %" PRId64 " hits",
                 (uint64_t)fired - tracee->hits.taken, fired);
        tracee->aborted_in_call &= tracee->calls->depth > 0;
        tare_calls_abandon(tracee->calls);
        tracer->rings--;
    }
    tare_hits_close(&tracee->hits);
    tare_uprobe_retire(tracee->hook_fd);
    tracee->ended = true;
}

static int start_counting(struct tare_tracer *tracer, struct tare_tracee *tracee)
{
    const struct tare_hit_columns *columns = tracer->columns;
    struct tare_calls *calls = take(&tracer->allocator, sizeof *calls);
    if (!calls)
        return -ENOMEM;
    calls->costs = tracer->costs;
    calls->tracker = (struct tare_tracker){.allocator = &tracer->allocator,
                                           .columns = columns->count,
                                           .live = tare_all_columns(columns->count)};
    for (int i = 1; i < columns->count; i++)
        if (columns->attrs[i - 1].exclude_kernel &&
            columns->attrs[i - 1].type != PERF_TYPE_SOFTWARE)
            calls->user_only |= (uint64_t)1 << i;
    if (!tare_tracker_start(&calls->tracker))
        return -ENOMEM;
    tracee->calls = calls;
    int error = tare_hits_open(&tracee->hits, tracee->tid, columns,
                               tracer->rings < LARGE_RINGS ? LARGE_RING : SMALL_RING);
    if (error)
        tare_hits_close(&tracee->hits);
    tracer->rings += !error;
    return error;
}

struct visit {
    struct tare_tracer *tracer;
    struct tare_tracee *tracee;
};

static int probe_function(struct tare_tracer *tracer, struct tare_tracee *tracee, const char *path,
                          const struct tare_probe_site *site)
{
    for (size_t i = 0; i < tracee->hits.probe_count; i++)
        if (tracee->hits.probes[i].site == site)
            return 0;
    struct tare_uprobe_costs *costs = &tracer->costs[site->start];
    int error = costs->known ? 0 : tare_uprobes_rehearse(tracer->columns, site->start, costs);
    if (!error && !tracee->hits.ring)
        error = start_counting(tracer, tracee);
    return error ?: tare_hits_probe(&tracee->hits, path, site, true)
                 ?: tare_hits_probe(&tracee->hits, path, site, false);
}

static void probe_site(void *context, const char *path, const struct tare_probe_site *site)
{
    struct tare_tracer *tracer = ((struct visit *)context)->tracer;
    struct tare_tracee *tracee = ((struct visit *)context)->tracee;
    int error = 0;
    if (site->function != TARE_LOADER_HOOK) {
        error = probe_function(tracer, tracee, path, site);
    } else if (tracee->hook != site) {
        tare_uprobe_retire(tracee->hook_fd);
        tracee->hook = site;
        tracee->hook_fd = tare_uprobe_stopping(tracee->tid, path, site->offset);
        error = tracee->hook_fd < 0 ? tracee->hook_fd : 0;
    }
    enum { KERNEL_ENOTSUPP = 524 };
    if (error && error != -ESRCH)
        fail(tracer, "%s could not be probed: %s",
             site->function < 0 ? "the dynamic loader" : tracer->sites->names[site->function],
             error == -EBUSY             ? "too few counters are free"
             : error == -KERNEL_ENOTSUPP ? "the kernel cannot step its first instruction"
                                         : strerror(-error));
}

/* The kernel can take a tenth of a second to place a probe, and threads that hit one wait for it.
 * The calls that were open meanwhile have no wall time. */
static void blur(const struct tare_tracer *tracer, struct tare_tracee *tracee)
{
    uint64_t lost = 1;
    for (int i = 1; i < tracer->columns->count; i++)
        if (tracer->columns->attrs[i - 1].type == PERF_TYPE_SOFTWARE &&
            tracer->columns->attrs[i - 1].config == PERF_COUNT_SW_CONTEXT_SWITCHES)
            lost |= (uint64_t)1 << i;
    for (struct tare_hit hit; tracee->calls; tare_calls_take(tracee->calls, &hit)) {
        tare_tracker_disturb(&tracee->calls->tracker, 0, lost);
        if (!tare_hits_next(&tracee->hits, &hit))
            break;
    }
}

static void probe(struct tare_tracer *tracer, struct tare_tracee *tracee)
{
    if (!tracee || tracer->failure[0])
        return;
    FOR_EACH_RUNNING(other, tracer)
    drain(other);
    size_t probes = tracee->hits.probe_count;
    const struct tare_probe_site *hook = tracee->hook;
    tare_sites_visit(tracer->sites, tracee->tid, probe_site, &(struct visit){tracer, tracee});
    FOR_EACH_RUNNING(other, tracer)
    if (probes != tracee->hits.probe_count || hook != tracee->hook)
        blur(tracer, other);
}

static bool is_loader_hook(pid_t tid, int number)
{
    siginfo_t info;
    return number == SIGSTOP && ptrace(PTRACE_GETSIGINFO, tid, NULL, &info) == 0 &&
           info.si_code == POLL_IN;
}

/* Whichever thread called exec now has the process's id. */
static void on_exec(struct tare_tracer *tracer, pid_t pid)
{
    unsigned long former = 0;
    ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former);
    part_with(tracer, find(tracer, (pid_t)former));
    part_with(tracer, find(tracer, pid));
    probe(tracer, greet(tracer, pid));
}

static void on_change(struct tare_tracer *tracer, pid_t tid, int status)
{
    struct tare_tracee *tracee = find(tracer, tid);
    if (!WIFSTOPPED(status)) {
        part_with(tracer, tracee);
        return;
    }
    int event = status >> 16, number = WSTOPSIG(status);
    if (event == PTRACE_EVENT_EXEC) {
        on_exec(tracer, tid);
    } else if (!tracee) {
        probe(tracer, greet(tracer, tid));
    } else if (event == PTRACE_EVENT_EXIT) {
        read_status(tracee);
        tracee->exiting = true;
    } else if (!event && is_loader_hook(tid, number)) {
        number = 0;
        FOR_EACH_RUNNING(thread, tracer)
        if (thread->pid == tracee->pid)
            probe(tracer, thread);
    } else if (!event && number == SIGABRT && tracee->hits.ring) {
        tracee->aborted_in_call = true;
    }
    bool stays_stopped = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    ptrace(stays_stopped ? PTRACE_LISTEN : PTRACE_CONT, tid, NULL, (long)(event ? 0 : number));
}

/* False when the gate has been shut. */
static bool admit(struct tare_tracer *tracer)
{
    pid_t pid;
    if (read(tracer->gate[0], &pid, sizeof pid) != sizeof pid)
        return false;
    long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                   PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;
    if (ptrace(PTRACE_SEIZE, pid, NULL, options) < 0)
        fail(tracer, "tare may not trace the command: %m");
    else
        greet(tracer, pid);
    send(tracer->gate[0], "", 1, MSG_NOSIGNAL);
    return true;
}

static void take_changes(struct tare_tracer *tracer)
{
    int status;
    for (pid_t tid; (tid = waitpid(-1, &status, WNOHANG | __WALL | __WNOTHREAD)) > 0;) {
        on_change(tracer, tid, status);
        FOR_EACH_RUNNING(tracee, tracer)
        drain(tracee);
    }
}

static bool wait_for_work(struct tare_tracer *tracer, int signals)
{
    /* Rings beyond these are drained as often, but wake nobody. */
    struct pollfd fds[256] = {{tracer->gate[0], POLLIN, 0}, {signals, POLLIN, 0}};
    nfds_t count = 2;
    FOR_EACH_RUNNING(tracee, tracer)
    {
        drain(tracee);
        if (tracee->hits.ring && !tracee->exiting && count < TARE_COUNT_OF(fds))
            fds[count++] = (struct pollfd){tracee->hits.fds[0], POLLIN, 0};
    }
    poll(fds, count, LONGEST_WAIT_MS);
    (void)!read(signals, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo));
    return !fds[0].revents || admit(tracer);
}

static sigset_t child_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

/* The end of this thread detaches whatever still runs. */
static void *trace(void *context)
{
    struct tare_tracer *tracer = context;
    sigset_t set = child_signal();
    int signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    /* The rings must not fill while the command has every CPU. */
    setpriority(PRIO_PROCESS, (id_t)gettid(), -20);
    while (wait_for_work(tracer, signals))
        take_changes(tracer);
    FOR_EACH_RUNNING(tracee, tracer)
    part_with(tracer, tracee);
    tare_uprobes_close_retired();
    /* A hook's last SIGSTOP must not reach them. */
    int status;
    for (pid_t tid; (tid = waitpid(-1, &status, WNOHANG | __WALL | __WNOTHREAD)) > 0;) {
        long number = status >> 16 || is_loader_hook(tid, WSTOPSIG(status)) ? 0 : WSTOPSIG(status);
        ptrace(PTRACE_DETACH, tid, NULL, number);
    }
    if (signals >= 0)
        close(signals);
    return NULL;
}

int tare_tracer_start(struct tare_tracer *tracer)
{
    tracer->allocator.take = take;
    tracer->last = &tracer->tracees;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, tracer->gate) < 0)
        return tare_fail(errno, "cannot follow the command: %m");
    sigset_t set = child_signal();
    pthread_sigmask(SIG_BLOCK, &set, &tracer->mask);
    int error = tare_thread_start(&tracer->thread, trace, tracer);
    if (!error)
        return 0;
    close(tracer->gate[0]);
    close(tracer->gate[1]);
    return tare_fail(error, "cannot follow the command: %s", strerror(error));
}

void tare_tracer_stop(struct tare_tracer *tracer)
{
    shutdown(tracer->gate[1], SHUT_WR);
    pthread_join(tracer->thread, NULL);
    pthread_sigmask(SIG_SETMASK, &tracer->mask, NULL);
    close(tracer->gate[0]);
    close(tracer->gate[1]);
}
