/* Events: from the names that people type to what the kernel opens. */
#pragma once

#include "model/summary.h"

#include <linux/perf_event.h>

enum { TARE_MAX_EVENTS = 63, TARE_MAX_CORE_TYPES = 4, TARE_MAX_BOXES = 32 };

enum tare_event_kind {
    TARE_EVENT_PERF,
    TARE_EVENT_WALL_TIME,
    TARE_EVENT_USER_TIME,
    TARE_EVENT_SYSTEM_TIME,
    TARE_EVENT_PEAK_RSS,
};

/* Why perf_event_open cannot count an event. */
enum tare_obstacle {
    TARE_OBSTACLE_NONE,
    TARE_OBSTACLE_NO_PMU,
    TARE_OBSTACLE_NO_SUCH_EVENT,
    TARE_OBSTACLE_PERMISSION,
    TARE_OBSTACLE_NO_COUNTER, /* it opens, but others hold every counter */
    TARE_OBSTACLE_RESOURCES,  /* descriptors, memory or breakpoint registers ran out */
};

/* Holds no pointer, so that it can pass through shared memory. */
struct tare_event {
    char name[160];      /* the counter's key */
    char canonical[160]; /* without modifiers */
    enum tare_event_kind kind;
    enum tare_privilege privilege;
    enum tare_source source;
    enum tare_unit unit;
    bool optional;   /* from a default set: left out, not rotated, when it does not fit */
    bool demoted;    /* asked for user and kernel, allowed only user; the name has gained ":u" */
    int together;    /* events that share a number above 0 were grouped, or form one ratio */
    uint64_t groups; /* a bit for each group that named it; `together` joins those that overlap */
    int turn;        /* see tare_events_plan(); -1 for an event that needs no hardware counter */
    bool crowded;    /* even alone it lacks room for the copies that were planned */
    bool needs_counter; /* one of the core PMU's */
    bool labelled;      /* its key comes from a name= term */
    int stem;           /* the length of `name` without modifiers */
    char cpus[64];      /* if not empty, it counts a whole socket and opens only on these CPUs */
    bool doubted;       /* under a hypervisor, and not seen to count: a 0 may be its filter */
    double factor;      /* if not 0, what one of the kernel's counts is in `unit` */
    double scale;       /* if not 0, one of `unit` is this many of sysfs's `scale_unit` */
    char scale_unit[16];
    enum tare_obstacle obstacle;
    char reason[160];
    int box_count; /* if not 0, it is the sum over the uncore PMUs of these types */
    uint16_t boxes[TARE_MAX_BOXES];
    int core_types; /* 1, or more on a hybrid CPU, where raw counts are added */
    struct perf_event_attr attrs[TARE_MAX_CORE_TYPES]; /* only what to count, never how */
};

struct tare_events {
    int count;
    int turns;
    bool crowded; /* some event is, or was before the plan removed it */
    struct tare_event items[TARE_MAX_EVENTS];
};

/* Appends to `events`, which starts with count 0. A repeat of an event is left out, but joins the
 * groups of both mentions. Names without a modifier get `bare`, and its suffix unless that is ALL;
 * clocks, context-switches, cpu-migrations and tracepoints have no such split and ignore it. A name
 * that is valid elsewhere but not here gets an obstacle. On failure no event is added. */
int tare_events_parse(struct tare_events *events, const char *text, enum tare_privilege bare);

/* Opens each event on the calling thread, to set `demoted`, `obstacle` and `reason`. The kernel
 * counts context-switches and cpu-migrations as its own work and task-clock regardless of
 * privilege, so those are never demoted: they get an obstacle, or open as they are. An event that
 * demotion turns into a repeat of another is removed. Where the PMU cannot leave the kernel out, an
 * optional user-only event loses its modifier. A socket's event gets an obstacle. */
void tare_events_check(struct tare_events *events);
/* For callers that will open a socket's event on its CPUs: lifts that obstacle, if it opens. */
void tare_event_check_socket(struct tare_event *event);

/* Where groups that overlap do not fit at once, appends copies of the events that they share, with
 * keys such as cycles#2, so that each can run whole. Planning starts with this. */
void tare_events_separate(struct tare_events *events);

/* Finds by trial which hardware events run at once, keeping `together` events in one turn where
 * they can. Every turn fits `copies` times over. Optional events that miss turn 0 get an obstacle.
 * An event that runs alone but not `copies` times is `crowded`, and has a turn to itself. Events
 * with an obstacle stay, with turn -1. */
void tare_events_plan(struct tare_events *events, int copies);

/* Whether perf_event_open should be asked for it. */
static inline bool tare_event_opens(const struct tare_event *event)
{
    return event->kind == TARE_EVENT_PERF && event->obstacle == TARE_OBSTACLE_NONE;
}

/* Sets the obstacle and the reason. */
__attribute__((format(printf, 3, 4))) void
tare_event_obstruct(struct tare_event *event, enum tare_obstacle obstacle, const char *format, ...);
/* For a default event that does not fit beside the others. */
void tare_event_leave_out(struct tare_event *event);
/* Obstructs by the errno with which the event failed to open. */
void tare_event_refused(struct tare_event *event, int error);

/* Whether the count is the same, or meaningless, when split into user and kernel. */
bool tare_event_ignores_privilege(const struct tare_event *event);
bool tare_event_is_kernel_work(const struct tare_event *event);
/* Whether it is one of Intel's topdown-* events, which share one register of packed fractions. */
bool tare_event_is_packed(const struct tare_event *event);
/* Sets the privilege and the attrs' exclusions. */
void tare_event_restrict(struct tare_event *event, enum tare_privilege privilege);
/* Whether two events would give the same counter. */
bool tare_event_repeats(const struct tare_event *one, const struct tare_event *other);
/* Puts `kept`, and all in its group, in the group of its repeat. */
void tare_events_join(struct tare_events *events, struct tare_event *kept,
                      const struct tare_event *repeat);
void tare_events_remove(struct tare_events *events, int place);

struct tare_identity tare_event_identity(const struct tare_event *event, enum tare_covers covers);

static inline struct tare_estimate tare_measured(int64_t total)
{
    return (struct tare_estimate){TARE_STATUS_MEASURED, total, total, total, 1, NULL};
}

static inline struct tare_estimate tare_unavailable(const char *reason)
{
    return (struct tare_estimate){
        TARE_STATUS_UNAVAILABLE, TARE_ABSENT, TARE_ABSENT, TARE_ABSENT, 0, reason};
}

/* Withholds a total of 0 that a hypervisor's filter would have given too. */
struct tare_estimate tare_event_believe(const struct tare_event *event, struct tare_estimate total);

/* Adds the counter of an event that was counted once. If `sampled`, that count is its one sample.
 */
struct tare_counter *tare_event_counter(struct tare_profile *profile, struct tare_scope *scope,
                                        struct tare_identity identity,
                                        struct tare_estimate estimate, bool sampled);

/* Adds no-pmu, permission and user-only findings, once each, for these events. Clear the obstacle
 * of an event that was counted another way first. */
void tare_events_explain(const struct tare_event *events, int count, struct tare_profile *profile);

/* Fills profile->host. */
void tare_host_describe(struct tare_profile *profile);
