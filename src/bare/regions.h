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
}

void tare_pause(unsigned reasons);
/* tare_read_all(), for code where size matters more than speed. */
void tare_snapshot(uint64_t *counts);
/* Ends a slow path that began at `since`, or if that is NULL charges only the calibrated cost. */
void tare_charge(struct tare_node_ *node, const uint64_t *since, enum tare_cost cost);
bool tare_same_name(const char *left, const char *right);
