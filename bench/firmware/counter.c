/* The least firmware that uses one of perf.h's counters. */
#include "board.h"

#include <tare/compat/perf.h>

int putchar(int character)
{
    board_put((char)character);
    return character;
}

int main(void)
{
    for (int i = 0; i < 100; i++) {
        perf_enable_counter(0);
        perf_disable_counter(0);
    }
    perf_print_all_counters();
    return 0;
}
