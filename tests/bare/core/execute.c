#include "core.h"

#define CAUSE_TIMER 0x80000007U
enum { CAUSE_ILLEGAL = 2, CAUSE_CALL = 11 };
enum { ECALL = 0x73, MRET = 0x30200073, WFI = 0x10500073 };
enum { ENABLED = 1 << 3, WAS_ENABLED = 1 << 7, TIMER_ENABLED = 1 << 7 };

static void trap(struct core *core, uint32_t cause)
{
    core->csr[MEPC] = core->pc;
    core->csr[MCAUSE] = cause;
    core->csr[MSTATUS] = core->csr[MSTATUS] & ENABLED ? WAS_ENABLED : 0;
    core->pc = core->csr[MTVEC] & ~3U;
    core_spend(core, 1 + core->timing.jump);
}

static uint32_t compute(uint32_t function, bool is_other, uint32_t a, uint32_t b)
{
    switch (function) {
    case 0:
        return is_other ? a - b : a + b;
    case 1:
        return a << (b & 31);
    case 2:
        return (int32_t)a < (int32_t)b;
    case 3:
        return a < b;
    case 4:
        return a ^ b;
    case 5:
        return is_other ? (uint32_t)((int32_t)a >> (b & 31)) : a >> (b & 31);
    case 6:
        return a | b;
    default:
        return a & b;
    }
}

static uint32_t multiply_or_divide(uint32_t function, uint32_t a, uint32_t b)
{
    int64_t signed_a = (int32_t)a, signed_b = (int32_t)b;
    switch (function) {
    case 0:
        return a * b;
    case 1:
        return (uint32_t)(signed_a * signed_b >> 32);
    case 2:
        return (uint32_t)(signed_a * b >> 32);
    case 3:
        return (uint32_t)((uint64_t)a * b >> 32);
    case 4:
        return b ? (uint32_t)(signed_a / signed_b) : UINT32_MAX;
    case 5:
        return b ? a / b : UINT32_MAX;
    case 6:
        return b ? (uint32_t)(signed_a % signed_b) : a;
    default:
        return b ? a % b : a;
    }
}

static bool is_taken(uint32_t function, uint32_t a, uint32_t b)
{
    bool holds = function < 2 ? a == b : function < 6 ? (int32_t)a < (int32_t)b : a < b;
    return holds != (function & 1);
}

/* Each of these gives false for an illegal instruction. */
static bool access_csr(struct core *core, uint32_t word, uint32_t *result)
{
    uint32_t number = word >> 20, rs = bits(word, 19, 15, 0), kind = bits(word, 13, 12, 0);
    uint32_t operand = bits(word, 14, 14, 0) ? rs : core->x[rs];
    if (!kind || !core_read_csr(core, number, result))
        return false;
    if (kind == 1 || rs)
        core->csr[number] = kind == 1   ? operand
                            : kind == 2 ? *result | operand
                                        : *result & ~operand;
    return true;
}

static bool execute(struct core *core, uint32_t word, uint32_t *next)
{
    uint32_t function = bits(word, 14, 12, 0), value = sign_extend(word >> 20, 12), result = *next;
    uint32_t a = core->x[bits(word, 19, 15, 0)], b = core->x[bits(word, 24, 20, 0)];
    bool is_other = bits(word, 30, 30, 0);
    switch (word & 0x7F) {
    case LUI:
        result = word & ~0xFFFU;
        break;
    case AUIPC:
        result = core->pc + (word & ~0xFFFU);
        break;
    case JAL:
        *next = core->pc + sign_extend(bits(word, 31, 31, 20) | bits(word, 30, 21, 1) |
                                           bits(word, 20, 20, 11) | bits(word, 19, 12, 12),
                                       21);
        break;
    case JALR:
        *next = (a + value) & ~1U;
        break;
    case BRANCH:
        if (is_taken(function, a, b))
            *next = core->pc + sign_extend(bits(word, 31, 31, 12) | bits(word, 30, 25, 5) |
                                               bits(word, 11, 8, 1) | bits(word, 7, 7, 11),
                                           13);
        return true;
    case LOAD:
        result = core_load(core, a + value, 1U << (function & 3));
        if (function < 2)
            result = sign_extend(result, 8 << function);
        break;
    case STORE:
        core_store(core, a + ((value & ~31U) | bits(word, 11, 7, 0)), 1U << (function & 3), b);
        return true;
    case IMMEDIATE:
        result = compute(function, function == 5 && is_other, a, value);
        break;
    case REGISTER:
        result = word >> 25 == 1 ? multiply_or_divide(function, a, b)
                                 : compute(function, is_other, a, b);
        break;
    case FENCE:
        return true;
    case SYSTEM:
        if (word == MRET) {
            *next = core->csr[MEPC];
            core->csr[MSTATUS] = WAS_ENABLED | (core->csr[MSTATUS] & WAS_ENABLED ? ENABLED : 0);
        } else if (word != WFI && !access_csr(core, word, &result)) {
            return false;
        }
        break;
    default:
        return false;
    }
    core->x[bits(word, 11, 7, 0)] = result;
    core->x[0] = 0;
    return true;
}

void core_step(struct core *core)
{
    if (core->csr[MSTATUS] & ENABLED && core->csr[MIE] & TIMER_ENABLED && core_timer_is_due(core)) {
        trap(core, CAUSE_TIMER);
        return;
    }
    uint32_t word = core_fetch_half(core, core->pc);
    bool is_whole = (word & 3) == 3;
    word = is_whole ? word | core_fetch_half(core, core->pc + 2) << 16 : core_expand(word);
    uint32_t following = core->pc + (is_whole ? 4 : 2), next = following;
    if (!execute(core, word, &next)) {
        trap(core, word == ECALL ? CAUSE_CALL : CAUSE_ILLEGAL);
        return;
    }
    core->pc = next;
    core->counts.instructions++;
    core_spend(core, next == following ? 1 : 1 + core->timing.jump);
}
