/* Wall time: the CPU's timer where it is invariant, otherwise the monotonic clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#if defined(__x86_64__)
/* Waits for earlier instructions, which neither rdtsc nor rdpmc does. */
static inline void tare_fence(void)
{
    __asm__ volatile("lfence" ::: "memory");
}

static inline int64_t tare_cpu_timer(void)
{
    return (int64_t)__builtin_ia32_rdtsc();
}
#elif defined(__aarch64__)
static inline void tare_fence(void)
{
    __asm__ volatile("isb" ::: "memory");
}

/* A tick may be 40 ns. Counting in fractions of one lets the probe's mean cost be taken off. */
enum { TARE_TIMER_FRACTION_BITS = 6 };

static inline int64_t tare_cpu_timer(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return (int64_t)(ticks << TARE_TIMER_FRACTION_BITS);
}
#else
static inline void tare_fence(void)
{
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

static inline int64_t tare_cpu_timer(void)
{
    return 0;
}
#endif

static inline int64_t tare_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* One instant on the timer and on the monotonic clock. */
struct tare_instant {
    int64_t timer, ns;
};

/* Whether the CPU's timer is used. The first call also fixes the origin. */
bool tare_timer_is_cpu(void);
struct tare_instant tare_timer_origin(void);

/* The ns in one unit of the timer. On x86-64 it is measured since the origin, so it needs no wait
 * at start-up and grows more exact as the program runs. */
double tare_timer_scale(void);
