/* A function's loops and calls, and how likely each part of it is to run. */
#pragma once

#include "elf/binary.h"

/* Instructions that follow one another and run equally often. Only the last may call. */
struct tare_block {
    uint64_t address;
    uint32_t size, instructions;
    uint32_t loop; /* the innermost */
    double chance; /* that one call runs it, if every loop turns once */
    const struct tare_function *callee;
    bool calls_pointer;
};

/* Loop 0 is the whole function. */
struct tare_loop {
    uint32_t parent, depth, exits;
    bool has_inner;
    double chance;
};

struct tare_flow_graph {
    struct tare_block *blocks;
    struct tare_loop *loops;
    size_t block_count, loop_count;
    uint64_t instructions, inner_instructions; /* in all, and in innermost loops */
};

/* Free it even after a failure. */
int tare_flow_build(struct tare_flow_graph *graph, const struct tare_binary *binary,
                    const struct tare_function *function);
void tare_flow_free(struct tare_flow_graph *graph);

bool tare_loop_contains(const struct tare_flow_graph *graph, uint32_t outer, uint32_t inner);
