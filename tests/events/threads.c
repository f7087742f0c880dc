/* Counting whole processes and CPUs. */
#include "linux/kernel.h"
#include "machine.h"
#include "unit.h"
#include "work.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROCESS                      \
    ((struct tare_counters_options){ \
        .events = "faults:u", .target = TARE_TARGET_PROCESS, .shares = 1})

struct worker {
    pthread_t thread;
    sem_t ready, go;
    int tid, pages;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    worker->tid = (int)syscall(SYS_gettid);
    sem_post(&worker->ready);
    sem_wait(&worker->go);
    touch_pages(worker->pages);
    return NULL;
}

static void start(struct worker *worker, int pages)
{
    worker->pages = pages;
    sem_init(&worker->ready, 0, 0);
    sem_init(&worker->go, 0, 0);
    assert_int_equal(pthread_create(&worker->thread, NULL, work, worker), 0);
    sem_wait(&worker->ready);
}

static void finish(struct worker *worker)
{
    char path[64];
    sem_post(&worker->go);
    pthread_join(worker->thread, NULL);
    /* A join returns a little before the kernel has done with the thread. */
    snprintf(path, sizeof path, "/proc/self/task/%d", worker->tid);
    while (access(path, F_OK) == 0)
        usleep(100);
}

/* 0 if the thread has no share. Checks that the shares add up to the total. */
static long share_of(const struct span *span, int tid)
{
    struct tare_count count = {.size = sizeof count};
    long found = 0, sum = 0;
    for (int share = 0, id;
         tare_snapshot_share(span->after, span->before, share, 0, &id, &count) != -ENOENT;
         share++) {
        sum += (long)count.value;
        found += id == tid ? (long)count.value : 0;
    }
    assert_int_equal(sum, span_measured(span, 0));
    return found;
}

static void old_and_new_threads_count_once(void **state)
{
    (void)state;
    struct worker old[2], later;
    start(&old[0], 1000);
    start(&old[1], 2000);
    struct span span = span_begin(PROCESS);
    start(&later, 4000);
    finish(&old[0]);
    finish(&old[1]);
    finish(&later);
    span_end(&span);
    assert_in_range(span_measured(&span, 0), 7000, 7000 + 3 * SLACK);
    assert_in_range(share_of(&span, old[0].tid), 1000, 1000 + SLACK);
    assert_in_range(share_of(&span, old[1].tid), 2000, 2000 + SLACK);
    assert_in_range(share_of(&span, 0), 4000, 4000 + SLACK);
    span_close(&span);
}

static void a_later_thread_has_a_share_from_the_next_snapshot_on(void **state)
{
    (void)state;
    struct worker later;
    struct span span = span_begin(PROCESS);
    start(&later, 1000);
    tare_snapshot_take(span.before);
    finish(&later);
    span_end(&span);
    span_end(&span); /* the share outlasts the thread's counters */
    assert_in_range(share_of(&span, later.tid), 1000, 1000 + SLACK);
    assert_in_range(share_of(&span, getpid()), 0, SLACK);
    span_close(&span);
}

static int (*real_open)(struct perf_event_attr *, pid_t, int, int);
static struct worker intruders[2];

/* Starts one thread just before the main thread gets its counters, and one just after. */
static int open_amid_new_threads(struct perf_event_attr *attr, pid_t pid, int cpu, int leader)
{
    bool first = attr->inherit && !intruders[0].pages;
    if (first)
        start(&intruders[0], 1000);
    int fd = real_open(attr, pid, cpu, leader);
    if (first)
        start(&intruders[1], 3000);
    return fd;
}

static void threads_that_start_while_attaching_count_once(void **state)
{
    (void)state;
    if (!machine_counts(MACHINE_USER))
        skip();
    real_open = tare_kernel.open_event;
    tare_kernel.open_event = open_amid_new_threads;
    struct span span = span_begin(PROCESS);
    tare_kernel.open_event = real_open;
    finish(&intruders[0]);
    finish(&intruders[1]);
    span_end(&span);
    assert_in_range(span_measured(&span, 0), 4000, 4000 + 2 * SLACK);
    span_close(&span);
}

static void *touch_ten(void *unused)
{
    touch_pages(10);
    return unused;
}

static void *churn(void *done)
{
    for (int i = 0; i < 500; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, touch_ten, NULL);
        pthread_join(thread, NULL);
    }
    __atomic_store_n((bool *)done, true, __ATOMIC_RELEASE);
    return NULL;
}

static void snapshots_hold_while_threads_come_and_go(void **state)
{
    (void)state;
    struct tare_counters_options options = PROCESS;
    options.events = "faults:u,task-clock,minor-faults:u";
    struct span span = span_begin(options);
    pthread_t thread;
    bool done = false;
    pthread_create(&thread, NULL, churn, &done);
    while (!__atomic_load_n(&done, __ATOMIC_ACQUIRE)) {
        span_end(&span);
        usleep(50);
    }
    pthread_join(thread, NULL);
    span_end(&span);
    assert_in_range(span_measured(&span, 0), 5000, 5500 + 500 * (EXACT + 2));
    share_of(&span, 0);
    span_close(&span);
}

static void another_process_is_counted_to_its_end(void **state)
{
    (void)state;
    int go[2];
    char byte = 0;
    assert_int_equal(pipe(go), 0);
    pid_t child = fork();
    if (!child) {
        close(go[1]);
        if (read(go[0], &byte, 1) == 1)
            touch_pages(3000);
        _exit(0);
    }
    struct tare_counters_options options = PROCESS;
    options.id = child;
    struct span span = span_begin(options);
    assert_int_equal(write(go[1], &byte, 1), 1);
    waitpid(child, NULL, 0);
    span_end(&span);
    assert_in_range(span_measured(&span, 0), 3000, 3100 + SLACK);
    span_close(&span);

    options.size = sizeof options;
    assert_int_equal(tare_counters_open(&span.set, &options), -ESRCH);
}

static void running_out_of_descriptors_is_an_error(void **state)
{
    (void)state;
    struct worker workers[20];
    struct span span = span_begin(PROCESS);
    span_close(&span);
    for (int i = 0; i < 20; i++)
        start(&workers[i], 1);
    struct rlimit old, low;
    getrlimit(RLIMIT_NOFILE, &old);
    low = (struct rlimit){16, old.rlim_max};
    setrlimit(RLIMIT_NOFILE, &low);
    struct tare_counters_options options = PROCESS;
    options.size = sizeof options;
    int result = tare_counters_open(&span.set, &options);
    setrlimit(RLIMIT_NOFILE, &old);
    for (int i = 0; i < 20; i++)
        finish(&workers[i]);
    assert_int_equal(result, -EMFILE);
    assert_non_null(strstr(tare_last_error(), "of 21 threads"));
}

static void a_cpu_counts_all_that_runs_on_it(void **state)
{
    (void)state;
    if (!machine_counts(MACHINE_CPU))
        skip();
    char list[16];
    int cpu = sched_getcpu();
    pin(cpu);
    snprintf(list, sizeof list, "%d", cpu);
    struct tare_counters_options options = {sizeof options, "faults:u,cpu-clock,wall-time",
                                            TARE_TARGET_CPUS, .cpus = list, .shares = 1};
    struct span span = span_begin(options);
    touch_pages(2000);
    usleep(300000);
    span_end(&span);
    assert_true(share_of(&span, cpu) >= 2000);
    assert_in_range(100 * span_measured(&span, 1) / span_measured(&span, 2), 70, 130);
    span_close(&span);
    options.cpus = "8000";
    assert_int_equal(tare_counters_open(&span.set, &options), -ENODEV);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_and_new_threads_count_once),
        cmocka_unit_test(a_later_thread_has_a_share_from_the_next_snapshot_on),
        cmocka_unit_test(threads_that_start_while_attaching_count_once),
        cmocka_unit_test(snapshots_hold_while_threads_come_and_go),
        cmocka_unit_test(another_process_is_counted_to_its_end),
        cmocka_unit_test(running_out_of_descriptors_is_an_error),
        cmocka_unit_test(a_cpu_counts_all_that_runs_on_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
