#include "core.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    POWER = 0x100000,
    SLEEP = 0x100008, /* the model's own: a store lets that many cycles pass */
    MTIMECMP = 0x2004000,
    MTIME = 0x200BFF8,
    UART = 0x10000000,
    POWER_OFF = 0x5555,
    STATUS_FAULT = 98,
};

enum {
    MCYCLE = 0xB00,
    MINSTRET = 0xB02,
    HIGH_HALF = 0x80,
    CFU_COUNT = 0xB04, /* then its enable, then the next counter */
    MHARTID = 0xF14,
    MPCER = 0x7E0,
    MPCMR = 0x7E1,
    MPCCR = 0x7E2,
};

bool core_reset(struct core *core, uint32_t entry)
{
    const struct timing *timing = &core->timing;
    core->pc = entry;
    core->alarm = UINT64_MAX;
    core->code_tags = calloc(timing->code.bytes / timing->line_bytes + 1, sizeof(uint32_t));
    core->data_tags = calloc(timing->data.bytes / timing->line_bytes + 1, sizeof(uint32_t));
    return core->code_tags && core->data_tags;
}

void core_spend(struct core *core, uint32_t cycles)
{
    core->counts.cycles += cycles;
    for (int i = 0; i < CFU_COUNTERS; i++)
        core->csr[CFU_COUNT + 2 * i] += core->csr[CFU_COUNT + 2 * i + 1] & 1 ? cycles : 0;
    if (core->csr[MPCER] & core->csr[MPCMR] & 1)
        core->csr[MPCCR] += cycles;
}

static bool misses(const struct core *core, uint32_t *tags, uint32_t cache_bytes, uint32_t address)
{
    uint32_t line = address & -core->timing.line_bytes;
    if (!cache_bytes)
        return false;
    uint32_t *tag = &tags[(line & (cache_bytes - 1)) >> __builtin_ctz(core->timing.line_bytes)];
    bool is_miss = *tag != line;
    *tag = line;
    return is_miss;
}

static bool is_memory(uint32_t address, unsigned bytes)
{
    return address >= MEMORY_START && address - MEMORY_START <= MEMORY_BYTES - bytes;
}

static uint32_t fault(struct core *core, uint32_t address)
{
    fprintf(stderr, "core: nothing is at %#x, for the instruction at %#x\n", address, core->pc);
    core->has_exited = true;
    core->status = STATUS_FAULT;
    return 0;
}

static uint32_t read_memory(const struct core *core, uint32_t address, unsigned bytes)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < bytes; i++)
        value |= (uint32_t)core->memory[address - MEMORY_START + i] << 8 * i;
    return value;
}

uint32_t core_fetch_half(struct core *core, uint32_t address)
{
    if (!is_memory(address, 2))
        return fault(core, address);
    if (misses(core, core->code_tags, core->timing.code.bytes, address)) {
        core->counts.code_misses++;
        core_spend(core, core->timing.code.miss);
    }
    return read_memory(core, address, 2);
}

uint32_t core_load(struct core *core, uint32_t address, unsigned bytes)
{
    if (address == MTIME || address == MTIME + 4)
        return (uint32_t)(core->counts.cycles >> 8 * (address - MTIME));
    if (!is_memory(address, bytes))
        return fault(core, address);
    if (misses(core, core->data_tags, core->timing.data.bytes, address)) {
        core->counts.data_misses++;
        core_spend(core, core->timing.data.miss);
    }
    return read_memory(core, address, bytes);
}

void core_store(struct core *core, uint32_t address, unsigned bytes, uint32_t value)
{
    if (is_memory(address, bytes)) {
        if (core->written_at > core->counts.cycles)
            core_spend(core, (uint32_t)(core->written_at - core->counts.cycles));
        core->written_at = core->counts.cycles + core->timing.write;
        for (unsigned i = 0; i < bytes; i++)
            core->memory[address - MEMORY_START + i] = (uint8_t)(value >> 8 * i);
    } else if (address == UART) {
        putchar((unsigned char)value);
    } else if (address == POWER) {
        core->has_exited = true;
        core->status = value == POWER_OFF ? 0 : (int)(value >> 16);
    } else if (address == SLEEP) {
        core_spend(core, value);
    } else if (address == MTIMECMP) {
        core->alarm = core->alarm >> 32 << 32 | value;
    } else if (address == MTIMECMP + 4) {
        core->alarm = (uint64_t)value << 32 | (uint32_t)core->alarm;
    } else {
        fault(core, address);
    }
}

bool core_read_csr(const struct core *core, unsigned number, uint32_t *value)
{
    *value = core->csr[number];
    if ((number & ~HIGH_HALF) == MCYCLE || (number & ~HIGH_HALF) == MINSTRET) {
        uint64_t count = number & 2 ? core->counts.instructions : core->counts.cycles;
        *value = (uint32_t)(number & HIGH_HALF ? count >> 32 : count);
        return core->counters != COUNTERS_ESP32C3;
    }
    if (number >= CFU_COUNT && number < CFU_COUNT + 2 * CFU_COUNTERS) {
        if (number & 1)
            *value = 0;
        return core->counters == COUNTERS_CFU;
    }
    if (number >= MPCER && number <= MPCCR)
        return core->counters == COUNTERS_ESP32C3;
    return number == MSTATUS || number == MIE || number == MTVEC || number == MHARTID ||
           (number >= MSCRATCH && number <= MCAUSE);
}

bool core_timer_is_due(const struct core *core)
{
    return core->counts.cycles >= core->alarm;
}
