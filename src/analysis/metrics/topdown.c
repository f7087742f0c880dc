/* Top-down level 1: what became of the pipeline's slots, by each vendor's own formulas. Only
 * general counters are used, which a thread can read in user space and a virtual machine can have.
 */
#include "analysis/metrics/table.h"

#include <string.h>

/* clang-format off */
#define SHARE(part, slots) "100 * " part " / " slots

#define SKYLAKE \
    SHARE("uops_retired.retire_slots", "(4 * cycles)"), \
    SHARE("(uops_issued.any - uops_retired.retire_slots + 4 * int_misc.recovery_cycles)", "(4 * cycles)"), \
    SHARE("idq_uops_not_delivered.core", "(4 * cycles)"), \
    "100 - " SHARE("(uops_issued.any + 4 * int_misc.recovery_cycles + idq_uops_not_delivered.core)", "(4 * cycles)")

/* Bad speculation is what the other three leave. */
#define COVE(p, frontend, backend) \
    SHARE(p "uops_retired.slots", p "topdown.slots_p"), \
    SHARE("(" p "topdown.slots_p - " p "uops_retired.slots - " frontend " - " backend ")", p "topdown.slots_p"), \
    SHARE(frontend, p "topdown.slots_p"), \
    SHARE(backend, p "topdown.slots_p")
#define UNDELIVERED(p) "(" p "idq_uops_not_delivered.core - " p "int_misc.uop_dropping)"
#define ICE_LAKE COVE("", UNDELIVERED(""), "(topdown.backend_bound_slots + 5 * int_misc.clears_count)")
#define GOLDEN_COVE(p) COVE(p, UNDELIVERED(p), p "topdown.backend_bound_slots")
#define LION_COVE(p) COVE(p, p "idq_uops_not_delivered.core", p "topdown.backend_bound_slots")

#define SLOTS(width) "(" #width " * cycles)"
#define MONT(width, wasted) \
    SHARE("topdown_retiring.all", SLOTS(width)), \
    SHARE(wasted, SLOTS(width)), \
    SHARE("topdown_fe_bound.all", SLOTS(width)), \
    SHARE("topdown_be_bound.all", SLOTS(width))
#define GRACEMONT MONT(5, "(5 * cycles - topdown_retiring.all - topdown_fe_bound.all - topdown_be_bound.all)")
#define CRESTMONT MONT(6, "topdown_bad_speculation.all")

#define ZEN(width) \
    SHARE("ex_ret_ops", SLOTS(width)), \
    SHARE("(de_src_op_disp.all - ex_ret_ops)", SLOTS(width)), \
    SHARE("de_no_dispatch_per_slot.frontend", SLOTS(width)), \
    SHARE("de_no_dispatch_per_slot.backend", SLOTS(width))

/* The cycles of a flush read as stalls, and are moved to bad speculation. An early N2 counts one
 * stalled slot too many in each cycle, which `excess` takes off. */
#define ISSUED(width, excess) "(1 - (stall_slot" excess ") / " SLOTS(width) ")"
#define NEOVERSE(width, excess, flush, frontend_flush, backend_flush) \
    "100 * op_retired / op_spec * " ISSUED(width, excess), \
    "100 * ((op_spec - op_retired) / op_spec * " ISSUED(width, excess) " + " flush " / cycles)", \
    "100 * ((stall_slot_frontend" excess ") / " SLOTS(width) " - " frontend_flush " / cycles)", \
    "100 * (stall_slot_backend / " SLOTS(width) backend_flush ")"
#define NEOVERSE_2(width, excess) NEOVERSE(width, excess, "4 * br_mis_pred", "br_mis_pred", " - 3 * br_mis_pred / cycles")
#define NEOVERSE_3(width) NEOVERSE(width, "", "stall_frontend_flush", "stall_frontend_flush", "")

static const char keys[][16] = {"retiring", "bad-speculation", "frontend-bound", "backend-bound"};

/* The first row that suits the CPU is used. */
static const struct {
    unsigned needs;
    const char *formulas[TARE_COUNT_OF(keys)];
} pipelines[] = {
    {TARE_CPU_SKYLAKE, {SKYLAKE}},
    {TARE_CPU_ICE_LAKE, {ICE_LAKE}},
    {TARE_CPU_GOLDEN_COVE | TARE_CPU_HYBRID, {GOLDEN_COVE("p_core.")}},
    {TARE_CPU_GOLDEN_COVE, {GOLDEN_COVE("")}},
    {TARE_CPU_LION_COVE, {LION_COVE("p_core.")}},
    {TARE_CPU_GRACEMONT, {GRACEMONT}},
    {TARE_CPU_CRESTMONT, {CRESTMONT}},
    {TARE_CPU_ZEN5, {ZEN(8)}},
    {TARE_CPU_ZEN4, {ZEN(6)}},
    {TARE_CPU_NEOVERSE_V1, {NEOVERSE(8, "", "4 * br_mis_pred", "4 * br_mis_pred", "")}},
    {TARE_CPU_NEOVERSE_N2_EARLY, {NEOVERSE_2(5, " - cycles")}},
    {TARE_CPU_NEOVERSE_N2, {NEOVERSE_2(5, "")}},
    {TARE_CPU_NEOVERSE_V2, {NEOVERSE_2(8, "")}},
    {TARE_CPU_NEOVERSE_N3, {NEOVERSE_3(5)}},
    {TARE_CPU_NEOVERSE_V3, {NEOVERSE_3(10)}},
};
/* clang-format on */

const char *tare_topdown_formula(const char *key, unsigned traits)
{
    for (size_t row = 0; row < TARE_COUNT_OF(pipelines); row++)
        for (size_t i = 0; i < TARE_COUNT_OF(keys); i++)
            if (!(pipelines[row].needs & ~traits) && !strcmp(key, keys[i]))
                return pipelines[row].formulas[i];
    return NULL;
}
