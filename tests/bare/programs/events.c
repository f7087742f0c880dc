/* To QEMU, event 2 is retired instructions, and 0 is none. */
#include "known.h"

const struct tare_bare_event tare_bare_events[] = {{"retired", 2}, {"missing", 0}};

int main(void)
{
    TARE_BEGIN("loop");
    SPIN(1000);
    TARE_END("loop");
    tare_bare_report(board_put);
    return 0;
}
