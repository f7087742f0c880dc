/* One of CFU Playground's eight 32-bit cycle counters, left running. For firmware that resets
 * mcycle, which is used only if that counter is stuck. */
#include "source.h"

#ifdef TARE_USES_CFU

_Static_assert(TARE_BARE_CFU >= 0 && TARE_BARE_CFU <= 7, "TARE_BARE_CFU is a counter from 0 to 7");
_Static_assert(TARE_BARE_COUNTERS == 1, "CFU Playground's counters count only cycles");

enum { COUNT = 0xB04 + 2 * TARE_BARE_CFU, ENABLE = COUNT + 1 };

static uint64_t wide;

uint64_t tare_source_read(unsigned counter)
{
    if (tare_counter_info[counter].replaces)
        return TARE_CSR_READ64(TARE_MCYCLE);
    unsigned long state = tare_lock();
    uint64_t count = tare_widen(&wide, TARE_CSR_READ(COUNT), UINT32_MAX);
    tare_unlock(state);
    return count;
}

void tare_source_open(void)
{
    struct tare_counter_info *info = &tare_counter_info[0];
    info->name = info->unit = "cycles";
    info->origin = "CFU-counter";
    info->period = (uint64_t)1 << 32;
    /* The enable is write-only, so the result goes to x0 and nothing is read. */
    __asm__ volatile(".insn i 0x73, 1, zero, %0, %1" ::"r"(1), "i"(ENABLE - 0x1000));
    if (tare_source_advances(0))
        return;
    info->replaces = info->origin;
    info->origin = "mcycle";
    info->period = 0;
    if (!tare_source_advances(0))
        info->health = TARE_HEALTH_STUCK;
}

void tare_bare_tick(void)
{
    tare_source_read(0);
}

#endif
