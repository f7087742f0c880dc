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

static enum tare_finding_kind denial(const char *reason)
{
    if (strstr(reason, "tracefs"))
        return TARE_FINDING_TRACEFS_DENIED;
    if (strstr(reason, "whole CPUs"))
        return TARE_FINDING_CPUS_DENIED;
    if (strstr(reason, "the kernel"))
        return TARE_FINDING_KERNEL_DENIED;
    if (strstr(reason, "paranoid"))
        return TARE_FINDING_EVENTS_DENIED;
    return TARE_FINDING_CONTAINER_DENIES;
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
        tare_finding_add(profile, tare_severe_if(no_pmu.named, TARE_FINDING_NO_PMU), NULL,
                         "This machine exposes no PMU, so %s cannot be counted.", names(&no_pmu));
    if (denied.count)
        tare_finding_add(profile, tare_severe_if(denied.named, denial(denied.first->reason)), NULL,
                         "Cannot count %s: %s.", names(&denied), denied.first->reason);
    if (demoted.count)
        tare_finding_add(profile, tare_severe_if(demoted.named, TARE_FINDING_USER_ONLY), NULL,
                         "Only user-mode counts are allowed here, so the kernel's work is left out "
                         "of %s.",
                         names(&demoted));
}
