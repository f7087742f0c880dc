/* This process's profile: on request, and at exit. */
#include "analysis/audit/audit.h"
#include "base/error.h"
#include "linux/regions/thread.h"
#include "output/write.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static struct tare_process_record *own_record(void)
{
    pthread_mutex_lock(&tare_process.mutex);
    struct tare_process_record *process = tare_process.record;
    pthread_mutex_unlock(&tare_process.mutex);
    return process;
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

static int gather(struct tare_profile **result, bool final)
{
    struct tare_profile *profile = *result = tare_profile_new();
    if (!profile)
        return tare_fail(ENOMEM, "out of memory");
    struct tare_process_record *process = own_record();
    struct tare_regions *regions = tare_regions_start(profile, NULL);
    for (struct tare_thread_record *record = NULL; (record = next_thread(process, record));) {
        if (final)
            tare_record_finish(record);
        tare_record_collect(record, process, 0, regions, profile);
    }
    tare_regions_finish(regions);

    pthread_mutex_lock(&tare_process.mutex);
    if (process)
        tare_record_explain(process, profile);
    profile->incomplete |= tare_process.failed;
    pthread_mutex_unlock(&tare_process.mutex);
    if (!profile->incomplete) {
        tare_host_describe(profile);
        tare_metrics_apply(process ? tare_process.metrics : NULL, profile);
        tare_audit(profile);
    }
    if (!profile->incomplete)
        return 0;
    tare_profile_free(profile);
    *result = NULL;
    return tare_fail(ENOMEM, "out of memory");
}

int tare_profile_fetch(struct tare_profile **profile)
{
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
    }
    tare_thread_resume(suspension);
    return 0;
}

/* The host may have left stderr a closed pipe, so this goes the way that raises no signal. */
static void warn(const char *message)
{
    sigset_t pipe_signal, mask;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal, &mask);
    if (dprintf(STDERR_FILENO, "tare: %s\n", message) < 0 && errno == EPIPE)
        sigtimedwait(&pipe_signal, NULL, &(struct timespec){0, 0});
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static int write_profile(const char *path)
{
    struct tare_profile *profile;
    int result = gather(&profile, true);
    if (result == 0 && path)
        result = tare_write_file(profile, path,
                                 &(struct tare_write_options){.format = tare_format_of_path(path)});
    /* What was counted is not lost with the file. */
    if (profile && (!path || result < 0) && !tare_process.arena.shared) {
        const char *plain = secure_getenv("NO_COLOR");
        tare_write_stream(
            profile, stderr,
            &(struct tare_write_options){.color = isatty(STDERR_FILENO) && !(plain && *plain)});
    }
    tare_profile_free(profile);
    return result;
}

void tare_report_at_exit(void)
{
    /* exit() from a signal handler that interrupted a pause would wait for its own locks. */
    const struct tare_self *self = tare_thread_suspend().self;
    if (self->state == TARE_THREAD_BUSY) {
        if (!tare_process.arena.shared)
            warn("no profile: the program exited from a signal handler that interrupted tare");
        return;
    }
    struct tare_process_record *process = own_record();
    if (!process && !tare_process.failed)
        return;

    char *path = tare_settings_output();
    for (struct tare_thread_record *record = NULL; (record = next_thread(process, record));)
        record->cut_off = record->tracker.context && record != self->record;
    if ((path || !tare_process.arena.shared) && write_profile(path) < 0)
        warn(tare_last_error());
    free(path);
    if (tare_process.ready)
        tare_threads_tear_down();
}
