#include "cli/doctor/doctor.h"
#include "linux/events/group.h"
#include "linux/events/names.h"
#include "linux/events/sysfs.h"

#include <stdio.h>
#include <string.h>

static struct tare_events events;

static const struct tare_event *try_event(const char *name)
{
    events.count = 0;
    tare_events_parse(&events, name, TARE_PRIVILEGE_ALL);
    tare_events_check(&events);
    return events.items;
}

/* A row that advises as the event's finding would. */
static void add_obstacle(json_t *rows, const char *check, enum tare_health health,
                         const struct tare_event *event, const char *result)
{
    struct tare_profile *profile = tare_profile_new();
    if (profile)
        tare_events_explain(event, 1, profile);
    tare_doctor_add(rows, check, health,
                    profile && profile->finding_count ? profile->findings[0]->advice : NULL, "%s",
                    result);
    tare_profile_free(profile);
}

static const char *check_pmu(json_t *rows)
{
    char names[200] = "";
    struct tare_listing *pmus = tare_sysfs_directory(TARE_PMU_DIRECTORY);
    for (const char *pmu; (pmu = tare_sysfs_next(pmus));) {
        size_t length = strlen(names);
        char cpus[8];
        if (tare_pmu_is_core(pmu) &&
            (tare_sysfs_text(cpus, sizeof cpus, TARE_PMU_DIRECTORY "/%s/cpus", pmu) < 0 || *cpus))
            snprintf(names + length, sizeof names - length, "%s%.40s", length ? ", " : "", pmu);
    }
    bool unsplit = try_event("instructions:u")->obstacle == TARE_OBSTACLE_NO_SUCH_EVENT;
    const char *name = unsplit ? "instructions" : "instructions:u";
    const struct tare_event *event = try_event(name);
    if (event->obstacle == TARE_OBSTACLE_PERMISSION)
        tare_doctor_add(rows, "pmu", TARE_HEALTH_NOTE, NULL, "%s",
                        *names ? "present, but not allowed" : "none in sysfs");
    else if (event->obstacle)
        add_obstacle(rows, "pmu", TARE_HEALTH_WARNING, event, event->reason);
    else
        tare_doctor_add(rows, "pmu", TARE_HEALTH_OK, NULL, "%s%s", *names ? names : "present",
                        event->core_types > 1 ? " (hybrid: counts are added)"
                        : unsplit             ? " (it cannot tell user from kernel)"
                                              : "");
    return event->obstacle ? NULL : name;
}

static bool opens_on_a_cpu(const struct tare_event *event)
{
    struct tare_group group;
    int result = tare_group_open(&group, &event, 1,
                                 &(struct tare_group_options){.pid = -1, .cpu = sched_getcpu()});
    tare_group_close(&group);
    return result == 0;
}

static void check_permissions(json_t *rows)
{
    char paranoid[16], result[96];
    tare_sysfs_text(paranoid, sizeof paranoid, "/proc/sys/kernel/perf_event_paranoid");
    const struct tare_event *event = try_event("page-faults");
    if (event->obstacle) {
        add_obstacle(rows, "permissions", TARE_HEALTH_WARNING, event, event->reason);
        return;
    }
    snprintf(result, sizeof result, "%s (perf_event_paranoid is %s)",
             event->demoted          ? "user mode only"
             : opens_on_a_cpu(event) ? "everything"
                                     : "own tasks, kernel included",
             *paranoid ? paranoid : "hidden");
    add_obstacle(rows, "permissions", event->demoted ? TARE_HEALTH_NOTE : TARE_HEALTH_OK, event,
                 result);
}

static int count_first_turn(void)
{
    int count = 0;
    tare_events_plan(&events, 1);
    for (int i = 0; i < events.count; i++)
        count += events.items[i].turn == 0;
    return count;
}

/* Plans a full group's worth of one event, and sees how many share the first turn. Some PMUs have
 * only a fixed counter for instructions, and some no event for branches. */
static void check_counters(json_t *rows, const char *instructions)
{
    bool split = strchr(instructions, ':');
    struct tare_event cycles = *try_event(split ? "cycles:u" : "cycles");
    if (try_event(split ? "branches:u" : "branches")->obstacle)
        try_event(instructions);
    events.items[0].optional = cycles.optional = true;
    while (events.count < TARE_GROUP_MAX)
        events.items[events.count++] = events.items[0];
    int usable = events.count = count_first_turn();
    events.items[events.count++] = cycles;
    tare_doctor_add(
        rows, "counters", usable < 2 ? TARE_HEALTH_WARNING : TARE_HEALTH_OK,
        usable < 2 ? "Another program holds the rest. Stop it, or use 'tare stat -r 2', "
                     "which reruns for events that do not fit."
                   : NULL,
        "%d usable at once%s", usable, count_first_turn() > usable ? ", and one for cycles" : "");
}

static void count_name(void *count, const char *family, const char *name, const char *description)
{
    (void)family, (void)name, (void)description;
    ++*(int *)count;
}

void tare_doctor_vendor_names(json_t *rows)
{
    int count = 0;
    tare_vendor_names(count_name, &count);
    if (!tare_vendor_library_loads())
        tare_doctor_add(rows, "vendor-names", TARE_HEALTH_NOTE,
                        "Install libpfm4 to use the names in the CPU maker's manuals.",
                        "libpfm4 is not installed");
    else if (!tare_vendor_library_knows_cpu())
        tare_doctor_add(
            rows, "vendor-names", TARE_HEALTH_NOTE,
            "It may be older than the CPU: Debian 12's has no Zen 5 or Alder Lake. Get a later "
            "one from Debian 13, conda-forge or perfmon2.sourceforge.net, and put its "
            "folder in LD_LIBRARY_PATH. Built-in metrics, generic names and raw codes "
            "such as r01c2 work without it.",
            "libpfm4 does not know this CPU");
    else
        tare_doctor_add(rows, "vendor-names", TARE_HEALTH_OK, NULL, "%d from libpfm4", count);
}

const char *tare_doctor_access(json_t *rows)
{
    const char *instructions = check_pmu(rows);
    check_permissions(rows);
    if (instructions)
        check_counters(rows, instructions);
    return instructions;
}
