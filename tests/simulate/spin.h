/* Loops of a known length. */
#pragma once

/* SPIN(n) runs 2n + 1 instructions, n of them branches, for a constant n below 65,536. */
#if defined(__aarch64__)
#define SPIN(n) __asm__ volatile("mov x9, #" #n "\n1: subs x9, x9, #1\n b.ne 1b" : : : "x9", "cc")
#else
#define SPIN(n) __asm__ volatile("mov $" #n ", %%r11d\n1: dec %%r11d\n jnz 1b" : : : "r11", "cc")
#endif
