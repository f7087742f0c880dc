#include "elf/instruction.h"

enum { FP = 29, SP = 31, PAGE = 4096 };
#define ADD_IMMEDIATE 0x91000000
#define OFFSET_AND_BASE 0x003fffe0

static bool decode_flow(struct tare_instruction *instruction, uint64_t word)
{
    if ((word & 0x7c000000) == 0x14000000) /* b, bl */
        tare_set_target(instruction, word >> 31 ? TARE_FLOW_CALL : TARE_FLOW_JUMP,
                        tare_sign_extend(tare_bits(word, 25, 0) << 2, 28), 0);
    else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) /* b.cc, cbz */
        tare_set_target(instruction, TARE_FLOW_JUMP,
                        tare_sign_extend(tare_bits(word, 23, 5) << 2, 21), word & 0xff00001f);
    else if ((word & 0x7e000000) == 0x36000000) /* tbz */
        tare_set_target(instruction, TARE_FLOW_JUMP,
                        tare_sign_extend(tare_bits(word, 18, 5) << 2, 16), word & 0xfff8001f);
    else if ((word & 0xfe000000) == 0xd6000000) /* br, blr, ret */
        instruction->flow = tare_bits(word, 23, 21) == 0   ? TARE_FLOW_INDIRECT_JUMP
                            : tare_bits(word, 23, 21) == 1 ? TARE_FLOW_INDIRECT_CALL
                                                           : TARE_FLOW_RETURN;
    return instruction->flow != TARE_FLOW_NEXT;
}

/* A linker may turn adrp into adr, or adrp and add into nop and adr. */
static void decode_adr(struct tare_decoder *decoder, struct tare_instruction *instruction,
                       uint64_t word)
{
    uint64_t distance = tare_sign_extend(tare_bits(word, 23, 5) << 2 | tare_bits(word, 30, 29), 21);
    instruction->is_upper_part = word >> 31 || (instruction->address + distance) % PAGE == 0;
    if (word >> 31)
        decoder->uppers[word & 31] = (instruction->address / PAGE + distance) * PAGE;
    else
        instruction->refers_to = instruction->address + distance;
    instruction->shape = ADD_IMMEDIATE | (word & 31);
}

static void decode_offset(const struct tare_decoder *decoder, struct tare_instruction *instruction,
                          uint64_t word)
{
    uint64_t base = tare_bits(word, 9, 5);
    tare_set_operand(instruction, OFFSET_AND_BASE, base);
    if ((word & 0xffc00000) == ADD_IMMEDIATE && decoder->uppers[base])
        instruction->refers_to = decoder->uppers[base] + tare_bits(word, 21, 10);
    if (word >> 22 == 0x245) /* the middle step to a thread's variable */
        instruction->copies = (int8_t)base;
}

/* Whole registers to the stack and back: str, stur, stp and their loads. */
static void decode_spill(struct tare_instruction *instruction, uint64_t word)
{
    bool is_scaled = word >> 23 == 0x1f2, is_pair = word >> 23 == 0x152, loads = word >> 22 & 1;
    if (!is_scaled && !is_pair && (word & 0xffa00c00) != 0xf8000000)
        return;
    uint64_t place = is_scaled ? tare_bits(word, 14, 10) : tare_bits(word, 19, 15);
    *(loads ? &instruction->copies : &instruction->writes) = (int8_t)(TARE_FIRST_SLOT + place);
    *(loads ? &instruction->writes : &instruction->copies) = (int8_t)(word & 31);
    if (!is_pair)
        return;
    *(loads ? &instruction->also_copies : &instruction->also_writes) =
        (int8_t)(TARE_FIRST_SLOT + (place + 1) % 32);
    *(loads ? &instruction->also_writes : &instruction->also_copies) =
        (int8_t)tare_bits(word, 14, 10);
}

void tare_decode_arm64(struct tare_decoder *decoder, struct tare_instruction *instruction)
{
    uint64_t word = tare_peek(decoder, 0, 4);
    instruction->size = 4;
    instruction->shape = word;
    instruction->is_nop = word == 0xd503201f;
    if (decode_flow(instruction, word))
        return;
    bool computes = (word & 0x1c000000) == 0x10000000 || (word & 0x0e000000) == 0x0a000000;
    bool loads = (word & 0x0e400000) == 0x08400000;
    bool compares = (word & 0x1fe00000) == 0x1a400000; /* ccmp has flags where others have rd */
    instruction->is_upper_part = (word & ~31ULL) == 0xd53bd040; /* mrs from tpidr_el0 */
    if ((computes && !compares) || loads || instruction->is_upper_part)
        instruction->writes = (int8_t)(word & 31);
    if ((word & 0x1f000000) == 0x10000000)
        decode_adr(decoder, instruction, word);
    else if ((word & 0x3b000000) == 0x18000000) /* a load relative to the instruction */
        instruction->shape &= 0xff00001f;
    else if ((word & 0xff800000) == ADD_IMMEDIATE || (word & 0x3b000000) == 0x39000000)
        decode_offset(decoder, instruction, word);
    else if ((word & 0xffe0ffe0) == 0xaa0003e0) /* mov */
        instruction->copies = (int8_t)tare_bits(word, 20, 16);
    if (tare_bits(word, 9, 5) == SP || tare_bits(word, 9, 5) == FP)
        decode_spill(instruction, word);
}
