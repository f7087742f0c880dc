#include "linux/reader/timer.h"

#include <pthread.h>

#if defined(__x86_64__)
#include <cpuid.h>

static bool cpu_timer_is_invariant(void)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && edx & 1 << 8;
}
#else
static bool cpu_timer_is_invariant(void)
{
    return tare_cpu_timer() != 0;
}
#endif

static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool is_cpu;
static struct tare_instant origin;

/* The tightest of a few tries, since any one may be interrupted. */
static struct tare_instant now(void)
{
    struct tare_instant best = {0, 0};
    int64_t least = INT64_MAX;
    for (int i = 0; i < 4; i++) {
        tare_fence();
        int64_t before = tare_cpu_timer(), ns = tare_clock_ns(CLOCK_MONOTONIC);
        tare_fence();
        int64_t width = tare_cpu_timer() - before;
        if (width < least) {
            least = width;
            best = (struct tare_instant){is_cpu ? before + width / 2 : ns, ns};
        }
    }
    return best;
}

static void start(void)
{
    is_cpu = cpu_timer_is_invariant();
    origin = now();
}

bool tare_timer_is_cpu(void)
{
    pthread_once(&once, start);
    return is_cpu;
}

struct tare_instant tare_timer_origin(void)
{
    pthread_once(&once, start);
    return origin;
}

#if defined(__aarch64__)
double tare_timer_scale(void)
{
    uint64_t hertz;
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
    return 1e9 / (double)(hertz << TARE_TIMER_FRACTION_BITS);
}
#else
double tare_timer_scale(void)
{
    /* Beyond a second the rate is good to 1e-7, and a suspend, which stops one clock, can only
     * harm. */
    enum { LEAST_NS = 50000, ENOUGH_NS = 1000000000 };
    static double scale;
    static int64_t measure_again;
    if (!tare_timer_is_cpu())
        return 1;

    double result;
    if (tare_cpu_timer() < __atomic_load_n(&measure_again, __ATOMIC_ACQUIRE)) {
        __atomic_load(&scale, &result, __ATOMIC_RELAXED);
        return result;
    }
    struct tare_instant later = now();
    while (later.ns - origin.ns < LEAST_NS)
        later = now();
    result = (double)(later.ns - origin.ns) / (double)(later.timer - origin.timer);
    __atomic_store(&scale, &result, __ATOMIC_RELAXED);
    int64_t again = later.ns - origin.ns > ENOUGH_NS ? INT64_MAX : 2 * later.timer - origin.timer;
    __atomic_store_n(&measure_again, again, __ATOMIC_RELEASE);
    return result;
}
#endif
