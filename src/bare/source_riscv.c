#include "source.h"

#ifdef TARE_USES_RISCV

enum { MTVEC = 0x305, MCOUNTINHIBIT = 0x320 };

/* Some cores reset with their counters inhibited, and others have no such register and trap on it.
 * For that one instruction, a trap goes to the next. */
static void stop_inhibiting(unsigned counter)
{
    unsigned long state = tare_lock(), vector;
    __asm__ volatile("lla %0, 1f\n"
                     ".insn i 0x73, 1, %0, %0, %2\n"
                     ".insn i 0x73, 3, zero, %1, %3\n"
                     ".balign 4\n"
                     "1: .insn i 0x73, 1, zero, %0, %2"
                     : "=&r"(vector)
                     : "r"(counter ? 2UL << counter : 1), "i"(MTVEC), "i"(MCOUNTINHIBIT)
                     : "memory");
    TARE_CSR_WRITE(TARE_MSTATUS, state);
}

#if TARE_BARE_COUNTERS > 2
/* An event need not happen while we wait. A counter or event that the core lacks reads back 0. */
static bool select_event(unsigned counter, unsigned long selector)
{
#define SELECT(c)                                                                              \
    if ((c) < TARE_BARE_COUNTERS && counter == (c)) {                                          \
        TARE_CSR_WRITE(MCOUNTINHIBIT + 1 + (c), selector);                                     \
        TARE_CSR_WRITE(TARE_MCYCLE + 1 + (c), 1);                                              \
        return TARE_CSR_READ(MCOUNTINHIBIT + 1 + (c)) && TARE_CSR_READ(TARE_MCYCLE + 1 + (c)); \
    }
    TARE_EACH_EVENT_COUNTER(SELECT)
#undef SELECT
    return false;
}
#endif

static bool open_counter(unsigned counter, struct tare_counter_info *info)
{
    info->unit = counter ? "count" : "cycles";
#if TARE_BARE_COUNTERS > 2
    if (counter >= 2) {
        info->name = tare_bare_events[counter - 2].name;
        info->origin = "mhpmcounter";
        stop_inhibiting(counter);
        return select_event(counter, tare_bare_events[counter - 2].selector);
    }
#endif
    info->name = counter ? "instructions" : "cycles";
    info->origin = counter ? "minstret" : "mcycle";
    for (int attempt = 0; attempt < 2; attempt++) {
        if (tare_source_advances(counter))
            return true;
        stop_inhibiting(counter);
    }
    return false;
}

void tare_source_open(void)
{
    TARE_EACH_COUNTER(c)
        if (!open_counter(c, &tare_counter_info[c]))
            tare_counter_info[c].health = TARE_HEALTH_STUCK;
}

void tare_bare_tick(void)
{
}

#endif
