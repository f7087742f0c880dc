/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "inline_models.h"

#include "ir.h"
#include "models.h"

#if defined(VGA_arm64)
enum { ALIGNMENT_BITS = 2 };
#else
enum { ALIGNMENT_BITS = 0 };
#endif

static UWord number_of(const struct line *line)
{
    return line ? line->entry.number : 0;
}

static IRExpr *what(UInt size, const struct line *line)
{
    return ir_word(number_of(line) << ACCESS_SIZE_BITS | size);
}

static IRExpr *recent_entry(const struct cache *cache, UWord line)
{
    return ir_load(ir_pointer(&cache->recent[line & cache->recent_mask]));
}

void emit_fetch(Addr address, UInt size, const struct line *line, Addr *checked)
{
    const struct cache *cache = &caches[ICACHE];
    if (!cache->lines)
        return;
    UWord first = address >> cache->line_bits, last = (address + size - 1) >> cache->line_bits;
    first += first == *checked;
    if (first > last)
        return;
    *checked = last;
    IRExpr *guard = first < last ? NULL
                                 : ir_test(Iop_CmpNE64, recent_entry(cache, last),
                                           ir_word(last << cache->line_bits));
    ir_call(guard, model_fetch, mkIRExprVec_2(ir_word(address), what(size, line)));
}

/* One comparison shows that the access starts in the recent line and also ends there. */
static IRExpr *is_not_recent(const struct cache *cache, IRExpr *address, UInt size)
{
    if (size > cache->line_size || cache->line_bits < 3)
        return NULL;
    IRExpr *offset = ir_op(Iop_And64, ir_shift(Iop_Shr64, address, cache->line_bits - 3),
                           ir_word(cache->recent_mask << 3));
    IRExpr *recent = ir_load(ir_op(Iop_Add64, offset, ir_pointer(cache->recent)));
    return ir_atom(Ity_I1,
                   IRExpr_Unop(Iop_Not1, ir_test(Iop_CmpLE64U, ir_op(Iop_Sub64, address, recent),
                                                 ir_word(cache->line_size - size))));
}

void emit_access(IRExpr *address, UInt size, bool writes, const struct line *line)
{
    if (caches[DCACHE].lines)
        ir_call(is_not_recent(&caches[DCACHE], address, size), writes ? model_write : model_read,
                mkIRExprVec_2(address, what(size, line)));
}

void emit_guarded_access(IRExpr *guard, IRExpr *address, UInt size, bool writes,
                         const struct line *line)
{
    if (costs_are_wide())
        ir_call(guard, writes ? model_guarded_write : model_guarded_read,
                mkIRExprVec_2(address, what(size, line)));
}

/* With no branch of its own, which the host would mispredict as often as the program's. */
void emit_conditional(Addr address, IRExpr *guard, bool inverted, struct line *line)
{
    if (!wants(COST(BRANCH_MISSES)))
        return;
    UChar *counters =
        predictor.counters + ((address >> ALIGNMENT_BITS) % (1 << ADDRESS_BITS) << HISTORY_BITS);
    IRExpr *taken = ir_widen(Iop_1Uto64, guard);
    if (inverted)
        taken = ir_op(Iop_Xor64, taken, ir_word(1));
    IRExpr *history = ir_load(ir_pointer(&predictor.history));
    IRExpr *step = ir_op(Iop_Add64, ir_widen(Iop_8Uto64, ir_byte_at(counters, history)), taken);
    ir_store(ir_op(Iop_Add64, history, ir_pointer(counters)), ir_byte_at(predictor.next, step));

    IRExpr *shifted = ir_op(Iop_And64, ir_op(Iop_Add64, ir_op(Iop_Add64, history, history), taken),
                            ir_word((1 << HISTORY_BITS) - 1));
    ir_store(ir_pointer(&predictor.history),
             ir_op(Iop_Or64, shifted, ir_op(Iop_And64, history, ir_word(COUNTERS))));

    IRExpr *missed = ir_widen(Iop_8Uto64, ir_byte_at(predictor.mispredicted, step));
    ir_increase(&live.costs.of[TARE_COST_BRANCH_MISSES], missed);
    if (line)
        ir_increase(&line->costs[TARE_COST_BRANCH_MISSES],
                    ir_op(Iop_And64, missed, ir_load(ir_pointer(&live.visible))));
}

void emit_indirect(Addr address, IRExpr *target, const struct line *line)
{
    if (!wants(COST(BRANCH_MISSES)))
        return;
    Addr *predicted = &predictor.targets[(address >> ALIGNMENT_BITS) % TARGETS];
    ir_call(ir_test(Iop_CmpNE64, ir_load(ir_pointer(predicted)), target), model_indirect_miss,
            mkIRExprVec_3(ir_pointer(predicted), target, ir_word(number_of(line))));
}
