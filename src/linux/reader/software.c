/* The reader's other columns: events counted by a ring's head, and what follows context switches.
 */
#include "base/error.h"
#include "base/pages.h"
#include "linux/kernel.h"
#include "linux/reader/parts.h"
#include "linux/reader/reader.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { UNINTERRUPTED_NS = 4000 };

static const struct tare_event *event_of(const struct tare_reader *reader,
                                         const struct tare_soft_column *soft)
{
    return &reader->events[reader->columns->event[soft->column]];
}

static bool watches_switches(const struct tare_reader *reader)
{
    return reader->switch_head != &tare_reader_zero;
}

/* The program may have closed the descriptor and given its number to something else. */
static bool switch_fd_is_ours(const struct tare_reader *reader)
{
    uint64_t id = 0;
    return reader->switch_fd >= 0 &&
           tare_kernel.ioctl(reader->switch_fd, PERF_EVENT_IOC_ID, (uintptr_t)&id) == 0 &&
           id == reader->switch_id;
}

static void watch_switches(struct tare_reader *reader)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
                                   .context_switch = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    int fd = tare_kernel.open_event(&attr, 0, -1, -1);
    if (fd < 0)
        return;
    struct perf_event_mmap_page *page = tare_reader_map(fd, 1);
    if (page)
        reader->switch_head = &page->data_head;
    /* A mapping keeps its event alive. Only CPU time needs the descriptor. */
    if (page && reader->columns->timed != 1 && tare_reader_claim(reader, 1) &&
        tare_kernel.ioctl(fd, PERF_EVENT_IOC_ID, (uintptr_t)&reader->switch_id) == 0)
        reader->switch_fd = fd;
    else
        close(fd);
}

/* With a sample of no fields at every occurrence, the head moves 8 bytes for each. */
static bool open_ring(const struct tare_reader *reader, struct tare_soft_column *soft)
{
    struct perf_event_attr attr = event_of(reader, soft)->attrs[0];
    attr.sample_period = 1;
    /* Nobody waits for these samples, so put off the wake-up for as long as the ring allows. */
    attr.watermark = 1;
    attr.wakeup_watermark = UINT32_MAX >> 1;
    int fd = tare_kernel.open_event(&attr, 0, -1, -1);
    if (fd < 0)
        return false;
    struct perf_event_mmap_page *page = tare_reader_map(fd, 1);
    close(fd);
    if (page)
        soft->head = &page->data_head;
    return page;
}

static int open_group(struct tare_reader *reader, struct tare_soft_column *soft)
{
    const struct tare_event *event = event_of(reader, soft);
    if (!soft->group && !tare_reader_claim(reader, 1))
        return -EMFILE;
    soft->group = &reader->groups[soft - reader->soft];
    tare_group_close(soft->group);
    int result = tare_group_open(soft->group, &event, 1,
                                 &(struct tare_group_options){.cpu = -1, .guest = true});
    return result < 0 ? result : tare_group_enable(soft->group, true);
}

static void open_by_read(struct tare_reader *reader, struct tare_soft_column *soft)
{
    if (open_group(reader, soft) == 0)
        return;
    if (soft->group)
        tare_group_close(soft->group);
    soft->group = NULL;
    if (tare_usage_has(event_of(reader, soft)))
        soft->way = TARE_WAY_USAGE;
    else
        tare_reader_fail(reader, (uint64_t)1 << soft->column);
}

int tare_software_open(struct tare_reader *reader)
{
    const struct tare_columns *columns = reader->columns;
    int first = 1 + __builtin_popcountll(columns->hardware);
    reader->cpu = sched_getcpu();
    if (first == columns->count)
        return 0;
    size_t count = (size_t)(columns->count - first);
    reader->soft = tare_pages_take(count * (sizeof *reader->soft + sizeof *reader->groups));
    if (!reader->soft)
        return -ENOMEM;
    reader->groups = (struct tare_group *)(reader->soft + count);
    if (!columns->clocks_only)
        watch_switches(reader);

    for (int column = first; column < columns->count; column++) {
        struct tare_soft_column *soft = &reader->soft[reader->soft_count++];
        *soft = (struct tare_soft_column){
            .head = &tare_reader_zero, .column = column, .way = columns->way[column]};
        if ((soft->way == TARE_WAY_RING && (columns->system_calls || !open_ring(reader, soft))) ||
            (soft->way == TARE_WAY_MIGRATIONS && !watches_switches(reader)))
            soft->way = TARE_WAY_READ;
        if (soft->way == TARE_WAY_READ || soft->way == TARE_WAY_MIGRATIONS)
            open_by_read(reader, soft);
        if (soft->way == TARE_WAY_CPU_TIME)
            soft->clock_mask = -1;
    }
    return 0;
}

void tare_software_close(struct tare_reader *reader, bool forked)
{
    for (struct tare_soft_column *soft = reader->soft;
         soft && soft < reader->soft + reader->soft_count; soft++) {
        if (soft->head != &tare_reader_zero && !forked)
            tare_reader_unmap(soft->head, 1);
        if (soft->group)
            tare_group_close(soft->group);
    }
    tare_pages_free(reader->soft);
    reader->soft = NULL;
    if (watches_switches(reader) && !forked)
        tare_reader_unmap(reader->switch_head, 1);
    if (switch_fd_is_ours(reader))
        close(reader->switch_fd);
}

/* Time on a CPU, in units of the timer. The event's own running time is what task-clock counts. */
static int64_t read_cpu_time(struct tare_reader *reader, struct tare_disturbance *disturbance)
{
    struct {
        uint64_t count, running;
    } reading;
    int64_t ns;
    if (switch_fd_is_ours(reader) &&
        tare_kernel.read(reader->switch_fd, &reading, sizeof reading) == sizeof reading) {
        ns = (int64_t)reading.running;
    } else {
        ns = tare_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        if (reader->switch_fd >= 0)
            disturbance->lost |= reader->columns->timed & ~(uint64_t)1;
        reader->switch_fd = -1;
    }
    reader->cpu_time += (int64_t)((double)(ns - reader->cpu_ns) / tare_timer_scale() + 0.5);
    reader->cpu_ns = ns;
    return reader->cpu_time;
}

static bool read_group(const struct tare_soft_column *soft, int64_t *value)
{
    struct tare_group_reading reading;
    if (tare_group_read(soft->group, &reading) < 0)
        return false;
    *value = (int64_t)reading.values[0];
    return true;
}

static void sync_columns(struct tare_reader *reader, struct tare_disturbance *disturbance)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    disturbance->preempted |= usage.ru_nivcsw != reader->preemptions;
    reader->preemptions = usage.ru_nivcsw;
    struct tare_soft_column *end = reader->soft ? reader->soft + reader->soft_count : NULL;
    for (struct tare_soft_column *soft = reader->soft; soft != end; soft++) {
        if (soft->way == TARE_WAY_SWITCHES)
            soft->offset = usage.ru_nvcsw + usage.ru_nivcsw;
        if (soft->group && !read_group(soft, &soft->offset)) {
            disturbance->lost |= (uint64_t)1 << soft->column;
            soft->offset = 0;
            open_by_read(reader, soft);
        }
    }

    /* An interrupt between the two readings would move its time from one call to a later one. */
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t head = *reader->switch_head;
        int64_t before = tare_reader_clock(reader);
        if (reader->columns->timed != 1)
            read_cpu_time(reader, disturbance);
        /* In this order no wait passes for CPU time: it precedes the clock's reading, or is unseen.
         */
        reader->switch_head_seen = *reader->switch_head;
        tare_fence();
        reader->synced = tare_reader_clock(reader);
        if (reader->switch_head_seen != head ||
            (double)(reader->synced - before) * tare_timer_scale() < UNINTERRUPTED_NS)
            break;
    }
    for (struct tare_soft_column *soft = reader->soft; soft != end; soft++)
        if (soft->way == TARE_WAY_CPU_TIME)
            soft->offset = reader->cpu_time - reader->synced;
}

void tare_reader_hold_cpu_time(const struct tare_reader *reader, int64_t *values)
{
    for (int i = 0; *reader->switch_head != reader->switch_head_seen && i < reader->soft_count; i++)
        if (reader->soft[i].way == TARE_WAY_CPU_TIME)
            values[reader->soft[i].column] = reader->cpu_time;
}

static void close_copy(struct tare_group group)
{
    tare_group_close(&group);
}

void tare_reader_close_descriptors(const struct tare_reader *reader)
{
    for (int i = 0; reader->turns && i < reader->columns->turns; i++)
        close_copy(reader->turns[i].group);
    for (int i = 0; i < reader->soft_count; i++)
        if (reader->soft[i].group)
            close_copy(reader->groups[i]);
    if (switch_fd_is_ours(reader))
        close(reader->switch_fd);
}

void tare_software_sync(struct tare_reader *reader, struct tare_disturbance *disturbance)
{
    if (reader->columns->count == 1) {
        reader->switch_head_seen = *reader->switch_head;
        return;
    }
    /* Under a tracer every system call is a switch, so the head need not stand still. */
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t head = *reader->switch_head;
        sync_columns(reader, disturbance);
        if (reader->switch_head_seen == head)
            break;
    }
    int cpu = sched_getcpu();
    disturbance->migrated = cpu != reader->cpu;
    reader->cpu = cpu;
}

static bool polls(const struct tare_reader *reader, const struct tare_soft_column *soft)
{
    if (soft->way == TARE_WAY_CPU_TIME || soft->way == TARE_WAY_SWITCHES)
        return !watches_switches(reader);
    return soft->way == TARE_WAY_USAGE || (soft->way == TARE_WAY_READ && soft->group);
}

bool tare_soft_is_held(const struct tare_reader *reader, const struct tare_soft_column *soft)
{
    return soft->way != TARE_WAY_RING && !polls(reader, soft);
}

bool tare_software_polls(const struct tare_reader *reader)
{
    for (int i = 0; i < reader->soft_count; i++)
        if (polls(reader, &reader->soft[i]))
            return true;
    return false;
}

bool tare_software_poll(struct tare_reader *reader, int64_t *values)
{
    struct rusage usage;
    bool good = true, has_usage = false;
    for (int i = 0; i < reader->soft_count; i++) {
        const struct tare_soft_column *soft = &reader->soft[i];
        if (!polls(reader, soft))
            continue;
        if (soft->way == TARE_WAY_READ) {
            good &= read_group(soft, &values[soft->column]);
        } else if (soft->way == TARE_WAY_CPU_TIME) {
            values[soft->column] = read_cpu_time(reader, &(struct tare_disturbance){0});
        } else {
            has_usage = has_usage || getrusage(RUSAGE_THREAD, &usage) == 0;
            values[soft->column] = has_usage ? tare_usage_count(&usage, event_of(reader, soft)) : 0;
        }
    }
    return good;
}
