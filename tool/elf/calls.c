/* Finds calls without disassembling: every place where an instruction could start is read as one,
 * and believed only if it leads exactly to the start of another function. */
#include "base/array.h"
#include "elf/binary.h"

#include <elf.h>

struct scan {
    struct tare_binary *binary;
    const struct tare_section *section;
    uint64_t address;        /* of the instruction being read */
    uint64_t upper_bits[32]; /* of an address being built in each register */
    int result;
};

/* Little-endian, and zero past the end of the section. */
static uint64_t peek(const struct scan *scan, uint64_t ahead, unsigned size)
{
    uint64_t offset = scan->address - scan->section->address + ahead, value = 0;
    if (offset + size > scan->section->size)
        return 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)scan->section->bytes[offset + i] << 8 * i;
    return value;
}

static uint64_t bits(uint64_t word, unsigned high, unsigned low)
{
    return word >> low & ((2ULL << (high - low)) - 1);
}

static uint64_t sign_extend(uint64_t value, unsigned width)
{
    return (value ^ 1ULL << (width - 1)) - (1ULL << (width - 1));
}

static struct tare_function *note_reference(struct scan *scan, uint64_t target)
{
    target = scan->binary->wide ? target : (uint32_t)target;
    struct tare_function *function = tare_binary_function_at(scan->binary, target);
    if (!function || function->address != target || scan->address - target < function->size)
        return NULL;
    function->referenced = true;
    return function;
}

static void note_call(struct scan *scan, uint64_t target)
{
    struct tare_function *callee = note_reference(scan, target);
    struct tare_function *caller =
        callee ? tare_binary_function_at(scan->binary, scan->address) : NULL;
    if (caller && scan->result == 0)
        scan->result = TARE_APPEND(caller->callees, caller->callee_count, callee);
}

static void read_x86(struct scan *scan)
{
    enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb };
    uint64_t opcode = peek(scan, 0, 1), operand = peek(scan, 1, 4);
    uint64_t target = scan->address + 5 + sign_extend(operand, 32);
    if (opcode == CALL || opcode == JUMP) {
        note_call(scan, target);
    } else if (opcode == SHORT_JUMP) {
        note_call(scan, scan->address + 2 + sign_extend(bits(operand, 7, 0), 8));
    } else if ((opcode & 0xc7) == 0x05) { /* an operand relative to the next instruction */
        note_reference(scan, target);
    } else if (!scan->binary->relocatable) {
        note_reference(scan, operand);
    }
}

static void read_arm64(struct scan *scan)
{
    uint64_t word = peek(scan, 0, 4);
    uint64_t distance = sign_extend(bits(word, 23, 5) << 2 | bits(word, 30, 29), 21);
    if ((word & 0x7c000000) == 0x14000000) /* b, bl */
        note_call(scan, scan->address + sign_extend(bits(word, 25, 0) << 2, 28));
    else if ((word & 0x9f000000) == 0x10000000) /* adr */
        note_reference(scan, scan->address + distance);
    else if ((word & 0x9f000000) == 0x90000000) /* adrp */
        scan->upper_bits[bits(word, 4, 0)] = (scan->address & ~0xfffULL) + (distance << 12);
    else if ((word & 0xffc00000) == 0x91000000) /* add */
        note_reference(scan, scan->upper_bits[bits(word, 9, 5)] + bits(word, 21, 10));
}

static uint64_t riscv_jump(uint64_t word)
{
    return sign_extend(bits(word, 31, 31) << 20 | bits(word, 30, 21) << 1 |
                           bits(word, 20, 20) << 11 | bits(word, 19, 12) << 12,
                       21);
}

static uint64_t riscv_compressed_jump(uint64_t half)
{
    return sign_extend(bits(half, 12, 12) << 11 | bits(half, 11, 11) << 4 | bits(half, 10, 9) << 8 |
                           bits(half, 8, 8) << 10 | bits(half, 7, 7) << 6 | bits(half, 6, 6) << 7 |
                           bits(half, 5, 3) << 1 | bits(half, 2, 2) << 5,
                       12);
}

static void read_riscv(struct scan *scan)
{
    enum { JAL = 0x6f, JALR = 0x67, AUIPC = 0x17, LUI = 0x37, ADDI = 0x13 };
    enum { C_J = 0xa001, C_JAL = 0x2001 };
    uint64_t word = peek(scan, 0, 4), half = peek(scan, 0, 2), opcode = bits(word, 6, 0);
    uint64_t upper = sign_extend(word & 0xfffff000, 32);
    uint64_t built = scan->upper_bits[bits(word, 19, 15)] + sign_extend(bits(word, 31, 20), 12);
    if ((half & 0xe003) == C_J || ((half & 0xe003) == C_JAL && !scan->binary->wide))
        note_call(scan, scan->address + riscv_compressed_jump(half));
    else if (opcode == JAL)
        note_call(scan, scan->address + riscv_jump(word));
    else if (opcode == AUIPC || opcode == LUI)
        scan->upper_bits[bits(word, 11, 7)] = upper + (opcode == AUIPC ? scan->address : 0);
    else if ((word & 0x707f) == JALR)
        note_call(scan, built);
    else if ((word & 0x707f) == ADDI)
        note_reference(scan, built);
}

static uint64_t thumb_branch(uint64_t first, uint64_t second)
{
    uint64_t sign = bits(first, 10, 10);
    uint64_t high = (bits(second, 13, 13) == sign) << 1 | (bits(second, 11, 11) == sign);
    return sign_extend(sign << 24 | high << 22 | bits(first, 9, 0) << 12 | bits(second, 10, 0) << 1,
                       25);
}

static void read_arm(struct scan *scan)
{
    uint64_t first = peek(scan, 0, 2), second = peek(scan, 2, 2), word = second << 16 | first;
    bool long_branch = (first & 0xf800) == 0xf000;
    if (long_branch && (second & 0x9000) == 0x9000) /* Thumb b.w, bl */
        note_call(scan, scan->address + 4 + thumb_branch(first, second));
    else if (long_branch && (second & 0xd000) == 0xc000) /* Thumb blx */
        note_call(scan, ((scan->address + 4) & ~3ULL) + thumb_branch(first, second));
    else if ((first & 0xf800) == 0xe000) /* Thumb b.n */
        note_call(scan, scan->address + 4 + sign_extend(bits(first, 10, 0) << 1, 12));
    if (scan->address % 4 == 0 && (word & 0xfe000000) == 0xea000000) /* A32 b, bl */
        note_call(scan, scan->address + 8 + sign_extend(bits(word, 23, 0) << 2, 26));
}

/* Tables of functions, relocations, exported symbols and literal pools. */
static void read_pointer(struct scan *scan)
{
    uint64_t pointer = peek(scan, 0, scan->binary->wide ? 8 : 4);
    note_reference(scan, scan->binary->machine == EM_ARM ? pointer & ~1ULL : pointer);
}

static void read_section(struct scan *scan, unsigned alignment, void (*read)(struct scan *))
{
    const struct tare_section *section = scan->section;
    for (scan->address = (section->address + alignment - 1) / alignment * alignment;
         scan->address < section->address + section->size; scan->address += alignment)
        read(scan);
}

int tare_binary_trace(struct tare_binary *binary)
{
    struct scan scan = {.binary = binary};
    for (size_t i = 0; i < binary->section_count; i++) {
        scan.section = &binary->sections[i];
        read_section(&scan, binary->wide ? 8 : 4, read_pointer);
        if (!scan.section->executable)
            continue;
        if (binary->machine == EM_AARCH64)
            read_section(&scan, 4, read_arm64);
        else if (binary->machine == EM_RISCV)
            read_section(&scan, 2, read_riscv);
        else if (binary->machine == EM_ARM)
            read_section(&scan, 2, read_arm);
        else
            read_section(&scan, 1, read_x86);
    }
    return scan.result;
}
