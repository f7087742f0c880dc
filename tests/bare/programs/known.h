/* Loops of a known number of instructions, whatever the compiler's flags. */
#pragma once

#include "board.h"

#include <tare/bare.h>

#ifdef __riscv
/* 2 * turns + 2 instructions. */
#define SPIN(turns)                                                 \
    __asm__ volatile("lui t0, %%hi(%0)\naddi t0, t0, %%lo(%0)\n"    \
                     "1: addi t0, t0, -1\nbnez t0, 1b" ::"i"(turns) \
                     : "t0")
/* On the core model, lets that many cycles pass. */
#define SLEEP(cycles) (*(volatile uint32_t *)0x100008 = (cycles))
/* The low half of mcycle. */
#define CYCLES()                                                                       \
    __extension__({                                                                    \
        uint32_t cycles_;                                                              \
        __asm__ volatile(".insn i 0x73, 2, %0, zero, 0xB00 - 0x1000" : "=r"(cycles_)); \
        cycles_;                                                                       \
    })
#else
#define SPIN(turns)                                                                     \
    do {                                                                                \
        unsigned left = (turns);                                                        \
        __asm__ volatile(".syntax unified\n1: subs %0, #1\nbne 1b" : "+l"(left)::"cc"); \
    } while (0)
#endif

#define TEN_TIMES(code) code code code code code code code code code code

#define CHECK(condition)                             \
    do {                                             \
        if (!(condition)) {                          \
            board_print("failed: " #condition "\n"); \
            board_exit(1);                           \
        }                                            \
    } while (0)
