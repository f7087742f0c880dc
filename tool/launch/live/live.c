#include "launch/live/live.h"

#include "base/array.h"
#include "base/number.h"
#include "launch/interrupt.h"
#include "launch/live/steady.h"
#include "launch/live/window.h"
#include "linux/regions/arena.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    ATTEMPTS = 3,
    LEAST_PERIOD_NS = 50000000,
    SEARCH_PERIOD_NS = 1000000000,
    IDLE_SHARE = 50,
    SLOW_READ_NS = 100000000
};

/* One copy of an arena, which lasts while some thread's reading lies in it. */
struct snapshot {
    struct tare_copy copy;
    int users;
};

struct reading {
    struct snapshot *snapshot;
    const struct tare_process_record *process;
    const struct tare_thread_record *record; /* NULL stands for no calls */
};

struct thread {
    uint64_t offset;
    bool begun; /* false while its calls from before the beginning are unknown */
    struct reading first, previous, latest;
};

struct arena {
    off_t position;
    size_t most;
    bool shared, begun;
    struct thread *threads;
    size_t thread_count;
};

/* A process, or the store. */
struct source {
    pid_t pid, own_pid; /* as tare and as the process knows it; 0 for the store */
    int fd;
    bool denied, other_version, ended;
    int64_t read_at, searched_at, ended_at;
    struct arena *arenas;
    size_t arena_count;
};

struct tare_live {
    bool begun, was_reset, incomplete;
    int64_t read_at, slowest_read, lagging, dropped;
    int source_count;
    struct source sources[];
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared. */
#define FOR_EACH_IN(item, items, count) \
    for (__typeof__(&*(items)) item = (items); item && item < (items) + (count); item++)
/* NOLINTEND(bugprone-macro-parentheses) */

static void release(struct snapshot *snapshot)
{
    if (snapshot && --snapshot->users == 0) {
        tare_copy_free(&snapshot->copy);
        free(snapshot);
    }
}

static void assign(struct reading *to, struct reading from)
{
    if (from.snapshot)
        from.snapshot->users++;
    release(to->snapshot);
    *to = from;
}

static FILE *open_proc(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

static pid_t pid_in_own_namespace(pid_t pid)
{
    FILE *status = open_proc(pid, "status");
    char line[256];
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "NSpid:\t", 7))
            pid = (pid_t)strtol(strrchr(line, '\t'), NULL, 10);
    if (status)
        fclose(status);
    return pid;
}

static void consider(struct tare_live *live, struct source *source, off_t position, bool shared)
{
    uint64_t start[2];
    FOR_EACH_IN (arena, source->arenas, source->arena_count)
        if (arena->position == position)
            return;
    if (pread(source->fd, start, sizeof start, position) != sizeof start ||
        start[0] != TARE_ARENA_MAGIC)
        return;
    struct arena arena = {position, TARE_ARENA_BYTES, shared, .begun = live->begun};
    if (start[1] != tare_arena_layout())
        source->other_version = true;
    else if (TARE_APPEND(source->arenas, source->arena_count, arena) < 0)
        live->incomplete = true;
}

/* An arena is the store or nameless memory, and is followed by the part not yet in use. */
static void find_arenas(struct tare_live *live, struct source *source)
{
    FILE *maps = open_proc(source->pid, "maps");
    char *line = NULL;
    off_t start = 0, end = 0;
    bool shared = false;
    for (size_t room = 0; maps && getline(&line, &room, maps) > 0;) {
        char *rest;
        off_t from = (off_t)strtoull(line, &rest, 16), to = (off_t)strtoull(rest + 1, &rest, 16);
        if (start && from == end && !strncmp(rest, " ---", 4))
            consider(live, source, start, shared);
        shared = strstr(line, "/memfd:tare-regions");
        start = !strncmp(rest, " rw-", 4) && (shared || !strpbrk(line, "/[")) ? from : 0;
        end = to;
    }
    free(line);
    if (maps)
        fclose(maps);
}

struct tare_live *tare_live_of_processes(const pid_t *pids, int count)
{
    struct tare_live *live = calloc(1, sizeof *live + (size_t)count * sizeof *live->sources);
    for (int i = 0; live && i < count; i++) {
        bool repeats = false;
        for (int earlier = 0; earlier < i; earlier++)
            repeats |= pids[earlier] == pids[i];
        if (repeats)
            continue;
        /* The kernel opens this only for one who may trace the process. */
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/mem", pids[i]);
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        bool denied = fd < 0 && (errno == EACCES || errno == EPERM);
        live->sources[live->source_count++] = (struct source){
            pids[i], pid_in_own_namespace(pids[i]), fd, .denied = denied, .ended = fd < 0};
    }
    return live;
}

struct tare_live *tare_live_of_store(int fd, size_t size)
{
    struct tare_live *live = calloc(1, sizeof *live + sizeof *live->sources);
    if (!live)
        return NULL;
    struct source *source = &live->sources[live->source_count++];
    source->fd = fd;
    live->begun = true;
    live->incomplete = TARE_APPEND(source->arenas, source->arena_count,
                                   (struct arena){.most = size, .begun = true}) < 0;
    return live;
}

void tare_live_close(struct tare_live *live)
{
    for (int i = 0; live && i < live->source_count; i++) {
        struct source *source = &live->sources[i];
        FOR_EACH_IN (arena, source->arenas, source->arena_count) {
            FOR_EACH_IN (thread, arena->threads, arena->thread_count) {
                release(thread->first.snapshot);
                release(thread->previous.snapshot);
                release(thread->latest.snapshot);
            }
            free(arena->threads);
        }
        free(source->arenas);
        if (source->pid && source->fd >= 0)
            close(source->fd);
    }
    free(live);
}

/* Threads are met in the same order each time, so the search starts after the last one found. */
static struct thread *thread_at(struct arena *arena, uint64_t offset, size_t *next)
{
    for (size_t i = 0; i < arena->thread_count; i++) {
        size_t place = (*next + i) % arena->thread_count;
        if (arena->threads[place].offset == offset) {
            *next = place + 1;
            return &arena->threads[place];
        }
    }
    struct thread thread = {offset, .begun = arena->begun};
    return TARE_APPEND(arena->threads, arena->thread_count, thread) < 0
               ? NULL
               : &arena->threads[arena->thread_count - 1];
}

static bool adopt(struct thread *thread, struct reading reading)
{
    const struct tare_thread_record *old = thread->latest.record;
    if (old && old->resets == reading.record->resets &&
        !tare_tracker_follows(&reading.record->tracker, &old->tracker))
        return false;
    assign(&thread->latest, reading);
    if (!thread->begun) {
        assign(&thread->first, reading);
        assign(&thread->previous, reading);
    }
    return thread->begun = true;
}

/* Gives how many of its threads keep an older reading. */
static int read_threads(struct arena *arena, struct snapshot *snapshot,
                        const struct tare_process_record *process, size_t *next)
{
    struct tare_copy *copy = &snapshot->copy;
    int lagging = 0;
    copy->origin = process->origin;
    for (struct tare_thread_record *record = process->threads; record; record = record->next) {
        struct thread *thread = thread_at(arena, (uint64_t)((char *)record - copy->base), next);
        bool steady = tare_steady_thread(copy, process, record);
        bool good = tare_relocate_thread(copy, process, record) && steady && thread;
        if (good) {
            tare_tracker_keep_open_calls(&record->tracker);
            tare_record_drain(record);
            good = tare_has_names(copy, &record->tracker);
        }
        lagging += !good || !adopt(thread, (struct reading){snapshot, process, record});
    }
    return lagging;
}

/* The same for a whole arena; or less than 0 if it cannot be read. */
static int read_arena(const struct source *source, struct arena *arena)
{
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot ||
        tare_copy_read(&snapshot->copy, source->fd, arena->position, arena->most, true) < 0) {
        free(snapshot);
        return -1;
    }
    snapshot->users = 1;
    struct tare_copy *copy = &snapshot->copy;
    int lagging = 0;
    size_t next = 0;
    uint64_t offset = tare_relocate_processes(copy, &lagging);
    bool whole = !lagging;
    for (const struct tare_process_record *process; offset; offset = process->previous) {
        process = (const void *)(copy->base + offset);
        /* A forked child has its parent's record too, from before the newest one. */
        if (!source->pid || (arena->shared ? process->pid == source->own_pid : !process->previous))
            lagging += read_threads(arena, snapshot, process, &next);
    }
    arena->begun |= whole;
    release(snapshot);
    return lagging;
}

static void read_source(struct tare_live *live, struct source *source)
{
    /* A plugin may bring a copy of libtare of its own. */
    if (source->pid &&
        (!source->arena_count || live->read_at - source->searched_at >= SEARCH_PERIOD_NS)) {
        source->searched_at = live->read_at;
        find_arenas(live, source);
    }
    FOR_EACH_IN (arena, source->arenas, source->arena_count) {
        int lagging = 1;
        for (int attempt = 0; lagging > 0 && attempt < ATTEMPTS; attempt++)
            lagging = read_arena(source, arena);
        source->ended |= lagging < 0;
        live->lagging += MAX(lagging, 0);
    }
    *(source->ended ? &source->ended_at : &source->read_at) = live->read_at;
}

int64_t tare_live_read(struct tare_live *live)
{
    if (!live)
        return LEAST_PERIOD_NS;
    live->read_at = tare_monotonic_ns();
    live->lagging = 0;
    FOR_EACH_IN (source, live->sources, live->source_count)
        if (!source->ended)
            read_source(live, source);
    live->begun = true;
    bool found = false;
    FOR_EACH_IN (source, live->sources, live->source_count)
        found |= source->arena_count > 0;
    int64_t took = tare_monotonic_ns() - live->read_at;
    live->slowest_read = found ? MAX(live->slowest_read, took) : 0;
    return MAX(found ? LEAST_PERIOD_NS : SEARCH_PERIOD_NS, IDLE_SHARE * took);
}

struct pool_allocator {
    struct tare_allocator allocator;
    struct tare_page_pool pool;
};

static void *take(struct tare_allocator *allocator, size_t size)
{
    return tare_page_pool_take(&((struct pool_allocator *)allocator)->pool, size);
}

static void collect_thread(struct tare_live *live, struct reading since, struct reading latest,
                           struct tare_regions *regions, struct tare_profile *profile)
{
    if (latest.record == since.record)
        return;
    bool was_reset = latest.record->resets != (since.record ? since.record->resets : 0);
    live->was_reset |= was_reset;
    struct pool_allocator memory = {.allocator = {take}};
    struct tare_thread_record *window = tare_record_copy(latest.record, 0, &memory.pool);
    if (window) {
        window->tracker.allocator = &memory.allocator;
        window->cut_off = false;
    }
    if (window && tare_tracker_subtract(&window->tracker,
                                        since.record && !was_reset ? &since.record->tracker : NULL))
        tare_record_collect(
            window, latest.process,
            (intptr_t)((uintptr_t)latest.snapshot->copy.base - latest.process->origin), regions,
            profile);
    else
        live->dropped++;
    tare_page_pool_free(&memory.pool);
}

/* A call that began before the window counts whole, so no scope holds just its children. Other
 * threads' shares of a call are noted before it ends, so they may be those of another window. */
static void drop_shares(struct tare_scope *scope)
{
    if (tare_region_covers_process(scope))
        scope->thread_count = 0;
    TARE_FOR_EACH (counter, counter, scope)
        counter->self = counter->breakdown.regions = counter->breakdown.probes =
            counter->breakdown.outside = TARE_ABSENT;
    for (struct tare_scope *child = scope->first_child; child; child = child->next_sibling)
        drop_shares(child);
}

void tare_live_collect(struct tare_live *live, struct tare_profile *profile,
                       struct tare_scope *parent)
{
    if (!live || !parent)
        return;
    bool is_interval = parent->kind == TARE_KIND_INTERVAL;
    size_t findings = profile->finding_count;
    struct tare_regions *regions = tare_regions_start(profile, parent);
    FOR_EACH_IN (source, live->sources, live->source_count)
        FOR_EACH_IN (arena, source->arenas, source->arena_count)
            FOR_EACH_IN (thread, arena->threads, arena->thread_count) {
                collect_thread(live, is_interval ? thread->previous : thread->first, thread->latest,
                               regions, profile);
                if (is_interval)
                    assign(&thread->previous, thread->latest);
            }
    tare_regions_finish(regions);
    /* Those of the whole run say the same, once. */
    if (is_interval)
        profile->finding_count = findings;
    drop_shares(parent);
    profile->incomplete |= live->incomplete;
}

/* tare has already said what the machine lacks, if its own events met that too. */
static void explain_process(const struct tare_process_record *process, struct tare_profile *profile)
{
    size_t known = profile->finding_count, kept = known;
    tare_record_explain(process, profile);
    for (size_t i = known; i < profile->finding_count; i++) {
        bool is_said = false;
        for (size_t j = 0; j < known; j++)
            is_said |= !strcmp(profile->findings[i]->id, "no-pmu") &&
                       !strcmp(profile->findings[j]->id, "no-pmu");
        if (!is_said)
            profile->findings[kept++] = profile->findings[i];
    }
    profile->finding_count = kept;
}

static void explain_source(const struct source *source, struct tare_profile *profile)
{
    if (source->denied)
        tare_finding_add(profile, TARE_FINDING_LIVE_REGIONS_DENIED, NULL,
                         "If process %d has regions, you may not read them.", source->pid);
    if (source->other_version)
        tare_finding_add(profile, TARE_FINDING_OTHER_VERSION, NULL,
                         "Process %d uses another version of libtare, so its regions are left out.",
                         source->pid);
    if (source->ended && source->arena_count)
        tare_finding_add(
            profile, TARE_FINDING_LIVE_REGIONS_MISSED, NULL,
            "Process %d ended, and its memory with it. Its regions lack up to the "
            "last %s.",
            source->pid,
            tare_number((double)(source->ended_at - source->read_at), TARE_UNIT_NS).text);
    FOR_EACH_IN (arena, source->arenas, source->arena_count)
        if (source->pid && arena->thread_count && arena->threads->latest.process)
            explain_process(arena->threads->latest.process, profile);
}

void tare_live_explain(const struct tare_live *live, struct tare_profile *profile)
{
    if (!live)
        return;
    FOR_EACH_IN (source, live->sources, live->source_count)
        explain_source(source, profile);
    if (live->slowest_read >= SLOW_READ_NS)
        tare_finding_add(
            profile, TARE_FINDING_LIVE_REGIONS_MISSED, NULL,
            "Reading the regions took up to %s, so their windows may begin and end that "
            "much later than the counters'.",
            tare_number((double)live->slowest_read, TARE_UNIT_NS).text);
    enum tare_finding_kind warning = tare_severe_if(true, TARE_FINDING_LIVE_REGIONS_MISSED);
    if (live->was_reset)
        tare_finding_add(profile, warning, NULL,
                         "The program reset its regions. A window with a reset in it has only the "
                         "calls after that.");
    if (live->dropped || (live->lagging && live->sources->pid))
        tare_finding_add(profile, warning, NULL,
                         "The tallies of %" PRId64 " threads could not be read whole, and calls of "
                         "theirs are missing.",
                         live->dropped + live->lagging);
}
