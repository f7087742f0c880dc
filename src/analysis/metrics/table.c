#include "analysis/metrics/table.h"

#include "base/ascii.h"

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

    /* Arm's branch-misses include the branches of paths that were themselves mispredicted. */
    {"branch-miss-rate", "branch", "%", "of branches", "100 * br_mis_pred_retired / branches", TARE_CPU_ARM_RETIRED_MISSES, 0},
    {"branch-miss-rate", "branch", "%", "of branches", "100 * branch-misses / branches", ANY, 0},
    {"branch-mpki", "branch", "", "per 1k instr", "1000 * br_mis_pred_retired / instructions", TARE_CPU_ARM_RETIRED_MISSES, TARE_METRIC_ON_REQUEST},
    {"branch-mpki", "branch", "", "per 1k instr", "1000 * branch-misses / instructions", ANY, TARE_METRIC_ON_REQUEST},

    /* From Zen 4, AMD lists neither event that the kernel has for L1 loads and L1 instruction misses. */
    {"l1d-miss-rate", "cache", "%", "of accesses", "100 * L1-dcache-load-misses / ls_dispatch.all", TARE_CPU_ZEN4, 0},
    {"l1d-miss-rate", "cache", "%", "of accesses", "100 * L1-dcache-load-misses / L1-dcache-loads", ANY, 0},
    {"l1i-mpki", "cache", "", "per 1k instr", "1000 * ic_fills_from_sys.all / instructions", TARE_CPU_ZEN6, 0},
    {"l1i-mpki", "cache", "", "per 1k instr", "1000 * ic_tag_hit_miss.instruction_cache_miss / instructions", TARE_CPU_ZEN4, 0},
    {"l1i-mpki", "cache", "", "per 1k instr", "1000 * L1-icache-load-misses / instructions", ANY, 0},
    {"llc-miss-rate", "cache", "%", "of LLC loads", "100 * LLC-load-misses / LLC-loads", ANY, 0},
    {"cache-miss-rate", "cache", "%", "of references", "100 * cache-misses / cache-references", ANY, 0},
    {"cache-mpki", "cache", "", "per 1k instr", "1000 * cache-misses / instructions", ANY, 0},

    /* Zen's dTLB-loads are only those that missed the first level. */
    {"dtlb-miss-rate", "tlb", "%", "of lookups", "100 * dTLB-load-misses / ls_dispatch.all", TARE_CPU_ZEN, 0},
    {"dtlb-miss-rate", "tlb", "%", "of lookups", "100 * dTLB-load-misses / dTLB-loads", ANY, 0},
    {"itlb-mpki", "tlb", "", "per 1k instr", "1000 * iTLB-load-misses / instructions", ANY, 0},

    {"frontend-stall-rate", "stalls", "%", "of cycles", "100 * de_op_queue_empty / cycles", TARE_CPU_ZEN2, 0},
    {"frontend-stall-rate", "stalls", "%", "of cycles", "100 * stalled-cycles-frontend / cycles", ANY, 0},
    {"backend-stall-rate", "stalls", "%", "of cycles", "100 * stalled-cycles-backend / cycles", ANY, TARE_METRIC_NOT_ZEN2},
    {"stall-rate", "stalls", "%", "of cycles", "100 * " INTEL_STALLS " / cycles", TARE_CPU_INTEL_CORE, 0},

    {"retiring", "topdown", "%", "retiring", "", ANY, 0},
    {"bad-speculation", "topdown", "%", "bad speculation", "", ANY, 0},
    {"frontend-bound", "topdown", "%", "frontend bound", "", ANY, 0},
    {"backend-bound", "topdown", "%", "backend bound", "", ANY, 0},
    {"sibling-active", "topdown", "%", "SMT sibling active", "100 * (1 - cpu_clk_unhalted.one_thread_active / cpu_clk_unhalted.ref_xclk)", TARE_CPU_SKYLAKE | TARE_CPU_SMT, TARE_METRIC_ONE_CPU},

    /* Nanojoules a nanosecond are watts, and bytes a nanosecond are GB/s. */
    {"package-power", "power", "W", "", "package-energy / wall-time", ANY, 0},
    {"package-power", "power", "W", "", "[power/energy-pkg/] / wall-time", TARE_CPU_NEVER, TARE_METRIC_ENERGY},
    {"memory-power", "power", "W", "", "memory-energy / wall-time", ANY, 0},
    {"memory-power", "power", "W", "", "[power/energy-ram/] / wall-time", TARE_CPU_NEVER, TARE_METRIC_ENERGY},
    {"read-bandwidth", "memory", "GB/s", "", "memory-reads / wall-time", ANY, 0},
    {"write-bandwidth", "memory", "GB/s", "", "memory-writes / wall-time", ANY, 0},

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

/* By number, because a CPU newer than the installed libpfm4 has no names. The first row that suits
 * the CPU is used. */
static const struct {
    char name[40], terms[40];
    unsigned needs;
} encodings[] = {
    {INTEL_L2_HIT, "event=0xd1,umask=0x02", ANY},
    {INTEL_L2_MISS, "event=0xd1,umask=0x10", ANY},
    {INTEL_L3_HIT, "event=0xd1,umask=0x04", ANY},
    {INTEL_L3_MISS, "event=0xd1,umask=0x20", ANY},
    {INTEL_STALLS, "event=0xa3,umask=0x04,cmask=4", ANY},
    {"cpu_clk_unhalted.ref_xclk", "event=0x3c,umask=0x01", ANY},
    {"cpu_clk_unhalted.one_thread_active", "event=0x3c,umask=0x02", ANY},
    {"idq_uops_not_delivered.core", "event=0x9c,umask=0x01", ANY},
    {"uops_issued.any", "event=0x0e,umask=0x01", ANY},
    {"int_misc.recovery_cycles", "event=0x0d,umask=0x01", ANY},
    {"uops_retired.retire_slots", "event=0xc2,umask=0x02", ANY},
    {"uops_retired.slots", "event=0xc2,umask=0x02", ANY},
    {"topdown.slots_p", "event=0xa4,umask=0x01", ANY},
    {"topdown.backend_bound_slots", "event=0xa4,umask=0x02", ANY},
    {"int_misc.uop_dropping", "event=0x0d,umask=0x10", TARE_CPU_ICE_LAKE},
    {"int_misc.uop_dropping", "event=0xad,umask=0x10", ANY},
    {"int_misc.clears_count", "event=0x0d,umask=0x01,cmask=1,edge=1", ANY},
    {"topdown_fe_bound.all", "event=0x71", ANY},
    {"topdown_bad_speculation.all", "event=0x73", ANY},
    {"topdown_be_bound.all", "event=0x74", ANY},
    {"topdown_retiring.all", "event=0x72", TARE_CPU_CRESTMONT},
    {"topdown_retiring.all", "event=0xc2", ANY},
    {ZEN_L2_HIT, "event=0x64,umask=0xf0", ANY},
    {ZEN_L2_MISS, "event=0x64,umask=0x08", ANY},
    {ZEN_L3_HIT, "event=0x43,umask=0x02", ANY},
    {ZEN_L3_MISS, "event=0x43,umask=0xdc", TARE_CPU_ZEN4},
    {ZEN_L3_MISS, "event=0x43,umask=0x5c", ANY},
    {"ls_dispatch.all", "event=0x29,umask=0x07", ANY},
    {"ic_tag_hit_miss.instruction_cache_miss", "event=0x18e,umask=0x18", ANY},
    {"ic_fills_from_sys.all", "event=0x29c,umask=0xdf", ANY},
    {"de_op_queue_empty", "event=0xa9", ANY},
    {"ex_ret_ops", "event=0xc1", ANY},
    {"de_src_op_disp.all", "event=0xaa,umask=0x07", ANY},
    {"de_no_dispatch_per_slot.frontend", "event=0x1a0,umask=0x01", ANY},
    {"de_no_dispatch_per_slot.backend", "event=0x1a0,umask=0x1e", ANY},
};

void tare_metric_event_spell(FILE *list, const char *name, size_t size, unsigned traits)
{
    size_t prefix = tare_starts_with(name, "p_core.") ? strlen("p_core.") : 0;
    for (size_t i = 0; i < TARE_COUNT_OF(encodings); i++)
        if (size >= prefix && !(encodings[i].needs & ~traits) &&
            tare_spells(name + prefix, size - prefix, encodings[i].name)) {
            fprintf(list, "%s/%s,name=%.*s/", prefix ? "cpu_core" : "cpu", encodings[i].terms,
                    (int)size, name);
            return;
        }
    if (tare_spells(name, size, "stall_frontend_flush"))
        fputs("r8162/name=stall_frontend_flush/", list);
    else
        fprintf(list, "%.*s", (int)size, name);
}
