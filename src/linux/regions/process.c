#include "linux/regions/process.h"

#include "linux/regions/thread.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct tare_process tare_process = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* After the program's own destructors, which may hold regions, or when a plugin that links tare
 * statically is unloaded. It stands here because a static link takes only the files that it needs.
 */
__attribute__((destructor(101))) static void at_exit(void)
{
    tare_report_at_exit();
}

/* Other libraries' fork handlers may run between ours, and may hold regions. */
static __thread struct tare_suspension forking;

/* Forks from a signal handler that interrupted tare, and would wait for the thread's own locks.
 * Their children stay inside tare, and can only exec or exit. */
static __thread int interrupting_forks;

static void before_fork(void)
{
    if (tare_self->state == TARE_THREAD_BUSY) {
        interrupting_forks++;
        return;
    }
    forking = tare_thread_suspend();
    pthread_mutex_lock(&tare_process.mutex);
    tare_thread_before_fork(forking.self);
    pthread_mutex_lock(&tare_process.arena.mutex);
}

static void after_fork(void)
{
    if (interrupting_forks) {
        interrupting_forks--;
        return;
    }
    pthread_mutex_unlock(&tare_process.arena.mutex);
    pthread_mutex_unlock(&tare_process.mutex);
    tare_thread_resume(forking);
}

/* The child starts from nothing: what was counted so far is the parent's to report. */
static void after_fork_in_child(void)
{
    if (!interrupting_forks) {
        forking.self = tare_threads_forked();
        tare_arena_forked(&tare_process.arena);
        tare_process.record = NULL;
    }
    after_fork();
}

/* At load, because one thread may fork while another is in the first probe; and so that a program's
 * own handlers take its locks before tare's, as its probes do. Simulation has its own handlers. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    if (secure_getenv("TARE_SIMULATE") && tare_process_mode() == TARE_MODE_SIMULATED)
        return;
    if (pthread_atfork(before_fork, after_fork, after_fork_in_child) != 0)
        tare_process.failed = true;
}

static bool set_up(struct tare_process *process)
{
    tare_timer_origin();
    if (!tare_arena_open(&process->arena, secure_getenv("TARE_STORE")) ||
        !tare_settings_read(process) || !tare_threads_set_up())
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

static struct tare_region *new_region(const char *name)
{
    bool simulated = tare_process_mode() == TARE_MODE_SIMULATED;
    size_t size = strlen(name) + 1;
    struct tare_region *region =
        simulated ? malloc(sizeof *region + size) : aligned_alloc(TARE_LINE_BYTES, sizeof *region);
    char *copy = !region     ? NULL
                 : simulated ? (char *)(region + 1)
                             : tare_arena_take(&tare_process.arena, size);
    if (copy) {
        memcpy(copy, name, size);
        /* The caller's rehearsal could be unloaded before the handle is done with. */
        region->begin_ =
            (struct tare_site_){tare_process.probe, (uintptr_t)copy, copy, tare_rehearse_};
        region->end_ = region->begin_;
        region->end_.tag |= TARE_TAG_END;
    }
    if (copy && tsearch(region, &tare_process.names, by_name))
        return region;
    free(region);
    return NULL;
}

struct tare_region *tare_process_region(const char *name)
{
    static struct tare_region idle;
    struct tare_region key = {.begin_.name = name};
    struct tare_region **known = name ? tfind(&key, &tare_process.names, by_name) : NULL;
    struct tare_region *region = known ? *known : name ? new_region(name) : &idle;
    if (!region && tare_process.record)
        tare_process.record->lost_names++;
    return region ? region : &idle;
}
