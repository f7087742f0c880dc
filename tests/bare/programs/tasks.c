/* A small preemptive scheduler for the core model: round robin on a timer, and ecall to sleep. */
#include "known.h"

#define TIME (*(volatile uint32_t *)0x200BFF8)
#define ALARM ((volatile uint32_t *)0x2004000)
#define CSR(operation, csr, value) \
    __asm__ volatile(".insn i 0x73, " #operation ", zero, %0, " #csr ::"r"(value) : "memory")

#ifndef SLICE
#define SLICE 20000
#endif

enum { TASKS = 3, STACK_WORDS = 512, FRAME_WORDS = 32, SLEEP_CYCLES = 200000 };

static struct task {
    const char *name;
    uint32_t *frame; /* its pc, then each register at its number */
    uint32_t wakes_at;
    uint32_t stack[STACK_WORDS] __attribute__((aligned(16)));
} tasks[TASKS], *running;

#define EACH_REGISTER(access)                                                                  \
    ".irp "                                                                                    \
    "n,1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" access \
    " x\\n, 4 * \\n(sp)\n.endr\n"
__asm__(".balign 4\n"
        "on_trap: addi sp, sp, -128\n" EACH_REGISTER(
            "sw") ".insn i 0x73, 2, a0, zero, 0x341\n" /* mepc */
                  "sw a0, 0(sp)\n"
                  "mv a0, sp\n"
                  ".insn i 0x73, 2, a1, zero, 0x342\n" /* mcause */
                  "call schedule\n"
                  "mv sp, a0\n"
                  "lw a0, 0(sp)\n"
                  ".insn i 0x73, 1, zero, a0, 0x341\n" EACH_REGISTER("lw") "addi sp, sp, 128\n"
                                                                           "mret");
void on_trap(void);

/* Slices differ in length, so that switches fall on every instruction of the probes. */
__attribute__((used)) uint32_t *schedule(uint32_t *frame, int32_t cause)
{
    static uint32_t slices;
    frame[0] += cause < 0 ? 0 : 4;
    if (running)
        running->frame = frame;
    do
        running = !running || running == &tasks[TASKS - 1] ? tasks : running + 1;
    while (running->wakes_at > TIME);
    tare_bare_switch(running, running->name);
    ALARM[0] = TIME + SLICE + slices++ % 101;
    return running->frame;
}

static void sleep_for(uint32_t cycles)
{
    running->wakes_at = TIME + cycles;
    __asm__ volatile("ecall" ::: "memory");
}

static void filter(void)
{
    TARE_BEGIN("filter");
    SPIN(99);
    TARE_END("filter");
}

static volatile int runs;
static volatile bool is_reporting;

/* The other tasks go on for a long time during a report. */
static void put_slowly(char character)
{
    if (!is_reporting) {
        is_reporting = true;
        sleep_for(3 * SLEEP_CYCLES);
    }
    board_put(character);
}

/* 16,000 cycles of work around a sleep. */
static void sensor(void)
{
    for (; runs < 2; runs++) {
        for (int i = 0; i < 3; i++) {
            TARE_BEGIN("read");
            SPIN(3999);
            sleep_for(SLEEP_CYCLES);
            SPIN(3899);
            filter();
            TARE_END("read");
        }
        tare_bare_report(put_slowly);
    }
    board_exit(0);
}

static void worker(void)
{
    for (;;)
        filter();
}

/* One call is open when the first run ends, and another when the second begins. */
static void waiter(void)
{
    TARE_BEGIN("wait");
    TEN_TIMES(filter();)
    while (!is_reporting)
        sleep_for(SLEEP_CYCLES);
    TARE_END("wait");
    TARE_BEGIN("wait");
    while (!runs)
        sleep_for(SLEEP_CYCLES);
    TEN_TIMES(filter();)
    TARE_END("wait");
    TARE_BEGIN("wait");
    SPIN(499);
    TARE_END("wait");
    for (;;)
        sleep_for(100 * SLEEP_CYCLES);
}

int main(void)
{
    static void (*const entries[])(void) = {sensor, worker, waiter};
    static const char *const names[] = {"sensor", "worker", "waiter"};
    for (int i = 0; i < TASKS; i++) {
        tasks[i].name = names[i];
        tasks[i].frame = tasks[i].stack + STACK_WORDS - FRAME_WORDS;
        tasks[i].frame[0] = (uint32_t)entries[i];
    }
    tare_bare_start("tasks");
    ALARM[1] = 0;
    ALARM[0] = TIME;
    CSR(1, 0x305, on_trap);
    CSR(2, 0x304, 0x80);
    CSR(2, 0x300, 8);
    for (;;) {
    }
}
