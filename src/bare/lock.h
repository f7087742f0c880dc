/* Masking interrupts. Locks nest. Other processors may define TARE_BARE_LOCK(), which gives the
 * previous state, and TARE_BARE_UNLOCK(state). */
#pragma once

#include "config.h"

#define TARE_INLINE static inline __attribute__((always_inline))

#ifdef __riscv
/* CSR instructions as .insn, since toolchains disagree on whether -march must name Zicsr. The
 * number is a signed 12-bit immediate there. */
#define TARE_CSR_(operation, csr, operand)                                              \
    __extension__({                                                                     \
        unsigned long tare_old_;                                                        \
        __asm__ volatile(".insn i 0x73, " #operation ", %0, %z1, %2"                    \
                         : "=r"(tare_old_)                                              \
                         : "rJ"((unsigned long)(operand)), "i"(((csr) ^ 0x800) - 0x800) \
                         : "memory");                                                   \
        tare_old_;                                                                      \
    })
#define TARE_CSR_WRITE(csr, value) TARE_CSR_(1, csr, value)
#define TARE_CSR_SET(csr, bits) TARE_CSR_(2, csr, bits)
#define TARE_CSR_CLEAR(csr, bits) TARE_CSR_(3, csr, bits)
#define TARE_CSR_READ(csr)                               \
    __extension__({                                      \
        unsigned long tare_value_;                       \
        __asm__ volatile(".insn i 0x73, 2, %0, zero, %1" \
                         : "=r"(tare_value_)             \
                         : "i"(((csr) ^ 0x800) - 0x800)  \
                         : "memory");                    \
        tare_value_;                                     \
    })
enum { TARE_MSTATUS = 0x300, TARE_MSTATUS_MIE = 8 };
#endif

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
