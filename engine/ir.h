/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Short ways to add flat IR to the block that is being instrumented. Values are atoms of 64 bits.
 */
#pragma once

#include "core.h"

extern IRSB *ir_block;

/* Starts a copy of `in`, with no statements. */
void ir_start(const IRSB *in);
/* The address of one of the engine's variables, to load from or store to. */
IRExpr *ir_place(const void *pointer);

static inline void ir_add(IRStmt *statement)
{
    addStmtToIRSB(ir_block, statement);
}

static inline IRExpr *ir_atom(IRType type, IRExpr *value)
{
    IRTemp temporary = newIRTemp(ir_block->tyenv, type);
    ir_add(IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static inline IRExpr *ir_word(UWord value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static inline IRExpr *ir_pointer(const void *pointer)
{
    return ir_word((UWord)pointer);
}

static inline IRExpr *ir_op(IROp op, IRExpr *left, IRExpr *right)
{
    return ir_atom(Ity_I64, IRExpr_Binop(op, left, right));
}

static inline IRExpr *ir_test(IROp op, IRExpr *left, IRExpr *right)
{
    return ir_atom(Ity_I1, IRExpr_Binop(op, left, right));
}

static inline IRExpr *ir_load(IRExpr *address)
{
    return ir_atom(Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, address));
}

static inline void ir_store(IRExpr *address, IRExpr *value)
{
    ir_add(IRStmt_Store(Iend_LE, address, value));
}

static inline void ir_increase(ULong *counter, IRExpr *amount)
{
    IRExpr *sum = ir_op(Iop_Add64, ir_load(ir_place(counter)), amount);
    ir_store(ir_place(counter), sum);
}

static inline IRExpr *ir_register(Int offset)
{
    return ir_atom(Ity_I64, IRExpr_Get(offset, Ity_I64));
}

/* With no guard, always. */
static inline void ir_call(IRExpr *guard, void *helper, IRExpr **arguments)
{
    IRDirty *call = unsafeIRDirty_0_N(0, "tare", helper, arguments);
    if (guard)
        call->guard = guard;
    ir_add(IRStmt_Dirty(call));
}

static inline IRExpr *ir_result_of(void *helper, IRExpr **arguments)
{
    IRTemp result = newIRTemp(ir_block->tyenv, Ity_I64);
    ir_add(IRStmt_Dirty(unsafeIRDirty_1_N(result, 0, "tare", helper, arguments)));
    return IRExpr_RdTmp(result);
}
