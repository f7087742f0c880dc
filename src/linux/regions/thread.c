/* A thread's life: its first probe, its exit, and forks. */
#include "linux/regions/thread.h"

#include "base/pages.h"
#include "core/random.h"
#include "linux/meter/newcomers.h"
#include "linux/regions/destination.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Later threads share records, so that memory does not grow with the number that ever ran. */
enum { THREADS_KEPT_APART = 128, CERTAIN_CALLS = 32 };

/* Their limits are NULL, so every probe goes to a pause. They are never written. */
static struct tare_self unstarted, failed = {.state = TARE_THREAD_FAILED};
struct tare_self tare_suspended = {.state = TARE_THREAD_BUSY};
__thread struct tare_self *tare_self __attribute__((tls_model("initial-exec"))) = &unstarted;

/* Under the process's mutex. */
static struct {
    pthread_key_t key;
    bool has_key;
    struct tare_self *running;
    struct tare_thread_record *spares;
    struct tare_thread_record *last;
    int64_t started, ended_cpu_time;
    int depth_at_fork;
    pid_t forked_tid;
} threads;

static void release(struct tare_self *self, bool forked)
{
    *self->link = self->next;
    if (self->next)
        self->next->link = self->link;
    tare_long_calls_stop(self, forked);
    tare_reader_close(&self->reader, forked);
    tare_pages_free(self);
}

static void name_record(struct tare_thread_record *record)
{
    prctl(PR_GET_NAME, record->name);
}

static void on_thread_exit(void *value)
{
    struct tare_self *self = value;
    struct tare_thread_record *record = self->record;
    struct tare_suspension suspension = tare_thread_suspend();
    tare_all_threads_leave(self);
    pthread_mutex_lock(&tare_process.mutex);
    threads.ended_cpu_time += tare_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    pthread_mutex_lock(&record->mutex);
    tare_record_charge_pause(record);
    tare_record_drain(record);
    tare_tracker_abandon(&record->tracker);
    record->undrained = record->log;
    record->tracker.context = NULL;
    name_record(record);
    pthread_mutex_unlock(&record->mutex);

    if (record->tid == TARE_ABSENT) {
        record->next_spare = threads.spares;
        threads.spares = record;
    }
    release(self, false);
    pthread_mutex_unlock(&tare_process.mutex);
    /* A later destructor of this thread may still use a region. */
    suspension.self = &unstarted;
    tare_thread_resume(suspension);
}

void tare_threads_note_cpu_time(void)
{
    int64_t sum = threads.ended_cpu_time;
    for (const struct tare_self *self = threads.running; self; self = self->next)
        sum += tare_thread_cpu_time(self->tid);
    if (tare_process.record)
        tare_process.record->threads_cpu_time = sum;
}

/* Unloading cannot be told from exit, where other threads still run probes: their memory stays. */
void tare_threads_tear_down(struct tare_self *own)
{
    tare_all_threads_stop(false);
    pthread_mutex_lock(&tare_process.mutex);
    if (threads.has_key)
        pthread_key_delete(threads.key);
    threads.has_key = false;
    if (own->state == TARE_THREAD_RUNNING)
        release(own, false);
    for (const struct tare_self *self = threads.running; self; self = self->next)
        tare_reader_close_descriptors(&self->reader);
    if (tare_process.ready && !threads.running && !tare_process.fetches) {
        munmap(tare_process.arena.header, tare_process.arena.reserved);
        tare_process.record = NULL;
    }
    tare_process.failed |= tare_process.ready;
    pthread_mutex_unlock(&tare_process.mutex);
}

static struct tare_thread_record *new_record(struct tare_process *process)
{
    const struct tare_columns *columns = &process->record->columns;
    int first_soft = 1 + __builtin_popcountll(columns->hardware);
    size_t size = tare_record_size(columns->count);
    struct tare_thread_record *record = tare_arena_take(&process->arena, size);
    if (!record)
        return NULL;
    /* Touches the log's pages now, so that no probe does. */
    tare_record_place_log(memset(record, 0, size), columns->count);
    pthread_mutex_init(&record->mutex, NULL);
    record->tracker = (struct tare_tracker){
        .allocator = &process->arena.allocator,
        .columns = columns->count,
        .rotating = columns->turns > 1 ? columns->hardware : 0,
        .quiet_from = first_soft < columns->count ? first_soft : 0,
        .follows = columns->timed != 1,
        .observe = process->trace_calls || process->record->ratio_count ? tare_observe : NULL,
        .scale = columns->turns > 1 ? tare_long_calls_scale : NULL};
    record->tid = threads.started < THREADS_KEPT_APART ? gettid() : TARE_ABSENT;
    name_record(record);
    if (!tare_tracker_start(&record->tracker))
        return NULL;
    tare_binding_set_costs(&record->tracker);
    /* The main thread goes first: the regions of its parallel loops' workers are put under its own.
     */
    bool first = !threads.last || record->tid == process->record->pid;
    record->next = first ? process->record->threads : NULL;
    __atomic_store_n(first ? &process->record->threads : &threads.last->next, record,
                     __ATOMIC_RELEASE);
    threads.last = record->next ? threads.last : record;
    return record;
}

static struct tare_thread_record *take_record(struct tare_process *process)
{
    struct tare_thread_record *record = threads.spares;
    if (!record)
        return new_record(process);
    threads.spares = record->next_spare;
    return record;
}

static void prepare(struct tare_self *self, const struct tare_process *process)
{
    struct tare_thread_record *record = self->record;
    self->state = TARE_THREAD_BUSY;
    self->tid = gettid();
    process->record->thread_count++;
    self->stride = 1 + record->tracker.columns;
    self->cursor = record->log;
    self->traces_left = process->trace_calls;
    self->random = (uint64_t)tare_reader_clock(&self->reader) + (uint64_t)threads.started++;
    self->turns.random = tare_random(&self->random);
    self->choices.random = tare_random(&self->random);
    self->choices.threshold = UINT64_MAX / (uint64_t)process->sample_one_in;
    self->choices.certain_calls = process->sample_one_in > 1 ? CERTAIN_CALLS : 256;
    self->choices.next_turn = INT64_MAX;

    pthread_mutex_lock(&record->mutex);
    record->tracker.context = self;
    record->tracker.inherited =
        threads.depth_at_fork && threads.forked_tid == self->tid ? threads.depth_at_fork : 0;
    pthread_mutex_unlock(&record->mutex);

    self->link = &threads.running;
    self->next = threads.running;
    if (self->next)
        self->next->link = &self->next;
    threads.running = self;
}

static void make_key(void)
{
    threads.has_key = threads.has_key || pthread_key_create(&threads.key, on_thread_exit) == 0;
}

static struct tare_self *new_self(struct tare_process *process)
{
    make_key();
    struct tare_self *self = threads.has_key ? tare_pages_take(sizeof *self) : NULL;
    if (self &&
        tare_reader_open(&self->reader, &process->model.columns, process->model.events) == 0) {
        if (pthread_setspecific(threads.key, self) == 0 && (self->record = take_record(process))) {
            prepare(self, process);
            return self;
        }
        pthread_setspecific(threads.key, NULL);
        tare_reader_close(&self->reader, false);
    }
    tare_pages_free(self);
    process->record->lost_threads++;
    return NULL;
}

struct tare_self *tare_thread_start(void)
{
    struct tare_suspension suspension = tare_thread_suspend();
    pthread_mutex_lock(&tare_process.mutex);
    struct tare_self *self =
        tare_process_start() && !tare_process.failed ? new_self(&tare_process) : NULL;
    pthread_mutex_unlock(&tare_process.mutex);
    suspension.self = self ? self : &failed;
    tare_thread_resume(suspension);
    return self;
}

struct tare_suspension tare_thread_suspend(void)
{
    struct tare_suspension suspension = {.self = tare_self};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &suspension.cancel_state);
    tare_self = &tare_suspended;
    return suspension;
}

void tare_thread_resume(struct tare_suspension suspension)
{
    tare_self = suspension.self;
    pthread_setcancelstate(suspension.cancel_state, NULL);
}

/* Written by the thread that holds the locks for a fork. */
static struct {
    pthread_t thread;
    struct tare_suspension suspension; /* other libraries' handlers may hold regions */
    int open_calls;                    /* the child will end them, and that is no mistake */
    int nested_forks;
} forking;

static bool is_forking(void)
{
    return pthread_equal(__atomic_load_n(&forking.thread, __ATOMIC_RELAXED), pthread_self());
}

static int count_open_calls(const struct tare_self *self)
{
    if (self->state != TARE_THREAD_RUNNING)
        return threads.forked_tid == gettid() ? threads.depth_at_fork : 0;
    const struct tare_tracker *tracker = &self->record->tracker;
    pthread_mutex_lock(&self->record->mutex);
    tare_record_drain(self->record);
    int count = tracker->inherited + tracker->current->depth + (int)tracker->untracked_depth;
    pthread_mutex_unlock(&self->record->mutex);
    return count;
}

static void before_fork(void)
{
    /* A signal handler that interrupted tare would wait for the thread's own locks. Its child stays
     * inside tare, and can only exec or exit. */
    if (tare_self->state == TARE_THREAD_BUSY) {
        if (is_forking())
            forking.nested_forks++;
        return;
    }
    struct tare_suspension suspension = tare_thread_suspend();
    pthread_mutex_lock(&tare_process.mutex);
    forking.suspension = suspension;
    forking.open_calls = count_open_calls(suspension.self);
    pthread_mutex_lock(&tare_process.arena.mutex);
    __atomic_store_n(&forking.thread, pthread_self(), __ATOMIC_SEQ_CST);
}

static void after_fork(void)
{
    if (!is_forking())
        return;
    if (forking.nested_forks) {
        forking.nested_forks--;
        return;
    }
    struct tare_suspension suspension = forking.suspension;
    __atomic_store_n(&forking.thread, 0, __ATOMIC_SEQ_CST);
    pthread_mutex_unlock(&tare_process.arena.mutex);
    pthread_mutex_unlock(&tare_process.mutex);
    tare_thread_resume(suspension);
}

/* What was counted so far is the parent's to report. */
static void start_from_nothing(void)
{
    if (threads.has_key)
        pthread_setspecific(threads.key, NULL);
    for (struct tare_self *self = threads.running, *next; self; self = next) {
        next = self->next;
        release(self, true);
    }
    threads.spares = NULL;
    threads.last = NULL;
    threads.started = threads.ended_cpu_time = 0;
    tare_all_threads_stop(true);
    threads.depth_at_fork = forking.open_calls;
    threads.forked_tid = gettid();
    forking.suspension.self = &unstarted;
    tare_arena_forked(&tare_process.arena);
    tare_process.record = NULL;
}

static void after_fork_in_child(void)
{
    if (is_forking() && !forking.nested_forks)
        start_from_nothing();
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

/* What a first probe inside the program's malloc could not do. Setting a key allocates too, unless
 * it is among the first 32. */
__attribute__((constructor(101))) static void prepare_at_load(void)
{
    int error = errno;
    struct tare_suspension suspension = tare_thread_suspend();
    tare_destination_claim();
    const char *off = tare_setting("TARE_REGIONS");
    if (!tare_setting("TARE_SIMULATE") && (!off || tare_process_mode() == TARE_MODE_COUNTING)) {
        pthread_mutex_lock(&tare_process.mutex);
        make_key();
        tare_settings_prepare(&tare_process);
        pthread_mutex_unlock(&tare_process.mutex);
    }
    tare_thread_resume(suspension);
    errno = error;
}
