#include "elf/code.h"

#include "base/array.h"

#include <elf.h>
#include <string.h>

enum { LONGEST_PADDING = 63, MOST_PASSES = 16 };

size_t tare_code_target(const struct tare_code *code, size_t index)
{
    const struct tare_instruction *jump = &code->items[index];
    size_t low = 0, high = code->count;
    if (jump->flow != TARE_FLOW_JUMP ||
        jump->target - code->function->address >= code->function->size)
        return code->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (code->items[middle].address < jump->target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool tare_instruction_goes_on(const struct tare_instruction *instruction)
{
    return instruction->conditional || instruction->flow == TARE_FLOW_NEXT ||
           instruction->flow == TARE_FLOW_CALL || instruction->flow == TARE_FLOW_INDIRECT_CALL;
}

static bool holds(uint64_t locations, int location)
{
    return location != TARE_NOWHERE && locations >> location & 1;
}

static uint64_t after_writing(uint64_t uppers, int location, bool is_upper)
{
    if (location == TARE_NOWHERE)
        return uppers;
    if (is_upper)
        return uppers | 1ULL << location;
    return location < TARE_FIRST_SLOT ? uppers & ~(1ULL << location) : uppers;
}

static uint64_t after_running(const struct tare_instruction *instruction, uint64_t uppers)
{
    uint64_t after =
        after_writing(uppers, instruction->writes,
                      instruction->is_upper_part || holds(uppers, instruction->copies));
    return after_writing(after, instruction->also_writes, holds(uppers, instruction->also_copies));
}

/* Follows the upper parts of addresses to the instructions that add the low parts. */
static int hide_low_parts(struct tare_code *code)
{
    uint64_t *uppers = calloc(code->count + 1, sizeof *uppers), at_switches = 0;
    if (!uppers)
        return tare_no_memory();
    bool grew = true;
    for (int pass = 0; grew && pass < MOST_PASSES; pass++) {
        grew = false;
        for (size_t i = 0; i < code->count; i++) {
            const struct tare_instruction *instruction = &code->items[i];
            uint64_t after = after_running(instruction, uppers[i]);
            size_t target = tare_code_target(code, i);
            if (instruction->flow == TARE_FLOW_INDIRECT_JUMP) {
                grew |= (after & ~at_switches) != 0;
                at_switches |= after;
            }
            grew |= target <= i && (after & ~uppers[target]);
            uppers[target] |= after;
            uppers[i + 1] |= tare_instruction_goes_on(instruction) ? after : at_switches;
        }
    }
    for (size_t i = 0; i < code->count; i++)
        if (holds(uppers[i], code->items[i].base))
            code->items[i].operand = 0;
    free(uppers);
    return 0;
}

/* A longer run of nops is someone's code. */
static void drop_padding(struct tare_code *code)
{
    size_t kept = 0, run = 0;
    for (size_t i = 0; i < code->count; i++) {
        const struct tare_instruction *last = &code->items[i];
        code->items[kept++] = *last;
        run = last->is_nop ? run + 1 : 0;
        if (run && (i + 1 == code->count || !last[1].is_nop) &&
            last->address + last->size - code->items[kept - run].address <= LONGEST_PADDING)
            kept -= run;
    }
    code->count = kept;
}

int tare_code_decode(struct tare_code *code, const struct tare_binary *binary,
                     const struct tare_function *function)
{
    void (*decode)(struct tare_decoder *, struct tare_instruction *) =
        binary->machine == EM_RISCV     ? tare_decode_riscv
        : binary->machine == EM_AARCH64 ? tare_decode_arm64
        : binary->machine == EM_ARM     ? tare_decode_arm
                                        : tare_decode_x86;
    *code = (struct tare_code){.binary = binary, .function = function};
    struct tare_decoder decoder = {binary, function, .address = function->address};
    uint64_t reached = 0; /* the furthest offset that a jump leads to */
    while (decoder.address - function->address < function->size) {
        struct tare_instruction instruction = {.address = decoder.address,
                                               .base = TARE_NOWHERE,
                                               .writes = TARE_NOWHERE,
                                               .copies = TARE_NOWHERE,
                                               .also_writes = TARE_NOWHERE,
                                               .also_copies = TARE_NOWHERE};
        decode(&decoder, &instruction);
        if (!binary->wide)
            instruction.target = (uint32_t)instruction.target;
        if (TARE_APPEND(code->items, code->count, instruction) < 0)
            return -ENOMEM;
        decoder.address += instruction.size;
        uint64_t offset = instruction.target - function->address;
        if (instruction.flow == TARE_FLOW_INDIRECT_JUMP)
            reached = function->size;
        else if (instruction.flow == TARE_FLOW_JUMP && offset < function->size && offset > reached)
            reached = offset;
        if (function->is_unsized && !tare_instruction_goes_on(&instruction) &&
            reached < decoder.address - function->address)
            break;
    }
    drop_padding(code);
    return 0;
}

/* Adding a low part of 0 looks like copying the upper part. The other build tells which it is. */
static void agree_on_copies(struct tare_code *old, struct tare_code *new)
{
    for (size_t i = 0, j = 0; i < old->count && j < new->count;) {
        struct tare_instruction *a = &old->items[i], *b = &new->items[j];
        if (a->is_upper_part || b->is_upper_part) {
            i += a->is_upper_part;
            j += b->is_upper_part;
            continue;
        }
        if (a->copies == TARE_NOWHERE || b->copies == TARE_NOWHERE)
            a->copies = b->copies = TARE_NOWHERE;
        i++;
        j++;
    }
}

static int hide_addresses(struct tare_code *code)
{
    if (hide_low_parts(code) < 0)
        return -ENOMEM;
    size_t kept = 0;
    for (size_t i = 0; i < code->count; i++)
        if (!code->items[i].is_upper_part)
            code->items[kept++] = code->items[i];
    code->count = kept;
    return 0;
}

/* NULL if the linker put something between: a PLT entry, or a veneer for a far call. */
static const struct tare_function *callee_of(const struct tare_code *code, size_t index)
{
    const struct tare_function *callee =
        tare_binary_function_at(code->binary, code->items[index].target);
    return callee && !strstr(callee->symbol, "_veneer") && !strstr(callee->symbol, "Thunk_")
               ? callee
               : NULL;
}

static bool is_same_instruction(const struct tare_code *old, const struct tare_code *new, size_t i)
{
    const struct tare_instruction *a = &old->items[i], *b = &new->items[i];
    if (a->flow != b->flow || a->shape != b->shape || a->operand != b->operand ||
        tare_code_target(old, i) != tare_code_target(new, i))
        return false;
    if (a->flow != TARE_FLOW_CALL && a->flow != TARE_FLOW_JUMP)
        return true;
    const struct tare_function *was = callee_of(old, i), *is = callee_of(new, i);
    return !was || !is || strcmp(was->symbol, is->symbol) == 0;
}

int tare_code_compare(struct tare_binary *before, const struct tare_binary *after)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < before->function_count; i++) {
        struct tare_function *function = &before->functions[i];
        if (!function->twin)
            continue;
        struct tare_code old = {0}, new = {0};
        result = tare_code_decode(&old, before, function);
        if (result == 0)
            result = tare_code_decode(&new, after, function->twin);
        agree_on_copies(&old, &new);
        if (result == 0)
            result = hide_addresses(&old);
        if (result == 0)
            result = hide_addresses(&new);
        bool same = old.count == new.count;
        for (size_t j = 0; same && j < old.count; j++)
            same = is_same_instruction(&old, &new, j);
        function->code_changed = function->twin->code_changed = !same;
        free(old.items);
        free(new.items);
    }
    return result;
}
