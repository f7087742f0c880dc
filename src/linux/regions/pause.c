/* All that a probe cannot do in a constant number of instructions. */
#include "linux/regions/thread.h"

#include <errno.h>
#include <string.h>

/* Why the thread pauses. */
struct request {
    enum tare_cause cause;
    struct tare_site_ *site; /* whose probe follows, or NULL */
    bool end;
    const char *name; /* without a site: to make a handle for */
    struct tare_handle *handle;
    tare_rehearsal *rehearse;
    tare_pause_task *task;
    void *context;
    uint64_t switch_head; /* just before the first reading */
};

static void bind_first_use(struct request *request)
{
    struct tare_site_ *site = request->site;
    if (request->cause != TARE_CAUSE_FIRST_USE || request->task)
        return;
    if (site && __atomic_load_n(&site->tag, __ATOMIC_RELAXED)) {
        __atomic_store_n(&site->probe, tare_process.probe, __ATOMIC_RELEASE);
        return;
    }
    pthread_mutex_lock(&tare_process.mutex);
    request->handle = tare_process_handle(site ? site->name : request->name);
    pthread_mutex_unlock(&tare_process.mutex);
    if (!site)
        return;
    const struct tare_region *region = &request->handle->macros;
    __atomic_store_n(&site->tag, request->end ? region->end_.tag : region->begin_.tag,
                     __ATOMIC_RELAXED);
    __atomic_store_n(&site->probe, region->begin_.tag ? tare_process.probe : NULL,
                     __ATOMIC_RELEASE);
}

/* Syncs, and brings the columns that only change at a sync up to date in `entry`. */
static struct tare_disturbance catch_up(struct tare_reader *reader, int64_t *entry, uint64_t head)
{
    struct tare_disturbance disturbance = tare_reader_sync(reader);
    /* After a further switch the CPU time at `entry` is unknown, so the pause starts at the sync.
     */
    if (reader->switch_head_seen != head)
        entry[0] = reader->synced;
    for (int i = 0; i < reader->soft_count; i++) {
        const struct tare_soft_column *soft = &reader->soft[i];
        if (tare_soft_is_held(reader, soft))
            entry[soft->column] = tare_soft_value(soft, entry[0]);
    }
    return disturbance;
}

static void disturb(struct tare_self *self, struct tare_disturbance disturbance)
{
    struct tare_thread_record *record = self->record;
    tare_tracker_disturb(&record->tracker,
                         (disturbance.preempted ? TARE_MARK_PREEMPTED : 0) |
                             (disturbance.migrated ? TARE_MARK_MIGRATED : 0),
                         disturbance.lost);
    record->tracker.turn += record->tracker.live != self->reader.live;
    record->tracker.live = self->reader.live;
    record->pause_columns &= self->reader.live & ~disturbance.lost;
    record->watched |= tare_reader_watches(&self->reader);
    if (self->reader.failed & ~record->failed) {
        record->failed |= self->reader.failed;
        memcpy(record->failure, self->reader.failure, sizeof record->failure);
    }
}

static void empty_log(struct tare_self *self)
{
    struct tare_thread_record *record = self->record;
    tare_record_charge_pause(record);
    tare_record_drain(record);
    /* A probe in a signal handler may have moved the cursor under another probe. */
    if (record->undrained != self->cursor)
        memset(record->log, 0, tare_log_words(record->tracker.columns) * sizeof *record->log);
    record->undrained = record->log;
    self->choices.depth =
        (unsigned)(record->tracker.current->depth + record->tracker.untracked_depth);
}

static bool costs_hold(const struct tare_self *self)
{
    struct tare_shape shape = tare_shape_of(&self->reader);
    return self->costs && memcmp(&shape, &self->costs->shape, sizeof shape) == 0;
}

/* With the record's mutex held, which it lets go of meanwhile. */
static void update_costs(struct tare_self *self, tare_rehearsal *rehearse)
{
    struct tare_thread_record *record = self->record;
    for (int attempt = 0; attempt < 8 && !costs_hold(self); attempt++) {
        pthread_mutex_unlock(&record->mutex);
        struct tare_disturbance disturbance = {false, false, 0};
        const struct tare_costs *costs = tare_calibrate(self, rehearse, &disturbance.lost);
        pthread_mutex_lock(&record->mutex);
        disturb(self, disturbance);
        if (!costs)
            continue;
        self->costs = costs;
        for (int i = 0; i < record->tracker.columns; i++) {
            if (!(costs->shape.live >> i & 1))
                continue;
            tare_tracker_set_cost(&record->tracker, i, costs->probe[i], costs->skipped_pair[i]);
            record->tracker.costs[i].note = costs->note[i];
            memcpy(record->tracker.costs[i].function, costs->function[i],
                   sizeof costs->function[i]);
        }
    }
}

static void work(struct tare_self *self, struct request *request, int64_t *entry, bool starting)
{
    struct tare_thread_record *record = self->record;
    struct tare_reader *reader = &self->reader;
    uint64_t entry_columns = reader->live;
    struct tare_disturbance disturbance = {false, false, 0};
    bool synced = request->cause == TARE_CAUSE_STALE || tare_reader_is_stale(reader);
    if (synced)
        disturbance = catch_up(reader, entry, request->switch_head);
    bind_first_use(request);

    pthread_mutex_lock(&record->mutex);
    /* If the last pause did not get its probe through, this is more of the same pause. */
    bool again = self->retrying && self->cursor == record->log;
    self->stalls = again ? self->stalls + 1 : 0;
    self->retrying = request->site;
    if (again) {
        disturbance.preempted = disturbance.migrated = false;
    } else {
        empty_log(self);
        record->pause_columns = entry_columns;
    }
    disturb(self, disturbance);

    const struct tare_costs *entry_costs = self->costs;
    uint64_t tag = request->site ? __atomic_load_n(&request->site->tag, __ATOMIC_RELAXED) : 0;
    if (reader->columns->turns > 1 &&
        tare_turns_consider(self, tag, starting || request->cause == TARE_CAUSE_FIRST_USE))
        disturb(self, (struct tare_disturbance){.lost = tare_reader_sync(reader).lost});
    if (synced || reader->columns->turns > 1 || !self->costs)
        update_costs(self, request->rehearse);
    for (int i = 0; !again && i < record->tracker.columns; i++)
        record->paused[i] = entry[i] - (entry_costs ? entry_costs->pause[request->cause][i] : 0);
    if ((request->site && request->cause == TARE_CAUSE_FIRST_USE) || again ||
        entry[0] >= self->other_threads.next_look)
        tare_other_threads_look(self);
    pthread_mutex_unlock(&record->mutex);
    if (request->task)
        request->task(self, request->context);
    request->task = NULL;
    tare_probe_arm(self, record->log, TARE_LOG_RECORDS);
}

static __attribute__((noinline)) bool
between_readings(struct tare_self *self, struct request *request, int64_t *entry, bool starting)
{
    if (self->calibration) {
        bool goes_on = tare_calibration_pause(self, request->site, request->cause, entry);
        self->switches_settled = *self->reader.switch_head;
        return goes_on;
    }
    /* Closing a descriptor is a cancellation point, and a probe must not be one. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    work(self, request, entry, starting);
    pthread_setcancelstate(cancel_state, NULL);
    self->switches_settled = self->reader.switch_head_seen;
    return true;
}

/* The thread was switched during the pause, whose last reading takes the wait for CPU time. */
static __attribute__((noinline, cold)) void extend_pause(struct tare_self *self,
                                                         struct request *request, int64_t *entry)
{
    struct tare_reader *reader = &self->reader;
    if (self->calibration)
        return;
    request->cause = TARE_CAUSE_STALE;
    for (int i = 0; i < TARE_MAX_STALLS && *reader->switch_head != self->switches_settled; i++) {
        self->retrying = true;
        between_readings(self, request, entry, false);
        tare_reader_peek(reader, self->record->resumed);
    }
    tare_reader_hold_cpu_time(reader, self->record->resumed);
}

/* False if the probe is to be dropped. */
static __attribute__((noinline)) bool pause_for(struct request *request)
{
    int error = errno;
    struct tare_self *self = tare_self;
    bool starting = self->state == TARE_THREAD_UNSTARTED;
    if (starting)
        self = tare_thread_start();
    else if (self->state != TARE_THREAD_RUNNING)
        self = NULL;
    bool goes_on = false;
    if (self) {
        self->state = TARE_THREAD_BUSY;
        self->limit = self->quick_limit = NULL;
        int64_t entry[TARE_MAX_COLUMNS];
        request->switch_head = *self->reader.switch_head;
        tare_reader_peek(&self->reader, entry);
        /* Calibration relies on all outside the two readings being the same while calibrating. */
        goes_on = between_readings(self, request, entry, starting);
        tare_reader_peek(&self->reader, self->record->resumed);
        if (*self->reader.switch_head != self->switches_settled)
            extend_pause(self, request, entry);
        self->state = TARE_THREAD_RUNNING;
    }
    errno = error;
    return goes_on;
}

static void pause_and_probe(struct tare_site_ *site, enum tare_cause cause, bool end)
{
    if (pause_for(&(struct request){
            .cause = cause, .site = site, .end = end, .rehearse = site->rehearse}))
        TARE_PROBE_(site);
}

void tare_pause(struct tare_site_ *site, enum tare_cause cause)
{
    pause_and_probe(site, cause, false);
}

void tare_pause_for_first_use(struct tare_site_ *site, bool end)
{
    pause_and_probe(site, TARE_CAUSE_FIRST_USE, end);
}

struct tare_handle *tare_pause_for_handle(const char *name, tare_rehearsal *rehearse)
{
    struct request request = {.cause = TARE_CAUSE_FIRST_USE, .name = name, .rehearse = rehearse};
    return pause_for(&request) ? request.handle : &tare_idle_handle;
}

bool tare_pause_for_note(void)
{
    return tare_self->state == TARE_THREAD_RUNNING &&
           pause_for(&(struct request){.cause = TARE_CAUSE_NOTE, .rehearse = tare_rehearse_});
}

bool tare_pause_to(tare_pause_task *task, void *context, tare_rehearsal *rehearse)
{
    return pause_for(&(struct request){
        .cause = TARE_CAUSE_FIRST_USE, .rehearse = rehearse, .task = task, .context = context});
}
