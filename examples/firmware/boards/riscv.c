/* QEMU's RISC-V virt machine, 32 or 64 bit. */
#include "board.h"

#include <stdint.h>

#define UART (*(volatile uint8_t *)0x10000000)
#define POWER (*(volatile uint32_t *)0x100000)

__asm__(".pushsection .reset, \"ax\"\n"
        ".globl reset\n"
        "reset: lla sp, stack_top\n"
        "lla t0, 1f\n"
        ".insn i 0x73, 1, zero, t0, 0x305\n" /* mtvec */
        "j board_run\n"
        ".balign 4\n"
        "1: li a0, 99\n" /* an unexpected trap */
        "j board_exit\n"
        ".popsection");

void board_put(char character)
{
    UART = (uint8_t)character;
}

__attribute__((used)) void board_exit(int status)
{
    for (;;)
        POWER = status ? (uint32_t)status << 16 | 0x3333 : 0x5555;
}
