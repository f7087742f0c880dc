/* Counters that the firmware reads itself. */
#include "source.h"

#ifdef TARE_USES_USER

static uint64_t wide[TARE_BARE_COUNTERS];

uint64_t tare_source_read(unsigned counter)
{
    unsigned long state = tare_lock();
    uint64_t count =
        tare_widen(&wide[counter], tare_bare_read(counter), tare_counter_info[counter].period - 1);
    tare_unlock(state);
    return count;
}

/* Only time is sure to pass while we wait. */
static bool counts_time(const char *unit)
{
    return unit[0] == 't' || unit[0] == 'n' || (unit[0] == 'c' && unit[1] == 'y');
}

void tare_source_open(void)
{
    TARE_EACH_COUNTER(c) {
        const struct tare_bare_counter *counter = &tare_bare_counters[c];
        struct tare_counter_info *info = &tare_counter_info[c];
        info->name = counter->name;
        info->unit = counter->unit ? counter->unit : "count";
        info->origin = "tare_bare_read";
        info->period = counter->bits && counter->bits < 64 ? (uint64_t)1 << counter->bits : 0;
        if (counts_time(info->unit) && !tare_source_advances(c))
            info->health = TARE_HEALTH_STUCK;
    }
}

void tare_bare_tick(void)
{
    TARE_EACH_COUNTER(c)
        if (tare_counter_info[c].origin)
            tare_source_read(c);
}

#endif
