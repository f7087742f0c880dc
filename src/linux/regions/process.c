#include "linux/regions/process.h"

#include "linux/reader/timer.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct tare_process tare_process = {.mutex = PTHREAD_MUTEX_INITIALIZER};
struct tare_handle tare_idle_handle;

static bool set_up(struct tare_process *process)
{
    tare_timer_origin();
    if (!tare_arena_open(&process->arena, secure_getenv("TARE_STORE")) ||
        !tare_settings_read(process))
        return false;
    process->model.origin = (uintptr_t)process->arena.header;
    process->model.pid = getpid();
    process->probe = tare_probe_for(process);
    return true;
}

static bool add_record(struct tare_process *process)
{
    struct tare_arena_header *header = process->arena.header;
    struct tare_process_record *record = tare_arena_take(&process->arena, sizeof *record);
    if (!record)
        return false;
    *record = process->model;
    record->pid = getpid();
    uint64_t offset = (uintptr_t)record - record->origin;
    record->previous = __atomic_load_n(&header->last_process, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&header->last_process, &record->previous, offset, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    process->record = record;
    return true;
}

bool tare_process_start(void)
{
    struct tare_process *process = &tare_process;
    if (process->record || process->failed)
        return process->record;
    process->ready = process->ready || set_up(process);
    process->failed = !process->ready || !add_record(process);
    if (process->failed && process->arena.shared)
        __atomic_fetch_add(&process->arena.header->lost_processes, 1, __ATOMIC_RELAXED);
    return !process->failed;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct tare_region *)left)->begin_.name,
                  ((const struct tare_region *)right)->begin_.name);
}

static struct tare_handle *new_handle(const char *name)
{
    bool simulated = tare_process_mode() == TARE_MODE_SIMULATED;
    size_t size = strlen(name) + 1;
    struct tare_handle *handle =
        simulated ? malloc(sizeof *handle + size) : aligned_alloc(TARE_LINE_BYTES, sizeof *handle);
    char *copy = !handle     ? NULL
                 : simulated ? (char *)(handle + 1)
                             : tare_arena_take(&tare_process.arena, size);
    if (copy) {
        memcpy(copy, name, size);
        /* The caller's rehearsal could be unloaded before the handle is done with. */
        struct tare_site_ site = {tare_process.probe, (uintptr_t)copy, copy, tare_rehearse_};
        *handle = (struct tare_handle){{site, site}, {site, site}};
        handle->macros.end_.tag |= TARE_TAG_END;
        handle->functions.begin_.tag |= TARE_TAG_FUNCTION;
        handle->functions.end_.tag |= TARE_TAG_FUNCTION | TARE_TAG_END;
    }
    if (copy && tsearch(handle, &tare_process.names, by_name))
        return handle;
    free(handle);
    return NULL;
}

struct tare_handle *tare_process_handle(const char *name)
{
    struct tare_region key = {.begin_.name = name};
    struct tare_handle **known = name ? tfind(&key, &tare_process.names, by_name) : NULL;
    struct tare_handle *handle = known ? *known : name ? new_handle(name) : &tare_idle_handle;
    if (!handle && tare_process.record)
        tare_process.record->lost_names++;
    return handle ? handle : &tare_idle_handle;
}
