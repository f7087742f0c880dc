/* QEMU's MPS2 boards, with text and exit status through semihosting. */
#include "board.h"

#include <stdint.h>

enum { WRITE_CHARACTER = 0x03, EXIT = 0x18, EXIT_SUCCEEDED = 0x20026, EXIT_FAILED = 0x20023 };

static void semihost(uintptr_t operation, uintptr_t argument)
{
    register uintptr_t r0 __asm__("r0") = operation, r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void board_put(char character)
{
    semihost(WRITE_CHARACTER, (uintptr_t)&character);
}

void board_exit(int status)
{
    for (;;)
        semihost(EXIT, status ? EXIT_FAILED : EXIT_SUCCEEDED);
}

static void unexpected(void)
{
    board_exit(99);
}

void SysTick_Handler(void) __attribute__((weak, alias("unexpected")));
void reset(void);
void stack_top(void);

void reset(void)
{
    board_run();
}

__attribute__((section(".reset"), used)) static void (*const vectors[16])(void) = {
    stack_top, reset, unexpected, unexpected, [15] = SysTick_Handler};
