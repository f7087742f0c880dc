/* Which events a command is counted with, in which launch, and which of them its regions get. */
#pragma once

#include "launch/command.h"
#include "linux/events/event.h"

enum tare_role {
    TARE_ROLE_COUNTED,
    TARE_ROLE_SPARE,   /* a default that is reported only if regions leave it a counter */
    TARE_ROLE_SUM,     /* of the two events before it, user and kernel */
    TARE_ROLE_RUSAGE,  /* perf_event_open refused it, and wait4 knows it */
    TARE_ROLE_DROPPED, /* a default that does not fit or exist */
};

/* A way to put the hardware events into turns. */
struct tare_split {
    int turns; /* 0 if there are none, or not every event has a place */
    int turn[TARE_MAX_EVENTS];
};

struct tare_plan {
    struct tare_events events; /* in the report's order, under the split in use */
    enum tare_role roles[TARE_MAX_EVENTS];
    bool for_regions[TARE_MAX_EVENTS];
    bool named;  /* by -e or -M; otherwise the default set */
    bool reruns; /* a launch for each turn; otherwise the kernel shares the counters out */
    bool room_for_regions; /* each turn fits twice */
    bool apart;     /* it does not, so regions have launches of their own, after the command's */
    bool fits_once; /* without regions, all the events run at once */
    struct tare_split twice;
    struct tare_events scratch;
};

/* `plan` starts zeroed. The first only lists the events; the second also tries them out. */
int tare_plan_choose(struct tare_plan *plan, const struct tare_runner_options *options);
int tare_plan_make(struct tare_plan *plan, const struct tare_runner_options *options);

/* Whether this is one of the four counters that come with any -e, and `events` did not name it. */
bool tare_is_unasked(const char *events, const char *key);

/* Moves to turns that fit twice, or else to launches apart. False if they did already, or cannot.
 */
bool tare_plan_make_room(struct tare_plan *plan);

/* Whether perf_event_open counts this event in a launch. */
bool tare_plan_opens(const struct tare_plan *plan, int event, int launch);
int tare_plan_launches(const struct tare_plan *plan);
/* Whether the kernel may have to share counters out, so that sub-windows must be read. */
bool tare_plan_may_multiplex(const struct tare_plan *plan);

/* What a launch's regions count. It holds until the next call on the plan. */
const struct tare_events *tare_plan_regions(struct tare_plan *plan, int launch);

/* Says once why events are missing, and what to do. */
void tare_plan_explain(struct tare_plan *plan, struct tare_profile *profile);
