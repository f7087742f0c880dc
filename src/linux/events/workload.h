/* Work whose effect on counters is known. */
#pragma once

#if defined(__x86_64__) || defined(__aarch64__) || defined(__riscv)
#define TARE_HAS_SPIN 1
#else
#define TARE_HAS_SPIN 0
#endif

/* Runs two instructions `rounds` times, which must not be 0. */
void tare_spin(unsigned long rounds);

/* A few microseconds that move every generic hardware event on x86. */
void tare_stir(void);
