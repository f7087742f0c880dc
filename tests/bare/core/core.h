/* A model of a small RV32IMC core in machine mode, which knows its true counts.
 *
 * An instruction takes one cycle, plus the penalties in `struct timing`. Both caches are
 * direct-mapped, and stores write through without filling a line. Memory, the UART, the timer and
 * the exit register are where QEMU's virt machine has them, so one image runs on both. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MEMORY_START 0x80000000U
enum { MEMORY_BYTES = 16 << 20, CFU_COUNTERS = 8 };

struct timing {
    uint32_t line_bytes, jump;
    uint32_t write; /* how long a store keeps the next one waiting */
    struct {
        uint32_t bytes, miss; /* with no bytes, nothing misses */
    } code, data;
};

struct counts {
    uint64_t cycles, instructions, code_misses, data_misses;
};

/* The cycle counters that the core has. Any other register traps. */
enum counters {
    COUNTERS_CFU,      /* mcycle, minstret, and CFU Playground's eight */
    COUNTERS_STANDARD, /* mcycle and minstret */
    COUNTERS_ESP32C3,  /* mpccr alone */
};

struct core {
    struct timing timing;
    enum counters counters;
    struct counts counts;
    uint32_t pc, x[32], csr[4096];
    uint32_t *code_tags, *data_tags;
    uint64_t written_at;
    uint64_t alarm; /* mtimecmp; mtime counts cycles */
    bool has_exited;
    int status;
    uint8_t memory[MEMORY_BYTES];
};

/* machine.c: all but the instructions. */
bool core_reset(struct core *core, uint32_t entry);
void core_spend(struct core *core, uint32_t cycles);
uint32_t core_fetch_half(struct core *core, uint32_t address);
uint32_t core_load(struct core *core, uint32_t address, unsigned bytes);
void core_store(struct core *core, uint32_t address, unsigned bytes, uint32_t value);
/* False if there is no such register. */
bool core_read_csr(const struct core *core, unsigned number, uint32_t *value);
bool core_timer_is_due(const struct core *core);

/* execute.c: one instruction, or one trap. */
void core_step(struct core *core);

/* compressed.c: the 32-bit instruction that a 16-bit one stands for, or 0. */
uint32_t core_expand(uint32_t half);

enum {
    MSTATUS = 0x300,
    MIE = 0x304,
    MTVEC = 0x305,
    MSCRATCH = 0x340,
    MEPC = 0x341,
    MCAUSE = 0x342,
};

enum {
    LOAD = 0x03,
    FENCE = 0x0F,
    IMMEDIATE = 0x13,
    AUIPC = 0x17,
    STORE = 0x23,
    REGISTER = 0x33,
    LUI = 0x37,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6F,
    SYSTEM = 0x73,
};

/* Bits `high` to `low`, moved so that the lowest is bit `to`. */
static inline uint32_t bits(uint32_t word, int high, int low, int to)
{
    return (word >> low & ((2U << (high - low)) - 1)) << to;
}

static inline uint32_t sign_extend(uint32_t value, int width)
{
    return (uint32_t)((int32_t)(value << (32 - width)) >> (32 - width));
}
