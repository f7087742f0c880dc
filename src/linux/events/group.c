#include "linux/events/group.h"

#include "base/error.h"
#include "linux/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

enum {
    HIGH_DESCRIPTOR = 512,
    ARM64_USER_READ = 1 << 1, /* in config1 */
    READ_ATTEMPTS = 10000,
    CORE_TYPE_SKEW_NS = 50000,
    CLOCK_ROW = -1,
};

/* What read() gives for the read_format below. */
struct raw_reading {
    uint64_t count, enabled, running;
    struct {
        uint64_t value, id;
    } events[TARE_GROUP_MAX];
};

/* Uncore PMUs can outnumber the rows, but have one event each, and so spill into further places. */
#define AT(table, row, place) \
    (table)[((row) + TARE_GROUP_ROWS) % TARE_GROUP_ROWS][(place) + (row) / TARE_GROUP_ROWS]

static bool still_ours(const struct tare_group *group, int row, int place)
{
    uint64_t id = 0;
    return !group->guest ||
           (tare_kernel.ioctl(AT(group->fds, row, place), PERF_EVENT_IOC_ID, (uintptr_t)&id) == 0 &&
            id == AT(group->ids, row, place));
}

static struct perf_event_attr attr_for(const struct tare_event *event, int type, bool leads,
                                       const struct tare_group_options *options)
{
    struct perf_event_attr attr = event->attrs[type < event->core_types ? type : 0];
    if (event->box_count)
        attr.type = event->boxes[type];
    attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
                       PERF_FORMAT_TOTAL_TIME_RUNNING;
    /* Siblings follow their leader. Enabled one by one, software siblings can stay at 0. */
    attr.disabled = leads;
    attr.pinned = leads && options->pinned;
    attr.enable_on_exec = leads && options->enable_on_exec;
    attr.inherit = options->inherit;
    attr.inherit_thread = options->inherit && options->threads_only;
#if defined(__aarch64__)
    if (options->user_read && event->needs_counter && options->pid != -1)
        attr.config1 |= ARM64_USER_READ;
#endif
    return attr;
}

static int open_member(struct tare_group *group, int row, int place, struct perf_event_attr attr,
                       const struct tare_group_options *options)
{
    int fd = (options->cgroup ? tare_open_cgroup_event : tare_kernel.open_event)(
        &attr, options->pid, options->cpu, place ? AT(group->fds, row, 0) : -1);
    if (fd < 0)
        return -errno;
    AT(group->ids, row, place) = 0;
    if (options->guest) {
        int high = fcntl(fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
        if (high >= 0) {
            close(fd);
            fd = high;
        }
        if (tare_kernel.ioctl(fd, PERF_EVENT_IOC_ID, (uintptr_t)&AT(group->ids, row, place)) < 0) {
            int error = errno;
            close(fd);
            return -error;
        }
    }
    AT(group->fds, row, place) = fd;
    return 0;
}

static void close_members(const struct tare_group *group, int row, int from, int to)
{
    /* The leader goes last: without it each sibling would start to count alone. */
    for (int place = to - 1; place >= from; place--)
        if (still_ours(group, row, place))
            close(AT(group->fds, row, place));
}

static int refuse(const struct tare_event *event, int error)
{
    errno = error;
    return tare_fail(error, "cannot open %s: %m", event->name);
}

/* Opens every event for one core type, as the group's next row of descriptors. */
static int open_row(struct tare_group *group, const struct tare_event *const *events, int type,
                    const struct tare_group_options *options)
{
    for (int place = 0; place < group->count; place++) {
        struct perf_event_attr attr = attr_for(events[place], type, place == 0, options);
        int result = open_member(group, group->core_types, place, attr, options);
        if (result < 0) {
            close_members(group, group->core_types, 0, place);
            return refuse(events[place], -result);
        }
    }
    group->core_types++;
    return 0;
}

/* When a task ends while its inherited event waits for a counter, the kernel leaves that wait out
 * of the enabled time. A software event never waits, and so has the true time. */
static int open_clock(struct tare_group *group, const struct tare_event *leader,
                      const struct tare_group_options *options)
{
    if (!options->inherit || !leader->needs_counter || (options->pinned && group->core_types == 1))
        return 0;
    static const struct tare_event clock = {.core_types = 1,
                                            .attrs = {{.type = PERF_TYPE_SOFTWARE,
                                                       .config = PERF_COUNT_SW_PAGE_FAULTS,
                                                       .exclude_kernel = 1,
                                                       .exclude_hv = 1}}};
    int result = open_member(group, CLOCK_ROW, 0, attr_for(&clock, 0, true, options), options);
    group->has_clock = result == 0;
    return result < 0 ? refuse(leader, -result) : 0;
}

static int open_core_types(struct tare_group *group, const struct tare_event *const *events,
                           const struct tare_group_options *options)
{
    int types = 1, result = 0;
    for (int i = 0; i < group->count; i++)
        if (events[i]->core_types > types)
            types = events[i]->core_types;
    for (int type = 0; type < types; type++) {
        result = open_row(group, events, type, options);
        /* A CPU is of one type, and refuses the events of the others. */
        if (options->cpu >= 0 ? result != -ENOENT : result < 0)
            break;
    }
    return result < 0 ? result : open_clock(group, events[0], options);
}

/* AMD's memory controllers each belong to one socket, and refuse the CPUs of the others. */
static int open_boxes(struct tare_group *group, const struct tare_event *event,
                      const struct tare_group_options *options)
{
    int result = 0;
    for (int box = 0; box < event->box_count && (result == 0 || result == -ENODEV); box++)
        result = open_row(group, &event, box, options);
    return result == -ENODEV && group->core_types ? 0 : result;
}

int tare_group_open(struct tare_group *group, const struct tare_event *const *events, int count,
                    const struct tare_group_options *options)
{
    group->count = group->core_types = 0;
    group->guest = options->guest;
    group->has_clock = false;
    if (count < 1 || count > TARE_GROUP_MAX)
        return tare_fail(E2BIG, "a group holds 1 to %d events, not %d", TARE_GROUP_MAX, count);
    group->boxed = events[0]->box_count > 0;
    if (group->boxed && count > 1)
        return refuse(events[0], EINVAL);
    group->count = count;
    for (int i = 0; i < count; i++)
        group->factors[i] = events[i]->factor;
    int result = group->boxed ? open_boxes(group, events[0], options)
                              : open_core_types(group, events, options);
    if (result < 0)
        tare_group_close(group);
    return result;
}

int tare_group_add(struct tare_group *group, const struct tare_event *event,
                   const struct tare_group_options *options)
{
    if (!group->count)
        return tare_group_open(group, &event, 1, options);
    if (group->count == TARE_GROUP_MAX || group->boxed || event->core_types > group->core_types)
        return refuse(event, EINVAL);
    for (int type = 0; type < group->core_types; type++) {
        int result =
            open_member(group, type, group->count, attr_for(event, type, false, options), options);
        if (result < 0) {
            while (type--)
                close_members(group, type, group->count, group->count + 1);
            return refuse(event, -result);
        }
    }
    group->factors[group->count++] = event->factor;
    return 0;
}

static int lost(void)
{
    return tare_fail(EBADF, "the program closed a counter's descriptor");
}

static int enable_row(const struct tare_group *group, int row, bool on)
{
    if (!still_ours(group, row, 0))
        return lost();
    if (tare_kernel.ioctl(AT(group->fds, row, 0),
                          on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) < 0)
        return tare_fail(errno, "cannot switch counters: %m");
    return 0;
}

/* The clock starts last, and stops and is read first, so that skew never passes for lost time. */
int tare_group_enable(const struct tare_group *group, bool on)
{
    int result = group->has_clock && !on ? enable_row(group, CLOCK_ROW, false) : 0;
    for (int row = 0; result == 0 && row < group->core_types; row++)
        result = enable_row(group, row, on);
    return result == 0 && group->has_clock && on ? enable_row(group, CLOCK_ROW, true) : result;
}

static int read_row(const struct tare_group *group, int type, struct raw_reading *raw)
{
    size_t size = offsetof(struct raw_reading, events) +
                  (type == CLOCK_ROW ? 1 : group->count) * sizeof raw->events[0];
    ssize_t length;
    /* An inherited group refuses while one of its tasks is half made or half gone. */
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        length = tare_kernel.read(AT(group->fds, type, 0), raw, size);
        if (length >= 0 || errno != ECHILD)
            break;
        sched_yield();
    }
    if (length == (ssize_t)size && (!group->guest || raw->events[0].id == AT(group->ids, type, 0)))
        return 0;
    int error = errno;
    if (length > 0 || !still_ours(group, type, 0))
        return lost();
    if (length == 0)
        return tare_fail(ENODATA, "another user of the PMU took the counters");
    errno = error;
    return tare_fail(error, "cannot read counters: %m");
}

/* `longest` is the greatest enabled time of any core type. */
static void take_true_time(struct tare_group_reading *reading, uint64_t longest, uint64_t clock)
{
    uint64_t known = longest > reading->running ? longest : reading->running;
    /* Before Linux 6.2, software events keep a time of their own, which differs a little. */
    bool waited = reading->running + CORE_TYPE_SKEW_NS < reading->enabled ||
                  reading->running + reading->running / 50 + CORE_TYPE_SKEW_NS < clock;
    if (waited && clock > reading->enabled)
        reading->enabled = clock;
    if (waited && clock > known)
        reading->overlooked = clock - known;
    if (reading->enabled < reading->running)
        reading->enabled = reading->running;
}

int tare_group_read(const struct tare_group *group, struct tare_group_reading *reading)
{
    struct raw_reading raw;
    reading->enabled = reading->running = reading->overlooked = reading->faults = 0;
    memset(reading->values, 0, group->count * sizeof reading->values[0]);
    int result = group->has_clock ? read_row(group, CLOCK_ROW, &raw) : 0;
    if (result < 0)
        return result;
    uint64_t clock = group->has_clock ? raw.enabled : 0, longest = 0;
    if (group->has_clock)
        reading->faults = raw.events[0].value;
    for (int row = 0; row < group->core_types; row++) {
        if ((result = read_row(group, row, &raw)) < 0)
            return result;
        longest = raw.enabled > longest ? raw.enabled : longest;
        if (!group->boxed) {
            reading->enabled =
                row && reading->enabled < raw.enabled ? reading->enabled : raw.enabled;
            reading->running += raw.running;
        } else if (raw.enabled - raw.running >= reading->enabled - reading->running) {
            reading->enabled = raw.enabled;
            reading->running = raw.running;
        }
        for (int place = 0; place < group->count; place++)
            reading->values[place] += raw.events[place].value;
    }
    for (int place = 0; place < group->count; place++)
        if (group->factors[place] != 0)
            reading->values[place] =
                (uint64_t)((double)reading->values[place] * group->factors[place] + 0.5);
    reading->raw_running = reading->running;
    if (group->has_clock)
        take_true_time(reading, longest, clock);
    /* Core types start and are read one after another. That skew is not time without a counter. */
    if (group->core_types > 1 && reading->running > reading->enabled / 2 &&
        reading->running + CORE_TYPE_SKEW_NS > reading->enabled)
        reading->running = reading->enabled;
    return 0;
}

void tare_group_truncate(struct tare_group *group, int count)
{
    for (int type = 0; type < group->core_types; type++)
        close_members(group, type, count, group->count);
    group->count = count;
    if (count)
        return;
    if (group->has_clock)
        close_members(group, CLOCK_ROW, 0, 1);
    group->has_clock = false;
    group->core_types = 0;
}

void tare_group_close(struct tare_group *group)
{
    tare_group_truncate(group, 0);
}
