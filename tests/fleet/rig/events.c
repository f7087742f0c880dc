/* perf_event_open and the calls on its descriptors. Each event borrows a real software event's
 * descriptor. Software events count for real, but a group that follows other tasks has their time.
 */
#include "rig.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CALL_ROUNDS = 100, KERNEL_ROUNDS = 400, BUSY_READ_ONE_IN = 7 };

static struct event *event_of(int fd)
{
    uint64_t id = 0;
    if (fd >= 0 && REAL(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) == 0)
        FOR_EACH (event, rig->events, rig->event_count)
            if (event->id == id)
                return event;
    return NULL;
}

static void enter(void)
{
    work(CALL_ROUNDS, USER);
    work(KERNEL_ROUNDS, KERNEL);
    rig_lock();
}

static long leave(long result)
{
    struct task *task = task_of(0);
    if (task->stale)
        schedule(task);
    rig_unlock();
    return result;
}

static bool is_generic(uint32_t type)
{
    return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}

/* One that names no PMU goes to the first that takes it, and so counts on one core type only. */
static int find_pmu(const struct perf_event_attr *attr, int cpu)
{
    uint64_t type = is_generic(attr->type) ? attr->config >> PERF_PMU_TYPE_SHIFT : attr->type;
    if (is_generic(attr->type) && type && rig->quirks & NO_EXTENDED_TYPE)
        return -ENOENT;
    for (int i = 0; i < rig->pmu_count; i++)
        if (rig->pmus[i].type == (type ? type : PERF_TYPE_RAW))
            return i;
    int first = core_pmu_of(cpu < 0 ? 0 : cpu);
    return (!type || type == PERF_TYPE_RAW) && first != SOFTWARE ? first : -ENOENT;
}

static int find_code(struct event *event)
{
    const struct pmu *pmu = &rig->pmus[event->pmu];
    if (is_generic(event->attr.type)) {
        FOR_EACH (generic, pmu->generics, pmu->generic_count)
            if (generic->type == event->attr.type &&
                generic->config == (uint32_t)event->attr.config) {
                event->code = pmu->codes[generic->code];
                return 0;
            }
        return -ENOENT;
    }
    event->code = pmu->unknown;
    FOR_EACH (code, pmu->codes, pmu->code_count)
        if (code->config == event->attr.config)
            event->code = *code;
    return event->code.counters ? 0 : -EINVAL;
}

static int check_hardware(struct event *event, const struct event *leader)
{
    const struct perf_event_attr *attr = &event->attr;
    if ((event->pmu = find_pmu(attr, event->cpu)) < 0)
        return event->pmu;
    const struct pmu *pmu = &rig->pmus[event->pmu];
    bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;
    if (pmu->socket)
        return event->cpu < 0 || excludes ? -EINVAL : find_code(event);
    if (event->cpu >= 0 && !(pmu->cpus >> event->cpu & 1))
        return -ENOENT;
    if (!pmu->cpus)
        return -ENOMEM;
    if (rig->quirks & NEEDS_EXCLUDE_GUEST && !attr->exclude_guest)
        return -EOPNOTSUPP;
    int error = find_code(event);
    if (!error && rig->quirks & NO_EXCLUDE && (excludes || attr->exclude_guest))
        return -EINVAL;
    if (!error && leader &&
        (leader->pmu != event->pmu || !group_fits_alone(leader, event->code.counters)))
        return -EINVAL;
    return error;
}

static void add_event(const struct event *made, struct event *leader)
{
    struct event *event = rig->events;
    while (event < rig->events + rig->event_count && event->id)
        event++;
    rig->event_count += event == rig->events + rig->event_count;
    *event = *made;
    event->leader = leader ? leader : event;
    event->leader->members[event->leader->member_count++] = event;
    struct task *task = event->tid > 0 ? task_of(event->tid) : NULL;
    if (rig->event_count == MOST_EVENTS || (task && task->copy_count == MOST_GROUPS))
        abort();
    if (task && !leader)
        task->copies[task->copy_count++] = (struct copy){
            event, event->attr.disabled ? OFF : WAITING, event->attr.enable_on_exec, 0};
    if (task)
        task->stale = true;
}

static long open_locked(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
                        long flags)
{
    struct event *leader = event_of(group_fd);
    struct event event = {.attr = *attr,
                          .owner = getpid(),
                          .tid = pid ? pid : gettid(),
                          .cpu = cpu,
                          .descriptors = 1,
                          .pmu = SOFTWARE};
    if (rig->quirks & UNPRIVILEGED && (!attr->exclude_kernel || pid == -1))
        return -EACCES;
    if (cpu >= rig->cpu_count)
        return -EINVAL;
    bool hardware =
        is_generic(attr->type) || attr->type == PERF_TYPE_RAW || attr->type > PERF_TYPE_BREAKPOINT;
    long fd = hardware ? check_hardware(&event, leader) : 0;
    if (fd < 0)
        return fd;
    bool modelled = hardware || (leader && leader->pmu != SOFTWARE);
    const struct perf_event_attr dummy = {.type = PERF_TYPE_SOFTWARE,
                                          .size = sizeof dummy,
                                          .config = PERF_COUNT_SW_DUMMY,
                                          .disabled = 1,
                                          .exclude_kernel = 1};
    fd = modelled ? REAL(SYS_perf_event_open, &dummy, 0, -1, -1, flags & PERF_FLAG_FD_CLOEXEC)
                  : REAL(SYS_perf_event_open, attr, pid, cpu < 0 ? -1 : 0, group_fd, flags);
    if (fd >= 0 && (modelled || (attr->inherit && group_fd < 0 && cpu < 0))) {
        REAL(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &event.id);
        add_event(&event, leader);
    }
    return fd;
}

long event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd, long flags)
{
    enter();
    return leave(open_locked(attr, pid, cpu, group_fd, flags));
}

#define FOR_EACH_COPY(task, copy, event)                    \
    FOR_EACH (task, rig->tasks, MOST_TASKS)                 \
        FOR_EACH (copy, (task)->copies, (task)->copy_count) \
            if ((copy)->group == (event))

static long read_locked(struct event *group, int fd, uint64_t *words, size_t size)
{
    if (group->attr.inherit && ++rig->reads % BUSY_READ_ONE_IN == 0)
        return -ECHILD;
    FOR_EACH_COPY(task, copy, group)
    {
        if (copy->state == FAILED && task->tid == group->tid)
            return 0;
        copy->unsynced = 0;
    }
    if (group->cpu >= 0)
        schedule_cpu(group->cpu);
    if (group->pmu != SOFTWARE)
        return size < 8 * (3 + 2 * (size_t)group->member_count)
                   ? -ENOSPC
                   : 8 * (long)group_values(group, words);
    long length = REAL(SYS_read, fd, words, size);
    if (length >= 24)
        words[1] = words[2] = group->enabled;
    return length;
}

/* tare asks for one read_format only, which is the one that this gives. */
long event_read(int fd, void *buffer, size_t size)
{
    struct event *event = event_of(fd);
    if (!event)
        return REAL(SYS_read, fd, buffer, size);
    /* Here rdpmc is a trap, so read() must take more of them to be the slower way. */
    if (event->page && !(rig->quirks & SLOW_USER_READS))
        for (int i = 0; i < 8 * event->member_count; i++)
            cpu_trap_idly();
    enter();
    return leave(read_locked(event->leader, fd, buffer, size));
}

static void switch_group(struct event *group, bool on)
{
    FOR_EACH_COPY(task, copy, group)
    {
        *copy = (struct copy){group, on ? WAITING : OFF, copy->on_exec, 0};
        task->stale = true;
    }
    if (group->tid > 0)
        return;
    schedule_cpu(group->cpu);
    group->cpu_state = on ? WAITING : OFF;
    group->cpu_since = 0;
    schedule_cpu(group->cpu);
    FOR_EACH (task, rig->tasks, MOST_TASKS)
        task->stale |= task->cpu == group->cpu;
}

long event_ioctl(int fd, unsigned long request, long argument)
{
    bool switches = request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE;
    struct event *event = switches ? event_of(fd) : NULL;
    if (event) {
        enter();
        switch_group(event, request == PERF_EVENT_IOC_ENABLE);
        leave(0);
    }
    return REAL(SYS_ioctl, fd, request, argument);
}

long event_map(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    struct event *event = event_of(fd);
    if (!event || event->leader->pmu == SOFTWARE)
        return REAL(SYS_mmap, address, size, protection, flags, fd, offset);
    if (event->attr.inherit)
        return -EINVAL;
    long page = REAL(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    REAL(SYS_madvise, page, size, MADV_DONTFORK);
    enter();
    event->page = (struct perf_event_mmap_page *)page;
    event->ring_size = size - (size_t)getpagesize();
    task_of(0)->stale = true;
    return leave(page);
}

void event_unmap(const void *address)
{
    FOR_EACH (event, rig->events, rig->event_count)
        if (event->id && event->page == address && event->owner == getpid()) {
            rig_lock();
            event->page = NULL;
            event->ring_size = 0;
            rig_unlock();
        }
}

static void release(struct event *event)
{
    struct event *leader = event->leader;
    FOR_EACH_COPY(task, copy, leader)
    {
        task->stale = true;
        if (event == leader)
            memmove(copy, copy + 1,
                    (size_t)(task->copies + --task->copy_count - copy) * sizeof *copy);
    }
    int kept = 0;
    FOR_EACH (member, leader->members, leader->member_count) {
        if (*member != event)
            leader->members[kept++] = *member;
        if (event == leader)
            (*member)->id = 0;
    }
    leader->member_count = kept;
    event->id = 0;
}

void event_share(int fd, int change)
{
    struct event *event = event_of(fd);
    if (!event || event->owner != getpid())
        return;
    rig_lock();
    if ((event->descriptors += change) == 0)
        release(event);
    leave(0);
}

void events_release(pid_t owner)
{
    FOR_EACH (event, rig->events, rig->event_count)
        if (event->id && event->owner == owner)
            release(event);
}
