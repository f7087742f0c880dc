#include "core.h"

enum { RA = 1, SP = 2 };

static uint32_t i_type(uint32_t opcode, uint32_t function, uint32_t rd, uint32_t rs, uint32_t value)
{
    return value << 20 | rs << 15 | function << 12 | rd << 7 | opcode;
}

static uint32_t r_type(uint32_t high, uint32_t function, uint32_t rd, uint32_t rs1, uint32_t rs2)
{
    return i_type(REGISTER, function, rd, rs1, high << 5 | rs2);
}

static uint32_t store_word(uint32_t base, uint32_t source, uint32_t offset)
{
    return i_type(STORE, 2, offset & 31, base, (offset & ~31U) | source);
}

static uint32_t jump(uint32_t half, uint32_t rd)
{
    uint32_t to =
        sign_extend(bits(half, 12, 12, 11) | bits(half, 11, 11, 4) | bits(half, 10, 9, 8) |
                        bits(half, 8, 8, 10) | bits(half, 7, 7, 6) | bits(half, 6, 6, 7) |
                        bits(half, 5, 3, 1) | bits(half, 2, 2, 5),
                    12);
    return bits(to, 20, 20, 31) | bits(to, 10, 1, 21) | bits(to, 11, 11, 20) |
           bits(to, 19, 12, 12) | rd << 7 | JAL;
}

static uint32_t branch(uint32_t half, uint32_t function, uint32_t rs)
{
    uint32_t to = sign_extend(bits(half, 12, 12, 8) | bits(half, 11, 10, 3) | bits(half, 6, 5, 6) |
                                  bits(half, 4, 3, 1) | bits(half, 2, 2, 5),
                              9);
    return bits(to, 12, 12, 31) | bits(to, 10, 5, 25) | rs << 15 | function << 12 |
           bits(to, 4, 1, 8) | bits(to, 11, 11, 7) | BRANCH;
}

static uint32_t arithmetic(uint32_t half, uint32_t rd, uint32_t rs, uint32_t value)
{
    static const uint32_t functions[] = {0, 4, 6, 7}; /* sub, xor, or, and */
    uint32_t kind = bits(half, 11, 10, 0), which = bits(half, 6, 5, 0);
    if (kind < 2)
        return i_type(IMMEDIATE, 5, rd, rd, kind << 10 | (value & 31));
    if (kind == 2)
        return i_type(IMMEDIATE, 7, rd, rd, value);
    return r_type(which ? 0 : 32, functions[which], rd, rd, rs);
}

static uint32_t move_or_jump(uint32_t half, uint32_t rd, uint32_t rs)
{
    bool adds_or_links = bits(half, 12, 12, 0);
    if (rs)
        return r_type(0, 0, rd, adds_or_links ? rd : 0, rs);
    return rd ? i_type(JALR, 0, adds_or_links ? RA : 0, rd, 0) : 0;
}

uint32_t core_expand(uint32_t half)
{
    uint32_t rd = bits(half, 11, 7, 0), rs = bits(half, 6, 2, 0);
    uint32_t left = 8 + (rd & 7), right = 8 + (rs & 7);
    uint32_t value = sign_extend(bits(half, 12, 12, 5) | rs, 6);
    uint32_t offset = bits(half, 12, 10, 3) | bits(half, 6, 6, 2) | bits(half, 5, 5, 6);
    /* In octal, the quadrant and then the function. */
    switch (bits(half, 1, 0, 3) | bits(half, 15, 13, 0)) {
    case 000:
        offset = bits(half, 12, 11, 4) | bits(half, 10, 7, 6) | bits(half, 6, 6, 2) |
                 bits(half, 5, 5, 3);
        return offset ? i_type(IMMEDIATE, 0, right, SP, offset) : 0;
    case 002:
        return i_type(LOAD, 2, right, left, offset);
    case 006:
        return store_word(left, right, offset);
    case 010:
        return i_type(IMMEDIATE, 0, rd, rd, value);
    case 011:
        return jump(half, RA);
    case 012:
        return i_type(IMMEDIATE, 0, rd, 0, value);
    case 013:
        offset = bits(half, 12, 12, 9) | bits(half, 6, 6, 4) | bits(half, 5, 5, 6) |
                 bits(half, 4, 3, 7) | bits(half, 2, 2, 5);
        return rd == SP ? i_type(IMMEDIATE, 0, SP, SP, sign_extend(offset, 10))
                        : value << 12 | rd << 7 | LUI;
    case 014:
        return arithmetic(half, left, right, value);
    case 015:
        return jump(half, 0);
    case 016:
        return branch(half, 0, left);
    case 017:
        return branch(half, 1, left);
    case 020:
        return i_type(IMMEDIATE, 1, rd, rd, rs);
    case 022:
        return i_type(LOAD, 2, rd, SP,
                      bits(half, 12, 12, 5) | bits(half, 6, 4, 2) | bits(half, 3, 2, 6));
    case 024:
        return move_or_jump(half, rd, rs);
    case 026:
        return store_word(SP, rs, bits(half, 12, 9, 2) | bits(half, 8, 7, 6));
    default:
        return 0;
    }
}
