/* The probes of regions. tare/bare.h declares them. */
#pragma once

#include "state.h"

/* The name of handles that found no room. */
extern const char tare_no_name[];

/* Sets up on a first probe. Call it outside the lock. */
TARE_INLINE void tare_ensure_started(void)
{
    if (__builtin_expect(!tare_state.free, 0))
        tare_bare_start(NULL);
    if (!tare_state.current)
        __builtin_unreachable();
}

/* Other tasks run while one reports. Their calls keep their places, but no tally may change. */
TARE_INLINE bool tare_is_between_runs(void)
{
    return TARE_BARE_TASKS && tare_state.paused == TARE_PAUSE_BUSY;
}

void tare_make_innermost(struct tare_node_ *node);
void tare_pause(unsigned reasons);
/* tare_read_all(), for code where size matters more than speed. */
void tare_snapshot(uint64_t *counts);
/* Ends a slow path that began at `since`, or if that is NULL charges only the calibrated cost. */
void tare_charge(struct tare_node_ *node, const uint64_t *since, enum tare_cost cost);
/* Charges for that many pairs of perf.h's inline probes. */
void tare_charge_pairs(struct tare_node_ *node, uint64_t pairs);
/* With tasks: the open call will not be counted, so its probes must not come off the others. */
void tare_leave_call_out(struct tare_node_ *node);
#if TARE_IS_MINIMAL
#define tare_charge_inline_probes() ((void)0)
#else
/* Takes those that have run off the run, and so off its layers. */
void tare_charge_inline_probes(void);
#endif
bool tare_same_name(const char *left, const char *right);

/* Runs `count` empty probes, each between TARE_AROUND_BEGIN and TARE_AROUND_END, and leaves in
 * `inner` what they read net of the costs so far. */
typedef void tare_rehearsal(enum tare_cost inside, unsigned count, int32_t *inner);
tare_rehearsal tare_rehearse_regions;
#define TARE_AROUND_BEGIN() TARE_CALL_SITE_(tare_bare_begin_, &tare_state.around)
#define TARE_AROUND_END() TARE_CALL_SITE_(tare_bare_end_, &tare_state.around)
