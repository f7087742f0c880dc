/* The threads of the target processes, from /proc. */
#include "base/array.h"
#include "linux/events/sysfs.h"
#include "linux/meter/state.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int by_tid(const void *one, const void *other)
{
    const struct tare_task *a = one, *b = other;
    return (a->tid > b->tid) - (a->tid < b->tid);
}

static int add(struct tare_tasks *tasks, pid_t tid, pid_t pid)
{
    if (!tare_array_reserve(&tasks->items, &tasks->room, tasks->count + 1, sizeof *tasks->items))
        return tare_no_memory();
    tasks->items[tasks->count++] = (struct tare_task){tid, pid};
    return 0;
}

static int add_process(struct tare_tasks *tasks, pid_t pid, pid_t skipped)
{
    struct tare_listing *folder = tare_sysfs_directory("/proc/%d/task", pid);
    if (!folder && errno != ENOENT && errno != ESRCH)
        return tare_fail(errno, "cannot list the threads of process %d: %m", pid);
    int result = 0;
    for (const char *name; (name = tare_sysfs_next(folder));) {
        pid_t tid = (pid_t)strtol(name, NULL, 10);
        if (result == 0 && tid != skipped)
            result = add(tasks, tid, pid);
    }
    return result;
}

int tare_tasks_list(struct tare_tasks *tasks, const struct tare_meter *meter)
{
    const struct tare_meter_options *options = &meter->options;
    int result = 0, kept = 0;
    tasks->count = 0;
    for (int i = 0; result == 0 && i < options->id_count; i++)
        result = options->target == TARE_METER_THREADS
                     ? add(tasks, options->ids[i], -1)
                     : add_process(tasks, options->ids[i], meter->sampler_tid);
    if (tasks->count)
        qsort(tasks->items, (size_t)tasks->count, sizeof *tasks->items, by_tid);
    /* A target that was named twice is counted once. */
    for (int i = 0; i < tasks->count; i++)
        if (!kept || tasks->items[i].tid != tasks->items[kept - 1].tid)
            tasks->items[kept++] = tasks->items[i];
    tasks->count = kept;
    return result;
}

bool tare_tasks_have(const struct tare_tasks *tasks, pid_t tid)
{
    return tasks->count && bsearch(&(struct tare_task){.tid = tid}, tasks->items,
                                   (size_t)tasks->count, sizeof *tasks->items, by_tid);
}

static bool is_running(pid_t tid)
{
    char text[128];
    tare_sysfs_text(text, sizeof text, "/proc/%d/stat", tid);
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[1] && !strchr("ZX", name_end[2]);
}

bool tare_meter_ended(const struct tare_meter *meter)
{
    if (meter->options.target == TARE_METER_CPUS)
        return false;
    for (int i = 0; i < meter->options.id_count; i++)
        if (is_running(meter->options.ids[i]))
            return false;
    /* A process outlives its first thread. */
    struct tare_tasks tasks = {0};
    bool ended = tare_tasks_list(&tasks, meter) == 0;
    for (int i = 0; ended && i < tasks.count; i++)
        ended = !is_running(tasks.items[i].tid);
    free(tasks.items);
    return ended;
}
