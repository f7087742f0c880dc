/* Counts past 2^32, run with 1,024 cycles to an instruction. */
#include "known.h"

/* Stops about `instructions` before the low half of mcycle carries. */
static void approach_carry(uint32_t instructions)
{
    unsigned long low;
    __asm__ volatile(".insn i 0x73, 2, %0, zero, 0xB00 - 0x1000" : "=r"(low));
    unsigned long turns = (((uint32_t)-low >> 10) - instructions) / 2 % (1 << 21);
    __asm__ volatile("1: addi %0, %0, -1\nbgtz %0, 1b" : "+r"(turns));
}

int main(void)
{
    TARE_BEGIN("long");
    SPIN(3000000);
    TARE_END("long");

    /* The carry falls on each instruction of both probes in turn. */
    for (uint32_t early = 0; early < 100; early++) {
        approach_carry(early & ~1U);
        if (early & 1)
            __asm__ volatile("nop\nnop");
        TARE_BEGIN("short");
        SPIN(4);
        TARE_END("short");
    }
    tare_bare_report(board_put);
    return 0;
}
