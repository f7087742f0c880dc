/* Hybrid CPUs. A page-fault event tied to one CPU behaves as one core type's PMU does. */
#include "fed.h"
#include "linux/kernel.h"
#include "machine.h"
#include "unit.h"
#include "work.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

static int (*real_open)(struct perf_event_attr *, pid_t, int, int);
static int cpus[2];
static cpu_set_t allowed;

static int open_as_faults(struct perf_event_attr *attr, pid_t pid, int cpu, int leader)
{
    if (attr->type == PERF_TYPE_SOFTWARE)
        return real_open(attr, pid, cpu, leader);
    uint64_t pmu = attr->type == PERF_TYPE_HARDWARE ? attr->config >> 32 : attr->type;
    if (cpu >= 0 && cpu != cpus[pmu == 10]) {
        errno = ENOENT;
        return -1;
    }
    attr->type = PERF_TYPE_SOFTWARE;
    attr->config = PERF_COUNT_SW_PAGE_FAULTS;
    attr->config1 = 0;
    return real_open(attr, pid, cpus[pmu == 10], leader);
}

static void play_two_core_types(void)
{
    char names[2][16];
    int found = 0;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed)) {
            snprintf(names[found], sizeof names[found], "%d", cpu);
            cpus[found++] = cpu;
        }
    if (found < 2)
        skip();
    fed_hybrid(names[0], names[1]);
    real_open = tare_kernel.open_event;
    tare_kernel.open_event = open_as_faults;
}

static void each_core_type_gets_an_event(void **state)
{
    (void)state;
    fed_hybrid("0-7", "8-15");
    fed_file(PMUS "cpu_core/events/slots", "event=0x04");
    const struct tare_event *events =
        parsed("instructions,r1c2,faults,slots,cpu_atom/cycles/")->items;
    assert_int_equal(events[0].core_types, 2);
    assert_int_equal(events[0].attrs[0].config, 0x400000001);
    assert_int_equal(events[0].attrs[1].config, 0xa00000001);
    assert_int_equal(events[1].attrs[1].type, 10);
    assert_int_equal(events[1].attrs[1].config, 0x1c2);
    assert_int_equal(events[2].core_types, 1);
    assert_contains(events[3].reason, "cpu_core/slots/ counts on those alone");
    assert_true(events[4].attrs[0].exclude_user && events[4].attrs[0].exclude_kernel);
    assert_false(events[4].attrs[1].exclude_user);
    assert_int_equal(events[4].attrs[1].config, 0xa00000000);
}

static void arm_core_types_use_their_own_numbers(void **state)
{
    (void)state;
    fed_file(PMUS "armv8_cortex_a55/type", "8");
    fed_file(PMUS "armv8_cortex_a76/type", "9");
    fed_file(PMUS "armv8_cortex_a76/format/event", "config:0-15");
    fed_file(PMUS "armv8_cortex_a76/events/inst_retired", "event=0x0008");
    const struct tare_event *event = parsed("instructions")->items;
    assert_int_equal(event->attrs[0].config, 0x800000001);
    assert_int_equal(event->attrs[1].type, 9);
    assert_int_equal(event->attrs[1].config, 8);
}

static void count_on_both(enum tare_target target)
{
    play_two_core_types();
    struct span span = span_begin((struct tare_counters_options){
        .events = "instructions:u,cpu_atom/event=1/u,cpu_core/event=1/u", .target = target});
    pin(cpus[0]);
    touch_pages(300);
    pin(cpus[1]);
    touch_pages(700);
    span_end(&span);
    sched_setaffinity(0, sizeof allowed, &allowed);
    assert_in_range(span_measured(&span, 0), 1000, 1000 + SLACK);
    assert_in_range(span_measured(&span, 1), 700, 700 + SLACK);
    assert_in_range(span_measured(&span, 2), 300, 300 + SLACK);
    span_close(&span);
}

static void the_meter_adds_raw_counts(void **state)
{
    (void)state;
    count_on_both(TARE_TARGET_THREAD);
}

static void the_calling_thread_adds_raw_counts(void **state)
{
    (void)state;
    count_on_both(TARE_TARGET_CALLING_THREAD);
}

/* The two CPUs are counted whole; the socket-wide event is cpu-clock in disguise. */
static void each_cpu_gets_its_own_type_and_a_socket_counts_once(void **state)
{
    (void)state;
    if (!machine_counts(MACHINE_CPU))
        skip();
    play_two_core_types();
    char list[32], first[16];
    snprintf(list, sizeof list, "%d,%d", cpus[0], cpus[1]);
    snprintf(first, sizeof first, "%d", cpus[0]);
    fed_file("/sys/devices/system/cpu/online", list);
    fed_file(PMUS "power/type", "1");
    fed_file(PMUS "power/cpumask", first);
    struct tare_counters_options options = {
        sizeof options, "wall-time,instructions:u,power/config=0/", TARE_TARGET_CPUS, .shares = 1};
    struct span span = span_begin(options);
    assert_null(tare_counters_unavailable(span.set, 1));
    for (int i = 0; i < 2; i++) {
        pin(cpus[i]);
        touch_pages(1000);
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
    usleep(300000);
    span_end(&span);
    for (int share = 0, cpu; share < 2; share++) {
        struct tare_count count = {.size = sizeof count};
        assert_int_equal(tare_snapshot_share(span.after, span.before, share, 1, &cpu, &count), 0);
        assert_int_equal(cpu, cpus[share]);
        assert_true(count.value >= 1000);
        assert_int_equal(tare_snapshot_share(span.after, span.before, share, 2, &cpu, &count),
                         share ? -ENODATA : 0);
    }
    assert_in_range(100 * span_measured(&span, 2) / span_measured(&span, 0), 70, 130);
    span_close(&span);
}

int main(void)
{
#define FED(test) cmocka_unit_test_setup_teardown(test, fed_setup, fed_teardown)
    const struct CMUnitTest tests[] = {
        FED(each_core_type_gets_an_event),
        FED(arm_core_types_use_their_own_numbers),
        FED(the_meter_adds_raw_counts),
        FED(the_calling_thread_adds_raw_counts),
        FED(each_cpu_gets_its_own_type_and_a_socket_counts_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
