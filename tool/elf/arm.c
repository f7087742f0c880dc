/* Thumb and A32. Mapping symbols say which it is, and where data lies among the code. */
#include "elf/instruction.h"

enum { SP = 13, LR = 14, PC = 15, ALWAYS = 14, HALF_REACH = 65536, MOST_BYTES_TO_MOVT = 256 };

/* A movw or a movt. */
struct move {
    bool is_low, is_high;
    uint64_t destination, value;
};

/* Thumb's first halfword is the low one here. */
static struct move as_move(uint64_t word, bool thumb)
{
    if (thumb)
        return (struct move){(word & 0x8000fbf0) == 0xf240, (word & 0x8000fbf0) == 0xf2c0,
                             tare_bits(word, 27, 24),
                             tare_bits(word, 3, 0) << 12 | tare_bits(word, 10, 10) << 11 |
                                 tare_bits(word, 30, 28) << 8 | tare_bits(word, 23, 16)};
    return (struct move){(word & 0x0ff00000) == 0x03000000, (word & 0x0ff00000) == 0x03400000,
                         tare_bits(word, 15, 12),
                         tare_bits(word, 19, 16) << 12 | tare_bits(word, 11, 0)};
}

static void hide_address(const struct tare_decoder *decoder, struct tare_instruction *instruction,
                         bool thumb)
{
    struct move move = as_move(instruction->shape, thumb), high = move;
    for (unsigned ahead = 4; move.is_low && ahead < MOST_BYTES_TO_MOVT; ahead += thumb ? 2 : 4) {
        high = as_move(tare_peek(decoder, ahead, 4), thumb);
        if (high.is_high && high.destination == move.destination)
            break;
    }
    if (move.is_low && high.is_high)
        instruction->refers_to = high.value << 16 | move.value;
    if (high.is_high && tare_binary_is_near(decoder->binary, high.value << 16, HALF_REACH))
        instruction->shape &= thumb ? 0x8f00fbf0 : 0xfff0f000;
}

static void decode_narrow(struct tare_decoder *decoder, struct tare_instruction *instruction,
                          uint64_t half)
{
    instruction->is_nop = half == 0xbf00 || half == 0x46c0;
    if ((half & 0xf000) == 0xd000 && tare_bits(half, 11, 8) < ALWAYS)
        tare_set_target(instruction, TARE_FLOW_JUMP, 4 + tare_sign_extend((half & 0xff) << 1, 9),
                        1 + tare_bits(half, 11, 8));
    else if ((half & 0xf800) == 0xe000)
        tare_set_target(instruction, TARE_FLOW_JUMP, 4 + tare_sign_extend((half & 0x7ff) << 1, 12),
                        0);
    else if ((half & 0xf500) == 0xb100) /* cbz, cbnz */
        tare_set_target(instruction, TARE_FLOW_JUMP,
                        4 + (tare_bits(half, 9, 9) << 6 | tare_bits(half, 7, 3) << 1),
                        half & 0xfd07);
    else if (half == 0x4770 || (half & 0xff00) == 0xbd00) /* bx lr, pop {pc} */
        instruction->flow = TARE_FLOW_RETURN;
    else if ((half & 0xff87) == 0x4700 || (half & 0xff87) == 0x4687) /* bx, mov pc */
        instruction->flow = TARE_FLOW_INDIRECT_JUMP;
    else if ((half & 0xf800) == 0x4800) /* how far its pool is depends on the length of jumps */
        instruction->shape &= 0xff00;
    else if ((half & 0xff87) == 0x4780)
        instruction->flow = TARE_FLOW_INDIRECT_CALL;
    else if ((half & 0xff00) == 0xbf00 && (half & 15)) /* it */
        decoder->conditional_left = 4 - (unsigned)__builtin_ctzll(half);
}

static void decode_wide_branch(struct tare_instruction *instruction, uint64_t first,
                               uint64_t second)
{
    uint64_t sign = tare_bits(first, 10, 10), low = tare_bits(second, 10, 0) << 1;
    uint64_t j1 = tare_bits(second, 13, 13), j2 = tare_bits(second, 11, 11);
    uint64_t far = 4 + tare_sign_extend(sign << 24 | (1 ^ j1 ^ sign) << 23 | (1 ^ j2 ^ sign) << 22 |
                                            tare_bits(first, 9, 0) << 12 | low,
                                        25);
    uint64_t near =
        4 +
        tare_sign_extend(sign << 20 | j2 << 19 | j1 << 18 | tare_bits(first, 5, 0) << 12 | low, 21);
    if (second & 0x1000) /* b.w, bl */
        tare_set_target(instruction, second & 0x4000 ? TARE_FLOW_CALL : TARE_FLOW_JUMP, far, 0);
    else if (second & 0x4000) /* blx */
        tare_set_target(instruction, TARE_FLOW_CALL, far - instruction->address % 4, 0);
    else if (tare_bits(first, 9, 6) < ALWAYS)
        tare_set_target(instruction, TARE_FLOW_JUMP, near, 1 + tare_bits(first, 9, 6));
}

static void decode_wide(const struct tare_decoder *decoder, struct tare_instruction *instruction,
                        uint64_t first, uint64_t second)
{
    bool loads_pc = (first & 0xff70) == 0xf850 && second >> 12 == PC;
    instruction->is_nop = first == 0xf3af && second == 0x8000;
    if ((first & 0xf800) == 0xf000 && second & 0x8000)
        decode_wide_branch(instruction, first, second);
    else if ((first == 0xe8bd && second & 0x8000) || (loads_pc && (first & 15) == SP))
        instruction->flow = TARE_FLOW_RETURN;
    else if (loads_pc || ((first & 0xfff0) == 0xe8d0 && (second & 0xffe0) == 0xf000)) /* tbb */
        instruction->flow = TARE_FLOW_INDIRECT_JUMP;
    else
        hide_address(decoder, instruction, true);
}

static void decode_thumb(struct tare_decoder *decoder, struct tare_instruction *instruction)
{
    uint64_t first = tare_peek(decoder, 0, 2);
    bool in_block = decoder->conditional_left > 0;
    decoder->conditional_left -= in_block;
    instruction->size = first >= 0xe800 ? 4 : 2;
    instruction->shape = tare_peek(decoder, 0, instruction->size);
    if (instruction->size == 2)
        decode_narrow(decoder, instruction, first);
    else
        decode_wide(decoder, instruction, first, instruction->shape >> 16);
    instruction->conditional |= in_block;
    decoder->in_jump_table = (instruction->shape & 0xffe0ffff) == 0xf000e8df; /* tbb, tbh */
}

static void decode_a32(const struct tare_decoder *decoder, struct tare_instruction *instruction)
{
    uint64_t word = tare_peek(decoder, 0, 4), condition = word >> 28;
    uint64_t distance = 8 + tare_sign_extend(tare_bits(word, 23, 0) << 2, 26);
    instruction->size = 4;
    instruction->shape = word;
    instruction->is_nop = word == 0xe320f000 || word == 0xe1a00000;
    instruction->conditional = condition < ALWAYS;
    if ((word & 0xfe000000) == 0xfa000000) /* blx */
        tare_set_target(instruction, TARE_FLOW_CALL, distance + 2 * tare_bits(word, 24, 24), 0);
    else if (condition > ALWAYS)
        return;
    else if ((word & 0x0e000000) == 0x0a000000)
        tare_set_target(instruction, word & 1 << 24 ? TARE_FLOW_CALL : TARE_FLOW_JUMP, distance,
                        condition < ALWAYS ? 1 + condition : 0);
    else if ((word & 0x0fffffff) == 0x012fff10 + LR || (word & 0x0fff8000) == 0x08bd8000 ||
             (word & 0x0fffffff) == 0x049df004)
        instruction->flow = TARE_FLOW_RETURN;
    else if ((word & 0x0ffffff0) == 0x012fff30)
        instruction->flow = TARE_FLOW_INDIRECT_CALL;
    else if ((word & 0x0ffffff0) == 0x012fff10 || (word & 0x0c10f000) == 0x0410f000 ||
             (word & 0x0ffff000) == 0x008ff000) /* bx, ldr pc, add pc */
        instruction->flow = TARE_FLOW_INDIRECT_JUMP;
    else
        hide_address(decoder, instruction, false);
}

/* Position-independent code keeps distances in its pools, and those look like any number. */
static void decode_data(const struct tare_decoder *decoder, struct tare_instruction *instruction)
{
    const struct tare_binary *binary = decoder->binary;
    bool is_word =
        decoder->address % 4 == 0 && tare_binary_mode(binary, decoder->address + 3) == 'd';
    instruction->flow = TARE_FLOW_DATA;
    instruction->size = is_word ? 4 : 1;
    uint64_t value = tare_peek(decoder, 0, instruction->size);
    instruction->refers_to = is_word ? value : 0;
    if (decoder->in_jump_table)
        return;
    bool is_label = value - decoder->function->address < decoder->function->size;
    if (!is_word || !(binary->relocatable || is_label || tare_binary_is_address(binary, value)))
        instruction->shape = value;
}

void tare_decode_arm(struct tare_decoder *decoder, struct tare_instruction *instruction)
{
    char mode = tare_binary_mode(decoder->binary, decoder->address);
    if (mode == 'd')
        decode_data(decoder, instruction);
    else if (mode == 't' || (!mode && decoder->function->is_thumb))
        decode_thumb(decoder, instruction);
    else
        decode_a32(decoder, instruction);
}
