/* Instructions in one call: nothing 0, leaf 301, nest 1,103, big 100,001, once 2,002, late 2,001
 * and handle 501. Those in no region are 300 times 40,001, and the program's start. */
#include "work.h"

#include <tare.h>

int main(void)
{
    for (int i = 0; i < 300; i++) {
        TARE_BEGIN("nothing");
        TARE_END("nothing");
        SPIN(20000);

        TARE_BEGIN("nest");
        SPIN(250);
        TARE_BEGIN("leaf");
        SPIN(150);
        TARE_END("leaf");
        TARE_BEGIN("leaf");
        SPIN(150);
        TARE_END("leaf");
        TARE_END("nest");

        TARE_BEGIN("big");
        SPIN(50000);
        TARE_END("big");
    }

    /* First use, with its allocations, falls inside a region that no mean can smooth. */
    TARE_BEGIN("once");
    __asm__ volatile("nop");
    TARE_BEGIN("late");
    SPIN(1000);
    TARE_END("late");
    TARE_END("once");

    struct tare_region *region = TARE_REGION("handle");
    for (int i = 0; i < 300; i++) {
        TARE_BEGIN_REGION(region);
        SPIN(250);
        TARE_END_REGION(region);
    }
    return 0;
}
