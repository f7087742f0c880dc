/* How perf.h starts and stops a counter, on each kind of core. Nothing here is for other use. */
#ifndef TARE_COMPAT_PERF_PROBES_H
#define TARE_COMPAT_PERF_PROBES_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TARE_PERF_INLINE_ static inline __attribute__((always_inline))

extern uint32_t tare_perf_ignored_;

#if defined(TARE_PERF_CFU) && TARE_PERF_CFU

/* The core counts. As in the original, the compiler may keep a count of starts in a register. */
extern uint32_t tare_perf_starts_[8];

#define TARE_PERF_EACH_(action) \
    action(0) action(1) action(2) action(3) action(4) action(5) action(6) action(7)
/* csrwi to the counter's enable. */
#define TARE_PERF_SWITCH_(n, on) \
    __asm__ volatile(".insn i 0x73, 5, zero, x" #on ", 0xB05 + 2 * " #n " - 0x1000" ::)
#define TARE_PERF_START_(n)      \
    case n:                      \
        tare_perf_starts_[n]++;  \
        TARE_PERF_SWITCH_(n, 1); \
        break;
#define TARE_PERF_STOP_(n)       \
    case n:                      \
        TARE_PERF_SWITCH_(n, 0); \
        break;

TARE_PERF_INLINE_ void tare_perf_start_(int counter)
{
    switch (counter) {
        TARE_PERF_EACH_(TARE_PERF_START_)
    default:
        tare_perf_ignored_++;
    }
}

TARE_PERF_INLINE_ void tare_perf_stop_(int counter)
{
    switch (counter) {
        TARE_PERF_EACH_(TARE_PERF_STOP_)
    default:
        tare_perf_ignored_++;
    }
}

#else

void tare_perf_enable_(int counter);
void tare_perf_disable_(int counter);

#ifdef __riscv

/* Sums of mcycle's low half, good for one epoch: one value of its high half. Anything else is left
 * to the slow paths, which also keep 64-bit totals. */
struct tare_perf_quick_ {
    int32_t stops; /* of all counters. Negative, unless tare reads something other than mcycle. */
    struct tare_perf_sums_ {
        int32_t key; /* the epoch while it is stopped; while it runs, `stops` at its start */
        uint32_t epoch, start, sum, nested, spans;
    } counters[TARE_PERF_COUNTERS];
};
extern struct tare_perf_quick_ tare_perf_quick_;

#if __riscv_xlen == 32
#define TARE_PERF_EPOCH_ ".insn i 0x73, 2, t2, zero, 0xB80 - 0x1000\n" /* mcycleh */
#else
#define TARE_PERF_EPOCH_ "srli t2, t1, 32\n"
#endif

/* The same 8 and 22 instructions under every compiler, so that one calibration holds for all. A
 * slow path gets the counter's sums in a5, returns to t0, and keeps all other registers. */
#define TARE_PERF_CHECK_(sign, word, slowly)                   \
    ".option push\n.option norelax\n"                          \
    "lw t0, " sign "\n bgez t0, 1f\n"                          \
    ".insn i 0x73, 2, t1, zero, 0xB00 - 0x1000\n" /* mcycle */ \
        TARE_PERF_EPOCH_ "lw a5, " word "\n bne a5, t2, 1f\n"  \
    ".subsection 1\n1: addi a5, %1, %2\n call t0, " slowly "\n j 2f\n.previous\n"
#define TARE_PERF_START_                                           \
    TARE_PERF_CHECK_("0(%0)", "%2(%1)", "tare_perf_start_slowly_") \
    "sw t1, %2+8(%1)\n sw t0, %2(%1)\n"
#define TARE_PERF_STOP_                                                     \
    TARE_PERF_CHECK_("%2(%1)", "%2+4(%1)", "tare_perf_stop_slowly_")        \
    "sw t2, %2(%1)\n"                                                       \
    "lw t2, %2+8(%1)\n lw a5, %2+12(%1)\n sub t1, t1, t2\n"                 \
    "add a5, a5, t1\n sw a5, %2+12(%1)\n"                                   \
    "lw t1, 0(%0)\n lw t2, %2+16(%1)\n lw a5, %2+20(%1)\n sub t0, t1, t0\n" \
    "add t2, t2, t0\n addi t1, t1, 1\n addi a5, a5, 1\n"                    \
    "sw t1, 0(%0)\n sw t2, %2+16(%1)\n sw a5, %2+20(%1)\n"
#define TARE_PERF_ASM_(code, all, base, offset)                               \
    __asm__ volatile(code "2: .option pop" ::"r"(all), "r"(base), "i"(offset) \
                     : "t0", "t1", "t2", "a5", "memory")

#endif

#if defined(TARE_PERF_ASM_) && defined(__OPTIMIZE__) && !defined(__riscv_vector)

/* A constant's sums are within reach of the one address. */
#define TARE_PERF_QUICKLY_(code, counter)                                       \
    if (__builtin_expect((unsigned)(counter) >= TARE_PERF_COUNTERS, 0))         \
        tare_perf_ignored_++;                                                   \
    else if (__builtin_constant_p(counter) && (counter) < 80)                   \
        TARE_PERF_ASM_(code, &tare_perf_quick_, &tare_perf_quick_,              \
                       __builtin_constant_p(counter) ? 4 + 24 * (counter) : 0); \
    else                                                                        \
        TARE_PERF_ASM_(code, &tare_perf_quick_, &tare_perf_quick_.counters[counter], 0)

TARE_PERF_INLINE_ void tare_perf_start_(int counter)
{
    TARE_PERF_QUICKLY_(TARE_PERF_START_, counter);
}

TARE_PERF_INLINE_ void tare_perf_stop_(int counter)
{
    TARE_PERF_QUICKLY_(TARE_PERF_STOP_, counter);
}

#else

#define tare_perf_start_ tare_perf_enable_
#define tare_perf_stop_ tare_perf_disable_

#endif
#endif

#ifdef __cplusplus
}
#endif

#endif
