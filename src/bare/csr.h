/* RISC-V's control and status registers. */
#pragma once

#ifdef __riscv

#include <stdint.h>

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
enum { TARE_MCYCLE = 0xB00, TARE_HIGH_HALF = 0x80 };

#if __riscv_xlen == 32
/* High, low, high: again if the low half carried in between. */
#define TARE_CSR_READ64(csr)                                           \
    __extension__({                                                    \
        uint32_t tare_high_, tare_low_;                                \
        do {                                                           \
            tare_high_ = TARE_CSR_READ((csr) + TARE_HIGH_HALF);        \
            tare_low_ = TARE_CSR_READ(csr);                            \
        } while (tare_high_ != TARE_CSR_READ((csr) + TARE_HIGH_HALF)); \
        (uint64_t) tare_high_ << 32 | tare_low_;                       \
    })
#else
#define TARE_CSR_READ64(csr) TARE_CSR_READ(csr)
#endif

#endif
