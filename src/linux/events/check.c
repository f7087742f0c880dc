/* Which events open here, and why the others do not. Every instrumented program starts with this,
 * so what one event shows about the machine is not asked again for the next. */
#include "linux/events/group.h"
#include "linux/events/names.h"
#include "linux/events/sysfs.h"
#include "linux/events/workload.h"
#include "linux/kernel.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { UNKNOWN = -1 };

struct machine {
    int refusal; /* the errno with which even the most modest event fails, or 0 */
    bool kernel_denied;
    int has_pmu;                   /* or UNKNOWN */
    int virtual;                   /* or UNKNOWN */
    char denial[96];               /* why permission is lacking; empty until it is needed */
    struct tare_group breakpoints; /* held open, since they run out */
};

static const struct tare_group_options this_thread = {.cpu = -1};

static int try_event(const struct tare_event *event)
{
    struct tare_group group;
    int result = tare_group_open(&group, &event, 1, &this_thread);
    tare_group_close(&group);
    return -result;
}

static int try_attr(uint32_t type, uint64_t config, bool user_only)
{
    struct tare_event event = {.core_types = 1};
    event.attrs[0] = (struct perf_event_attr){
        .type = type, .config = config, .exclude_kernel = user_only, .exclude_hv = user_only};
    return try_event(&event);
}

static bool counts_kernel(const struct tare_event *event)
{
    for (int type = 0; type < event->core_types; type++)
        if (!event->attrs[type].exclude_kernel)
            return true;
    return false;
}

static bool is_denial(int error)
{
    return error == EACCES || error == EPERM;
}

static bool is_shortage(int error)
{
    return error == EMFILE || error == ENFILE || error == ENOMEM;
}

/* task-clock stands for all software events: it is the cheapest to open and close. */
static void survey(struct machine *machine)
{
    machine->refusal = try_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, false);
    if (is_denial(machine->refusal)) {
        machine->kernel_denied = true;
        machine->refusal = try_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, true);
    }
}

static bool lists_pmu(void)
{
    bool found = false;
    struct tare_listing *pmus = tare_sysfs_directory(TARE_PMU_DIRECTORY);
    for (const char *pmu; (pmu = tare_sysfs_next(pmus));)
        found |= tare_pmu_is_core(pmu);
    return found;
}

static bool has_pmu(struct machine *machine)
{
    if (machine->has_pmu == UNKNOWN)
        machine->has_pmu = !try_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, true) ||
                           !try_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true) ||
                           lists_pmu();
    return machine->has_pmu;
}

/* RISC-V's, without the Sscofpmf extension. */
static bool pmu_lacks_filters(void)
{
    if (try_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, true) != EINVAL)
        return false;
    int error = try_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, false);
    return !error || is_denial(error);
}

/* `allowed` is the highest perf_event_paranoid at which the event would open. */
static void describe_denial(char *text, size_t size, int error, int allowed)
{
    int64_t paranoid = allowed;
    tare_sysfs_integer(&paranoid, "/proc/sys/kernel/perf_event_paranoid");
    if (error == ENOSYS)
        snprintf(text, size, "this kernel or sandbox has no perf_event_open");
    else if (paranoid <= allowed)
        snprintf(text, size, "a sandbox or security policy denies perf_event_open");
    else
        snprintf(text, size, "perf_event_paranoid is %d, which forbids %s", (int)paranoid,
                 allowed == 2 ? "all counting" : "counting the kernel");
}

void tare_event_refused(struct tare_event *event, int error)
{
    bool breakpoint = event->attrs[0].type == PERF_TYPE_BREAKPOINT;
    const char *reason = "this CPU has no such event";
    enum tare_obstacle obstacle = TARE_OBSTACLE_NO_SUCH_EVENT;
    char text[sizeof event->reason];
    if (is_denial(error) || error == ENOSYS) {
        obstacle = TARE_OBSTACLE_PERMISSION;
        describe_denial(text, sizeof text, error, counts_kernel(event) ? 1 : 2);
        reason = text;
    } else if (is_shortage(error)) {
        obstacle = TARE_OBSTACLE_RESOURCES;
        reason = error == ENOMEM ? "the kernel is out of memory"
                                 : "out of file descriptors; raise 'ulimit -n'";
    } else if (error == ENOSPC && breakpoint) {
        obstacle = TARE_OBSTACLE_RESOURCES;
        reason = "the CPU's breakpoint registers (usually four) are all in use";
    } else if (error == EBUSY || error == ENOSPC) {
        obstacle = TARE_OBSTACLE_NO_COUNTER;
        reason = "another program has the PMU to itself";
    } else if (breakpoint) {
        reason = "the CPU cannot watch this: align the address to the length; x86 has no r alone";
    } else if (!event->needs_counter) {
        reason = event->privilege != TARE_PRIVILEGE_ALL && event->source == TARE_SOURCE_HARDWARE
                     ? "its PMU cannot tell user from kernel; leave out the modifier"
                     : "this kernel has no such event";
    } else if (error == EINVAL && tare_event_is_packed(event)) {
        reason = "it opens only behind 'slots', which tare does not do; use -M topdown";
    } else if (event->core_types > 1) {
        reason = "not every core type of this CPU has this event";
    }
    tare_event_obstruct(event, obstacle, "%s", reason);
}

static void deny(struct machine *machine, struct tare_event *event)
{
    if (!machine->denial[0])
        describe_denial(machine->denial, sizeof machine->denial, machine->refusal,
                        machine->refusal ? 2 : 1);
    tare_event_obstruct(event, TARE_OBSTACLE_PERMISSION, "%s", machine->denial);
}

/* A hypervisor's filter lets an event open and run, and keeps it at 0. Only the generic events are
 * sure to move under a short trial: of any other, a 0 proves nothing either way. */
static void try_counting(struct tare_event *event)
{
    struct tare_group group;
    struct tare_group_reading reading = {0};
    if (tare_group_open(&group, &(const struct tare_event *){event}, 1, &this_thread) == 0 &&
        tare_group_enable(&group, true) == 0) {
        tare_stir();
        tare_group_read(&group, &reading);
    }
    tare_group_close(&group);
    event->doubted = reading.values[0] == 0;
    if (event->doubted && reading.running && event->attrs[0].type == PERF_TYPE_HARDWARE &&
        event->core_types == 1 && !event->attrs[0].exclude_user)
        tare_event_obstruct(event, TARE_OBSTACLE_NO_COUNTER,
                            "the hypervisor lets it open, but it does not count");
}

/* Gives the errno with which the event fails to open, or 0. */
static int attempt(struct machine *machine, struct tare_event *event)
{
    const struct perf_event_attr *attr = &event->attrs[0];
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_EMULATION_FAULTS)
        return 0;
    if (attr->type == PERF_TYPE_BREAKPOINT)
        return -tare_group_add(&machine->breakpoints, event, &this_thread);
    if (event->needs_counter && machine->has_pmu == false)
        return ENOENT;
    int error = try_event(event);
    if (error == EOPNOTSUPP && event->needs_counter) {
        /* Apple's PMU cannot count guests, and wants to be told not to. */
        for (int type = 0; type < event->core_types; type++)
            event->attrs[type].exclude_guest = 1;
        error = try_event(event);
    }
    if (error || !event->needs_counter)
        return error;
    machine->has_pmu = true;
    if (machine->virtual == UNKNOWN)
        machine->virtual = tare_cpuid_shows_hypervisor();
    if (machine->virtual)
        try_counting(event);
    return 0;
}

static void do_without_filters(struct machine *machine, struct tare_event *event)
{
    struct tare_event whole = *event;
    whole.privilege = TARE_PRIVILEGE_ALL;
    whole.attrs[0].exclude_user = whole.attrs[0].exclude_kernel = whole.attrs[0].exclude_hv = 0;
    whole.name[whole.stem] = '\0';
    int error = attempt(machine, &whole);
    if (error)
        tare_event_refused(event, error);
    else if (event->optional && event->privilege == TARE_PRIVILEGE_USER)
        *event = whole;
    else
        tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT,
                            "this PMU cannot tell user from kernel; leave out the modifier");
}

static void fail(struct machine *machine, struct tare_event *event, int error)
{
    if (event->needs_counter && !is_denial(error) && !is_shortage(error) && error != EBUSY &&
        !has_pmu(machine))
        tare_event_obstruct(event, TARE_OBSTACLE_NO_PMU, "this machine has no hardware counters");
    else if (event->needs_counter && error == EINVAL && pmu_lacks_filters())
        do_without_filters(machine, event);
    else
        tare_event_refused(event, error);
}

/* The kernel checks permission first, so only the user-only form shows whether the event exists. */
static void check_without_kernel(struct machine *machine, struct tare_event *event)
{
    struct tare_event user = *event;
    tare_event_restrict(&user, TARE_PRIVILEGE_USER);
    bool demotes = event->privilege == TARE_PRIVILEGE_ALL && !tare_event_is_kernel_work(event);
    int error = demotes || event->needs_counter ? attempt(machine, &user) : EACCES;
    if (error && (event->needs_counter || (demotes && event->source == TARE_SOURCE_SOFTWARE))) {
        fail(machine, event, error);
    } else if (error || !demotes) {
        deny(machine, event);
    } else {
        *event = user;
        event->demoted = true;
        snprintf(event->name + event->stem, sizeof event->name - (size_t)event->stem, ":u");
    }
}

static void check(struct machine *machine, struct tare_event *event)
{
    if (event->obstacle) {
        if (event->obstacle == TARE_OBSTACLE_NO_SUCH_EVENT && event->needs_counter &&
            !machine->refusal && !has_pmu(machine))
            fail(machine, event, ENOENT);
    } else if (is_shortage(machine->refusal)) {
        tare_event_refused(event, machine->refusal);
    } else if (machine->refusal) {
        deny(machine, event);
    } else if (event->cpus[0]) {
        tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT,
                            "it counts a whole socket, not a task; count a command, or CPUs");
    } else if (machine->kernel_denied && counts_kernel(event)) {
        check_without_kernel(machine, event);
    } else {
        int error = attempt(machine, event);
        if (error)
            fail(machine, event, error);
    }
}

void tare_event_check_socket(struct tare_event *event)
{
    if (!event->cpus[0] || event->obstacle != TARE_OBSTACLE_NO_SUCH_EVENT)
        return;
    struct tare_group group;
    struct tare_group_options options = {.pid = -1, .cpu = (int)strtol(event->cpus, NULL, 10)};
    int error = -tare_group_open(&group, &(const struct tare_event *){event}, 1, &options);
    tare_group_close(&group);
    event->obstacle = TARE_OBSTACLE_NONE;
    if (is_denial(error))
        tare_event_obstruct(event, TARE_OBSTACLE_PERMISSION,
                            "a socket's counters need the permission to count whole CPUs");
    else if (error)
        tare_event_refused(event, error);
}

static void remove_repeats(struct tare_events *events)
{
    for (int later = events->count - 1; later > 0; later--)
        for (int earlier = 0; earlier < later; earlier++) {
            struct tare_event *kept = &events->items[earlier], *repeat = &events->items[later];
            if (!(kept->demoted || repeat->demoted) || !tare_event_repeats(kept, repeat))
                continue;
            kept->demoted = true;
            kept->optional &= repeat->optional;
            tare_events_join(events, kept, repeat);
            tare_events_remove(events, later);
            break;
        }
}

void tare_events_check(struct tare_events *events)
{
    struct machine machine = {.refusal = UNKNOWN, .has_pmu = UNKNOWN, .virtual = UNKNOWN};
    for (int i = 0; i < events->count; i++) {
        if (events->items[i].kind != TARE_EVENT_PERF)
            continue;
        if (machine.refusal == UNKNOWN)
            survey(&machine);
        check(&machine, &events->items[i]);
    }
    tare_group_close(&machine.breakpoints);
    remove_repeats(events);
}
