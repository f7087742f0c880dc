/* tare/counters.h on the calling thread, with events that every kernel has. */
#include "linux/kernel.h"
#include "machine.h"
#include "unit.h"
#include "work.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FAULTS ((struct tare_counters_options){.events = "page-faults:u"})

static void faults_are_exact(void **state)
{
    (void)state;
    struct span span =
        span_begin((struct tare_counters_options){.events = "task-clock,faults:u,wall-time"});
    touch_pages(321);
    usleep(20000);
    span_end(&span);
    assert_in_range(span_measured(&span, 1), 321, 322 + EXACT);
    assert_true(span_measured(&span, 2) >= 19900000 + span_measured(&span, 0) / 2);
    assert_string_equal(tare_counters_name(span.set, 1), "faults:u");
    assert_null(tare_counters_name(span.set, 3));
    span_close(&span);
}

static int reads;
static ssize_t (*real_read)(int, void *, size_t);

static ssize_t counted_read(int fd, void *buffer, size_t size)
{
    reads++;
    return real_read(fd, buffer, size);
}

static void snapshots_read_the_kernel_only_after_a_switch(void **state)
{
    (void)state;
    if (!machine_counts(MACHINE_KERNEL))
        skip();
    struct span span =
        span_begin((struct tare_counters_options){.events = "faults:u,task-clock,cs"});
    real_read = tare_kernel.read;
    tare_kernel.read = counted_read;
    for (int i = 0; i < 100000; i++)
        span_end(&span);
    tare_kernel.read = real_read;
    assert_in_range(reads, 0, 3 * (span_measured(&span, 2) + 1));
    span_close(&span);
}

static void what_was_not_counted_has_no_number(void **state)
{
    (void)state;
    struct span span = span_begin((struct tare_counters_options){.events = "faults:u,cs:u"});
    struct span other = span_begin(FAULTS);
    struct tare_snapshot *untaken;
    struct tare_count count = {.size = sizeof count};
    tare_snapshot_new(&untaken, span.set);
    span_end(&span);
    assert_int_equal(tare_snapshot_subtract(span.after, span.before, 1, &count), -ENODATA);
    assert_true(isnan(count.value));
    assert_string_equal(count.reason, tare_counters_unavailable(span.set, 1));
    assert_int_equal(tare_snapshot_subtract(span.after, span.before, 0, &count), 0);
    assert_int_equal(tare_snapshot_subtract(span.before, span.after, 0, &count), -EINVAL);
    assert_true(isnan(count.value));
    assert_int_equal(tare_snapshot_subtract(span.after, untaken, 0, &count), -EINVAL);
    assert_int_equal(tare_snapshot_subtract(span.after, other.before, 0, &count), -EINVAL);
    assert_int_equal(tare_snapshot_subtract(span.after, span.before, 2, &count), -EINVAL);
    assert_int_equal(tare_snapshot_share(span.after, span.before, 0, 0, NULL, &count), -EINVAL);
    tare_snapshot_free(untaken);
    span_close(&other);
    span_close(&span);
}

static int last_result = 1;

static void take_last(void *span)
{
    last_result = tare_snapshot_take(((struct span *)span)->after);
}

static void *leave_a_destructor(void *span)
{
    pthread_key_t key;
    *(struct span *)span = span_begin((struct tare_counters_options){.events = "wall-time"});
    pthread_key_create(&key, take_last);
    pthread_setspecific(key, span);
    return NULL;
}

static void a_thread_may_take_a_snapshot_as_it_exits(void **state)
{
    (void)state;
    struct span span;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, leave_a_destructor, &span), 0);
    pthread_join(thread, NULL);
    assert_int_equal(last_result, 0);
    span_close(&span);
}

static void options_are_checked(void **state)
{
    (void)state;
    struct tare_counters *set;
    struct tare_counters_options options = {.size = sizeof options, .id = 1};
    assert_int_equal(tare_counters_open(&set, &options), -EINVAL);
    options = (struct tare_counters_options){.size = sizeof options, .events = "cycels"};
    assert_int_equal(tare_counters_open(&set, &options), -EINVAL);
    assert_null(set);
}

static void *take(void *snapshot)
{
    return (void *)(intptr_t)tare_snapshot_take(snapshot);
}

static intptr_t take_on_another_thread(struct tare_snapshot *snapshot)
{
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, take, snapshot);
    pthread_join(thread, &result);
    return (intptr_t)result;
}

static void another_thread_is_right_or_refused(void **state)
{
    (void)state;
    struct span span = span_begin(FAULTS);
    span_end(&span);
    assert_int_equal(take_on_another_thread(span.after), -EPERM);
    assert_true(isnan(span_count(&span, 0).value));
    span_close(&span);

    span = span_begin(
        (struct tare_counters_options){.events = "faults:u", .target = TARE_TARGET_THREAD});
    touch_pages(500);
    assert_int_equal(take_on_another_thread(span.after), 0);
    assert_in_range(span_measured(&span, 0), 500, 500 + SLACK);
    span_close(&span);
}

static void a_forked_child_is_refused_and_harms_nothing(void **state)
{
    (void)state;
    for (int target = TARE_TARGET_CALLING_THREAD; target <= TARE_TARGET_THREAD; target++) {
        struct span span =
            span_begin((struct tare_counters_options){.events = "faults:u", .target = target});
        int status;
        pid_t child = fork();
        if (!child) {
            int result = tare_snapshot_take(span.after);
            touch_pages(5000);
            span_close(&span);
            _exit(result == -EPERM ? 0 : 1);
        }
        waitpid(child, &status, 0);
        assert_int_equal(status, 0);
        touch_pages(1000);
        span_end(&span);
        /* Fork makes the parent's pages fault once more. */
        assert_in_range(span_measured(&span, 0), 1000, 1100 + SLACK);
        span_close(&span);
    }
}

static void a_reused_descriptor_is_an_error_and_stays_open(void **state)
{
    (void)state;
    struct span span = span_begin(
        (struct tare_counters_options){.events = "faults:u", .target = TARE_TARGET_PROCESS});
    int zero = open("/dev/zero", O_RDONLY), stolen = -1;
    for (int fd = 3; fd < 1024; fd++) {
        char path[32], link[32] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        if (readlink(path, link, sizeof link - 1) > 0 && strstr(link, "perf_event"))
            stolen = dup2(zero, fd);
    }
    assert_int_equal(tare_snapshot_take(span.after), -EBADF);
    span_close(&span);
    assert_int_equal(close(stolen), 0);
    close(zero);
}

static bool machine_watches(volatile long *address)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_BREAKPOINT,
                                   .bp_type = HW_BREAKPOINT_W,
                                   .bp_addr = (uintptr_t)address,
                                   .bp_len = sizeof *address,
                                   .exclude_kernel = 1};
    long fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    return fd >= 0 && close((int)fd) == 0;
}

static void breakpoints_count_until_registers_run_out(void **state)
{
    (void)state;
    static volatile long watched[17];
    char events[17 * 32] = "";
    for (int i = 0; i < 17; i++)
        snprintf(events + strlen(events), 32, "mem:%p/8:w:u,", (void *)&watched[i]);
#ifndef __x86_64__
    skip(); /* arm64 leaves stepping past a watchpoint to the debugger, so counts are not exact */
#endif
    if (!machine_watches(watched))
        skip();
    struct span span = span_begin((struct tare_counters_options){.events = events});
    for (int i = 0; i < 77; i++)
        watched[1] = i;
    span_end(&span);
    assert_int_equal(span_measured(&span, 0), 0);
    assert_int_equal(span_measured(&span, 1), 77);
    assert_non_null(strstr(tare_counters_unavailable(span.set, 4), "breakpoint registers"));
    span_close(&span);
}

static void touch_and_count(void *calls)
{
    touch_pages(250);
    ++*(int *)calls;
}

static void results_become_profiles(void **state)
{
    (void)state;
    struct tare_profile *profile;
    double value;
    struct span span = span_begin(FAULTS);
    touch_pages(100);
    span_end(&span);
    assert_int_equal(tare_snapshot_profile(span.after, span.before, "span", &profile), 0);
    span_close(&span);
    assert_int_equal(tare_profile_value(profile, "span", "page-faults:u", "total", &value, NULL),
                     0);
    assert_in_range(value, 100, 100 + EXACT);
    tare_profile_free(profile);

    int calls = 0;
    struct tare_counters_options options = {.size = sizeof options, .events = "faults:u,cs:u"};
    assert_int_equal(tare_counters_measure(&options, "f", touch_and_count, &calls, &profile), 0);
    assert_int_equal(calls, 1);
    assert_int_equal(tare_profile_value(profile, "f", "faults:u", "total", &value, NULL), 0);
    assert_in_range(value, 250, 250 + EXACT);
    assert_int_equal(tare_profile_value(profile, "f", "cs:u", "total", &value, NULL), -ENODATA);
    tare_profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_exact),
        cmocka_unit_test(snapshots_read_the_kernel_only_after_a_switch),
        cmocka_unit_test(what_was_not_counted_has_no_number),
        cmocka_unit_test(a_thread_may_take_a_snapshot_as_it_exits),
        cmocka_unit_test(options_are_checked),
        cmocka_unit_test(another_thread_is_right_or_refused),
        cmocka_unit_test(a_forked_child_is_refused_and_harms_nothing),
        cmocka_unit_test(a_reused_descriptor_is_an_error_and_stays_open),
        cmocka_unit_test(breakpoints_count_until_registers_run_out),
        cmocka_unit_test(results_become_profiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
