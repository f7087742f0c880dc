/* QEMU's DWT never counts, so tare is built with the board's own up-counter in its place. */
#include "known.h"

#define COUNTER (*(volatile uint32_t *)0x40028018)

#ifdef WITH_TFLM
/* tflite::GetCurrentTimeTicks(), as far as it matters. */
uint32_t ticks(void) __asm__("_ZN6tflite19GetCurrentTimeTicksEv");
uint32_t ticks(void)
{
    static bool is_set_up;
    if (!is_set_up)
        COUNTER = 0;
    is_set_up = true;
    return COUNTER;
}
#endif

int main(void)
{
#ifdef WITH_TFLM
    TARE_BEGIN("invoke");
    SPIN(100000);
    ticks();
    SPIN(100000);
    TARE_END("invoke");
    tare_bare_report(board_put);
    return 0;
#endif
    COUNTER = -50000U;
    TARE_BEGIN("across a wrap");
    SPIN(2000000);
    TARE_END("across a wrap");
    CHECK(COUNTER < 100000);
    tare_bare_report(board_put);

    tare_bare_start("zeroed");
    TARE_BEGIN("across a write");
    COUNTER = 0;
    SPIN(200000);
    TARE_END("across a write");
    tare_bare_report(board_put);
    return 0;
}
