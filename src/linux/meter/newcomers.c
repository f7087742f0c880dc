#include "linux/meter/newcomers.h"

#include "base/array.h"
#include "linux/events/sysfs.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

int tare_account_of(const struct tare_event *event)
{
    uint64_t config = event->attrs[0].config;
    if (event->kind != TARE_EVENT_PERF || event->attrs[0].type != PERF_TYPE_SOFTWARE)
        return -1;
    if (config == PERF_COUNT_SW_TASK_CLOCK || config == PERF_COUNT_SW_CPU_CLOCK)
        return TARE_ACCOUNT_CPU_TIME;
    return config == PERF_COUNT_SW_PAGE_FAULTS && event->privilege == TARE_PRIVILEGE_ALL
               ? TARE_ACCOUNT_FAULTS
               : -1;
}

void tare_newcomers_begin(struct tare_newcomers *newcomers)
{
    size_t kept = 0;
    for (size_t i = 0; i < newcomers->count; i++) {
        struct tare_newcomer thread = newcomers->items[i];
        if (!thread.listed)
            continue;
        thread.listed = false;
        memset(thread.growth, 0, sizeof thread.growth);
        newcomers->items[kept++] = thread;
    }
    newcomers->count = kept;
    newcomers->live = newcomers->fresh = 0;
    newcomers->missed = false;
}

static struct tare_newcomer *find_or_add(struct tare_newcomers *newcomers, pid_t tid)
{
    for (size_t i = 0; i < newcomers->count; i++)
        if (newcomers->items[i].tid == tid)
            return &newcomers->items[i];
    newcomers->fresh++;
    if (!tare_array_reserve(&newcomers->items, &newcomers->room, newcomers->count + 1,
                            sizeof *newcomers->items)) {
        newcomers->missed = true;
        return NULL;
    }
    newcomers->items[newcomers->count] = (struct tare_newcomer){.tid = tid};
    return &newcomers->items[newcomers->count++];
}

static void raise_to(struct tare_newcomer *thread, int account, int64_t count)
{
    if (count <= thread->counts[account])
        return;
    thread->growth[account] += count - thread->counts[account];
    thread->counts[account] = count;
}

int64_t tare_thread_cpu_time(pid_t tid)
{
    /* The clock that pthread_getcpuclockid() would name. */
    struct timespec time;
    return clock_gettime((clockid_t)(~(unsigned)tid << 3 | 6), &time) < 0
               ? -1
               : time.tv_sec * 1000000000 + time.tv_nsec;
}

static void read_status(struct tare_newcomer *thread)
{
    enum { MINOR_FAULTS = 10, MAJOR_FAULTS = 12 };
    char text[256];
    tare_sysfs_text(text, sizeof text, "/proc/self/task/%d/stat", thread->tid);
    const char *name = strchr(text, '('), *at = strrchr(text, ')');
    if (!name || !at)
        return;
    snprintf(thread->name, sizeof thread->name, "%.*s", (int)(at - name - 1), name + 1);
    int64_t faults = 0;
    for (int field = 3; field <= MAJOR_FAULTS && (at = strchr(at + 1, ' ')); field++)
        faults += field == MINOR_FAULTS || field == MAJOR_FAULTS ? strtoll(at, NULL, 10) : 0;
    raise_to(thread, TARE_ACCOUNT_FAULTS, faults);
}

void tare_newcomers_see(struct tare_newcomers *newcomers, pid_t tid)
{
    struct tare_newcomer *thread = find_or_add(newcomers, tid);
    newcomers->live++;
    if (!thread)
        return;
    thread->listed = true;
    raise_to(thread, TARE_ACCOUNT_CPU_TIME, tare_thread_cpu_time(tid));
    if (thread->growth[TARE_ACCOUNT_CPU_TIME])
        read_status(thread);
}
