/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "instrument.h"

#include "frames.h"
#include "ir.h"
#include "marks.h"
#include "models.h"
#include "probes.h"
#include "random.h"
#include "trace.h"

#include <pub_tool_guest.h>

#if defined(VGA_arm64)
#define FIRST_ARGUMENT offsetof(VexGuestArchState, guest_X0)
#else
#define FIRST_ARGUMENT offsetof(VexGuestArchState, guest_RDI)
#endif

enum { LONGEST_ACCESS = 64 };

static bool faults_matter;

struct block {
    struct function *function; /* if calls are followed */
    Addr address;
    UInt size;
    struct line *line; /* these three are the present instruction's */

    /* A read waits to see whether the instruction writes it back, which makes them one write. */
    IRExpr *read_address;
    UInt read_size;

    /* What has run since the counts were last brought up to date. */
    struct share shares[MOST_INSTRUCTIONS + 1];
    UInt share_count;
};

/* Valgrind's chasing of branches would count instructions that never ran. */
void instrument_configure(void)
{
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
    VG_(clo_px_file_backed) = VexRegUpdSpAtMemAccess;
    /* This one cannot change later, and code made at run time is the likeliest to rely on faults.
     */
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtMemAccess;
}

void instrument_for_faults(void)
{
    if (faults_matter)
        return;
    faults_matter = true;
    VG_(clo_px_file_backed) = VexRegUpdAllregsAtMemAccess;
    VG_(discard_translations)(VKI_PAGE_SIZE, (1ULL << 56), "tare");
}

static struct share *share_of(struct block *block)
{
    if (!block->share_count || block->shares[block->share_count - 1].line != block->line)
        block->shares[block->share_count++] = (struct share){.line = block->line};
    return &block->shares[block->share_count - 1];
}

static void finish_read(struct block *block)
{
    if (!block->read_address)
        return;
    share_of(block)->reads++;
    trace_access(block->read_address, block->read_size, TARE_COST_READS, block->line);
    block->read_address = NULL;
}

static void add_read(struct block *block, IRExpr *address, UInt size)
{
    finish_read(block);
    block->read_address = address;
    block->read_size = size;
}

static void add_write(struct block *block, IRExpr *address, UInt size)
{
    if (block->read_address && block->read_size == size && eqIRAtom(block->read_address, address))
        block->read_address = NULL;
    finish_read(block);
    share_of(block)->writes++;
    trace_access(address, size, TARE_COST_WRITES, block->line);
}

static void increase(enum tare_cost cost, UInt amount)
{
    if (amount && wants(1U << cost))
        ir_increase(&live.costs.of[cost], ir_word(amount));
}

static void update_counts(struct block *block)
{
    finish_read(block);
    struct share sum = {0};
    UInt with_lines = 0;
    for (UInt i = 0; i < block->share_count; i++) {
        struct share share = block->shares[i];
        sum.fetches += share.fetches;
        sum.reads += share.reads;
        sum.writes += share.writes;
        sum.conditionals += share.conditionals;
        sum.indirects += share.indirects;
        if (share.line)
            block->shares[with_lines++] = share;
    }
    if (caches[ICACHE].lines) {
        ir_increase(&queues.counts, ir_word(sum.fetches | (ULong)sum.reads << QUEUED_READS |
                                            (ULong)sum.writes << QUEUED_WRITES));
    } else {
        increase(TARE_COST_FETCHES, sum.fetches);
        increase(TARE_COST_READS, sum.reads);
        increase(TARE_COST_WRITES, sum.writes);
    }
    if (!wants(COST(BRANCH_MISSES))) /* the predictor counts those that it is given */
        increase(TARE_COST_CONDITIONALS, sum.conditionals);
    increase(TARE_COST_INDIRECTS, sum.indirects);
    if (with_lines)
        ir_increase(&stretch_add(block->shares, with_lines)->runs,
                    ir_load(ir_place(&live.visible)));
    block->share_count = 0;
    trace_commit();
}

/* Of the instruction whose statements follow `mark`. */
static bool may_fault(const IRSB *in, Int mark)
{
    for (Int i = mark + 1; i < in->stmts_used && in->stmts[i]->tag != Ist_IMark; i++) {
        const IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_WrTmp
                ? statement->Ist.WrTmp.data->tag == Iex_Load
                : statement->tag != Ist_Put && statement->tag != Ist_NoOp &&
                      statement->tag != Ist_AbiHint && statement->tag != Ist_Exit)
            return true;
    }
    return false;
}

/* An exit sets the program counter by itself, so only an instruction that may fault needs it. */
static bool is_needless(const IRSB *in, Int at)
{
    const IRStmt *statement = in->stmts[at];
    if (statement->tag == Ist_Put)
        return statement->Ist.Put.offset == in->offsIP && at + 1 < in->stmts_used &&
               in->stmts[at + 1]->tag == Ist_IMark && !may_fault(in, at + 1);
    return statement->tag == Ist_NoOp || statement->tag == Ist_AbiHint;
}

static void begin_instruction(struct block *block, const IRSB *in, Int mark)
{
    finish_read(block);
    if (faults_matter && may_fault(in, mark))
        update_counts(block);
    block->address = in->stmts[mark]->Ist.IMark.addr;
    block->size = in->stmts[mark]->Ist.IMark.len ?: VG_MIN_INSTR_SZB;
    if (settings.functions && block->function)
        block->line = line_at(block->function, block->address);
    share_of(block)->fetches++;
    trace_fetch(block->address, block->size, block->line);
}

static void before_exit(struct block *block, const IRStmt *exit)
{
    IRJumpKind kind = exit->Ist.Exit.jk;
    finish_read(block);
    if (kind == Ijk_Boring || kind == Ijk_Call || kind == Ijk_Ret) {
        share_of(block)->conditionals++;
        /* VEX may have turned the branch round, so that its exit is the way on. */
        trace_conditional(block->address,
                          exit->Ist.Exit.dst->Ico.U64 != block->address + block->size, block->line);
    }
    update_counts(block);
}

static UInt size_of(const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(ir_block->tyenv, value));
}

/* Saving all registers, and the like, counts as one access to the start of the memory. */
static void after_helper(struct block *block, IRDirty *call)
{
    if (VG_(strstr)(call->cee->name, "dirtyhelper_RDRAND") ||
        VG_(strstr)(call->cee->name, "dirtyhelper_RDSEED"))
        call->cee = mkIRCallee(0, "tare", random_instruction);
    UInt size = call->mSize < LONGEST_ACCESS ? call->mSize : LONGEST_ACCESS;
    if (call->mFx == Ifx_Read)
        add_read(block, call->mAddr, size);
    else if (call->mFx != Ifx_None)
        add_write(block, call->mAddr, size);
}

static void after_statement(struct block *block, IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;
        if (value->tag == Iex_Load)
            add_read(block, value->Iex.Load.addr, sizeofIRType(value->Iex.Load.ty));
        break;
    }
    case Ist_Store:
        add_write(block, statement->Ist.Store.addr, size_of(statement->Ist.Store.data));
        break;
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType widened, loaded;
        typeOfIRLoadGOp(load->cvt, &widened, &loaded);
        finish_read(block);
        trace_guarded_access(load->guard, load->addr, sizeofIRType(loaded), TARE_COST_READS,
                             block->line);
        break;
    }
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        finish_read(block);
        trace_guarded_access(store->guard, store->addr, size_of(store->data), TARE_COST_WRITES,
                             block->line);
        break;
    }
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;
        finish_read(block);
        add_write(block, swap->addr, size_of(swap->dataLo) * (swap->dataHi ? 2 : 1));
        break;
    }
    case Ist_LLSC:
        if (statement->Ist.LLSC.storedata)
            add_write(block, statement->Ist.LLSC.addr, size_of(statement->Ist.LLSC.storedata));
        else
            add_read(block, statement->Ist.LLSC.addr,
                     size_of(IRExpr_RdTmp(statement->Ist.LLSC.result)));
        break;
    case Ist_Exit:
        trace_stayed();
        break;
    case Ist_Dirty:
        after_helper(block, statement->Ist.Dirty.details);
        break;
    default:
        break;
    }
}

static void set_position(UWord value)
{
    if (follows_calls())
        ir_store(ir_place(&position), ir_word(value));
}

static void end_block(struct block *block, const IRSB *in)
{
    finish_read(block);
    if ((in->jumpkind == Ijk_Boring || in->jumpkind == Ijk_Call) && in->next->tag != Iex_Const) {
        share_of(block)->indirects++;
        trace_indirect(block->address, in->next, block->line);
    }
    update_counts(block);
    if (in->jumpkind == Ijk_Call || in->jumpkind == Ijk_Ret)
        set_position(in->jumpkind == Ijk_Call ? POSITION_CALLED : POSITION_RETURNED);
}

/* A stub of the PLT belongs to its caller. Valgrind knows only the first of the stubs' sections. */
static bool is_stub(const IRSB *in, const VexGuestExtents *extents)
{
    enum { LONGEST_STUB = 11 };
    return VG_(DebugInfo_sect_kind)(NULL, extents->base[0]) == Vg_SectPLT ||
           (extents->len[0] <= LONGEST_STUB && in->jumpkind == Ijk_Boring &&
            in->next->tag != Iex_Const && !has_symbol(extents->base[0]));
}

static struct function *follow_call(Addr address, const VexGuestLayout *layout)
{
    struct function *function = function_at(address);
    UWord entry = is_function_entry(address) ? 1 + 2UL * region_at(address) : 0;
    ir_call(ir_test(Iop_CmpNE64, ir_load(ir_place(&position)), ir_pointer(function)), frames_arrive,
            mkIRExprVec_3(ir_pointer(function), ir_register(layout->offset_SP), ir_word(entry)));
    return function;
}

static void hide_until_return(Addr landing, const VexGuestLayout *layout)
{
#if defined(VGA_arm64)
    (void)layout;
    Int link = offsetof(VexGuestArchState, guest_X30);
    ir_add(IRStmt_Put(
        link, ir_result_of(probes_hide, mkIRExprVec_2(ir_register(link), ir_word(landing)))));
#else
    IRExpr *sp = ir_register(layout->offset_SP);
    ir_store(sp, ir_result_of(probes_hide, mkIRExprVec_2(ir_load(sp), ir_word(landing))));
#endif
}

/* A probe returns at once, and a landing goes where the hidden function was to return. */
static void replace_block(enum mark_kind kind, const VexGuestLayout *layout)
{
    set_position(POSITION_RETURNED);
    ir_block->jumpkind = Ijk_Ret;
    if (kind == MARK_LANDING) {
        ir_block->next = ir_result_of(probes_land, mkIRExprVec_0());
        return;
    }
    ir_call(NULL, probes_read, mkIRExprVec_1(ir_register(FIRST_ARGUMENT)));
#if defined(VGA_arm64)
    (void)layout;
    ir_block->next = ir_register(offsetof(VexGuestArchState, guest_X30));
#else
    IRExpr *sp = ir_register(layout->offset_SP);
    ir_block->next = ir_load(sp);
    ir_add(IRStmt_Put(layout->offset_SP, ir_op(Iop_Add64, sp, ir_word(sizeof(Addr)))));
#endif
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word)
{
    (void)closure, (void)host, (void)guest_word, (void)host_word;
    ir_start(in);
    Int first = 0;
    for (; in->stmts[first]->tag != Ist_IMark; first++) /* Valgrind's own checks */
        ir_add(in->stmts[first]);

    const struct mark *mark = mark_at(extents->base[0]);
    if (mark && mark->kind != MARK_HIDDEN) {
        ir_add(in->stmts[first]);
        replace_block(mark->kind, layout);
        return ir_block;
    }
    if (mark)
        hide_until_return(mark->landing, layout);

    static struct block block;
    block.function =
        follows_calls() && !is_stub(in, extents) ? follow_call(extents->base[0], layout) : NULL;
    trace_begin_block();
    block.line = NULL;
    for (Int i = first; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_Exit)
            before_exit(&block, statement);
        if (!is_needless(in, i))
            ir_add(statement);
        if (statement->tag == Ist_IMark)
            begin_instruction(&block, in, i);
        else
            after_statement(&block, statement);
    }
    end_block(&block, in);
    return ir_block;
}
