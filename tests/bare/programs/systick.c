/* SysTick belongs to the firmware, and wraps every 1,000 ticks of 40 instructions. */
#include "known.h"

#define CONTROL (*(volatile uint32_t *)0xE000E010)
#define LOAD (*(volatile uint32_t *)0xE000E014)
#define VALUE (*(volatile uint32_t *)0xE000E018)
enum { RUNNING = 7, COUNTFLAG = 1 << 16 };

static volatile bool tended = true;
static volatile uint32_t interrupts;

void SysTick_Handler(void)
{
    if (tended)
        tare_bare_tick();
    interrupts++;
}

static void measure(const char *name)
{
    tare_bare_start(name);
    uint32_t before = interrupts;
    TARE_BEGIN("long");
    SPIN(400000);
    TARE_END("long");
    CHECK(interrupts - before == 20 || interrupts - before == 21);

    /* With its interrupt held back, a wrap shows only as pending. */
    for (before = interrupts; before == interrupts;) {
    }
    __asm__ volatile("cpsid i");
    TARE_BEGIN("masked");
    SPIN(30000);
    TARE_END("masked");
    __asm__ volatile("cpsie i");
}

int main(void)
{
    LOAD = 999;
    VALUE = 0;
    CONTROL = RUNNING;
    tended = false;
    measure("untended");
    tare_bare_report(board_put);

    tended = true;
    measure("tended");
    CHECK(LOAD == 999 && CONTROL == (RUNNING | COUNTFLAG));
    tare_bare_report(board_put);

    tare_bare_start("reprogrammed");
    TARE_BEGIN("across");
    SPIN(8000);
    while (VALUE > 200) {
    }
    TARE_BEGIN("last reading");
    TARE_END("last reading");
    LOAD = 99;
    VALUE = 0;
    TARE_END("across");
    tare_bare_report(board_put);
    return 0;
}
