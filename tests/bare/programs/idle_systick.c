/* Nothing uses SysTick, so tare starts it and no interrupt tells of its wraps. */
#include "known.h"

int main(void)
{
    tare_bare_start("tended");
    TARE_BEGIN("ticked");
    TEN_TIMES(SPIN(200000); tare_bare_tick();)
    TARE_END("ticked");
    tare_bare_report(board_put);

    tare_bare_start("lapped");
    TARE_BEGIN("unread");
    SPIN(350000);
    TARE_END("unread");
    tare_bare_report(board_put);
    return 0;
}
