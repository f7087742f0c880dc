#include "analysis/metrics/table.h"

#include <string.h>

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
