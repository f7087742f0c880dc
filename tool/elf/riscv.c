/* RV32 and RV64, with compressed instructions. Every form that relaxation can give a call or an
 * address decodes alike. */
#include "elf/instruction.h"

enum { ZERO = 0, RA = 1, SP = 2, GP = 3, TP = 4, FP = 8, A0 = 10, LOW_PART_REACH = 2048 };
enum {
    LOAD = 0x03,
    LOAD_FP = 0x07,
    OP_IMM = 0x13,
    AUIPC = 0x17,
    STORE = 0x23,
    STORE_FP = 0x27,
    LUI = 0x37,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f
};

static int8_t slot(uint64_t words)
{
    return (int8_t)(TARE_FIRST_SLOT + words % 32);
}

static void set_jump(struct tare_instruction *instruction, uint64_t link, uint64_t distance)
{
    tare_set_target(instruction, link ? TARE_FLOW_CALL : TARE_FLOW_JUMP, distance, 0);
    instruction->writes = link == RA ? A0 : TARE_NOWHERE;
}

static void set_indirect(struct tare_instruction *instruction, uint64_t link, uint64_t base)
{
    instruction->flow = link         ? TARE_FLOW_INDIRECT_CALL
                        : base == RA ? TARE_FLOW_RETURN
                                     : TARE_FLOW_INDIRECT_JUMP;
}

static void set_lui(struct tare_decoder *decoder, struct tare_instruction *instruction,
                    uint64_t value)
{
    instruction->is_upper_part = tare_binary_is_near(decoder->binary, value, LOW_PART_REACH);
    decoder->uppers[instruction->writes] = value;
}

static uint64_t compressed_jump(uint64_t half)
{
    return tare_sign_extend(tare_bits(half, 12, 12) << 11 | tare_bits(half, 11, 11) << 4 |
                                tare_bits(half, 10, 9) << 8 | tare_bits(half, 8, 8) << 10 |
                                tare_bits(half, 7, 7) << 6 | tare_bits(half, 6, 6) << 7 |
                                tare_bits(half, 5, 3) << 1 | tare_bits(half, 2, 2) << 5,
                            12);
}

static uint64_t compressed_branch(uint64_t half)
{
    return tare_sign_extend(tare_bits(half, 12, 12) << 8 | tare_bits(half, 11, 10) << 3 |
                                tare_bits(half, 6, 5) << 6 | tare_bits(half, 4, 3) << 1 |
                                tare_bits(half, 2, 2) << 5,
                            9);
}

static void decode_quadrant_1(struct tare_decoder *decoder, struct tare_instruction *instruction,
                              uint64_t half)
{
    uint64_t kind = tare_bits(half, 15, 13), rd = tare_bits(half, 11, 7);
    if (kind == 5 || (kind == 1 && !decoder->binary->wide))
        set_jump(instruction, kind == 1 ? RA : ZERO, compressed_jump(half));
    else if (kind >= 6)
        tare_set_target(instruction, TARE_FLOW_JUMP, compressed_branch(half), half & 0xe383);
    else
        instruction->writes = (int8_t)(kind == 4 ? 8 + rd % 8 : rd);
    if (kind == 3 && rd != SP)
        set_lui(decoder, instruction,
                tare_sign_extend(tare_bits(half, 12, 12) << 17 | tare_bits(half, 6, 2) << 12, 18));
    instruction->is_nop = half == 1;
}

static void decode_quadrant_2(struct tare_instruction *instruction, uint64_t half, bool wide)
{
    uint64_t kind = tare_bits(half, 15, 13), rd = tare_bits(half, 11, 7);
    uint64_t rs2 = tare_bits(half, 6, 2), bit_12 = tare_bits(half, 12, 12);
    uint64_t words = wide ? ~1ULL : ~0ULL;
    if (kind == 4 && rs2 == ZERO && rd != ZERO) {
        set_indirect(instruction, bit_12, rd);
    } else if (kind == 6U + wide) { /* a register's worth, to the stack */
        instruction->writes = slot((tare_bits(half, 12, 9) & words) | (rd & 1) << 4);
        instruction->copies = (int8_t)rs2;
    } else if (kind == 2U + wide) { /* and from it */
        instruction->writes = (int8_t)rd;
        instruction->copies = slot((tare_bits(half, 6, 4) & words) | bit_12 << 3 | (rs2 & 1) << 4);
    } else if (kind % 2 == 0 && kind <= 4) {
        instruction->writes = (int8_t)rd;
        instruction->copies = (int8_t)(kind == 4 && !bit_12 ? (int)rs2 : TARE_NOWHERE);
    }
}

static void decode_compressed(struct tare_decoder *decoder, struct tare_instruction *instruction,
                              uint64_t half)
{
    uint64_t kind = tare_bits(half, 15, 13);
    instruction->size = 2;
    instruction->shape = half;
    if (half % 4 == 1)
        decode_quadrant_1(decoder, instruction, half);
    else if (half % 4 == 2)
        decode_quadrant_2(instruction, half, decoder->binary->wide);
    else if (kind == 0 || kind == 2 || (kind == 3 && decoder->binary->wide))
        instruction->writes = (int8_t)(8 + tare_bits(half, 4, 2));
}

/* A load, a store or an addi, whose offset may be the low part of an address. */
static void decode_offset(const struct tare_decoder *decoder, struct tare_instruction *instruction,
                          uint64_t word)
{
    uint64_t opcode = word & 0x7f, base = tare_bits(word, 19, 15);
    bool stores = opcode == STORE || opcode == STORE_FP;
    uint64_t offset = tare_sign_extend(
        stores ? tare_bits(word, 31, 25) << 5 | tare_bits(word, 11, 7) : tare_bits(word, 31, 20),
        12);
    tare_set_operand(instruction, stores ? 0xfe0f8f80 : 0xffff8000, base);
    if (opcode == OP_IMM && decoder->uppers[base])
        instruction->refers_to = decoder->uppers[base] + offset;
    if (base == GP || base == TP ||
        (base == ZERO && tare_binary_is_address(decoder->binary, offset)))
        instruction->operand = 0;
    if (opcode == STORE && (base == SP || base == FP)) {
        instruction->writes = slot(offset / 4);
        instruction->copies = (int8_t)tare_bits(word, 24, 20);
    } else if (opcode == LOAD && (base == SP || base == FP)) {
        instruction->copies = slot(offset / 4);
    } else if (opcode == OP_IMM && offset == 0) {
        instruction->copies = (int8_t)base;
    }
}

static void decode_auipc(struct tare_decoder *decoder, struct tare_instruction *instruction,
                         uint64_t word)
{
    uint64_t next = tare_peek(decoder, 4, 4);
    if ((next & 0x707f) != JALR || tare_bits(next, 19, 15) != tare_bits(word, 11, 7)) {
        instruction->is_upper_part = true;
        decoder->uppers[tare_bits(word, 11, 7)] =
            instruction->address + tare_sign_extend(word & 0xfffff000, 32);
        return;
    }
    instruction->size = 8;
    set_jump(instruction, tare_bits(next, 11, 7),
             tare_sign_extend(word & 0xfffff000, 32) + tare_sign_extend(next >> 20, 12));
}

void tare_decode_riscv(struct tare_decoder *decoder, struct tare_instruction *instruction)
{
    uint64_t word = tare_peek(decoder, 0, 4), opcode = word & 0x7f, rd = tare_bits(word, 11, 7);
    if (word % 4 != 3) {
        decode_compressed(decoder, instruction, word & 0xffff);
        return;
    }
    instruction->size = 4;
    instruction->shape = word;
    instruction->is_nop = word == OP_IMM;
    if (opcode == LOAD || (opcode & 0x53) == OP_IMM) /* all integer arithmetic */
        instruction->writes = (int8_t)rd;
    if (opcode == JAL)
        set_jump(instruction, rd,
                 tare_sign_extend(tare_bits(word, 31, 31) << 20 | tare_bits(word, 30, 21) << 1 |
                                      tare_bits(word, 20, 20) << 11 | tare_bits(word, 19, 12) << 12,
                                  21));
    else if (opcode == BRANCH)
        tare_set_target(instruction, TARE_FLOW_JUMP,
                        tare_sign_extend(tare_bits(word, 31, 31) << 12 | (rd & 1) << 11 |
                                             tare_bits(word, 30, 25) << 5 | (rd & ~1ULL),
                                         13),
                        word & 0x01fff07f);
    else if (opcode == JALR)
        set_indirect(instruction, rd, tare_bits(word, 19, 15));
    else if (opcode == AUIPC)
        decode_auipc(decoder, instruction, word);
    else if (opcode == LUI)
        set_lui(decoder, instruction, tare_sign_extend(word & 0xfffff000, 32));
    else if (opcode == LOAD || opcode == LOAD_FP || opcode == STORE || opcode == STORE_FP ||
             (word & 0x707f) == OP_IMM)
        decode_offset(decoder, instruction, word);
}
