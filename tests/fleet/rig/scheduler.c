/* Tasks, their work, and which groups have counters meanwhile, as in kernel/events/core.c. */
#include "rig.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SLICE_NS = 100000, ROTATION_NS = 4000000, MIGRATION_NS = 5000000, COUNTER_WIDTH = 48 };

void rig_lock(void)
{
    if (pthread_mutex_lock(&rig->lock) == EOWNERDEAD)
        pthread_mutex_consistent(&rig->lock);
}

void rig_unlock(void)
{
    pthread_mutex_unlock(&rig->lock);
}

uint64_t now_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static struct task *find_task(pid_t tid)
{
    FOR_EACH (task, rig->tasks, MOST_TASKS)
        if (task->tid == tid)
            return task;
    return NULL;
}

struct task *task_of(pid_t tid)
{
    tid = tid ? tid : gettid();
    struct task *task = find_task(tid);
    if (task)
        return task;
    if (!(task = find_task(0)))
        abort();
    *task = (struct task){.tid = tid, .allowed = ~0ULL >> (64 - rig->cpu_count)};
    return task;
}

int core_pmu_of(int cpu)
{
    for (int i = 0; i < rig->pmu_count; i++)
        if (!rig->pmus[i].socket && rig->pmus[i].cpus >> cpu & 1)
            return i;
    return SOFTWARE;
}

static void move_to_next_core_type(struct task *task)
{
    for (int step = 1; step < rig->cpu_count; step++) {
        int cpu = (task->cpu + step) % rig->cpu_count;
        if (task->allowed >> cpu & 1 && core_pmu_of(cpu) != core_pmu_of(task->cpu)) {
            task->cpu = cpu;
            task->stale = true;
            return;
        }
    }
}

void task_start(pid_t parent_tid)
{
    if (find_task(gettid()))
        return;
    rig->tasks_started++;
    struct task *task = task_of(0), *parent = find_task(parent_tid);
    if (!parent)
        return;
    task->cpu = parent->cpu;
    task->allowed = parent->allowed;
    task->stale = true;
    FOR_EACH (copy, parent->copies, parent->copy_count)
        if (copy->group->attr.inherit)
            task->copies[task->copy_count++] =
                (struct copy){copy->group, copy->state == OFF ? OFF : WAITING, copy->on_exec, 0};
}

void task_exec(void)
{
    events_release(getpid());
    struct task *task = task_of(0);
    FOR_EACH (copy, task->copies, task->copy_count) {
        copy->state = copy->on_exec ? WAITING : copy->state;
        copy->on_exec = false;
    }
    task->stale = true;
}

/* The kernel brings a dying task's times up to date only for the groups that are on the PMU. */
void task_end(void)
{
    struct task *task = find_task(gettid());
    if (!task)
        return;
    FOR_EACH (copy, task->copies, task->copy_count)
        if (copy->state == WAITING && copy->group->tid != task->tid)
            copy->group->enabled -= copy->unsynced;
    task->tid = task->copy_count = 0;
}

/* Events on a PMU's counters. To place one may move others, as perf_assign_events() does. */
struct assignment {
    uint64_t masks[64]; /* of the event on each counter, or 0 */
    struct event *events[64];
};

static bool place(struct assignment *taken, struct event *event, uint64_t mask, uint64_t *tried)
{
    for (int counter = 63; counter >= 0; counter--) {
        if (!((mask & ~*tried) >> counter & 1))
            continue;
        *tried |= 1ULL << counter;
        if (!taken->masks[counter] ||
            place(taken, taken->events[counter], taken->masks[counter], tried)) {
            taken->masks[counter] = mask;
            taken->events[counter] = event;
            return true;
        }
    }
    return false;
}

static bool place_group(struct assignment *taken, const struct event *group)
{
    struct assignment trial = *taken;
    FOR_EACH (member, group->members, group->member_count)
        if ((*member)->pmu != SOFTWARE &&
            !place(&trial, *member, (*member)->code.counters, &(uint64_t){0}))
            return false;
    *taken = trial;
    return true;
}

bool group_fits_alone(const struct event *group, uint64_t more)
{
    struct assignment taken = {0};
    return place_group(&taken, group) && place(&taken, NULL, more, &(uint64_t){0});
}

/* A CPU's groups come before any task's. Unlike the kernel's, they do not rotate. */
static struct assignment place_cpu_groups(int cpu)
{
    struct assignment taken = {0};
    int pmu = core_pmu_of(cpu);
    for (int i = 0; pmu != SOFTWARE && i < rig->pmus[pmu].held_count; i++)
        place(&taken, NULL, rig->pmus[pmu].held[i], &(uint64_t){0});
    uint64_t now = now_on(CLOCK_MONOTONIC);
    FOR_EACH (group, rig->events, rig->event_count) {
        if (!group->id || group->cpu != cpu || group->cpu_state == OFF)
            continue;
        uint64_t ns = group->cpu_since ? now - group->cpu_since : 0;
        group->enabled += ns;
        group->running += group->cpu_state == RUNNING ? ns : 0;
        group->cpu_since = now;
        group->cpu_state = group->pmu != pmu || place_group(&taken, group) ? RUNNING : WAITING;
    }
    return taken;
}

void schedule_cpu(int cpu)
{
    place_cpu_groups(cpu);
}

/* A counter starts below zero, so that it overflows, and the page's offset makes up for that. */
void page_update(struct event *event, bool running)
{
    struct perf_event_mmap_page *page = event->page;
    bool readable = rig->quirks & USER_READS && event->pmu != SOFTWARE;
    if (!page || event->owner != getpid())
        return;
    event->count_at_start = event->hundredths / 100;
    page->lock += 2;
    page->cap_user_rdpmc = readable;
    page->pmc_width = rig->quirks & NO_WIDTH ? 0 : COUNTER_WIDTH;
    page->index = !running || !readable                   ? 0
                  : event->counter >= FIRST_FIXED_COUNTER ? 0x40000001 + event->counter % 32
                                                          : 1 + event->counter;
    page->offset = (int64_t)event->count_at_start + (page->index ? INT32_MAX : 0);
    page->time_enabled = event->leader->enabled;
    page->time_running = event->leader->running;
}

static enum state state_for(struct task *task, const struct event *group, struct assignment *taken)
{
    if (group->pmu == SOFTWARE)
        return RUNNING;
    if (group->pmu != core_pmu_of(task->cpu))
        return WAITING;
    /* After the first flexible group that does not fit, no other is tried. */
    if (!task->crowded && place_group(taken, group))
        return RUNNING;
    task->crowded = !group->attr.pinned;
    return group->attr.pinned ? FAILED : WAITING;
}

void schedule(struct task *task)
{
    struct assignment taken = place_cpu_groups(task->cpu);
    task->stale = task->crowded = false;
    for (int pinned = 1; pinned >= 0; pinned--)
        FOR_EACH (copy, task->copies, task->copy_count) {
            if (copy->state == OFF || copy->state == FAILED || copy->group->attr.pinned != pinned)
                continue;
            enum state state = state_for(task, copy->group, &taken);
            copy->unsynced = state == WAITING && copy->state == WAITING ? copy->unsynced : 0;
            copy->state = state;
        }
    for (int counter = 0; counter < 64; counter++)
        if (taken.events[counter] && taken.events[counter]->tid == task->tid)
            taken.events[counter]->counter = counter;
    FOR_EACH (copy, task->copies, task->copy_count)
        FOR_EACH (member, copy->group->members, copy->group->member_count)
            if (copy->group->tid == task->tid)
                page_update(*member, copy->state == RUNNING);
}

static void rotate(struct task *task)
{
    FOR_EACH (copy, task->copies, task->copy_count)
        if (copy->state == RUNNING && copy->group->pmu != SOFTWARE && !copy->group->attr.pinned) {
            struct copy first = *copy, *last = &task->copies[task->copy_count - 1];
            memmove(copy, copy + 1, (size_t)(last - copy) * sizeof *copy);
            *last = first;
            break;
        }
    task->stale = true;
}

size_t group_values(const struct event *group, uint64_t *words)
{
    size_t count = 0;
    words[count++] = (uint64_t)group->member_count;
    words[count++] = group->enabled;
    words[count++] = group->running;
    FOR_EACH (member, group->members, group->member_count) {
        words[count++] = (*member)->hundredths / 100;
        words[count++] = (*member)->id;
    }
    return count;
}

static void write_sample(struct event *timer)
{
    uint64_t words[4 + 2 * MOST_MEMBERS], size = 8 * (1 + group_values(timer->leader, words + 1));
    struct perf_event_mmap_page *page = timer->page;
    memcpy(words, &(struct perf_event_header){PERF_RECORD_SAMPLE, 0, (uint16_t)size}, 8);
    if (page->data_head + size - page->data_tail > timer->ring_size)
        return;
    for (uint64_t i = 0; i < size; i += 8)
        memcpy((char *)page + getpagesize() + (page->data_head + i) % timer->ring_size,
               &words[i / 8], 8);
    page->data_head += size;
}

static void count(const struct event *group, uint64_t rounds, uint64_t ns, enum mode mode)
{
    FOR_EACH (member, group->members, group->member_count) {
        struct event *event = *member;
        if (event->pmu == SOFTWARE)
            event->hundredths += 100 * ns;
        else if (!(mode == KERNEL ? event->attr.exclude_kernel : event->attr.exclude_user))
            event->hundredths += rounds * (uint64_t)event->code.rate;
        if (event->ring_size && (event->since_sample += ns) >= event->attr.sample_period) {
            event->since_sample = 0;
            write_sample(event);
        }
    }
}

static void run_slice(struct task *task, uint64_t rounds, uint64_t ns, enum mode mode)
{
    if (task->stale)
        schedule(task);
    FOR_EACH (copy, task->copies, task->copy_count) {
        if (copy->state != WAITING && copy->state != RUNNING)
            continue;
        copy->group->enabled += ns;
        copy->unsynced += ns;
        if (copy->state == RUNNING) {
            copy->group->running += ns;
            count(copy->group, rounds, ns, mode);
        }
    }
    /* Every socket sees all work, so that to leave one out shows. */
    FOR_EACH (group, rig->events, rig->event_count)
        if (group->id && group->cpu_state == RUNNING &&
            (group->cpu == task->cpu || rig->pmus[group->pmu].socket))
            count(group, rounds, ns, mode);
    rig->rounds[mode == KERNEL] += getpid() == rig->first ? 0 : rounds;

    uint64_t before = task->time;
    task->time += ns;
    if (task->crowded && before / ROTATION_NS != task->time / ROTATION_NS)
        rotate(task);
    if (before / MIGRATION_NS != task->time / MIGRATION_NS)
        move_to_next_core_type(task);
    if (task->stale)
        schedule(task);
}

/* A program's start has twice the events in each nanosecond. Long work takes its time in earnest,
 * since tare reads by the real clock, and holds what the kernel says against rusage. */
void work(uint64_t rounds, enum mode mode)
{
    bool earnest = mode == USER && rounds >= SLICE_NS;
    for (uint64_t until = earnest ? now_on(CLOCK_THREAD_CPUTIME_ID) : 0, slice; rounds;
         rounds -= slice) {
        slice = rounds < SLICE_NS ? rounds : SLICE_NS;
        for (until += slice; earnest && now_on(CLOCK_THREAD_CPUTIME_ID) < until;)
            continue;
        rig_lock();
        run_slice(task_of(0), slice, mode == COLD_USER ? slice / 2 : slice, mode);
        rig_unlock();
    }
}
