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
    TARE_HEALTH_ZEROED = 5,    /* something set it back during the run */
};

struct tare_counter_info {
    const char *name, *unit;
    const char *origin;   /* the register, for people */
    const char *replaces; /* the cycle counter that was tried first and found stuck, or NULL */
    uint64_t period;      /* it wraps after this many counts; 0 if it never does */
    enum tare_health health;
};

extern struct tare_counter_info tare_counter_info[TARE_BARE_COUNTERS];

/* Starts the counters and describes them in tare_counter_info. */
void tare_source_open(void);

/* Forgets what went wrong in the last run only. */
#ifdef TARE_USES_CORTEX_M
void tare_source_restart(void);
#else
#define tare_source_restart() ((void)0)
#endif

#ifdef TARE_USES_RISCV
/* A CSR's number is part of the instruction, so each counter has its own code. */
#define TARE_EACH_EVENT_COUNTER(action) action(2) action(3) action(4) action(5) action(6) action(7)

/* In machine mode: mcycle, minstret, then mhpmcounter3 and up. */
TARE_INLINE uint64_t tare_source_read(unsigned counter)
{
#define READ(c)                                     \
    if ((c) < TARE_BARE_COUNTERS && counter == (c)) \
        return TARE_CSR_READ64(TARE_MCYCLE + 1 + (c));
    READ(1)
    TARE_EACH_EVENT_COUNTER(READ)
#undef READ
    return TARE_CSR_READ64(TARE_MCYCLE);
}

TARE_INLINE uint32_t tare_source_read_low(unsigned counter)
{
    return (uint32_t)(counter ? tare_source_read(counter) : TARE_CSR_READ(TARE_MCYCLE));
}
#else
/* Safe in any context. */
uint64_t tare_source_read(unsigned counter);
#define tare_source_read_low(counter) ((uint32_t)tare_source_read(counter))
#endif

TARE_INLINE void tare_read_all(uint64_t *counts)
{
    TARE_EACH_COUNTER_UNROLLED(c)
        counts[c] = tare_source_read(c);
}

/* Enough for a 32 kHz timer beside a 1 GHz core. */
enum { TARE_READS_FOR_A_TICK = 16384 };

static inline bool tare_source_advances(unsigned counter)
{
    uint32_t first = tare_source_read_low(counter);
    for (unsigned i = 0; i < TARE_READS_FOR_A_TICK; i++)
        if (tare_source_read_low(counter) != first)
            return true;
    return false;
}

/* Extends a narrow count that is read at least once between wraps. Call it under the lock. */
TARE_INLINE uint64_t tare_widen(uint64_t *wide, uint64_t narrow, uint64_t mask)
{
    return *wide += (narrow - *wide) & mask;
}
