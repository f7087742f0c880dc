/* x86 and x86-64: an instruction's length, and which of its bytes are addresses. */
#include "elf/instruction.h"

#include <string.h>

enum { MOST_PREFIXES = 14 };
enum map { ONE_BYTE, MAP_0F, MAP_0F38, MAP_0F3A };

struct reading {
    const struct tare_decoder *decoder;
    unsigned size;
    uint64_t hash, number, distance; /* the last of four bytes or more; from the next instruction */
    bool short_operand, short_address, wide_operand, thread_local;
    unsigned map, opcode, extension;
};

static bool is_among(unsigned byte, const char *bytes)
{
    return byte && strchr(bytes, (int)byte);
}

static bool is_between(unsigned byte, unsigned first, unsigned last)
{
    return byte >= first && byte <= last;
}

static unsigned next_byte(const struct reading *reading)
{
    return (unsigned)tare_peek(reading->decoder, reading->size, 1);
}

static uint64_t take(struct reading *reading, unsigned size, bool is_address)
{
    uint64_t value = tare_peek(reading->decoder, reading->size, size);
    reading->size += size;
    reading->hash = (reading->hash ^ (is_address ? 0 : value)) * 0x9e3779b97f4a7c15 + size;
    return value;
}

/* 32-bit position-independent code holds distances from its GOT, which look like any number. */
static void take_number(struct reading *reading, unsigned size)
{
    const struct tare_binary *binary = reading->decoder->binary;
    uint64_t value = tare_peek(reading->decoder, reading->size, size);
    reading->number = size >= 4 ? value : reading->number;
    take(reading, size,
         size >= 4 &&
             (binary->relocatable ? !binary->wide : tare_binary_is_address(binary, value)));
}

static void read_prefixes(struct reading *reading)
{
    while (reading->size < MOST_PREFIXES) {
        unsigned byte = next_byte(reading);
        bool is_rex = reading->decoder->binary->wide && byte >> 4 == 4;
        if (!is_rex && !is_among(byte, "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"))
            return;
        reading->wide_operand = is_rex && byte & 8;
        reading->short_operand |= byte == 0x66;
        reading->short_address |= byte == 0x67;
        reading->thread_local |= byte == 0x64 || byte == 0x65;
        take(reading, 1, false);
    }
}

static void read_opcode(struct reading *reading)
{
    unsigned first = reading->opcode = (unsigned)take(reading, 1, false), next = next_byte(reading);
    if (first == 0x0f) {
        reading->map = next == 0x38 ? MAP_0F38 : next == 0x3a ? MAP_0F3A : MAP_0F;
        take(reading, reading->map != MAP_0F, false);
    } else if (is_among(first, "\xc4\xc5\x62") &&
               (reading->decoder->binary->wide || next >= 0xc0)) {
        reading->map = first == 0xc5 ? MAP_0F : next & 7; /* VEX and EVEX */
        take(reading, first == 0xc5 ? 1 : first == 0xc4 ? 2 : 3, false);
    } else {
        return;
    }
    reading->opcode = (unsigned)take(reading, 1, false);
}

static bool has_modrm(unsigned map, unsigned opcode)
{
    if (map == ONE_BYTE)
        return opcode < 0x40 ? opcode % 8 < 4
                             : opcode >> 4 == 8 || is_between(opcode, 0xd8, 0xdf) ||
                                   is_among(opcode, "\x62\x63\x69\x6b\xc0\xc1\xc4\xc5\xc6\xc7\xd0"
                                                    "\xd1\xd2\xd3\xf6\xf7\xfe\xff");
    return map != MAP_0F ||
           !(opcode >> 4 == 8 || is_between(opcode, 0x30, 0x37) || is_between(opcode, 0xc8, 0xcf) ||
             is_among(opcode, "\x05\x06\x07\x08\x09\x0b\x0e\x77\xa0\xa1\xa2\xa8\xa9\xaa"));
}

static void read_modrm(struct reading *reading)
{
    unsigned modrm = (unsigned)take(reading, 1, false), mode = modrm >> 6, base = modrm & 7;
    reading->extension = modrm >> 3 & 7;
    if (mode == 3)
        return;
    bool is_relative = mode == 0 && base == 5 && reading->decoder->binary->wide;
    if (base == 4)
        base = take(reading, 1, false) & 7;
    unsigned size = mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
    if (is_relative)
        reading->distance = tare_sign_extend(take(reading, size, true), 32);
    else if (reading->thread_local)
        take(reading, size, true);
    else
        take_number(reading, size);
}

static unsigned immediate_size(const struct reading *reading)
{
    unsigned opcode = reading->opcode;
    unsigned full = reading->short_operand && !reading->wide_operand ? 2 : 4;
    if (reading->map != ONE_BYTE)
        return reading->map == MAP_0F3A ||
               (reading->map == MAP_0F &&
                is_among(opcode, "\x0f\x70\x71\x72\x73\xa4\xac\xba\xc2\xc4\xc5\xc6"));
    if (opcode < 0x40)
        return opcode % 8 == 4 ? 1 : opcode % 8 == 5 ? full : 0;
    if (is_between(opcode, 0xa0, 0xa3))
        return (reading->decoder->binary->wide ? 8U : 4U) >> reading->short_address;
    if (is_between(opcode, 0xb8, 0xbf))
        return reading->wide_operand ? 8 : full;
    if (is_among(opcode, "\x68\x69\x81\xa9\xc7") || (opcode == 0xf7 && reading->extension < 2))
        return full;
    if (is_among(opcode, "\xc2\xca\xc8"))
        return opcode == 0xc8 ? 3 : 2;
    return is_between(opcode, 0xb0, 0xb7) || is_between(opcode, 0xe4, 0xe7) ||
           is_among(opcode, "\x6a\x6b\x80\x82\x83\xa8\xc0\xc1\xc6\xcd\xd4\xd5") ||
           (opcode == 0xf6 && reading->extension < 2);
}

/* The short and the long form of a jump have one shape. */
static bool read_jump(struct reading *reading, struct tare_instruction *instruction)
{
    unsigned opcode = reading->opcode, size, condition = 0;
    bool plain = reading->map == ONE_BYTE;
    if ((plain && opcode >> 4 == 7) || (reading->map == MAP_0F && opcode >> 4 == 8)) {
        size = plain ? 1 : 4;
        condition = 1 + opcode % 16;
    } else if (plain && is_between(opcode, 0xe0, 0xe3)) {
        size = 1;
        condition = opcode;
    } else if (plain && is_among(opcode, "\xe8\xe9\xeb")) {
        size = opcode == 0xeb ? 1 : 4;
    } else {
        return false;
    }
    uint64_t distance = tare_sign_extend(take(reading, size, true), 8 * size);
    tare_set_target(instruction, opcode == 0xe8 ? TARE_FLOW_CALL : TARE_FLOW_JUMP,
                    reading->size + distance, condition);
    return true;
}

static enum tare_flow flow_of(const struct reading *reading)
{
    if (reading->map != ONE_BYTE)
        return reading->map == MAP_0F && reading->opcode == 0x0b ? TARE_FLOW_RETURN /* ud2 */
                                                                 : TARE_FLOW_NEXT;
    if (reading->opcode == 0xff && reading->extension == 2)
        return TARE_FLOW_INDIRECT_CALL;
    if (reading->opcode == 0xff && reading->extension == 4)
        return TARE_FLOW_INDIRECT_JUMP;
    return is_among(reading->opcode, "\xc2\xc3") ? TARE_FLOW_RETURN : TARE_FLOW_NEXT;
}

void tare_decode_x86(struct tare_decoder *decoder, struct tare_instruction *instruction)
{
    struct reading reading = {.decoder = decoder};
    read_prefixes(&reading);
    read_opcode(&reading);
    if (!read_jump(&reading, instruction)) {
        if (has_modrm(reading.map, reading.opcode))
            read_modrm(&reading);
        take_number(&reading, immediate_size(&reading));
        instruction->shape = reading.hash;
        instruction->refers_to = reading.distance
                                     ? instruction->address + reading.size + reading.distance
                                 : decoder->binary->relocatable ? 0
                                                                : reading.number;
        instruction->flow = flow_of(&reading);
        instruction->is_nop = reading.map == MAP_0F
                                  ? reading.opcode == 0x1f
                                  : reading.map == ONE_BYTE && reading.opcode == 0x90 &&
                                        reading.size == 1U + reading.short_operand;
    }
    instruction->size = (uint8_t)reading.size;
}
