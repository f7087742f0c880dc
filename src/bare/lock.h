/* Masking interrupts. Locks nest. Other processors may define TARE_BARE_LOCK(), which gives the
 * previous state, and TARE_BARE_UNLOCK(state). */
#pragma once

#include "config.h"
#include "csr.h"

#define TARE_INLINE static inline __attribute__((always_inline))

TARE_INLINE unsigned long tare_lock(void)
{
#if defined(TARE_BARE_LOCK)
    return TARE_BARE_LOCK();
#elif defined(__riscv)
    return TARE_CSR_CLEAR(TARE_MSTATUS, TARE_MSTATUS_MIE);
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
    unsigned long mask;
    __asm__ volatile("mrs %0, primask\ncpsid i" : "=r"(mask)::"memory");
    return mask;
#else
    return 0;
#endif
}

TARE_INLINE void tare_unlock(unsigned long state)
{
#if defined(TARE_BARE_LOCK)
    TARE_BARE_UNLOCK(state);
#elif defined(__riscv)
    TARE_CSR_SET(TARE_MSTATUS, state & TARE_MSTATUS_MIE);
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
    __asm__ volatile("msr primask, %0" ::"r"(state) : "memory");
#else
    (void)state;
#endif
}
