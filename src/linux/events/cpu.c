#include "linux/events/cpu.h"

#include "linux/events/sysfs.h"
#include "linux/kernel.h"

#include <string.h>
#include <time.h>

#ifdef __x86_64__
struct instant {
    uint64_t ticks;
    int64_t ns;
};

/* The tightest of a few tries, in case one is interrupted. */
static struct instant read_both_clocks(void)
{
    struct instant best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < 8; i++) {
        struct timespec now;
        uint64_t before = __builtin_ia32_rdtsc();
        clock_gettime(CLOCK_MONOTONIC_RAW, &now);
        uint64_t gap = __builtin_ia32_rdtsc() - before;
        if (gap < tightest) {
            tightest = gap;
            best = (struct instant){before + gap / 2, now.tv_sec * 1000000000 + now.tv_nsec};
        }
    }
    return best;
}

static double measure_tsc_ghz(void)
{
    struct instant start = read_both_clocks(), end = start;
    while (end.ns - start.ns < 500000)
        end = read_both_clocks();
    return (double)(end.ticks - start.ticks) / (double)(end.ns - start.ns);
}
#endif

static unsigned x86_traits(void)
{
    /* Atom and older cores give these event numbers other meanings. */
    static const unsigned char core_models[] = {
        0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56, 0x4e, 0x5e, 0x55, 0x8e, 0x9e,
        0xa5, 0xa6, 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7, 0x97, 0x8f, 0xcf, 0xad, 0xae};
    struct tare_cpuid maker = tare_cpuid(0);
    unsigned id = tare_cpuid(1).eax;
    unsigned family = (id >> 8 & 15) + (id >> 20 & 255), model = (id >> 4 & 15) | (id >> 12 & 0xf0);
    if (!memcmp(&maker.ebx, "Genu", 4) && family == 6)
        return memchr(core_models, (int)model, sizeof core_models) ? TARE_CPU_INTEL_CORE : 0;
    if (!memcmp(&maker.ebx, "Auth", 4) && family >= 0x17)
        return TARE_CPU_ZEN | (family >= 0x19 ? TARE_CPU_ZEN3 : 0);
    return 0;
}

/* An Arm PMU opens any event number and counts nothing, but lists only those that it has. */
static bool arm_lists(const char *pmu, const char *event)
{
    char text[8];
    return !strncmp(pmu, "arm", 3) &&
           !tare_sysfs_text(text, sizeof text, TARE_PMU_DIRECTORY "/%s/events/%s", pmu, event);
}

static struct tare_cpu this_cpu(void)
{
    struct tare_cpu cpu = {0};
#ifdef __x86_64__
    cpu = (struct tare_cpu){TARE_CPU_TSC, measure_tsc_ghz};
#endif
    struct tare_listing *pmus = tare_sysfs_directory(TARE_PMU_DIRECTORY);
    for (const char *pmu; (pmu = tare_sysfs_next(pmus));)
        cpu.traits |= (strcmp(pmu, "cpu") == 0 ? x86_traits() : 0) |
                      (arm_lists(pmu, "l2d_cache_refill") ? TARE_CPU_ARM_L2 : 0) |
                      (arm_lists(pmu, "ll_cache_miss_rd") ? TARE_CPU_ARM_LAST_LEVEL : 0);
    return cpu;
}

int tare_metrics_parse(struct tare_metrics **metrics, const char *text)
{
    return tare_metrics_choose(metrics, text, this_cpu);
}
