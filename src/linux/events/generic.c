/* Names that mean the same on every CPU: generic, cache, software and raw events, and tare's own.
 */
#include "base/ascii.h"
#include "linux/events/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TOOL = PERF_TYPE_MAX };

/* Arrays, not pointers: the table then needs no relocation at start-up. Hardware events come
 * first, in the kernel's order. */
static const struct generic {
    char name[24], alias[24];
    uint32_t type, config;
    char arm_alias[20];
    char description[60];
} generics[] = {
#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name, ""
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "cpu_cycles", "Core clock cycles"},
    {"instructions", "", HARDWARE(INSTRUCTIONS), "inst_retired", "Instructions retired"},
    {"cache-references", "", HARDWARE(CACHE_REFERENCES), "l1d_cache",
     "Cache accesses; which cache depends on the CPU"},
    {"cache-misses", "", HARDWARE(CACHE_MISSES), "l1d_cache_refill",
     "Cache misses; which cache depends on the CPU"},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "br_retired",
     "Branches retired"},
    {"branch-misses", "", HARDWARE(BRANCH_MISSES), "br_mis_pred", "Branches mispredicted"},
    {"bus-cycles", "", HARDWARE(BUS_CYCLES), "bus_cycles", "Bus clock cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "stall_frontend", "Cycles with no instruction to issue"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "stall_backend", "Cycles in which execution could take no more"},
    {"ref-cycles", "", HARDWARE(REF_CPU_CYCLES), "", "Cycles at the nominal frequency"},
    {"task-clock", "", SOFTWARE(TASK_CLOCK), "Time on a CPU"},
    {"cpu-clock", "", SOFTWARE(CPU_CLOCK), "Time on a CPU, by that CPU's timer"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults"},
    {"minor-faults", "", SOFTWARE(PAGE_FAULTS_MIN), "Page faults served from memory"},
    {"major-faults", "", SOFTWARE(PAGE_FAULTS_MAJ), "Page faults that waited for storage"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Times that a task left its CPU"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "Moves to another CPU"},
    {"cgroup-switches", "", SOFTWARE(CGROUP_SWITCHES), "Switches to a task of another cgroup"},
    {"alignment-faults", "", SOFTWARE(ALIGNMENT_FAULTS),
     "Unaligned accesses that the kernel fixed"},
    {"emulation-faults", "", SOFTWARE(EMULATION_FAULTS), "Instructions that the kernel emulated"},
    {"wall-time", "duration_time", TOOL, TARE_EVENT_WALL_TIME, "", "Elapsed time"},
    {"user-time", "user_time", TOOL, TARE_EVENT_USER_TIME, "", "CPU time in user mode"},
    {"system-time", "system_time", TOOL, TARE_EVENT_SYSTEM_TIME, "", "CPU time in the kernel"},
    {"peak-rss", "", TOOL, TARE_EVENT_PEAK_RSS, "", "A command's largest resident memory"},
};

/* Rows are in the kernel's order. Each row's first spelling is canonical. */
typedef char spellings[5][20];
static const spellings caches[] = {
    {"L1-dcache", "l1-d", "l1d", "L1-data"},
    {"L1-icache", "l1-i", "l1i", "L1-instruction"},
    {"LLC"},
    {"dTLB", "d-tlb", "Data-TLB"},
    {"iTLB", "i-tlb", "Instruction-TLB"},
    {"branch", "bpu", "btb", "bpc"},
    {"node"},
};
static const spellings operations[] = {
    {"load", "loads", "read"},
    {"store", "stores", "write"},
    {"prefetch", "prefetches", "speculative-read", "speculative-load"},
};
static const spellings results[] = {{"refs", "reference", "ops", "access"}, {"misses", "miss"}};
static const char cache_titles[][28] = {
    "Level 1 data cache", "Level 1 instruction cache", "Last-level cache", "Data TLB",
    "Instruction TLB",    "Branch predictor",          "Local memory"};

/* What Arm's driver takes for a cache's loads, and for those that miss. */
static const char arm_loads[][2][20] = {
    {"l1d_cache", "l1d_cache_refill"},   {"l1i_cache", "l1i_cache_refill"},
    {"ll_cache_rd", "ll_cache_miss_rd"}, {"l1d_tlb", "l1d_tlb_refill"},
    {"l1i_tlb", "l1i_tlb_refill"},       {"br_pred", "br_mis_pred"}};

static const char *alias_on(const char *pmu, uint32_t type, uint64_t config)
{
    bool arm = tare_starts_with(pmu, "armv");
    if (type == PERF_TYPE_HW_CACHE)
        return arm && (config & 0xffff) < TARE_COUNT_OF(arm_loads)
                   ? arm_loads[config & 0xff][config >> 16 & 1]
                   : "";
    return arm                               ? generics[config].arm_alias
           : tare_starts_with(pmu, "apple_") ? generics[config].name
                                             : "";
}

/* The event as one core type of a hybrid CPU takes it. */
static struct perf_event_attr on_core_type(const struct tare_core_type *core, uint32_t type,
                                           uint64_t config)
{
    struct perf_event_attr attr = {.type = core->type};
    if (type == PERF_TYPE_RAW) {
        attr.config = config;
        return attr;
    }
    /* Arm's and Apple's drivers take a PMU's type in a generic event only since Linux 6.6. */
    const char *alias = alias_on(core->name, type, config);
    if (*alias && tare_alias_encode(&attr, core->name, alias) == 0)
        return attr;
    return (struct perf_event_attr){.type = type,
                                    .config = config | (uint64_t)core->type << PERF_PMU_TYPE_SHIFT};
}

static void set_hardware(struct tare_event *event, uint32_t type, uint64_t config,
                         struct tare_core_types *cores)
{
    event->source = TARE_SOURCE_HARDWARE;
    event->needs_counter = true;
    event->attrs[0] = (struct perf_event_attr){.type = type, .config = config};
    for (int i = 0; i < tare_core_types_find(cores); i++) {
        event->attrs[i] = on_core_type(&cores->items[i], type, config);
        event->core_types = i + 1;
    }
}

void tare_generic_confine(struct tare_event *event, struct tare_core_types *cores)
{
    struct perf_event_attr own = event->attrs[0];
    bool counted = !tare_core_types_find(cores);
    for (int i = 0; i < tare_core_types_find(cores); i++) {
        struct perf_event_attr *attr = &event->attrs[i];
        event->core_types = i + 1;
        *attr = own;
        counted |= cores->items[i].type == own.type;
        if (cores->items[i].type == own.type)
            continue;
        *attr = on_core_type(&cores->items[i], PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
        attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = 1;
    }
    if (!counted)
        tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT,
                            "no CPU of its core type is online");
}

static void set_generic(struct tare_event *event, const struct generic *generic,
                        struct tare_core_types *cores)
{
    snprintf(event->canonical, sizeof event->canonical, "%.23s", generic->name);
    event->source = TARE_SOURCE_SOFTWARE;
    if (generic->type == PERF_TYPE_HARDWARE) {
        set_hardware(event, generic->type, generic->config, cores);
    } else if (generic->type == PERF_TYPE_SOFTWARE) {
        event->attrs[0] =
            (struct perf_event_attr){.type = generic->type, .config = generic->config};
    } else {
        event->kind = (enum tare_event_kind)generic->config;
        event->unit = event->kind == TARE_EVENT_PEAK_RSS ? TARE_UNIT_BYTES : TARE_UNIT_NS;
        if (event->kind == TARE_EVENT_WALL_TIME)
            event->source = TARE_SOURCE_CLOCK;
    }
}

/* Steps over the word at *at and its dash. Gives the word's row, or -1. */
static int take_word(const char **at, const spellings *rows, int count)
{
    for (int row = 0; row < count; row++)
        for (size_t i = 0; i < TARE_COUNT_OF(rows[row]) && rows[row][i][0]; i++) {
            size_t length = strlen(rows[row][i]);
            const char *word = *at;
            if (!tare_spells(word, length, rows[row][i]))
                continue;
            if (!word[length] || (word[length] == '-' && word[length + 1])) {
                *at += length + (word[length] == '-');
                return row;
            }
        }
    return -1;
}

static void name_cache_event(char *name, size_t size, int cache, int operation, bool misses)
{
    snprintf(name, size, "%.19s-%.19s%s", caches[cache][0], operations[operation][!misses],
             misses ? "-misses" : "");
}

static int resolve_cache(struct tare_event *event, const char *name, struct tare_core_types *cores)
{
    int cache = take_word(&name, caches, TARE_COUNT_OF(caches));
    if (cache < 0 || !*name)
        return TARE_NOT_MINE;
    int operation = take_word(&name, operations, TARE_COUNT_OF(operations));
    bool misses = take_word(&name, results, TARE_COUNT_OF(results)) == 1;
    if (*name)
        return TARE_NOT_MINE;
    if (operation < 0)
        operation = PERF_COUNT_HW_CACHE_OP_READ;
    name_cache_event(event->canonical, sizeof event->canonical, cache, operation, misses);
    set_hardware(event, PERF_TYPE_HW_CACHE, (uint64_t)(cache | operation << 8 | misses << 16),
                 cores);
    return 0;
}

static int resolve_raw(struct tare_event *event, const char *name, struct tare_core_types *cores)
{
    if (*name++ != 'r')
        return TARE_NOT_MINE;
    if (!strncmp(name, "0x", 2))
        name += 2;
    size_t digits = strspn(name, "0123456789abcdefABCDEF");
    if (digits < 1 || digits > 16 || name[digits])
        return TARE_NOT_MINE;
    unsigned long long config = strtoull(name, NULL, 16);
    snprintf(event->canonical, sizeof event->canonical, "r%llx", config);
    set_hardware(event, PERF_TYPE_RAW, config, cores);
    return 0;
}

int tare_generic_resolve(struct tare_event *event, const char *name, struct tare_core_types *cores)
{
    size_t length = strlen(name);
    for (size_t i = 0; length && i < TARE_COUNT_OF(generics); i++)
        if (tare_spells(name, length, generics[i].name) ||
            tare_spells(name, length, generics[i].alias)) {
            set_generic(event, &generics[i], cores);
            return 0;
        }
    return resolve_cache(event, name, cores) == 0 ? 0 : resolve_raw(event, name, cores);
}

static bool cache_has(int cache, int operation)
{
    if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
        return operation == PERF_COUNT_HW_CACHE_OP_READ;
    return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

void tare_generic_names(tare_name_visitor *visit, void *context)
{
    for (size_t i = 0; i < TARE_COUNT_OF(generics); i++) {
        uint32_t type = generics[i].type;
        const char *family = type == PERF_TYPE_HARDWARE ? "hardware" : "software";
        visit(context, type == TOOL ? "tool" : family, generics[i].name, generics[i].description);
    }
    for (int cache = 0; cache < (int)TARE_COUNT_OF(caches); cache++)
        for (int kind = 0; kind < 2 * (int)TARE_COUNT_OF(operations); kind++) {
            char name[64], description[80];
            int operation = kind / 2, misses = kind % 2;
            if (!cache_has(cache, operation))
                continue;
            name_cache_event(name, sizeof name, cache, operation, misses);
            snprintf(description, sizeof description, "%.27s %.19s%s", cache_titles[cache],
                     operations[operation][1], misses ? " that missed" : "");
            visit(context, "cache", name, description);
        }
}
