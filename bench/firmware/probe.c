/* The least firmware that uses a region. */
#include "board.h"

#include <tare/bare.h>

int main(void)
{
    for (int i = 0; i < 100; i++) {
        TARE_BEGIN("empty");
        TARE_END("empty");
    }
    tare_bare_report(board_put);
    return 0;
}
