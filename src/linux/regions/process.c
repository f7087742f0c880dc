#include "linux/regions/process.h"

#include "base/pages.h"
#include "linux/reader/timer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAUSING_HANDLES = 64 };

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
    process->model.rank = tare_rank();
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

/* Under the process's mutex. At most half of the slots are in use. */
static struct {
    struct tare_handle **slots;
    size_t count, slot_count;
    struct tare_page_pool pool;
} names;

static struct tare_handle **slot_of(struct tare_handle **slots, size_t count, const char *name)
{
    uint64_t hash = 0;
    for (const char *at = name; *at; at++)
        hash = (hash + (unsigned char)*at) * 0x9e3779b97f4a7c15;
    size_t slot = hash >> 32 & (count - 1);
    while (slots[slot] && strcmp(slots[slot]->macros.begin_.name, name) != 0)
        slot = (slot + 1) & (count - 1);
    return &slots[slot];
}

static bool make_room(void)
{
    if (2 * names.count < names.slot_count)
        return true;
    size_t count = names.slot_count ? 2 * names.slot_count : 64;
    struct tare_handle **slots =
        tare_page_pool_take(&names.pool, count * sizeof(struct tare_handle *));
    if (!slots)
        return false;
    for (size_t i = 0; i < names.slot_count; i++)
        if (names.slots[i])
            *slot_of(slots, count, names.slots[i]->macros.begin_.name) = names.slots[i];
    names.slots = slots;
    names.slot_count = count;
    return true;
}

static struct tare_handle *new_handle(const char *name, size_t tag_bits)
{
    size_t size = tag_bits + strlen(name) + 1;
    struct tare_handle *handle = tare_page_pool_take(&names.pool, sizeof *handle);
    char *copy = !handle ? NULL
                 : tare_process_mode() == TARE_MODE_SIMULATED
                     ? tare_page_pool_take(&names.pool, size)
                     : tare_arena_take(&tare_process.arena, size);
    if (!copy)
        return NULL;
    copy = memcpy(copy + tag_bits, name, size - tag_bits);
    /* The caller's rehearsal could be unloaded before the handle is done with. */
    struct tare_site_ site = {tare_process.probe, (uintptr_t)copy, copy, tare_rehearse_};
    *handle = (struct tare_handle){{site, site}, {site, site}, {NULL}};
    handle->macros.end_.tag |= TARE_TAG_END;
    handle->functions.begin_.tag |= TARE_TAG_FUNCTION;
    handle->functions.end_.tag |= TARE_TAG_FUNCTION | TARE_TAG_END;
    /* As a macro's do, so that the first call is checked for other threads. */
    if (site.probe && names.count < PAUSING_HANDLES) {
        handle->macros.begin_.probe = handle->functions.begin_.probe = tare_first_begin_;
        handle->macros.end_.probe = handle->functions.end_.probe = tare_first_end_;
    }
    return handle;
}

static struct tare_handle *or_idle(struct tare_handle *handle)
{
    if (!handle && tare_process.record)
        tare_process.record->lost_names++;
    return handle ? handle : &tare_idle_handle;
}

struct tare_handle *tare_process_handle(const char *name)
{
    if (!name)
        return &tare_idle_handle;
    struct tare_handle *handle = names.slots ? *slot_of(names.slots, names.slot_count, name) : NULL;
    if (!handle && make_room() && (handle = new_handle(name, 0))) {
        *slot_of(names.slots, names.slot_count, name) = handle;
        names.count++;
    }
    return or_idle(handle);
}

struct tare_handle *tare_process_variant(const char *name, enum tare_handle_variant variant)
{
    struct tare_handle *plain = tare_process_handle(name);
    if (plain == &tare_idle_handle)
        return plain;
    if (!plain->variants[variant])
        plain->variants[variant] =
            new_handle(name, variant == TARE_VARIANT_BINDING ? TARE_TAG_BINDING : 0);
    return or_idle(plain->variants[variant]);
}
