/* Cortex-M: the DWT's cycle counter, or SysTick where that is missing or stuck. */
#include "source.h"

#ifdef TARE_USES_CORTEX_M

_Static_assert(TARE_BARE_COUNTERS == 1, "Cortex-M has one counter; add others as a user source");

/* Tests put their own registers here. */
#ifndef TARE_DWT
#define TARE_DWT 0xE0001000
#endif

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define DWT_CTRL REGISTER(TARE_DWT)
#define DWT_CYCCNT REGISTER(TARE_DWT + 4)
#define DWT_LAR REGISTER(TARE_DWT + 0xFB0)
#define SYSTICK_CTRL REGISTER(0xE000E010)
#define SYSTICK_LOAD REGISTER(0xE000E014)
#define SYSTICK_VAL REGISTER(0xE000E018)
#define ICSR REGISTER(0xE000ED04)
#define DEMCR REGISTER(0xE000EDFC)
#define DWT_KEY 0xC5ACCE55

enum {
    DEMCR_TRCENA = 1 << 24,
    DWT_CYCCNTENA = 1,
    SYSTICK_ENABLE = 1,
    SYSTICK_INTERRUPT = 2,
    SYSTICK_CORE_CLOCK = 4,
    SYSTICK_COUNTFLAG = 1 << 16,
    SYSTICK_LONGEST = 0xFFFFFF,
    ICSR_PENDSTSET = 1 << 26,
};

static enum { NOTHING, DWT, SYSTICK } chosen;
static bool owns_systick;
static uint64_t wide;
static uint32_t phase;    /* SysTick's ticks since its last wrap, when it was last read */
static bool wrap_counted; /* the one that the next SysTick interrupt stands for */

/* Whether it has wrapped and nothing has counted that yet. Reading the control register clears
 * COUNTFLAG, so that is done only while SysTick is tare's. */
static bool wrap_is_due(bool in_handler)
{
    if (owns_systick) {
        uint32_t control = SYSTICK_CTRL;
        owns_systick = !(control & SYSTICK_INTERRUPT);
        return control & SYSTICK_COUNTFLAG;
    }
    return (in_handler || ICSR & ICSR_PENDSTSET) && !wrap_counted;
}

static uint64_t read_systick(bool in_handler)
{
    struct tare_counter_info *info = &tare_counter_info[0];
    uint32_t period = SYSTICK_LOAD + 1, value = SYSTICK_VAL;
    if (period != info->period) {
        info->period = period;
        info->health = TARE_HEALTH_DISTURBED;
        owns_systick = false;
        /* What passed since the last reading is lost, but the count never falls. */
        wide += phase;
        phase = 0;
    }
    bool is_due = wrap_is_due(in_handler);
    if (is_due)
        value = SYSTICK_VAL;
    /* The interrupt comes as the value reaches 0, a tick before the reload. */
    uint32_t now = value && value < period ? period - value : 0;
    if (is_due && now >= phase && owns_systick)
        info->health = TARE_HEALTH_LAPPED;
    if (is_due || now < phase) {
        wide += period;
        wrap_counted = true;
    }
    phase = now;
    return wide + now;
}

/* A wrap and a write both make it fall. After half a period or more, a write is the likelier, and
 * it is taken to have been of 0. */
static uint64_t read_dwt(void)
{
    static uint32_t last;
    uint32_t now = DWT_CYCCNT, passed = now - last;
    if ((int32_t)passed < 0 && now < last) {
        tare_counter_info[0].health = TARE_HEALTH_ZEROED;
        passed = now;
    }
    last = now;
    return wide += passed;
}

uint64_t tare_source_read(unsigned counter)
{
    (void)counter;
    unsigned long state = tare_lock();
    uint64_t count = chosen == DWT ? read_dwt() : read_systick(false);
    tare_unlock(state);
    return count;
}

void tare_bare_tick(void)
{
    unsigned long state = tare_lock();
    if (chosen == DWT)
        tare_source_read(0);
    if (chosen == SYSTICK) {
        read_systick(true);
        wrap_counted = false;
        if (tare_counter_info[0].health == TARE_HEALTH_UNTENDED)
            tare_counter_info[0].health = TARE_HEALTH_GOOD;
    }
    tare_unlock(state);
}

void tare_source_restart(void)
{
    tare_source_read(0);
    if (tare_counter_info[0].health == TARE_HEALTH_DISTURBED)
        tare_counter_info[0].health = TARE_HEALTH_UNTENDED;
    if (tare_counter_info[0].health >= TARE_HEALTH_LAPPED)
        tare_counter_info[0].health = TARE_HEALTH_GOOD;
}

static bool moves(const volatile uint32_t *counter, int reads)
{
    uint32_t first = *counter;
    while (reads--)
        if (*counter != first)
            return true;
    return false;
}

/* tflite::GetCurrentTimeTicks(). On Cortex-M its first call zeroes CYCCNT, so we make that call. */
__attribute__((weak)) uint32_t tflite_ticks(void) __asm__("_ZN6tflite19GetCurrentTimeTicksEv");

static bool open_dwt(struct tare_counter_info *info)
{
    /* Armv6-M and Armv8-M Baseline have no cycle counter, and may fault on its registers. */
#if __ARM_ARCH_ISA_THUMB >= 2 && !defined(TARE_BARE_SYSTICK)
    if (tflite_ticks)
        tflite_ticks();
    DEMCR |= DEMCR_TRCENA;
    DWT_LAR = DWT_KEY;
    DWT_CTRL |= DWT_CYCCNTENA;
    if (moves(&DWT_CYCCNT, 64))
        return true;
    info->replaces = "DWT-CYCCNT";
#endif
    (void)info;
    return false;
}

/* A SysTick that runs has an owner and is only read. An idle one is started, with no interrupt. */
static enum tare_health open_systick(void)
{
    if (moves(&SYSTICK_VAL, TARE_READS_FOR_A_TICK))
        return TARE_HEALTH_UNTENDED;
    if (SYSTICK_CTRL & SYSTICK_ENABLE)
        return TARE_HEALTH_STUCK;
    owns_systick = true;
    SYSTICK_LOAD = SYSTICK_LONGEST;
    SYSTICK_VAL = 0;
    SYSTICK_CTRL = SYSTICK_ENABLE | SYSTICK_CORE_CLOCK;
    return moves(&SYSTICK_VAL, TARE_READS_FOR_A_TICK) ? TARE_HEALTH_GOOD : TARE_HEALTH_STUCK;
}

void tare_source_open(void)
{
    struct tare_counter_info *info = &tare_counter_info[0];
    bool has_dwt = open_dwt(info);
    info->health = has_dwt ? TARE_HEALTH_GOOD : open_systick();
    info->name = info->unit = has_dwt ? "cycles" : "ticks";
    info->origin = has_dwt ? "DWT-CYCCNT" : "SysTick";
    info->period = has_dwt ? (uint64_t)1 << 32 : SYSTICK_LOAD + 1;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    chosen = has_dwt ? DWT : SYSTICK;
}

#endif
