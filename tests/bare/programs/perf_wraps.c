/* perf.h's counters under QEMU at 1,024 cycles an instruction, so that they pass 2^32. */
#include "known.h"

#include <tare/compat/perf.h>

int putchar(int character)
{
    board_put((char)character);
    return character;
}

int main(void)
{
    perf_reset_all_counters();
    perf_enable_counter(0);
    for (int i = 0; i < 100; i++) {
        perf_enable_counter(1);
        SPIN(49999);
        perf_disable_counter(1);
    }
    perf_disable_counter(0);
    perf_print_all_counters();
    return 0;
}
