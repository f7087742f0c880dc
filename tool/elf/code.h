/* A function's instructions, without what a linker decides: addresses, padding and the length of
 * calls. */
#pragma once

#include "elf/instruction.h"

struct tare_code {
    const struct tare_binary *binary;
    const struct tare_function *function;
    struct tare_instruction *items;
    size_t count;
};

/* Free `items` afterwards, even after a failure. */
int tare_code_decode(struct tare_code *code, const struct tare_binary *binary,
                     const struct tare_function *function);

/* The instruction that one jumps to, or `count` if it is no jump inside the function. */
size_t tare_code_target(const struct tare_code *code, size_t index);

bool tare_instruction_goes_on(const struct tare_instruction *instruction);

/* Sets `code_changed` for each function that both of two paired builds have. */
int tare_code_compare(struct tare_binary *before, const struct tare_binary *after);
