/* Where CFU Playground's counter 2 is an illegal instruction, a trap handler stands in for it: it
 * counts mcycle's low half, and only once it is enabled. */
#include "known.h"

enum { COUNT = 0xB08, ENABLE = 0xB09 };

__asm__(".balign 4\n"
        "on_trap: addi sp, sp, -128\n"
        ".irp n,1,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "sw x\\n, 4 * \\n(sp)\n"
        ".endr\n"
        "mv a0, sp\n"
        ".insn i 0x73, 2, a1, zero, 0x341\n" /* mepc */
        "addi t0, a1, 4\n"
        ".insn i 0x73, 1, zero, t0, 0x341\n"
        ".insn i 0x73, 2, a2, zero, 0xB00 - 0x1000\n"
        "call emulate\n"
        ".irp n,1,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "lw x\\n, 4 * \\n(sp)\n"
        ".endr\n"
        "addi sp, sp, 128\n"
        "mret");

void on_trap(void);

void emulate(uint32_t *registers, const uint16_t *code, uint32_t cycles)
{
    static uint32_t enabled;
    uint32_t instruction = code[0] | (uint32_t)code[1] << 16;
    uint32_t csr = instruction >> 20, result = instruction >> 7 & 31;
    CHECK(csr == COUNT || (csr == ENABLE && result == 0));
    if (csr == ENABLE)
        enabled = registers[instruction >> 15 & 31];
    else
        registers[result] = enabled ? cycles : 0;
}

int main(void)
{
    __asm__ volatile(".insn i 0x73, 1, zero, %0, 0x305" ::"r"(on_trap));
    TARE_BEGIN("outer");
    TEN_TIMES(TARE_BEGIN("inner"); SPIN(499999); TARE_END("inner");)
    TARE_END("outer");
    tare_bare_report(board_put);
    return 0;
}
