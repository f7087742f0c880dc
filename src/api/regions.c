/* The calls of tare.h, and this process's profile: on request, and at exit. */
#include "analysis/audit/audit.h"
#include "base/error.h"
#include "linux/regions/destination.h"
#include "linux/regions/thread.h"
#include "linux/simulated/simulated.h"
#include "output/write.h"

#include <stdlib.h>
#include <unistd.h>

#undef tare_region_get
#undef tare_region_begin
#undef tare_region_end
#undef tare_region_items
#undef tare_region_tag

static void first_use(struct tare_site_ *site, bool end, bool all_threads)
{
    enum tare_mode mode = tare_process_mode();
    if (mode == TARE_MODE_COUNTING) {
        tare_pause_for_first_use(site, end);
    } else if (mode == TARE_MODE_SIMULATED) {
        tare_simulated_bind(site, end, all_threads);
        TARE_PROBE_(site);
    } else {
        __atomic_store_n(&site->probe, NULL, __ATOMIC_RELAXED);
    }
}

void tare_first_begin_(struct tare_site_ *site)
{
    first_use(site, false, false);
}

void tare_first_end_(struct tare_site_ *site)
{
    first_use(site, true, false);
}

static void probe_all(struct tare_site_ *site, bool end)
{
    if (tare_process_mode() == TARE_MODE_COUNTING)
        (end ? tare_all_threads_end : tare_all_threads_begin)(site);
    else
        first_use(site, end, true);
}

void tare_begin_all_(struct tare_site_ *site)
{
    probe_all(site, false);
}

void tare_end_all_(struct tare_site_ *site)
{
    probe_all(site, true);
}

struct tare_region *tare_region_(const char *name, tare_rehearsal *rehearse)
{
    enum tare_mode mode = tare_process_mode();
    struct tare_handle *handle = mode == TARE_MODE_COUNTING ? tare_pause_for_handle(name, rehearse)
                                 : mode == TARE_MODE_SIMULATED
                                     ? tare_simulated_handle(name, rehearse)
                                     : &tare_idle_handle;
    return &handle->macros;
}

struct tare_region *tare_region_get(const char *name)
{
    return TARE_REGION(name);
}

struct tare_region *tare_binding_region_(const char *name, tare_binding_rehearsal *rehearse)
{
    return rehearse && tare_process_mode() == TARE_MODE_COUNTING
               ? &tare_binding_handle(name, rehearse)->macros
               : TARE_REGION(name);
}

void tare_region_begin(struct tare_region *region)
{
    if (region)
        TARE_BEGIN_REGION(&((struct tare_handle *)region)->functions);
}

void tare_region_end(struct tare_region *region)
{
    if (region)
        TARE_END_REGION(&((struct tare_handle *)region)->functions);
}

static __attribute__((noinline)) void add_note_slowly(enum tare_note note, uint64_t value)
{
    /* Called anew, as a site's probe is, so that calibration sees all that a pause adds. */
    static void (*const volatile again[])(uint64_t) = {tare_region_tag, tare_region_items};
    if (tare_pause_for_note())
        again[note == TARE_NOTE_ITEMS](value);
    else if (tare_process_mode() == TARE_MODE_SIMULATED)
        tare_simulated_note(note, value);
}

void tare_region_items(uint64_t count)
{
    if (!tare_probe_note(TARE_NOTE_ITEMS, count))
        add_note_slowly(TARE_NOTE_ITEMS, count);
}

void tare_region_tag(uint64_t tag)
{
    if (!tare_probe_note(TARE_NOTE_LABEL, tag))
        add_note_slowly(TARE_NOTE_LABEL, tag);
}

/* Keeps the arena mapped until let_go(). */
static struct tare_process_record *own_record(void)
{
    pthread_mutex_lock(&tare_process.mutex);
    struct tare_process_record *process = tare_process.record;
    tare_process.fetches++;
    tare_threads_note_cpu_time();
    pthread_mutex_unlock(&tare_process.mutex);
    return process;
}

static void let_go(void)
{
    pthread_mutex_lock(&tare_process.mutex);
    tare_process.fetches--;
    pthread_mutex_unlock(&tare_process.mutex);
}

/* Gives the thread after `record`, or the first, locked and drained; and unlocks `record`. */
static struct tare_thread_record *next_thread(struct tare_process_record *process,
                                              struct tare_thread_record *record)
{
    if (record)
        pthread_mutex_unlock(&record->mutex);
    record = process ? __atomic_load_n(record ? &record->next : &process->threads, __ATOMIC_ACQUIRE)
                     : NULL;
    if (record) {
        pthread_mutex_lock(&record->mutex);
        tare_record_drain(record);
    }
    return record;
}

/* Threads that start and end change it. */
static struct tare_process_record *snapshot(const struct tare_process_record *process,
                                            struct tare_process_record *copy)
{
    pthread_mutex_lock(&tare_process.mutex);
    *copy = *process;
    pthread_mutex_unlock(&tare_process.mutex);
    return copy;
}

static int gather(struct tare_profile **result, bool final)
{
    struct tare_profile *profile = *result = tare_profile_new();
    if (!profile)
        return tare_no_memory();
    struct tare_process_record *process = own_record(), now;
    struct tare_regions *regions = tare_regions_start(profile, NULL);
    for (struct tare_thread_record *record = NULL; (record = next_thread(process, record));) {
        if (final)
            tare_record_finish(record);
        struct tare_page_pool pool = {0};
        struct tare_thread_record *copy = tare_record_copy(record, process->ratio_count, &pool);
        pthread_mutex_unlock(&record->mutex);
        if (copy)
            tare_record_collect(copy, snapshot(process, &now), 0, regions, profile);
        profile->incomplete |= !copy;
        tare_page_pool_free(&pool);
        pthread_mutex_lock(&record->mutex);
    }
    tare_regions_finish(regions);

    pthread_mutex_lock(&tare_process.mutex);
    profile->incomplete |= tare_process.failed;
    pthread_mutex_unlock(&tare_process.mutex);
    if (process)
        tare_record_explain(snapshot(process, &now), profile);
    let_go();
    if (!profile->incomplete) {
        tare_host_describe(profile);
        tare_metrics_apply(process ? tare_process.metrics : NULL, profile);
        tare_audit(profile);
    }
    if (!profile->incomplete)
        return 0;
    tare_profile_free(profile);
    *result = NULL;
    return tare_no_memory();
}

int tare_profile_fetch(struct tare_profile **profile)
{
    if (!profile)
        return tare_fail(EINVAL, "an argument is NULL");
    struct tare_suspension suspension = tare_thread_suspend();
    int result = gather(profile, false);
    tare_thread_resume(suspension);
    return result;
}

int tare_profile_reset(void)
{
    struct tare_suspension suspension = tare_thread_suspend();
    struct tare_process_record *process = own_record();
    for (struct tare_thread_record *record = NULL; (record = next_thread(process, record));) {
        tare_tracker_reset(&record->tracker, process->ratio_count);
        record->trace = record->last_traced = NULL;
        record->resets++;
    }
    let_go();
    tare_thread_resume(suspension);
    return 0;
}

static int write_file(const struct tare_profile *profile, const char *path)
{
    return tare_write_file(profile, path,
                           &(struct tare_write_options){.format = tare_format_of_path(path)});
}

static int write_to(struct tare_profile *profile, const char *path)
{
    int fd = tare_path_descriptor(path);
    if ((fd == STDOUT_FILENO || fd == STDERR_FILENO) && !tare_destination_is_inherited(fd))
        return tare_fail(EBADF, "cannot write %s: the program closed or replaced it", path);
    return fd < 0 ? tare_destination_write(profile, path, write_file) : write_file(profile, path);
}

static void warn(const char *message)
{
    if (tare_destination_is_inherited(STDERR_FILENO))
        tare_write_warning(message);
}

static int write_profile(const char *path)
{
    struct tare_profile *profile;
    int result = gather(&profile, true);
    if (result == 0 && path)
        result = write_to(profile, path);
    /* What was counted is not lost with the file. */
    if (profile && (!path || result < 0) && !tare_process.arena.shared &&
        tare_destination_is_inherited(STDERR_FILENO)) {
        const char *plain = secure_getenv("NO_COLOR");
        tare_write_stream(
            profile, stderr,
            &(struct tare_write_options){.color = isatty(STDERR_FILENO) && !(plain && *plain),
                                         .brief = "'tare stat -v'"});
    }
    tare_profile_free(profile);
    return result;
}

/* After the program's own destructors, which may hold regions, or when a plugin that links tare
 * statically is unloaded. */
__attribute__((destructor(101))) static void report_at_exit(void)
{
    if (tare_process_mode() == TARE_MODE_SIMULATED)
        return;
    /* exit() from a signal handler that interrupted a pause would wait for its own locks. */
    struct tare_self *self = tare_thread_suspend().self;
    if (self->state == TARE_THREAD_BUSY) {
        if (!tare_process.arena.shared)
            warn("no profile: the program exited from a signal handler that interrupted tare");
        return;
    }
    struct tare_process_record *process = own_record();
    for (struct tare_thread_record *record = NULL; (record = next_thread(process, record));)
        record->cut_off = record->tracker.context && record != self->record;
    let_go();
    if (process || tare_process.failed) {
        char *path = tare_destination_path(tare_process.model.pid);
        if ((path || !tare_process.arena.shared) && write_profile(path) < 0)
            warn(tare_last_error());
        free(path);
    }
    tare_threads_tear_down(self);
}
