/* RISC-V in machine mode: mcycle, minstret, then mhpmcounter3 and up. */
#pragma once

#include "lock.h"

#include <stdint.h>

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

/* A CSR's number is part of the instruction, so each counter has its own code. */
#define TARE_EACH_EVENT_COUNTER(action) action(2) action(3) action(4) action(5) action(6) action(7)

#ifdef TARE_USES_RISCV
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
#endif
