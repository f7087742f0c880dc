/* What probes cost, measured by running the real ones into a log of their own. */
#include "linux/regions/thread.h"

#include "base/pages.h"

#include <string.h>

enum { MAX_CALLS = 128, FEW_CALLS = 16, PAUSES = 7, TAG = 64 };

/* Makes one probe pause again and again: between one pause's last reading and the next one's first
 * lies exactly what a pause cannot see of itself. */
struct tare_calibration {
    int64_t *log, *log_end;
    enum tare_cause cause;
    int pauses_left, gap_count;
    uint64_t lost;
    int64_t gaps[PAUSES][TARE_MAX_COLUMNS];
};

static struct tare_costs *known;

struct tare_shape tare_shape_of(const struct tare_reader *reader)
{
    struct tare_shape shape = {.live = reader->live,
                               .pmcs = reader->pmc_count,
                               .polls = reader->polls,
                               .watches = tare_reader_watches(reader)};
    shape.plain = (short)(tare_reader_is_plain(reader) << tare_probe_is_displaced(reader));
    if (reader->turn_polls)
        shape.polls += reader->turn->group.count;
    for (int i = 0; i < reader->soft_count; i++)
        shape.rings += reader->soft[i].way == TARE_WAY_RING;
    return shape;
}

static void provoke(struct tare_self *self, enum tare_cause cause)
{
    if (cause == TARE_CAUSE_FULL || cause == TARE_CAUSE_NOTE) {
        self->limit = self->quick_limit = NULL;
    } else if (cause == TARE_CAUSE_STALE) {
        self->reader.first_lock--;
        self->reader.switch_head_seen--;
    }
}

static void arm(struct tare_self *self)
{
    const struct tare_calibration *calibration = self->calibration;
    tare_probe_arm(self, self->cursor, (int)(calibration->log_end - self->cursor) / self->stride);
}

static void rearm(struct tare_self *self)
{
    self->calibration->lost |= tare_reader_sync(&self->reader).lost;
    arm(self);
}

bool tare_calibration_pause(struct tare_self *self, struct tare_site_ *site, enum tare_cause cause,
                            const int64_t *entry)
{
    struct tare_calibration *calibration = self->calibration;
    /* Only a signal handler's probes can fill the log. */
    if (self->cursor == calibration->log_end)
        self->cursor = calibration->log;
    /* The real pause makes no system call, and one here would leave the predictors cold. */
    if (cause != TARE_CAUSE_STALE && !tare_reader_is_stale(&self->reader))
        arm(self);
    else
        rearm(self);
    if (site ? site->name != NULL : cause != TARE_CAUSE_NOTE)
        return false;
    if (calibration->pauses_left == 0 || cause != calibration->cause) {
        self->stalls = cause == TARE_CAUSE_STALE ? TARE_MAX_STALLS : 0;
    } else {
        if (calibration->pauses_left-- <= PAUSES) {
            for (int i = 0; i < self->stride - 1; i++)
                calibration->gaps[calibration->gap_count][i] = entry[i] - self->record->resumed[i];
            calibration->gap_count++;
        }
        if (calibration->pauses_left > 0) {
            provoke(self, cause);
            return true;
        }
    }
    if (cause == TARE_CAUSE_FIRST_USE)
        __atomic_store_n(&site->probe, tare_process.probe, __ATOMIC_RELAXED);
    return true;
}

static void sort(int64_t *values, int count)
{
    for (int i = 1; i < count; i++) {
        int64_t value = values[i];
        int place = i;
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

/* A count is the same every time but for interruptions. A clock moves in steps that may be as long
 * as a probe, so it takes the mean, of all that were not interrupted. */
static int64_t typical(int64_t *values, int count, bool timed)
{
    if (count == 0)
        return 0;
    sort(values, count);
    if (!timed)
        return values[count / 2];
    int64_t most = values[count * 7 / 8 - (count > 1)], sum = 0;
    int kept = 0;
    for (; kept < count && values[kept] <= most + most / 2; kept++)
        sum += values[kept];
    return kept ? (sum + kept / 2) / kept : most;
}

static void rehearse_from(struct tare_self *self, tare_rehearsal *rehearse, struct tare_site_ first,
                          int calls)
{
    const struct tare_site_ sites[2] = {first,
                                        {tare_process.probe, TAG | TARE_TAG_END, NULL, NULL}};
    self->state = TARE_THREAD_RUNNING;
    rehearse(sites, calls);
    self->state = TARE_THREAD_BUSY;
    self->stalls = 0;
}

static void rehearse_calls(struct tare_self *self, tare_rehearsal *rehearse, int calls)
{
    rehearse_from(self, rehearse, (struct tare_site_){tare_process.probe, TAG, NULL, NULL}, calls);
}

/* Rounds of four records, as in tare_rehearse_(): a begin, a note, an end and a note. */
static void rehearse_notes(const struct tare_site_ *sites, int calls)
{
    struct tare_site_ begin = sites[0], end = sites[1];
    do {
        TARE_PROBE_(&begin);
        TARE_ITEMS(1);
        TARE_PROBE_(&end);
        TARE_ITEMS(1);
    } while ((calls -= 2) > 0);
}

/* The same with nothing between begin and end, for this file's flags may not be the caller's. */
static void rehearse_no_notes(const struct tare_site_ *sites, int calls)
{
    struct tare_site_ begin = sites[0], end = sites[1];
    do {
        TARE_ITEMS(1);
        TARE_PROBE_(&begin);
        TARE_PROBE_(&end);
        TARE_ITEMS(1);
    } while ((calls -= 2) > 0);
}

static void rehearse_one_note(const struct tare_site_ *sites, int calls)
{
    (void)sites, (void)calls;
    TARE_ITEMS(1);
}

static void rewind_log(struct tare_self *self)
{
    self->cursor = self->calibration->log;
    rearm(self);
}

/* The typical difference between records `from` and `to` of each round of a rehearsal's loop. */
static int64_t between(const struct tare_self *self, int calls, int column, int from, int to)
{
    int64_t values[MAX_CALLS / 2];
    const int64_t *reading = self->calibration->log + 1 + column;
    int count = 0;
    for (int round = 0; round + to < 2 * calls; round += 4)
        values[count++] =
            reading[(round + to) * self->stride] - reading[(round + from) * self->stride];
    return typical(values, count, self->reader.columns->timed >> column & 1);
}

/* A skipped call reads nothing, so its cost is the difference between a short and a long run. */
static void time_skipped(struct tare_self *self, tare_rehearsal *rehearse, const int64_t *loop,
                         struct tare_costs *costs)
{
    enum { TRIALS = 5, MORE_CALLS = 64 };
    int64_t extra[TARE_MAX_COLUMNS][TRIALS], marks[3][TARE_MAX_COLUMNS];
    self->choices.certain_calls = 0;
    self->choices.threshold = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        rewind_log(self);
        for (int run = 0; run < 3; run++) {
            rehearse_calls(self, rehearse, 2 + run / 2 * MORE_CALLS);
            tare_reader_peek(&self->reader, marks[run]);
        }
        for (int i = 0; i < self->stride - 1; i++)
            extra[i][trial] =
                costs->shape.live >> i & 1 ? marks[2][i] - 2 * marks[1][i] + marks[0][i] : 0;
    }
    for (int i = 0; i < self->stride - 1; i++)
        costs->skipped_pair[i] =
            (typical(extra[i], TRIALS, false) - loop[i] * MORE_CALLS / 2 + MORE_CALLS / 2) /
            MORE_CALLS;
}

static void time_pauses(struct tare_self *self, tare_rehearsal *rehearse, enum tare_cause cause,
                        struct tare_costs *costs)
{
    struct tare_calibration *calibration = self->calibration;
    rewind_log(self);
    calibration->cause = cause;
    calibration->pauses_left = PAUSES + 1;
    calibration->gap_count = 0;
    provoke(self, cause);
    /* As an end, since that is where the pause after a long call falls. */
    tare_probe_function *probe =
        cause == TARE_CAUSE_FIRST_USE ? tare_first_end_ : tare_process.probe;
    rehearse_from(self, cause == TARE_CAUSE_NOTE ? rehearse_one_note : rehearse,
                  (struct tare_site_){probe, TAG | TARE_TAG_END, NULL, NULL}, 2);
    calibration->pauses_left = 0;
    for (int i = 0; i < self->stride - 1; i++) {
        int64_t gaps[PAUSES];
        for (int j = 0; j < calibration->gap_count; j++)
            gaps[j] = calibration->gaps[j][i];
        costs->pause[cause][i] = typical(gaps, calibration->gap_count, false);
    }
}

/* Twice, since the first run warms caches and predictors. */
static void fill_log(struct tare_self *self, tare_rehearsal *rehearse, int calls)
{
    for (int run = 0; run < 2; run++) {
        rewind_log(self);
        rehearse_calls(self, rehearse, calls);
    }
}

static void time_notes(struct tare_self *self, struct tare_costs *costs)
{
    fill_log(self, rehearse_notes, FEW_CALLS);
    for (int i = 0; i < self->stride - 1; i++)
        costs->note[i] = between(self, FEW_CALLS, i, 0, 2);
    fill_log(self, rehearse_no_notes, FEW_CALLS);
    for (int i = 0; i < self->stride - 1; i++)
        costs->note[i] -= between(self, FEW_CALLS, i, 1, 2);
}

/* CPU time that moves with the clock costs what the clock does, whatever a switch made it seem. */
static void follow_clock(const struct tare_reader *reader, struct tare_costs *costs)
{
    for (int i = 0; i < reader->soft_count; i++) {
        const struct tare_soft_column *soft = &reader->soft[i];
        if (soft->way != TARE_WAY_CPU_TIME || !tare_soft_is_held(reader, soft))
            continue;
        costs->probe[soft->column] = costs->probe[0];
        costs->note[soft->column] = costs->note[0];
        memcpy(costs->function[soft->column], costs->function[0], sizeof costs->function[0]);
    }
}

static void time_functions(struct tare_self *self, tare_rehearsal *rehearse,
                           struct tare_costs *costs)
{
    int calls = self->reader.polls ? FEW_CALLS : MAX_CALLS;
    fill_log(self, rehearse, calls);
    for (int i = 0; i < self->stride - 1; i++) {
        int64_t end = between(self, calls, i, 2, 3) - costs->probe[i].inside;
        costs->function[i][0] = between(self, calls, i, 0, 2) - costs->probe[i].pair - end;
        costs->function[i][TARE_TAG_END] = end;
    }
}

static void measure(struct tare_self *self, tare_rehearsal *rehearse, struct tare_costs *costs)
{
    int calls = self->reader.polls ? FEW_CALLS : MAX_CALLS;
    fill_log(self, rehearse, calls);
    int64_t loop[TARE_MAX_COLUMNS] = {0};
    for (int i = 0; i < self->stride - 1; i++) {
        costs->probe[i] =
            (struct tare_overhead){between(self, calls, i, 2, 3), between(self, calls, i, 0, 2)};
        if (tare_process.sample_one_in > 1 && !(self->reader.columns->timed >> i & 1))
            loop[i] = between(self, calls, i, 0, 4) - 2 * costs->probe[i].pair;
    }
    time_functions(self, tare_rehearse_functions, costs);
    time_notes(self, costs);
    follow_clock(&self->reader, costs);
    for (int cause = 0; cause < TARE_CAUSES; cause++)
        time_pauses(self, rehearse, cause, costs);
    if (tare_process.sample_one_in > 1)
        time_skipped(self, rehearse, loop, costs);
}

typedef void measurement(struct tare_self *self, tare_rehearsal *rehearse,
                         struct tare_costs *costs);

static struct tare_costs *new_costs(struct tare_self *self, measurement *run,
                                    tare_rehearsal *rehearse, uint64_t *lost)
{
    size_t words = 2 * MAX_CALLS * (size_t)self->stride;
    struct tare_costs *costs = tare_pages_take(sizeof *costs);
    struct tare_calibration *calibration =
        tare_pages_take(sizeof *calibration + words * sizeof(int64_t));
    if (costs && calibration) {
        costs->shape = tare_shape_of(&self->reader);
        calibration->log = (int64_t *)(calibration + 1);
        calibration->log_end = calibration->log + words;
        struct tare_choices choices = self->choices;
        int64_t *cursor = self->cursor;
        /* As inside another region, with every call measured. */
        self->choices.depth = 1;
        self->choices.next_turn = INT64_MAX;
        self->choices.certain_calls = 256;
        self->calibration = calibration;
        run(self, rehearse, costs);
        rewind_log(self);
        self->calibration = NULL;
        self->choices = choices;
        self->cursor = cursor;
        self->limit = self->quick_limit = NULL;
        *lost = calibration->lost;
    }
    bool good = costs && calibration && !(calibration->lost & costs->shape.live);
    tare_pages_free(calibration);
    if (good)
        return costs;
    tare_pages_free(costs);
    return NULL;
}

const struct tare_costs *tare_calibrate(struct tare_self *self, tare_rehearsal *rehearse,
                                        uint64_t *lost)
{
    struct tare_shape shape = tare_shape_of(&self->reader);
    pthread_mutex_lock(&tare_process.mutex);
    struct tare_costs *costs = known;
    while (costs && memcmp(&costs->shape, &shape, sizeof shape) != 0)
        costs = costs->next;
    if (!costs && (costs = new_costs(self, measure, rehearse, lost))) {
        costs->next = known;
        known = costs;
    }
    pthread_mutex_unlock(&tare_process.mutex);
    return costs;
}

static void measure_binding(struct tare_self *self, tare_rehearsal *rehearse,
                            struct tare_costs *costs)
{
    memcpy(costs->probe, self->costs->probe, sizeof costs->probe);
    time_functions(self, rehearse, costs);
    follow_clock(&self->reader, costs);
}

struct tare_costs *tare_calibrate_binding(struct tare_self *self, tare_rehearsal *rehearse,
                                          uint64_t *lost)
{
    return self->costs ? new_costs(self, measure_binding, rehearse, lost) : NULL;
}
