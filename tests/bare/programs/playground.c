/* Written against CFU Playground's perf.h, and compiled as both C and C++. */
#include "known.h"
#include "perf.h"

#ifdef __cplusplus
extern "C"
#endif
    int
    putchar(int character)
{
    board_put((char)character);
    return character;
}

int main(void)
{
    perf_reset_all_counters();
    perf_set_mcycle(0);
    uint64_t start = perf_get_mcycle64();

    perf_enable_counter(0);
    TEN_TIMES(perf_enable_counter(20); SPIN(999); perf_disable_counter(20);)
    perf_disable_counter(0);

    uint64_t cycles = perf_get_mcycle64() - start;
    CHECK(start < 100 && perf_get_mcycle() >= cycles);
    perf_print_all_counters();
    perf_print_value(cycles);
    board_print(" cycles total\n");
    return 0;
}
