/* A timer interrupts the probes at every instruction, and its handler uses the same regions. */
#include "known.h"

#include <tare/compat/perf.h>

static volatile uint32_t handled;

static void work(void)
{
    TARE_BEGIN("shared");
    SPIN(4);
    TARE_END("shared");
}

static void handle(void)
{
    TARE_BEGIN("handler");
    work();
    TARE_END("handler");
    perf_enable_counter(1);
    if (handled < 50)
        tare_bare_layer_end(tare_bare_layer_begin("EVENT"));
    perf_disable_counter(1);
    handled++;
}

#ifdef __riscv

#define TIME (*(volatile uint32_t *)0x200BFF8)
#define ALARM ((volatile uint32_t *)0x2004000)
#define CSR(operation, csr, value) \
    __asm__ volatile(".insn i 0x73, " #operation ", zero, %0, " #csr ::"r"(value) : "memory")

__attribute__((interrupt, aligned(4))) static void on_trap(void)
{
    handle();
    ALARM[0] = TIME + 2 + handled % 3;
}

static void start_timer(void)
{
    ALARM[1] = 0;
    ALARM[0] = TIME + 2;
    CSR(1, 0x305, on_trap);
    CSR(2, 0x304, 0x80);
    CSR(2, 0x300, 8);
}

static void stop_timer(void)
{
    CSR(3, 0x304, 0x80);
}

#else

#define SYSTICK ((volatile uint32_t *)0xE000E010)

void SysTick_Handler(void)
{
    tare_bare_tick();
    handle();
}

static void start_timer(void)
{
    SYSTICK[1] = 60;
    SYSTICK[2] = 0;
    SYSTICK[0] = 7;
}

static void stop_timer(void)
{
    SYSTICK[0] = 5;
}

#endif

int main(void)
{
    tare_bare_start("interrupted");
    start_timer();
    for (uint32_t i = 0; i < 5000; i++) {
        TARE_BEGIN("main");
        work();
        TARE_END("main");
        for (volatile uint32_t wait = i % 7; wait; wait--) {
        }
    }
    stop_timer();
    CHECK(handled > 300 && perf_get_start_count(1) == handled);
    for (uint32_t i = 0; i < handled; i++) {
        TARE_BEGIN("handled");
        TARE_END("handled");
    }
    tare_bare_report(board_put);
    return 0;
}
