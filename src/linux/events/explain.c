/* Findings that say, once each, why events are missing or narrower than was asked. */
#include "linux/events/event.h"

#include <stdio.h>
#include <string.h>

enum { NAMES_SHOWN = 3 };

struct affected {
    int count;
    bool named; /* the user asked for one of them */
    const struct tare_event *first;
    char names[NAMES_SHOWN * 162 + 32];
};

static void add(struct affected *affected, const struct tare_event *event)
{
    if (!affected->first || (!event->optional && !affected->named))
        affected->first = event;
    affected->named |= !event->optional;
    size_t length = strlen(affected->names);
    if (affected->count++ < NAMES_SHOWN)
        snprintf(affected->names + length, sizeof affected->names - length, "%s%s",
                 length ? ", " : "", event->name);
}

static const char *names(struct affected *affected)
{
    size_t length = strlen(affected->names);
    if (affected->count > NAMES_SHOWN)
        snprintf(affected->names + length, sizeof affected->names - length, " and %d more",
                 affected->count - NAMES_SHOWN);
    return affected->names;
}

static enum tare_severity severity(const struct affected *affected)
{
    return affected->named ? TARE_SEVERITY_WARNING : TARE_SEVERITY_NOTE;
}

static const char *permission_advice(const char *reason)
{
    if (strstr(reason, "tracefs"))
        return "Run as root, or remount /sys/kernel/tracing with -o mode=755.";
    if (strstr(reason, "whole CPUs"))
        return "Run 'sudo sysctl kernel.perf_event_paranoid=0', or run as root.";
    if (strstr(reason, "the kernel"))
        return "Run 'sudo sysctl kernel.perf_event_paranoid=1', or run as root.";
    if (strstr(reason, "paranoid"))
        return "Run 'sudo sysctl kernel.perf_event_paranoid=2' (1 to count the kernel too), or use "
               "'tare stat --simulate'.";
    return "Start the container with '--cap-add PERFMON' and a seccomp profile that allows "
           "perf_event_open, or use 'tare stat --simulate'.";
}

void tare_events_explain(const struct tare_event *events, int count, struct tare_profile *profile)
{
    struct affected no_pmu = {0}, denied = {0}, demoted = {0};
    for (const struct tare_event *event = events; event < events + count; event++) {
        if (event->obstacle == TARE_OBSTACLE_NO_PMU)
            add(&no_pmu, event);
        else if (event->obstacle == TARE_OBSTACLE_PERMISSION)
            add(&denied, event);
        else if (event->demoted && !event->obstacle)
            add(&demoted, event);
    }
    if (no_pmu.count)
        tare_finding_add(profile, "no-pmu", severity(&no_pmu), NULL,
                         "'tare stat --simulate' counts instructions and misses without one. In a "
                         "virtual machine, turn on its virtual PMU.",
                         "This machine exposes no PMU, so %s cannot be counted.", names(&no_pmu));
    if (denied.count)
        tare_finding_add(profile, "permission", severity(&denied), NULL,
                         permission_advice(denied.first->reason), "Cannot count %s: %s.",
                         names(&denied), denied.first->reason);
    if (demoted.count)
        tare_finding_add(profile, "user-only", severity(&demoted), NULL,
                         "Run 'sudo sysctl kernel.perf_event_paranoid=1' to count the kernel too, "
                         "or ask for ':u' events.",
                         "Only user-mode counts are allowed here, so the kernel's work is left out "
                         "of %s.",
                         names(&demoted));
}
