#include "launch/counting.h"

#include "base/number.h"
#include "linux/events/sysfs.h"

#include <errno.h>
#include <string.h>

static int open_group(struct tare_counting *counting, const struct tare_plan *plan,
                      const unsigned char *members, int count, struct tare_group_options options)
{
    if (counting->group_count == TARE_COUNT_OF(counting->groups))
        return -EMFILE;
    struct tare_counted_group *counted = &counting->groups[counting->group_count];
    const struct tare_event *events[TARE_GROUP_MAX];
    for (int i = 0; i < count; i++)
        events[i] = &plan->events.items[members[i]];
    int error = tare_group_open(&counted->group, events, count, &options);
    if (error)
        return error;
    memcpy(counted->events, members, (size_t)count);
    counted->last = (struct tare_group_reading){0};
    counted->on_socket = options.cpu >= 0;
    counting->group_count++;
    return counted->on_socket ? tare_group_enable(&counted->group, true) : 0;
}

static int open_on_sockets(struct tare_counting *counting, const struct tare_plan *plan,
                           unsigned char event)
{
    struct tare_cpus cpus;
    int error = tare_cpus_parse(&cpus, plan->events.items[event].cpus);
    for (int cpu = 0; !error && cpu < TARE_MAX_CPUS; cpu++)
        if (tare_cpus_have(&cpus, cpu))
            error = open_group(counting, plan, &event, 1,
                               (struct tare_group_options){.pid = -1, .cpu = cpu});
    return error;
}

static bool same_group(const struct tare_plan *plan, int a, int b)
{
    return plan->events.items[a].turn == plan->events.items[b].turn &&
           plan->roles[a] == plan->roles[b];
}

void tare_counting_open(struct tare_counting *counting, const struct tare_plan *plan, int launch,
                        pid_t parent)
{
    int count = plan->events.count;
    memset(counting->estimators, 0, (size_t)count * sizeof *counting->estimators);
    memset(counting->recent, 0, (size_t)count * sizeof *counting->recent);
    memset(counting->errors, 0, sizeof counting->errors);
    counting->group_count = counting->readings = 0;
    counting->turnover = (struct tare_turnover){0};

    bool taken[TARE_MAX_EVENTS];
    for (int i = 0; i < count; i++)
        taken[i] = plan->events.items[i].cpus[0];
    for (int first = 0; first < count; first++) {
        if (taken[first] || !tare_plan_opens(plan, first, launch))
            continue;
        unsigned char members[TARE_GROUP_MAX];
        int size = 0;
        for (int i = first; i < count && size < TARE_GROUP_MAX; i++) {
            if (!taken[i] && tare_plan_opens(plan, i, launch) && same_group(plan, first, i)) {
                members[size++] = (unsigned char)i;
                taken[i] = true;
            }
        }
        struct tare_group_options options = {.pid = parent,
                                             .cpu = -1,
                                             .inherit = true,
                                             .enable_on_exec = true,
                                             .pinned = plan->events.items[first].turn >= 0 &&
                                                       !tare_plan_may_multiplex(plan) &&
                                                       plan->roles[first] != TARE_ROLE_SPARE};
        /* One event that cannot open must not take the others with it. */
        if (open_group(counting, plan, members, size, options) != 0)
            for (int i = 0; i < size; i++)
                counting->errors[members[i]] = open_group(counting, plan, &members[i], 1, options);
    }
    /* Last, so that they see as little as can be of the time before the command. */
    for (int i = 0; i < count; i++)
        if (plan->events.items[i].cpus[0] && tare_plan_opens(plan, i, launch))
            counting->errors[i] = open_on_sockets(counting, plan, (unsigned char)i);
}

static void note_turnover(struct tare_counting *counting)
{
    uint64_t overlooked = tare_turnover_take(&counting->turnover);
    for (int g = 0; g < counting->group_count; g++)
        for (int i = 0; i < counting->groups[g].group.count; i++) {
            counting->estimators[counting->groups[g].events[i]].overlooked += overlooked;
            counting->recent[counting->groups[g].events[i]].overlooked += overlooked;
        }
}

void tare_counting_read(struct tare_counting *counting)
{
    for (int g = 0; g < counting->group_count; g++) {
        struct tare_counted_group *counted = &counting->groups[g];
        struct tare_group_reading now;
        int error = tare_group_read(&counted->group, &now);
        for (int i = 0; (error || !counted->on_socket) && i < counted->group.count; i++)
            counting->errors[counted->events[i]] = error;
        if (error)
            continue;
        uint64_t running = tare_growth(&counted->last.running, now.running);
        uint64_t enabled = tare_growth(&counted->last.enabled, now.enabled);
        tare_turnover_see(&counting->turnover, &counted->last, &now);
        for (int i = 0; i < counted->group.count; i++) {
            uint64_t count = tare_growth(&counted->last.values[i], now.values[i]);
            tare_estimator_add(&counting->estimators[counted->events[i]], count, running, enabled);
            tare_estimator_add(&counting->recent[counted->events[i]], count, running, enabled);
        }
    }
    note_turnover(counting);
    counting->readings++;
}

void tare_counting_close(struct tare_counting *counting)
{
    while (counting->group_count > 0)
        tare_group_close(&counting->groups[--counting->group_count].group);
}

static int64_t ns_of(struct timeval time)
{
    return time.tv_sec * INT64_C(1000000000) + time.tv_usec * INT64_C(1000);
}

static uint64_t cpu_time(const struct tare_usage *usage)
{
    return (uint64_t)(ns_of(usage->rusage.ru_utime) + ns_of(usage->rusage.ru_stime));
}

static int64_t value_in_usage(const struct tare_event *event, const struct tare_usage *usage)
{
    const struct rusage *rusage = &usage->rusage;
    switch (event->kind) {
    case TARE_EVENT_WALL_TIME:
        return usage->wall_ns;
    case TARE_EVENT_USER_TIME:
        return ns_of(rusage->ru_utime);
    case TARE_EVENT_SYSTEM_TIME:
        return ns_of(rusage->ru_stime);
    case TARE_EVENT_PEAK_RSS:
        return rusage->ru_maxrss * INT64_C(1024);
    case TARE_EVENT_PERF:
        break;
    }
    if (!strcmp(event->canonical, "task-clock"))
        return (int64_t)cpu_time(usage);
    if (!strcmp(event->canonical, "context-switches"))
        return rusage->ru_nvcsw + rusage->ru_nivcsw;
    return (strcmp(event->canonical, "major-faults") != 0 ? rusage->ru_minflt : 0) +
           (strcmp(event->canonical, "minor-faults") != 0 ? rusage->ru_majflt : 0);
}

static const char *reason_for(int error)
{
    switch (-error) {
    case ENODATA:
        return "another user of the PMU took its counter";
    case ENOSPC:
        return "no breakpoint register was left for it";
    case EINVAL:
        return "it cannot follow a process; try -a or -C";
    default:
        return strerror(-error);
    }
}

/* The longest that any group followed the command. */
static uint64_t time_followed(const struct tare_counting *counting)
{
    uint64_t longest = 0;
    for (int g = 0; g < counting->group_count; g++)
        if (!counting->groups[g].on_socket && counting->groups[g].last.enabled > longest)
            longest = counting->groups[g].last.enabled;
    return longest;
}

/* What one scope is made from: a whole launch, or an interval of it. */
struct span {
    const struct tare_counting *counting;
    const struct tare_plan *plan;
    const struct tare_estimator *estimators;
    const struct tare_usage *usage;
    int launch;
    bool whole;
    struct tare_estimate results[TARE_MAX_EVENTS];
    struct tare_counter *counters[TARE_MAX_EVENTS];
};

static struct tare_estimate sum_of(const struct tare_estimate *parts)
{
    for (int i = 0; i < 2; i++)
        if (parts[i].status != TARE_STATUS_MEASURED)
            return tare_unavailable(parts[i].reason ? parts[i].reason
                                                    : "its parts were not counted whole");
    return tare_measured(parts[0].total + parts[1].total);
}

static struct tare_estimate result_of(const struct span *span, int i)
{
    const struct tare_event *event = &span->plan->events.items[i];
    if (span->plan->roles[i] == TARE_ROLE_SUM)
        return sum_of(&span->results[i - 2]);
    if (event->kind != TARE_EVENT_PERF || span->plan->roles[i] == TARE_ROLE_RUSAGE)
        return tare_measured(value_in_usage(event, span->usage));
    if (event->obstacle)
        return tare_unavailable(event->reason);
    if (!tare_plan_opens(span->plan, i, span->launch))
        return tare_unavailable("the run ended before this event's turn");
    if (span->counting->errors[i])
        return tare_unavailable(reason_for(span->counting->errors[i]));
    if (event->cpus[0])
        return tare_estimator_result(&span->estimators[i]);
    /* A child's pinned group that loses its counters stops both its clocks, and so looks whole. */
    if (span->whole && span->estimators[i].enabled < time_followed(span->counting) / 100 * 95)
        return tare_unavailable(reason_for(-ENODATA));
    if (span->whole && span->estimators[i].enabled <= cpu_time(span->usage) / 20)
        return tare_unavailable("the kernel does not count a set-user-ID or unreadable program");
    struct tare_estimate total = tare_estimator_result(&span->estimators[i]);
    if (span->plan->roles[i] == TARE_ROLE_SPARE && total.status != TARE_STATUS_MEASURED)
        return tare_unavailable("the command's regions took its counter; ask for it by name");
    /* Once it has moved, a later interval's 0 is real. */
    return span->counting->estimators[i].count ? total : tare_event_believe(event, total);
}

static bool is_shown(const struct span *span, int i)
{
    const struct tare_event *event = &span->plan->events.items[i];
    enum tare_role role = span->plan->roles[i];
    if (role == TARE_ROLE_SUM)
        return is_shown(span, i - 2) && is_shown(span, i - 1) && (span->whole || !event->obstacle);
    /* Without the kernel's share, the user's is still shown, and marked. */
    if (role == TARE_ROLE_SPARE && span->plan->roles[i + 1] == TARE_ROLE_SUM)
        return span->results[i].status == TARE_STATUS_MEASURED;
    if (!span->whole)
        return event->kind == TARE_EVENT_WALL_TIME || tare_plan_opens(span->plan, i, 0);
    return role != TARE_ROLE_DROPPED;
}

/* A group that the kernel multiplexed is a window of its own, as long as its time on the PMU. */
static void add_window(const struct span *span, const struct tare_counted_group *counted,
                       struct tare_profile *profile, struct tare_scope *scope)
{
    const struct tare_counter *first = span->counters[counted->events[0]];
    if (!first || first->status != TARE_STATUS_ESTIMATED)
        return;
    struct tare_row *row = tare_window_add(profile, scope);
    for (int i = 0; row && i < counted->group.count; i++) {
        struct tare_counter *counter = span->counters[counted->events[i]];
        if (!counter)
            continue;
        row->values[counter->index] = (int64_t)span->estimators[counted->events[i]].count;
        counter->window = (int)scope->window_count;
    }
    const struct tare_counter *clock = tare_counter_find(scope, "task-clock");
    if (row && clock)
        row->values[clock->index] = (int64_t)span->estimators[counted->events[0]].running;
}

static void report(struct span *span, struct tare_profile *profile, struct tare_scope *scope)
{
    const struct tare_plan *plan = span->plan;
    for (int i = 0; i < plan->events.count; i++) {
        struct tare_estimate result = span->results[i] = result_of(span, i);
        if (!is_shown(span, i))
            continue;
        struct tare_counter *counter = span->counters[i] = tare_event_counter(
            profile, scope, tare_event_identity(&plan->events.items[i], TARE_COVERS_PROCESS),
            result, true);
        if (counter && result.status != TARE_STATUS_UNAVAILABLE &&
            plan->events.items[i].scale != 0) {
            counter->details.scale = plan->events.items[i].scale;
            counter->details.scale_unit =
                tare_profile_text(profile, plan->events.items[i].scale_unit);
        }
        if (counter && plan->roles[i] == TARE_ROLE_RUSAGE)
            tare_detail_set_text(profile, &counter->details.others, "read_by", "rusage");
    }
    for (int g = 0; g < span->counting->group_count; g++)
        add_window(span, &span->counting->groups[g], profile, scope);
}

static void explain_withheld(const struct span *span, struct tare_profile *profile,
                             struct tare_scope *command)
{
    int withheld = 0;
    uint64_t enabled = 0;
    for (int i = 0; i < span->plan->events.count; i++) {
        const struct tare_estimator *seen = &span->estimators[i];
        if (span->counters[i] && span->results[i].status == TARE_STATUS_UNAVAILABLE &&
            span->plan->roles[i] != TARE_ROLE_SPARE && seen->running < seen->enabled) {
            withheld++;
            enabled = seen->enabled;
        }
    }
    if (withheld)
        tare_finding_add(profile, TARE_FINDING_TOO_FEW_TURNS, command,
                         "%d %s had to share counters, and %s on a CPU gave too few turns for "
                         "an estimate.",
                         withheld, withheld == 1 ? "event" : "events",
                         tare_number((double)enabled, TARE_UNIT_NS).text);
}

/* At the exec of a set-user-ID program the kernel drops its events without a word, but wait4 still
 * has its time. Some time always goes unseen, before exec and in freeing memory after exit. */
static void explain_unseen(const struct span *span, struct tare_profile *profile,
                           struct tare_scope *command)
{
    enum { SLACK_NS = 10000000 };
    uint64_t seen = time_followed(span->counting), used = cpu_time(span->usage);
    if (seen > 0 && (seen <= used / 20 || 2 * seen + SLACK_NS < used))
        tare_finding_add(profile, TARE_FINDING_SET_USER_ID, command,
                         "Perf events followed only %s of the command's %s of CPU time.",
                         tare_number((double)seen, TARE_UNIT_NS).text,
                         tare_number((double)used, TARE_UNIT_NS).text);
}

void tare_counting_report(const struct tare_counting *counting, const struct tare_plan *plan,
                          int launch, const struct tare_usage *usage, struct tare_profile *profile,
                          struct tare_scope *command)
{
    struct span span = {.counting = counting,
                        .plan = plan,
                        .estimators = counting->estimators,
                        .usage = usage,
                        .launch = launch,
                        .whole = true};
    report(&span, profile, command);
    explain_withheld(&span, profile, command);
    explain_unseen(&span, profile, command);
}

void tare_counting_interval(struct tare_counting *counting, const struct tare_plan *plan,
                            struct tare_profile *profile, struct tare_scope *interval)
{
    struct tare_usage usage = {.wall_ns = interval->end - interval->start};
    struct span span = {
        .counting = counting, .plan = plan, .estimators = counting->recent, .usage = &usage};
    report(&span, profile, interval);
    memset(counting->recent, 0, sizeof counting->recent);
}
