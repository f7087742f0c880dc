#include "bench/worker.h"

#include "base/error.h"
#include "bench/loop.h"
#include "linux/counters/set.h"
#include "linux/reader/timer.h"

#include <alloca.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* What the kernel says of the time around a batch. */
struct surroundings {
    int64_t wall_ns, thread_ns, process_ns;
    struct rusage usage;
};

static struct {
    int fd;
    int wall, task_clock; /* places among the events, or -1 */
    struct tare_counters *set;
    struct tare_snapshot *before, *after;
    enum tare_loop_part part;
    struct surroundings began;
    struct tare_bench_batch batch;
    int64_t cpu;
} worker = {.cpu = -1};

static __attribute__((noreturn)) void leave(void)
{
    fflush(NULL);
    _exit(0);
}

static void say(const void *message, size_t size)
{
    if (!tare_bench_send(worker.fd, message, size))
        leave();
}

static bool hear(void *message, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(worker.fd, message, size, 0)) == (ssize_t)size;
}

/* Without the fences a body would run beside the readings' own work, which is taken off whole. */
static void start_span(void)
{
    tare_set_read(worker.before);
    tare_fence();
}

static __attribute__((noinline)) void add_span(void)
{
    int64_t *sums = worker.part == TARE_LOOP_BODY ? worker.batch.raw : worker.batch.cost;
    for (int i = 0; worker.part != TARE_LOOP_LEAD_IN && i < worker.set->events->count; i++) {
        struct tare_estimate span = tare_unavailable(NULL);
        if (worker.before->order && worker.after->order)
            span = tare_set_total(worker.after, worker.before, i);
        sums[i] = span.status != TARE_STATUS_MEASURED
                      ? TARE_ABSENT
                      : tare_add_or_absent(sums[i], worker.part == TARE_LOOP_REFUND ? -span.total
                                                                                    : span.total);
    }
}

static void stop_span(void)
{
    tare_fence();
    tare_set_read_end(worker.after);
    add_span();
}

static struct surroundings look_around(void)
{
    struct surroundings now = {.wall_ns = tare_clock_ns(CLOCK_MONOTONIC),
                               .thread_ns = tare_clock_ns(CLOCK_THREAD_CPUTIME_ID),
                               .process_ns = tare_clock_ns(CLOCK_PROCESS_CPUTIME_ID)};
    getrusage(RUSAGE_THREAD, &now.usage);
    return now;
}

/* A thread that never slept, with no other at work, was off its CPU only because another task
 * or another virtual machine had it. */
static void end_body(void)
{
    struct surroundings began = worker.began, now = look_around();
    struct tare_bench_batch *batch = &worker.batch;
    int64_t ran = now.thread_ns - began.thread_ns;
    batch->elapsed_ns = now.wall_ns - began.wall_ns;
    batch->faults = now.usage.ru_minflt - began.usage.ru_minflt;
    bool alone = now.usage.ru_nvcsw == began.usage.ru_nvcsw &&
                 now.process_ns - began.process_ns < ran + ran / 16;
    batch->waited_ns = alone ? 0 : TARE_ABSENT;
    if (!alone)
        return;
    batch->elapsed_ns = ran;
    /* Much of that may have gone to making fresh input. */
    if (now.usage.ru_nivcsw != began.usage.ru_nivcsw && worker.task_clock >= 0 &&
        batch->raw[worker.task_clock] >= 0 && batch->raw[worker.task_clock] < ran)
        ran = batch->raw[worker.task_clock];
    if (worker.wall >= 0 && batch->raw[worker.wall] > ran)
        batch->waited_ns = batch->raw[worker.wall] - ran;
}

static void enter(enum tare_loop_part part)
{
    if (worker.part == TARE_LOOP_BODY)
        end_body();
    if (part == TARE_LOOP_BODY)
        worker.began = look_around();
    worker.part = part;
}

/* Rivals wait on one CPU, so that they start there, but threads that they make are free. */
static struct tare_bench_order next_order(int64_t items)
{
    if (worker.part == TARE_LOOP_BODY) /* the set-up */
        enter(TARE_LOOP_LEAD_IN);
    cpu_set_t allowed, one;
    CPU_ZERO(&one);
    CPU_SET((size_t)worker.cpu, &one);
    bool pinned = worker.cpu >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
                  CPU_ISSET((size_t)worker.cpu, &allowed) &&
                  sched_setaffinity(0, sizeof one, &one) == 0;
    worker.batch.items = items;
    say(&worker.batch, sizeof worker.batch);
    struct tare_bench_order order;
    if (!hear(&order, sizeof order))
        leave();
    if (pinned)
        sched_setaffinity(0, sizeof allowed, &allowed);
    worker.cpu = order.cpu;
    worker.batch = (struct tare_bench_batch){0};
    return order;
}

static int open_counters(const char *events, struct tare_bench_keys *keys)
{
    struct tare_counters_options options = {.size = sizeof options,
                                            .events = *events ? events : NULL};
    int result = tare_set_new(&worker.set, &options)
                     ?: tare_snapshot_new(&worker.before, worker.set)
                     ?: tare_snapshot_new(&worker.after, worker.set);
    worker.wall = worker.task_clock = -1;
    for (int i = 0; result == 0 && i < worker.set->events->count; i++) {
        const struct tare_event *event = &worker.set->events->items[i];
        memcpy(keys->keys[i], event->name, sizeof keys->keys[i]);
        worker.wall = event->kind == TARE_EVENT_WALL_TIME ? i : worker.wall;
        worker.task_clock = strcmp(event->name, "task-clock") == 0 ? i : worker.task_clock;
    }
    return result;
}

static void run(const struct tare_benchmark *benchmark, const struct tare_bench_request *request)
{
    static const struct tare_loop_driver driver = {start_span, stop_span, enter, next_order};
    static struct tare_bench_keys keys;
    int64_t items = benchmark ? open_counters(request->events, &keys)
                              : tare_fail(ENOENT, "the program no longer has it");
    say(&keys, sizeof keys);
    void *heap_padding = malloc(request->offset + 1), *stack_padding = alloca(request->offset + 1);
    TARE_KEEP(heap_padding);
    TARE_KEEP(stack_padding);
    enter(TARE_LOOP_BODY);
    if (items == 0)
        items = tare_loop_run(benchmark, &driver);
    free(heap_padding);
    struct tare_bench_batch last = {.items = items};
    if (items < 0)
        snprintf(last.error, sizeof last.error, "%s", tare_last_error());
    fflush(NULL);
    say(&last, sizeof last);
}

void tare_worker_serve(int fd)
{
    static struct tare_bench_request request;
    worker.fd = fd;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    bool understood = hear(&request, sizeof request) && request.version == TARE_WORKER_VERSION;
    const struct tare_benchmark *benchmark = NULL;
    for (size_t i = 0; understood && (benchmark = tare_benchmark_at(i)); i++) {
        if (!*request.name)
            say(&benchmark->entry, sizeof benchmark->entry);
        else if (strcmp(request.name, benchmark->entry.name) == 0)
            break;
    }
    if (understood && *request.name)
        run(benchmark, &request);
    else
        say(&(struct tare_bench_entry){.version = TARE_WORKER_VERSION},
            sizeof(struct tare_bench_entry));
    leave();
}
