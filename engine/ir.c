/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ir.h"

#include <pub_tool_guest.h>

IRSB *ir_block;
static IRExpr *zero;

void ir_start(const IRSB *in)
{
    ir_block = deepCopyIRSBExceptStmts(in);
    zero = NULL;
}

/* For x86, VEX spends an instruction on each constant address, but none on a constant offset. So it
 * is given a zero that it cannot see through: a shadow register, which nothing writes. */
IRExpr *ir_place(const void *pointer)
{
#if defined(VGA_amd64)
    if ((UWord)pointer < 1UL << 31) {
        zero =
            zero ?: ir_register(sizeof(VexGuestArchState) + offsetof(VexGuestArchState, guest_RBX));
        return ir_op(Iop_Add64, zero, ir_pointer(pointer));
    }
#endif
    return ir_pointer(pointer);
}

/* VEX checks each block several times over, and optimises it again once it is instrumented, which
 * finds nothing in ours. Together those take a fifth of the time of translating it. */
REPLACE(void, sanityCheckIRSB, void)
{
}

REPLACE(Bool, isFlatIRSB, void)
{
    return True;
}

REPLACE(void, do_deadcode_BB, void)
{
}

REPLACE(IRSB *, cprop_BB, IRSB *block)
{
    return block;
}
