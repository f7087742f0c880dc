#include "analysis/metrics/table.h"

#include <glob.h>
#include <string.h>
#include <time.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#define HIT_RATIO(hits, misses) hits " / (" hits " + " misses ")"
#define PER_INSTRUCTION(misses) misses " / instructions"

#define INTEL_L2_HIT "mem_load_retired.l2_hit"
#define INTEL_L2_MISS "mem_load_retired.l2_miss"
#define INTEL_L3_HIT "mem_load_retired.l3_hit"
#define INTEL_L3_MISS "mem_load_retired.l3_miss"
#define INTEL_STALLS "cycle_activity.stalls_total"
#define ZEN_L2_HIT "l2_cache_req_stat.dc_hit_in_l2"
#define ZEN_L2_MISS "l2_cache_req_stat.ls_rd_blk_c"
#define ZEN_L3_HIT "ls_dmnd_fills_from_sys.local_ccx"
#define ZEN_L3_MISS "ls_dmnd_fills_from_sys.beyond_ccx"

#define ANY TARE_CPU_ANY

/* clang-format off */
const struct tare_metric_row tare_metric_rows[] = {
    {"ipc", "core pcm", "", "per cycle", "instructions / cycles", ANY, 0},
    {"ghz", "core", "GHz", "", "cycles / task-clock", ANY, TARE_METRIC_WHOLE_TIME},
    {"ghz", "core", "GHz", "", "cycles / cpu-clock", ANY, TARE_METRIC_WHOLE_TIME},
    {"cpus-used", "core", "CPUs", "", "task-clock / wall-time", ANY, TARE_METRIC_NOT_THREAD | TARE_METRIC_PER_TASK},
    {"cpus-used", "core", "CPUs", "", "cpu-time / wall-time", ANY, TARE_METRIC_NOT_THREAD | TARE_METRIC_PER_TASK},
    {"cpus-used", "core", "CPUs", "", "(user-time + system-time) / wall-time", ANY, TARE_METRIC_NOT_THREAD | TARE_METRIC_PER_TASK | TARE_METRIC_BESIDE_LAST},

    {"branch-miss-rate", "branch", "%", "of branches", "100 * branch-misses / branches", ANY, 0},
    {"branch-mpki", "branch", "", "per 1k instr", "1000 * branch-misses / instructions", ANY, TARE_METRIC_ON_REQUEST},

    {"l1d-miss-rate", "cache", "%", "of loads", "100 * L1-dcache-load-misses / L1-dcache-loads", ANY, 0},
    {"l1i-mpki", "cache", "", "per 1k instr", "1000 * L1-icache-load-misses / instructions", ANY, 0},
    {"llc-miss-rate", "cache", "%", "of LLC loads", "100 * LLC-load-misses / LLC-loads", ANY, 0},
    {"cache-miss-rate", "cache", "%", "of references", "100 * cache-misses / cache-references", ANY, 0},
    {"cache-mpki", "cache", "", "per 1k instr", "1000 * cache-misses / instructions", ANY, 0},

    {"dtlb-miss-rate", "tlb", "%", "of lookups", "100 * dTLB-load-misses / dTLB-loads", ANY, 0},
    {"itlb-mpki", "tlb", "", "per 1k instr", "1000 * iTLB-load-misses / instructions", ANY, 0},

    {"frontend-stall-rate", "stalls", "%", "of cycles", "100 * stalled-cycles-frontend / cycles", ANY, 0},
    {"backend-stall-rate", "stalls", "%", "of cycles", "100 * stalled-cycles-backend / cycles", ANY, 0},
    {"stall-rate", "stalls", "%", "of cycles", "100 * " INTEL_STALLS " / cycles", TARE_CPU_INTEL_CORE, 0},

    /* On a CPU, task-clock runs all the time, and adds up over CPUs as PCM's TSC ticks do. */
    {"exec", "pcm", "", "EXEC", "instructions / (task-clock * TSC)", TARE_CPU_TSC, TARE_METRIC_PER_CPU},
    {"exec", "pcm", "", "EXEC", "instructions / (wall-time * TSC)", TARE_CPU_TSC, TARE_METRIC_PER_TASK},
    {"exec", "pcm", "", "EXEC", "instructions / [msr/tsc/]", TARE_CPU_NEVER, 0},
    {"freq", "pcm", "", "FREQ", "cycles / (task-clock * TSC)", TARE_CPU_TSC, TARE_METRIC_PER_CPU},
    {"freq", "pcm", "", "FREQ", "cycles / (wall-time * TSC)", TARE_CPU_TSC, TARE_METRIC_PER_TASK},
    {"freq", "pcm", "", "FREQ", "cycles / [msr/tsc/]", TARE_CPU_NEVER, 0},
    {"afreq", "pcm", "", "AFREQ", "cycles / ref-cycles", ANY, 0},

    {"l2-hit-ratio", "pcm", "", "L2 hit ratio", HIT_RATIO(INTEL_L2_HIT, INTEL_L2_MISS), TARE_CPU_INTEL_CORE, 0},
    {"l2-hit-ratio", "pcm", "", "L2 hit ratio", HIT_RATIO(ZEN_L2_HIT, ZEN_L2_MISS), TARE_CPU_ZEN, 0},
    {"l2-hit-ratio", "pcm", "", "L2 hit ratio", "(l2d_cache - l2d_cache_refill) / l2d_cache", TARE_CPU_ARM_L2, 0},
    {"l2-mpi", "pcm", "", "per instr", PER_INSTRUCTION(INTEL_L2_MISS), TARE_CPU_INTEL_CORE, 0},
    {"l2-mpi", "pcm", "", "per instr", PER_INSTRUCTION(ZEN_L2_MISS), TARE_CPU_ZEN, 0},
    {"l2-mpi", "pcm", "", "per instr", PER_INSTRUCTION("l2d_cache_refill"), TARE_CPU_ARM_L2, 0},

    {"l3-hit-ratio", "pcm", "", "L3 hit ratio", HIT_RATIO(INTEL_L3_HIT, INTEL_L3_MISS), TARE_CPU_INTEL_CORE, 0},
    {"l3-hit-ratio", "pcm", "", "L3 hit ratio", HIT_RATIO(ZEN_L3_HIT, ZEN_L3_MISS), TARE_CPU_ZEN3, 0},
    {"l3-hit-ratio", "pcm", "", "L3 hit ratio", "(ll_cache_rd - ll_cache_miss_rd) / ll_cache_rd", TARE_CPU_ARM_LAST_LEVEL, 0},
    {"l3-hit-ratio", "pcm", "", "L3 hit ratio", "(LLC-loads - LLC-load-misses) / LLC-loads", ANY, TARE_METRIC_ON_REQUEST},
    {"l3-mpi", "pcm", "", "per instr", PER_INSTRUCTION(INTEL_L3_MISS), TARE_CPU_INTEL_CORE, 0},
    {"l3-mpi", "pcm", "", "per instr", PER_INSTRUCTION(ZEN_L3_MISS), TARE_CPU_ZEN3, 0},
    {"l3-mpi", "pcm", "", "per instr", PER_INSTRUCTION("ll_cache_miss_rd"), TARE_CPU_ARM_LAST_LEVEL, 0},
    {"l3-mpi", "pcm", "", "per instr", PER_INSTRUCTION("LLC-load-misses"), ANY, TARE_METRIC_ON_REQUEST},
};
/* clang-format on */

/* By number, because a CPU newer than the installed libpfm4 has no names. */
#define ENCODED(name, terms)                 \
    {                                        \
        name, "cpu/" terms ",name=" name "/" \
    }

const char *tare_metric_event_spelling(const char *name, size_t size)
{
    static const struct {
        const char *name, *spelling;
    } events[] = {
        ENCODED(INTEL_L2_HIT, "event=0xd1,umask=0x02"),
        ENCODED(INTEL_L2_MISS, "event=0xd1,umask=0x10"),
        ENCODED(INTEL_L3_HIT, "event=0xd1,umask=0x04"),
        ENCODED(INTEL_L3_MISS, "event=0xd1,umask=0x20"),
        ENCODED(INTEL_STALLS, "event=0xa3,umask=0x04,cmask=4"),
        ENCODED(ZEN_L2_HIT, "event=0x64,umask=0xf0"),
        ENCODED(ZEN_L2_MISS, "event=0x64,umask=0x08"),
        ENCODED(ZEN_L3_HIT, "event=0x43,umask=0x02"),
        ENCODED(ZEN_L3_MISS, "event=0x43,umask=0x5c"),
    };
    for (size_t i = 0; i < TARE_COUNT_OF(events); i++)
        if (strncmp(events[i].name, name, size) == 0 && !events[i].name[size])
            return events[i].spelling;
    return NULL;
}

static bool kernel_offers(const char *pattern)
{
    glob_t found;
    bool exists = glob(pattern, GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return exists;
}

#define PMUS "/sys/bus/event_source/devices/"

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

static unsigned vendor_traits(void)
{
    /* Atom and older cores give these event numbers other meanings. */
    static const unsigned char core_models[] = {
        0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56, 0x4e, 0x5e, 0x55, 0x8e, 0x9e,
        0xa5, 0xa6, 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7, 0x97, 0x8f, 0xcf, 0xad, 0xae};
    unsigned a = 0, b = 0, c = 0, d = 0, vendor = 0;
    __get_cpuid(0, &a, &vendor, &c, &d);
    __get_cpuid(1, &a, &b, &c, &d);
    unsigned family = (a >> 8 & 15) + (a >> 20 & 255), model = (a >> 4 & 15) | (a >> 12 & 0xf0);
    if (vendor == signature_INTEL_ebx && family == 6)
        return memchr(core_models, (int)model, sizeof core_models) ? TARE_CPU_INTEL_CORE : 0;
    if (vendor == signature_AMD_ebx && family >= 0x17)
        return TARE_CPU_ZEN | (family >= 0x19 ? TARE_CPU_ZEN3 : 0);
    return 0;
}

struct tare_cpu tare_this_cpu(void)
{
    return (struct tare_cpu){TARE_CPU_TSC | (kernel_offers(PMUS "cpu") ? vendor_traits() : 0),
                             measure_tsc_ghz};
}
#else
/* An Arm PMU opens any event number and counts nothing, but lists only those that it has. */
struct tare_cpu tare_this_cpu(void)
{
    struct tare_cpu cpu = {0};
    if (kernel_offers(PMUS "arm*/events/l2d_cache_refill"))
        cpu.traits |= TARE_CPU_ARM_L2;
    if (kernel_offers(PMUS "arm*/events/ll_cache_miss_rd"))
        cpu.traits |= TARE_CPU_ARM_LAST_LEVEL;
    return cpu;
}
#endif
