/* A thread's side of regions. docs/architecture.md defines the terms and the log's invariants. */
#pragma once

#include "linux/reader/reader.h"
#include "linux/regions/process.h"

enum tare_cause {
    TARE_CAUSE_FULL,
    TARE_CAUSE_STALE,
    TARE_CAUSE_FIRST_USE,
    TARE_CAUSE_NOTE,
    TARE_CAUSES
};

enum tare_thread_state {
    TARE_THREAD_UNSTARTED,
    TARE_THREAD_RUNNING,
    TARE_THREAD_BUSY, /* inside tare, where a signal handler's or allocator's probes are dropped */
    TARE_THREAD_FAILED, /* it could not start, for lack of memory */
};

/* How a reader gets its values, which decides what probes cost. */
struct tare_shape {
    uint64_t live;
    int pmcs, rings, polls;
    short watches, plain; /* so that there is no padding to compare */
};

struct tare_costs {
    struct tare_costs *next;
    struct tare_shape shape;
    struct tare_overhead probe[TARE_MAX_COLUMNS];
    int64_t skipped_pair[TARE_MAX_COLUMNS], note[TARE_MAX_COLUMNS], function[TARE_MAX_COLUMNS][2];
    int64_t pause[TARE_CAUSES][TARE_MAX_COLUMNS]; /* the part that a pause's own readings miss */
};

/* For probes that sample calls or take turns. */
struct tare_choices {
    unsigned depth;
    unsigned certain_calls; /* a region's first so many are all measured */
    uint64_t random, threshold;
    int64_t clock, next_turn;
    unsigned char calls[1024]; /* by a hash of the tag, up to certain_calls */
    unsigned char flags[256];  /* of the open calls */
};

struct tare_turns {
    bool shared; /* all are enabled, and the kernel rotates them */
    int64_t switch_time;
    uint64_t random;
    int order[TARE_MAX_EVENTS], left;
    struct tare_long_calls *long_calls;
};

struct tare_cpu_times {
    int64_t clock, own, others; /* in the timer's unit, then in ns */
};

struct tare_other_threads {
    struct tare_cpu_times first, last;
    int64_t next_look, next_survey;
};

struct tare_self {
    int64_t *cursor;
    int64_t *quick_limit; /* NULL unless this thread suits the process's special probe */
    int64_t *limit;
    struct tare_reader reader;
    enum tare_thread_state state;
    int stride;
    int stalls; /* pauses in a row that did not get their probe through */
    bool retrying, plain;
    uint64_t switches_settled; /* the head of their ring, as far as the present pause has seen it */
    struct tare_choices choices;

    struct tare_thread_record *record;
    const struct tare_costs *costs;
    struct tare_calibration *calibration; /* while calibrating */
    struct tare_turns turns;
    struct tare_other_threads other_threads;
    pid_t tid;
    int64_t traces_left;
    uint64_t random;
    struct tare_self *next, **link;
};

enum { TARE_MAX_STALLS = 3 };

/* The library's only thread-local variable: dlopen() has little static TLS to give out. */
extern __thread struct tare_self *tare_self
    __attribute__((tls_model("initial-exec"), visibility("hidden")));
/* What it points to while the thread's probes are dropped. */
extern struct tare_self tare_suspended __attribute__((visibility("hidden")));

/* probe.c */
/* Lets probes write from `log` on. */
void tare_probe_arm(struct tare_self *self, int64_t *log, int records);
/* Whether the counters are not where the process's probe hopes, which makes it dearer. */
bool tare_probe_is_displaced(const struct tare_reader *reader);

/* False if the log has no room. */
static inline bool tare_probe_note(enum tare_note note, uint64_t value)
{
    struct tare_self *self = tare_self;
    int64_t *record = self->cursor;
    if (__builtin_expect(record >= self->limit, 0))
        return false;
    record[1] = (int64_t)value;
    __atomic_store_n(record, (int64_t)note, __ATOMIC_RELEASE);
    self->cursor = record + self->stride;
    return true;
}

/* pause.c: pauses, then runs the site's probe again. */
void tare_pause(struct tare_site_ *site, enum tare_cause cause);
void tare_pause_for_first_use(struct tare_site_ *site, bool end);
struct tare_handle *tare_pause_for_handle(const char *name, tare_rehearsal *rehearse);
/* False if the note is to be dropped. */
bool tare_pause_for_note(void);
/* Runs `task` in a pause, with the log drained and no lock held. False if probes are dropped. */
typedef void tare_pause_task(struct tare_self *self, void *context);
bool tare_pause_to(tare_pause_task *task, void *context, tare_rehearsal *rehearse);

/* thread.c */
void tare_threads_tear_down(struct tare_self *own);
/* With the process's mutex held: puts the CPU time of all threads with regions in its record. */
void tare_threads_note_cpu_time(void);
/* Leaves the thread busy. NULL if it cannot count. */
struct tare_self *tare_thread_start(void);
/* Drops the calling thread's probes and puts off its cancellation, which would leave tare's locks
 * held, until the result is handed to tare_thread_resume(). */
struct tare_suspension {
    struct tare_self *self;
    int cancel_state;
};
struct tare_suspension tare_thread_suspend(void);
void tare_thread_resume(struct tare_suspension suspension);

/* calibrate.c: the costs for the reader as it is now. NULL if memory ran out, or if columns
 * were lost meanwhile. */
struct tare_shape tare_shape_of(const struct tare_reader *reader);
const struct tare_costs *tare_calibrate(struct tare_self *self, tare_rehearsal *rehearse,
                                        uint64_t *lost);
/* The same for functions alone, as `rehearse` calls them. Free it with tare_pages_free(). */
struct tare_costs *tare_calibrate_binding(struct tare_self *self, tare_rehearsal *rehearse,
                                          uint64_t *lost);
/* Stands in for a pause's work while calibrating. False if the probe is not the rehearsal's. */
bool tare_calibration_pause(struct tare_self *self, struct tare_site_ *site, enum tare_cause cause,
                            const int64_t *entry);

/* turns.c: with the record's mutex held and the log drained. True if other counters now run. */
bool tare_turns_consider(struct tare_self *self, uint64_t tag, bool first_use);

/* long_calls.c: estimates for calls that are open while the kernel rotates the turns. */
void tare_long_calls_start(struct tare_self *self);
void tare_long_calls_stop(struct tare_self *self, bool forked);
void tare_long_calls_feed(struct tare_self *self, bool always);
bool tare_long_calls_scale(struct tare_tracker *tracker, const struct tare_node *node, int column,
                           const int64_t *readings, struct tare_scaled *scaled);

/* observe.c: traces single calls and tallies their ratios. */
void tare_observe(struct tare_tracker *tracker, struct tare_node *node,
                  const struct tare_closed_call *call);

/* all_threads.c */
void tare_all_threads_begin(struct tare_site_ *site);
void tare_all_threads_end(struct tare_site_ *site);
/* When a thread ends, and when the process does or has forked. */
void tare_all_threads_leave(const struct tare_self *self);
void tare_all_threads_stop(bool forked);

/* other_threads.c: with the record's mutex held and the log drained. */
void tare_other_threads_look(struct tare_self *self);

/* binding.c */
struct tare_handle *tare_binding_handle(const char *name, tare_binding_rehearsal *rehearsal);
/* With the process's mutex held. */
void tare_binding_set_costs(struct tare_tracker *tracker);
