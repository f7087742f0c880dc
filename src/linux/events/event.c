#include "linux/events/event.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tare_event_obstruct(struct tare_event *event, enum tare_obstacle obstacle, const char *format,
                         ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(event->reason, sizeof event->reason, format, arguments);
    va_end(arguments);
    event->obstacle = obstacle;
    event->turn = -1;
}

void tare_event_leave_out(struct tare_event *event)
{
    tare_event_obstruct(event, TARE_OBSTACLE_NO_COUNTER,
                        "the other default events took every counter; ask for it by name");
}

struct tare_identity tare_event_identity(const struct tare_event *event, enum tare_covers covers)
{
    return (struct tare_identity){.key = event->name,
                                  .event = event->canonical,
                                  .privilege = event->privilege,
                                  .covers = event->cpus[0] ? TARE_COVERS_SOCKET : covers,
                                  .source = event->source,
                                  .unit = event->unit};
}

struct tare_estimate tare_event_believe(const struct tare_event *event, struct tare_estimate total)
{
    return event->doubted && total.total == 0
               ? tare_unavailable("it stayed at 0, as it would if the hypervisor filtered it")
               : total;
}

struct tare_counter *tare_event_counter(struct tare_profile *profile, struct tare_scope *scope,
                                        struct tare_identity identity,
                                        struct tare_estimate estimate, bool sampled)
{
    struct tare_counter *counter = tare_counter_add(profile, scope, identity);
    tare_counter_estimate(profile, counter, estimate);
    if (!counter || estimate.status == TARE_STATUS_UNAVAILABLE)
        return counter;
    double total = (double)estimate.total;
    counter->spread = (struct tare_spread){total, NAN, total, total, total, total, NAN};
    if (sampled)
        tare_sample_add(profile, counter, estimate.total);
    if (tare_counter_is_peak(counter))
        counter->total = TARE_ABSENT;
    return counter;
}

static bool is_software(const struct tare_event *event, uint64_t config)
{
    return event->attrs[0].type == PERF_TYPE_SOFTWARE && event->attrs[0].config == config;
}

bool tare_event_ignores_privilege(const struct tare_event *event)
{
    return event->kind != TARE_EVENT_PERF || is_software(event, PERF_COUNT_SW_TASK_CLOCK) ||
           is_software(event, PERF_COUNT_SW_CPU_CLOCK);
}

bool tare_event_is_kernel_work(const struct tare_event *event)
{
    return event->attrs[0].type == PERF_TYPE_TRACEPOINT ||
           is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS) ||
           is_software(event, PERF_COUNT_SW_CGROUP_SWITCHES);
}

bool tare_event_is_packed(const struct tare_event *event)
{
#if defined(__x86_64__)
    /* Event 0, with a umask of 0x80 or more. */
    return event->needs_counter && event->attrs[0].type >= PERF_TYPE_RAW &&
           (event->attrs[0].config & 0x80ff) == 0x8000;
#else
    (void)event;
    return false;
#endif
}

void tare_event_restrict(struct tare_event *event, enum tare_privilege privilege)
{
    event->privilege = privilege;
    if (tare_event_ignores_privilege(event)) {
        /* It counts everything either way, and as user-only it opens for more people. */
        event->privilege = TARE_PRIVILEGE_ALL;
        privilege = TARE_PRIVILEGE_USER;
    }
    for (int type = 0; type < event->core_types; type++) {
        struct perf_event_attr *attr = &event->attrs[type];
        bool confined = attr->exclude_user && attr->exclude_kernel && attr->exclude_hv;
        if (confined || privilege == TARE_PRIVILEGE_ALL)
            continue;
        attr->exclude_user = privilege != TARE_PRIVILEGE_USER;
        attr->exclude_kernel = privilege != TARE_PRIVILEGE_KERNEL;
        attr->exclude_hv = privilege != TARE_PRIVILEGE_HYPERVISOR;
    }
}

bool tare_event_repeats(const struct tare_event *one, const struct tare_event *other)
{
    return one->privilege == other->privilege && !strcmp(one->canonical, other->canonical) &&
           (!(one->labelled || other->labelled) || !strcmp(one->name, other->name));
}

void tare_events_join(struct tare_events *events, struct tare_event *kept,
                      const struct tare_event *repeat)
{
    int old = kept->together, together = repeat->together;
    kept->groups |= repeat->groups;
    if (!together)
        return;
    kept->together = together;
    for (int i = 0; old && i < events->count; i++)
        if (events->items[i].together == old)
            events->items[i].together = together;
}

void tare_events_remove(struct tare_events *events, int place)
{
    events->count--;
    memmove(&events->items[place], &events->items[place + 1],
            (size_t)(events->count - place) * sizeof events->items[0]);
}
