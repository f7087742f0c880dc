#include "linux/events/cpu.h"

#include "linux/events/names.h"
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

/* Atom and older cores give the big cores' event numbers other meanings. */
static unsigned intel_traits(unsigned model)
{
    static const struct {
        unsigned traits;
        unsigned char models[14];
    } cores[] = {
        {TARE_CPU_INTEL_CORE, {0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56}},
        {TARE_CPU_INTEL_CORE | TARE_CPU_SKYLAKE, {0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6}},
        {TARE_CPU_INTEL_CORE | TARE_CPU_ICE_LAKE, {0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7}},
        {TARE_CPU_INTEL_CORE | TARE_CPU_GOLDEN_COVE,
         {0x8f, 0xcf, 0xad, 0xae, 0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0xb5}},
        {TARE_CPU_LION_COVE, {0xbd, 0xc5, 0xc6, 0xcc, 0xd5, 0xe5}},
        {TARE_CPU_GRACEMONT, {0xbe}},
        {TARE_CPU_CRESTMONT, {0xaf, 0xb6}},
    };
    for (size_t i = 0; model && i < TARE_COUNT_OF(cores); i++)
        if (memchr(cores[i].models, (int)model, sizeof cores[i].models))
            return cores[i].traits;
    return 0;
}

static unsigned zen_traits(unsigned family, unsigned model)
{
    bool zen4 = family > 0x19 || (family == 0x19 && (model >> 4 == 1 || model >= 0x60));
    bool zen6 = family == 0x1a && (model >> 4 == 3 || model >> 4 == 5 || model >= 0x80);
    return TARE_CPU_ZEN | (family > 0x17 || model >= 0x30 ? TARE_CPU_ZEN2 : 0) |
           (family >= 0x19 ? TARE_CPU_ZEN3 : 0) | (zen4 ? TARE_CPU_ZEN4 : 0) |
           (family >= 0x1a ? TARE_CPU_ZEN5 : 0) | (zen6 ? TARE_CPU_ZEN6 : 0);
}

static unsigned x86_traits(void)
{
    struct tare_cpuid maker = tare_cpuid(0);
    unsigned id = tare_cpuid(1).eax;
    unsigned family = (id >> 8 & 15) + (id >> 20 & 255), model = (id >> 4 & 15) | (id >> 12 & 0xf0);
    int64_t smt = 0;
    tare_sysfs_integer(&smt, "/sys/devices/system/cpu/smt/active");
    if (!memcmp(&maker.ebx, "Genu", 4) && family == 6)
        return intel_traits(model) | (smt ? TARE_CPU_SMT : 0);
    bool zen = !memcmp(&maker.ebx, "Auth", 4) && family >= 0x17 && family <= 0x1a;
    return zen ? zen_traits(family, model) : 0;
}

static unsigned hybrid_x86_traits(struct tare_core_types *cores)
{
    if (strcmp(cores->items[0].name, "cpu_core") != 0)
        return 0;
    unsigned traits = x86_traits();
    return cores->count == 1 ? traits : (traits & ~(unsigned)TARE_CPU_INTEL_CORE) | TARE_CPU_HYBRID;
}

static unsigned neoverse_traits(void)
{
    int64_t id = 0;
    tare_sysfs_integer(&id, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
    switch (id >> 24 == 'A' ? id >> 4 & 0xfff : 0) {
    case 0xd40:
        return TARE_CPU_NEOVERSE_V1;
    case 0xd49:
        return (id & 0xf0000f) < 3 ? TARE_CPU_NEOVERSE_N2_EARLY : TARE_CPU_NEOVERSE_N2;
    case 0xd4f:
        return TARE_CPU_NEOVERSE_V2;
    case 0xd8e:
        return TARE_CPU_NEOVERSE_N3;
    case 0xd84:
        return TARE_CPU_NEOVERSE_V3;
    default:
        return 0;
    }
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
    struct tare_core_types cores = {0};
    if (tare_core_types_find(&cores))
        cpu.traits |= hybrid_x86_traits(&cores);
    struct tare_listing *pmus = tare_sysfs_directory(TARE_PMU_DIRECTORY);
    for (const char *pmu; (pmu = tare_sysfs_next(pmus));)
        cpu.traits |= (strcmp(pmu, "cpu") == 0 ? x86_traits() : 0) |
                      (!cores.count && arm_lists(pmu, "stall_slot") ? neoverse_traits() : 0) |
                      (arm_lists(pmu, "br_mis_pred_retired") ? TARE_CPU_ARM_RETIRED_MISSES : 0) |
                      (arm_lists(pmu, "l2d_cache_refill") ? TARE_CPU_ARM_L2 : 0) |
                      (arm_lists(pmu, "ll_cache_miss_rd") ? TARE_CPU_ARM_LAST_LEVEL : 0);
    return cpu;
}

int tare_metrics_parse(struct tare_metrics **metrics, const char *text)
{
    return tare_metrics_choose(metrics, text, this_cpu);
}
