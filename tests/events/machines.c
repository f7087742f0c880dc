/* Checking, planning and reading, on a kernel that the test plays. */
#include "cli/doctor/doctor.h"
#include "fed.h"
#include "linux/events/group.h"
#include "linux/kernel.h"
#include "unit.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

enum { MOST_FDS = 128 };

static struct {
    int paranoid, refusal;
    int counters, held; /* the PMU's, and those of them that others have pinned */
    int busy_reads;     /* so many reads give ECHILD */
    int opens;
    struct fed_event {
        int leader, members;
        bool on, running, pinned;
        uint64_t enabled_time, running_time;
    } events[MOST_FDS];
} kernel;

static int refuse(int error)
{
    errno = error;
    return -1;
}

/* The test cannot see close(), so it looks at what is open. */
static void recount(void)
{
    for (int fd = 3; fd < MOST_FDS; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            kernel.events[fd] = (struct fed_event){0};
        kernel.events[fd].members = 0;
    }
    for (int fd = 3; fd < MOST_FDS; fd++)
        kernel.events[kernel.events[fd].leader].members++;
}

static int open_event(struct perf_event_attr *attr, pid_t pid, int cpu, int leader)
{
    (void)pid, (void)cpu;
    bool hardware = attr->type != PERF_TYPE_SOFTWARE;
    kernel.opens++;
    recount();
    if (kernel.refusal)
        return refuse(kernel.refusal);
    if (kernel.paranoid > 2 || (kernel.paranoid == 2 && !attr->exclude_kernel))
        return refuse(EACCES);
    if (hardware && (!kernel.counters || attr->type == PERF_TYPE_HW_CACHE))
        return refuse(ENOENT);
    if (hardware && leader >= 0 && kernel.events[leader].members == kernel.counters)
        return refuse(EINVAL);
    int fd = open("/dev/null", O_RDONLY);
    kernel.events[fd] =
        (struct fed_event){.leader = leader < 0 ? fd : leader, .pinned = attr->pinned};
    return fd;
}

static int control(int fd, unsigned long request, unsigned long argument)
{
    (void)argument;
    struct fed_event *group = &kernel.events[fd];
    recount();
    int used = kernel.held;
    for (int other = 3; other < MOST_FDS; other++)
        used += kernel.events[other].running ? kernel.events[other].members : 0;
    group->on = request == PERF_EVENT_IOC_ENABLE;
    group->running = group->on && used + group->members <= kernel.counters;
    group->enabled_time += group->on * 100;
    group->running_time += group->running * 100;
    return 0;
}

static ssize_t read_group(int fd, void *buffer, size_t size)
{
    const struct fed_event *group = &kernel.events[fd];
    if (kernel.busy_reads && kernel.busy_reads--)
        return refuse(ECHILD);
    if (group->pinned && group->on && !group->running)
        return 0;
    memset(buffer, 0, size);
    memcpy(buffer, (uint64_t[]){1, group->enabled_time, group->running_time, 42}, 32);
    return (ssize_t)size;
}

static struct tare_cpuid no_hypervisor(unsigned leaf)
{
    (void)leaf;
    return (struct tare_cpuid){0};
}

static int setup(void **state)
{
    int result = fed_setup(state);
    memset(&kernel, 0, sizeof kernel);
    kernel.counters = 6;
    tare_kernel.open_event = open_event;
    tare_kernel.ioctl = control;
    tare_kernel.read = read_group;
    tare_cpuid = no_hypervisor;
    return result;
}

static void set_paranoid(int level)
{
    char text[16];
    snprintf(text, sizeof text, "%d", kernel.paranoid = level);
    fed_file("/proc/sys/kernel/perf_event_paranoid", text);
}

static struct tare_events *checked(const char *text)
{
    struct tare_events *events = parsed(text);
    tare_events_check(events);
    return events;
}

static void assert_findings(const struct tare_events *events, const char *expected)
{
    char text[2000] = "";
    struct tare_profile *profile = tare_profile_new();
    tare_events_explain(events->items, events->count, profile);
    for (size_t i = 0; i < profile->finding_count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "[%s %s]",
                 profile->findings[i]->id, tare_severity_names[profile->findings[i]->severity]);
    tare_profile_free(profile);
    assert_string_equal(text, expected);
}

static void a_clean_machine_gives_no_finding_and_few_calls(void **state)
{
    (void)state;
    assert_findings(checked("wall-time,task-clock,faults,cs,migrations,cycles,instructions"), "");
    assert_int_equal(kernel.opens, 3);
    assert_null(dlopen("libpfm.so.4", RTLD_LAZY | RTLD_NOLOAD));
}

static void no_pmu_is_a_note_unless_the_user_asked(void **state)
{
    (void)state;
    kernel.counters = 0;
    struct tare_events *events = checked("cycles,instructions,branches,r1,r2,faults");
    assert_int_equal(events->items[4].obstacle, TARE_OBSTACLE_NO_PMU);
    assert_int_equal(events->items[5].obstacle, TARE_OBSTACLE_NONE);
    assert_int_equal(kernel.opens, 4);
    assert_findings(events, "[no-pmu warning]");
    for (int i = 0; i < events->count; i++)
        events->items[i].optional = true;
    assert_findings(events, "[no-pmu note]");
}

static void paranoid_2_demotes_and_says_so(void **state)
{
    (void)state;
    set_paranoid(2);
    const struct tare_events *events =
        checked("cycles,task-clock,cs,cycles:k,LLC-loads,r8/name=x/,faults:uk");
    assert_string_equal(events->items[0].name, "cycles:u");
    assert_int_equal(events->items[0].privilege, TARE_PRIVILEGE_USER);
    assert_string_equal(events->items[1].name, "task-clock");
    assert_int_equal(events->items[1].obstacle, TARE_OBSTACLE_NONE);
    assert_int_equal(events->items[2].obstacle, TARE_OBSTACLE_PERMISSION);
    assert_contains(events->items[3].reason, "perf_event_paranoid is 2");
    assert_int_equal(events->items[4].obstacle, TARE_OBSTACLE_NO_SUCH_EVENT);
    assert_string_equal(events->items[5].name, "x:u");
    assert_string_equal(events->items[6].name, "faults:u");
    assert_findings(events, "[permission warning][user-only warning]");

    events = checked("cycles:u,cycles");
    assert_int_equal(events->count, 1);
    assert_findings(events, "[user-only warning]");
}

static void denial_does_not_hide_a_missing_pmu(void **state)
{
    (void)state;
    set_paranoid(2);
    kernel.counters = 0;
    assert_findings(checked("cycles,instructions:k"), "[no-pmu warning]");
}

static void total_denial_names_its_cause(void **state)
{
    (void)state;
    set_paranoid(3);
    assert_contains(checked("faults:u")->items[0].reason, "perf_event_paranoid is 3");
    assert_findings(checked("wall-time,task-clock,cycles"), "[permission warning]");
    set_paranoid(2);
    kernel.refusal = EPERM;
    assert_contains(checked("cycles")->items[0].reason, "sandbox or security policy");
    kernel.refusal = ENOSYS;
    assert_contains(checked("cycles")->items[0].reason, "has no perf_event_open");
    kernel.refusal = EMFILE;
    assert_contains(checked("cycles")->items[0].reason, "ulimit -n");
}

/* `turns` has a character for each event: its turn, or - for none. */
static const struct tare_events *assert_plan(const char *text, int first_optional, int copies,
                                             const char *turns)
{
    char found[TARE_MAX_EVENTS + 1] = "";
    struct tare_events *events = checked(text);
    for (int i = first_optional; i < events->count; i++)
        events->items[i].optional = true;
    tare_events_plan(events, copies);
    for (int i = 0; i < events->count; i++)
        found[i] = "-0123456789"[events->items[i].turn + 1];
    assert_string_equal(found, turns);
    return events;
}

static void plans_follow_what_really_runs(void **state)
{
    (void)state;
    assert_plan("faults,r1,r2,r3,r4,r5,r6", 99, 1, "-000000");
    assert_plan("r1,r2,r3,r4,r5,{r6,r7},r8", 99, 1, "00000110");
    assert_plan("{r1,r2,r3,r4,r5,r6,r7,r8}", 99, 1, "00000011");
    assert_plan("{r1,r2},{r3,r4},r5", 99, 2, "00110");
    assert_plan("r1,r2,r3,{r4,r5},{r6,r7},LLC-loads", 3, 1, "00000---");
    kernel.held = 1;
    assert_plan("r1,r2,r3,r4,r5,r6", 99, 1, "000001");
    kernel.held = 5;
    assert_false(assert_plan("{r1,r2}", 99, 1, "01")->crowded);
    assert_plan("{r1,r2},r3", 0, 1, "0--");
    assert_true(assert_plan("{r1,r2}", 99, 2, "01")->items[0].crowded);
    assert_true(assert_plan("faults,r1", 0, 2, "--")->crowded);
    kernel.held = 6;
    assert_int_equal(assert_plan("r1,r2", 99, 1, "--")->items[1].obstacle,
                     TARE_OBSTACLE_NO_COUNTER);
}

static void reads_are_retried_or_refused(void **state)
{
    (void)state;
    const struct tare_event *event = parsed("r1")->items;
    struct tare_group group;
    struct tare_group_reading reading;
    struct tare_group_options options = {.cpu = -1, .pinned = true};
    assert_int_equal(tare_group_open(&group, &event, 1, &options), 0);
    kernel.busy_reads = 50;
    assert_int_equal(tare_group_read(&group, &reading), 0);
    assert_int_equal(reading.values[0], 42);
    kernel.held = 6;
    tare_group_enable(&group, true);
    assert_int_equal(tare_group_read(&group, &reading), -ENODATA);
    tare_group_close(&group);
}

static void the_doctor_reads_settings_and_counts_counters(void **state)
{
    (void)state;
    set_paranoid(2);
    kernel.held = 1;
    fed_file(PMUS "cpu/type", "4");
    fed_file("/proc/sys/kernel/nmi_watchdog", "1");
    fed_file("/sys/devices/system/cpu/cpufreq/policy0/scaling_governor", "performance");
    fed_file("/sys/devices/system/cpu/cpufreq/policy1/scaling_governor", "powersave");
    fed_file("/sys/devices/system/cpu/smt/active", "1");
    fed_file("/sys/devices/system/cpu/isolated", "2-3");
    json_t *rows = json_array();
    tare_doctor_settings(rows, tare_doctor_access(rows) != NULL);
    char text[8000] = "";
    json_dumpb(rows, text, sizeof text - 1, JSON_COMPACT);
    json_decref(rows);
    assert_contains(text, "\"5 usable at once\"");
    assert_contains(text, "user mode only (perf_event_paranoid is 2)");
    assert_contains(text, "\"watchdog\",\"status\":\"note\"");
    assert_contains(text, "\"governor\",\"status\":\"note\",\"result\":\"powersave\"");
    assert_contains(text, "\"smt\",\"status\":\"note\"");
    assert_contains(text, "\"result\":\"2-3\"");
}

int main(void)
{
#define FED(test) cmocka_unit_test_setup_teardown(test, setup, fed_teardown)
    const struct CMUnitTest tests[] = {
        FED(a_clean_machine_gives_no_finding_and_few_calls),
        FED(no_pmu_is_a_note_unless_the_user_asked),
        FED(paranoid_2_demotes_and_says_so),
        FED(denial_does_not_hide_a_missing_pmu),
        FED(total_denial_names_its_cause),
        FED(plans_follow_what_really_runs),
        FED(reads_are_retried_or_refused),
        FED(the_doctor_reads_settings_and_counts_counters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
