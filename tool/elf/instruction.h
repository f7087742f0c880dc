/* What comparing code and finding loops need to know of an instruction, on any CPU. */
#pragma once

#include "elf/binary.h"

enum tare_flow {
    TARE_FLOW_NEXT,
    TARE_FLOW_JUMP,
    TARE_FLOW_CALL,
    TARE_FLOW_INDIRECT_JUMP,
    TARE_FLOW_INDIRECT_CALL,
    TARE_FLOW_RETURN,
    TARE_FLOW_DATA /* a literal pool or a jump table */
};

/* A location is a register, or from here on a stack slot. Slots 128 bytes apart share one. */
enum { TARE_NOWHERE = -1, TARE_FIRST_SLOT = 32 };

struct tare_instruction {
    uint64_t address, target; /* the target of a jump or a call */
    uint64_t refers_to;       /* an address that it may be putting together, or 0 */
    uint64_t shape;           /* the bits that no linker changes */
    uint32_t operand;         /* bits that a linker fills in if `base` holds an upper part */
    enum tare_flow flow;
    uint8_t size;
    bool conditional, is_nop;
    /* RISC-V and arm64 build an address in two steps. This is the first, which a linker may drop.
     */
    bool is_upper_part;
    int8_t base, writes, copies;     /* locations */
    int8_t also_writes, also_copies; /* for a pair of registers */
};

struct tare_decoder {
    const struct tare_binary *binary;
    const struct tare_function *function;
    uint64_t address;
    unsigned conditional_left; /* in a Thumb IT block */
    bool in_jump_table;
    uint64_t uppers[TARE_FIRST_SLOT]; /* the upper part that each register was last given */
};

/* Each fills in the instruction at the decoder's address. What it does not know is all shape. */
void tare_decode_x86(struct tare_decoder *decoder, struct tare_instruction *instruction);
void tare_decode_arm(struct tare_decoder *decoder, struct tare_instruction *instruction);
void tare_decode_arm64(struct tare_decoder *decoder, struct tare_instruction *instruction);
void tare_decode_riscv(struct tare_decoder *decoder, struct tare_instruction *instruction);

/* Little-endian, and zero past the function's end. */
static inline uint64_t tare_peek(const struct tare_decoder *decoder, uint64_t ahead, unsigned size)
{
    uint64_t offset = decoder->address - decoder->function->address + ahead, value = 0;
    for (unsigned i = 0; i < size && offset + i < decoder->function->size; i++)
        value |= (uint64_t)decoder->function->code[offset + i] << 8 * i;
    return value;
}

static inline uint64_t tare_bits(uint64_t word, unsigned high, unsigned low)
{
    return word >> low & ((2ULL << (high - low)) - 1);
}

static inline uint64_t tare_sign_extend(uint64_t value, unsigned width)
{
    return (value ^ 1ULL << (width - 1)) - (1ULL << (width - 1));
}

/* `condition` tells jumps apart, and is 0 for one that is always taken. */
static inline void tare_set_target(struct tare_instruction *instruction, enum tare_flow flow,
                                   uint64_t distance, uint64_t condition)
{
    instruction->flow = flow;
    instruction->target = instruction->address + distance;
    instruction->shape = condition;
    instruction->conditional = condition != 0;
}

/* Moves these bits of the shape to the operand. */
static inline void tare_set_operand(struct tare_instruction *instruction, uint32_t mask,
                                    uint64_t base)
{
    instruction->operand = (uint32_t)instruction->shape & mask;
    instruction->shape &= ~(uint64_t)mask;
    instruction->base = (int8_t)base;
}
