#include "linux/events/workload.h"

#include <stdint.h>

void tare_spin(unsigned long rounds)
{
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(rounds) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(rounds) : : "cc");
#elif defined(__riscv)
    __asm__ volatile("1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(rounds));
#else
    (void)rounds;
#endif
}

void tare_stir(void)
{
#if defined(__x86_64__)
    volatile char line = 0;
    uint64_t random = __builtin_ia32_rdtsc() | 1;
    for (int i = 0; i < 64; i++) {
        random *= 0x9e3779b97f4a7c15;
        if (random >> 63)
            __asm__ volatile("clflush %0\n mfence" : "+m"(line));
        (void)line;
    }
#endif
}
