/* What each counter source provides: free-running counts, 64 bits wide. */
#pragma once

#include "lock.h"

#include <stddef.h>
#include <tare/bare.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared here
#define TARE_EACH_COUNTER(c) for (unsigned c = 0; (c) < TARE_BARE_COUNTERS; (c)++)
/* Probes take the same time on every call, and loops in them would only add to it. */
#define TARE_EACH_COUNTER_UNROLLED(c) _Pragma("GCC unroll 8") TARE_EACH_COUNTER(c)

/* The numbers are part of the line format. */
enum tare_health {
    TARE_HEALTH_GOOD = 0,
    TARE_HEALTH_STUCK = 1,
    TARE_HEALTH_UNTENDED = 2,  /* its owner makes it wrap often, and tare_bare_tick() never ran */
    TARE_HEALTH_DISTURBED = 3, /* its owner changed its period during the run */
    TARE_HEALTH_LAPPED = 4,    /* it went unread for a whole period, and maybe for more */
};

struct tare_meter {
    const char *name, *unit;
    const char *origin;   /* the register, for people */
    const char *replaces; /* the cycle counter that was tried first and found stuck, or NULL */
    uint64_t period;      /* it wraps after this many counts; 0 if it never does */
    enum tare_health health;
};

extern struct tare_meter tare_meters[TARE_BARE_COUNTERS];

/* Starts the counters and describes them in tare_meters. */
void tare_source_open(void);

#ifdef TARE_USES_RISCV
#include "source_riscv.h"
#else
/* Safe in any context. */
uint64_t tare_source_read(unsigned counter);
#endif

TARE_INLINE void tare_read_all(uint64_t *counts)
{
    TARE_EACH_COUNTER_UNROLLED(c)
        counts[c] = tare_source_read(c);
}

/* Waits long enough for a 32 kHz timer beside a 1 GHz core. */
static inline bool tare_source_advances(unsigned counter)
{
    uint64_t first = tare_source_read(counter);
    for (unsigned i = 0; i < 16384; i++)
        if (tare_source_read(counter) != first)
            return true;
    return false;
}

/* Extends a narrow count that is read at least once between wraps. Call it under the lock. */
TARE_INLINE uint64_t tare_widen(uint64_t *wide, uint64_t narrow, uint64_t mask)
{
    return *wide += (narrow - *wide) & mask;
}
