/* QEMU's DWT never counts, so tare is built with the board's own up-counter in its place. */
#include "known.h"

#define COUNTER (*(volatile uint32_t *)0x40028018)

int main(void)
{
    COUNTER = -50000U;
    TARE_BEGIN("across a wrap");
    SPIN(2000000);
    TARE_END("across a wrap");
    CHECK(COUNTER < 100000);
    tare_bare_report(board_put);
    return 0;
}
