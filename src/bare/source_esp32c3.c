/* The ESP32-C3 and its kin trap on mcycle. They have one 32-bit counter of their own, mpccr. */
#include "source.h"

#ifdef TARE_USES_ESP32C3

_Static_assert(TARE_BARE_COUNTERS == 1, "the ESP32-C3 has one counter");

enum { MPCER = 0x7E0, MPCMR = 0x7E1, MPCCR = 0x7E2 };
enum { COUNT_CYCLES = 1, ENABLED_AND_WRAPPING = 1 };

static uint64_t wide;

uint64_t tare_source_read(unsigned counter)
{
    (void)counter;
    unsigned long state = tare_lock();
    uint64_t count = tare_widen(&wide, TARE_CSR_READ(MPCCR), UINT32_MAX);
    tare_unlock(state);
    return count;
}

void tare_source_open(void)
{
    struct tare_counter_info *info = &tare_counter_info[0];
    info->name = info->unit = "cycles";
    info->origin = "mpccr";
    info->period = (uint64_t)1 << 32;
    TARE_CSR_WRITE(MPCER, COUNT_CYCLES);
    TARE_CSR_WRITE(MPCMR, ENABLED_AND_WRAPPING);
    if (!tare_source_advances(0))
        info->health = TARE_HEALTH_STUCK;
}

void tare_bare_tick(void)
{
    tare_source_read(0);
}

#endif
