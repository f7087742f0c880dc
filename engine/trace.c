/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace.h"

#include "ir.h"
#include "models.h"

#if defined(VGA_arm64)
enum { ALIGNMENT_BITS = 2 };
#else
enum { ALIGNMENT_BITS = 0 };
#endif

/* The block's place in one of the queues. */
static struct cursor {
    void *next;
    IRExpr *start;
    UInt noted, committed; /* in bytes */
} accesses, branches;

static UWord fetched_line;
static bool passing_branch;
static struct branch last_branch;

static UInt number_of(const struct line *line)
{
    return line ? line->entry.number : 0;
}

static void make_room(void *next, const void *limit)
{
    ir_call(ir_test(Iop_CmpLT64U, ir_pointer(limit), ir_load(ir_place(next))), models_catch_up,
            mkIRExprVec_0());
}

void trace_begin_block(void)
{
    if (caches[ICACHE].lines || caches[DCACHE].lines)
        make_room(&queues.next_access, queues.accesses + QUEUE_LENGTH);
    /* Where every block fetches, the accesses fill up first. */
    if (wants(COST(BRANCH_MISSES)) && !caches[ICACHE].lines)
        make_room(&queues.next_branch, queues.branches + QUEUE_LENGTH);
    accesses = (struct cursor){.next = &queues.next_access};
    branches = (struct cursor){.next = &queues.next_branch};
    fetched_line = 0;
}

static IRExpr *field(struct cursor *cursor, UInt offset)
{
    cursor->start = cursor->start ?: ir_load(ir_place(cursor->next));
    offset += cursor->noted;
    return offset ? ir_op(Iop_Add64, cursor->start, ir_word(offset)) : cursor->start;
}

static void commit(struct cursor *cursor)
{
    if (cursor->committed != cursor->noted)
        ir_store(ir_place(cursor->next), field(cursor, 0));
    cursor->committed = cursor->noted;
}

void trace_commit(void)
{
    commit(&accesses);
    commit(&branches);
}

/* Stores a word of a record that is known now. */
static void note_word(struct cursor *cursor, const void *record, UInt offset)
{
    UWord word;
    __builtin_memcpy(&word, (const UChar *)record + offset, sizeof word);
    ir_store(field(cursor, offset), ir_word(word));
}

static void note_access(IRExpr *address, struct access access)
{
    ir_store(field(&accesses, offsetof(struct access, address)), address);
    note_word(&accesses, &access, offsetof(struct access, beyond));
    accesses.noted += sizeof access;
}

/* A block that stays in the cache line of its last instruction changes nothing. */
void trace_fetch(Addr address, UInt size, const struct line *line)
{
    const struct cache *cache = &caches[ICACHE];
    UWord first = address >> cache->line_bits, last = (address + size - 1) >> cache->line_bits;
    if (!cache->lines || (first == last && last == fetched_line))
        return;
    Addr start = first == fetched_line ? (first + 1) << cache->line_bits : address;
    fetched_line = last;
    struct access access = access_of(0, address + size - start, TARE_COST_FETCHES, number_of(line));
    access.skipped = start - address;
    note_access(ir_word(start), access);
}

void trace_access(IRExpr *address, UInt size, enum tare_cost kind, const struct line *line)
{
    if (caches[DCACHE].lines)
        note_access(address, access_of(0, size, kind, number_of(line)));
}

void trace_guarded_access(IRExpr *guard, IRExpr *address, UInt size, enum tare_cost kind,
                          const struct line *line)
{
    if (!costs_are_wide())
        return;
    commit(&accesses);
    ir_call(guard, models_take_access,
            mkIRExprVec_4(address, ir_word(size), ir_word(kind), ir_word(number_of(line))));
    accesses = (struct cursor){.next = &queues.next_access};
}

void trace_conditional(Addr address, bool taken, const struct line *line)
{
    if (!wants(COST(BRANCH_MISSES)))
        return;
    UInt counters = (address >> ALIGNMENT_BITS) % (1 << ADDRESS_BITS) << HISTORY_BITS;
    last_branch = (struct branch){counters, taken, number_of(line)};
    passing_branch = true;
    note_word(&branches, &last_branch, 0);
    branches.noted += sizeof last_branch;
}

void trace_stayed(void)
{
    if (!passing_branch)
        return;
    passing_branch = false;
    last_branch.taken = !last_branch.taken;
    branches.noted -= sizeof last_branch;
    note_word(&branches, &last_branch, 0);
    branches.noted += sizeof last_branch;
}

void trace_indirect(Addr address, IRExpr *target, const struct line *line)
{
    if (!wants(COST(BRANCH_MISSES)))
        return;
    Addr *predicted = &predictor.targets[(address >> ALIGNMENT_BITS) % TARGETS];
    ir_call(ir_test(Iop_CmpNE64, ir_load(ir_place(predicted)), target), models_miss_target,
            mkIRExprVec_3(ir_pointer(predicted), target, ir_word(number_of(line))));
}
