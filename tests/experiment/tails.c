/* tails KIND COST: 2,000 calls of a region that spins 10,000 times, where a few calls spin COST
 * times more. Prints how often it spun in all. A spin is two instructions. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare.h>

enum { CALLS = 2000, USUAL = 10000 };

static long extra_spins(const char *kind, long call, long cost)
{
    if (strcmp(kind, "rehash") == 0) /* a table that doubles when it is full */
        return call > 40 && (call & (call - 1)) == 0 ? cost * call / CALLS : 0;
    if (strcmp(kind, "collect") == 0)
        return call % 700 == 637 ? cost : 0;
    return strcmp(kind, "cold") == 0 && call == 1 ? cost : 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long cost = strtol(argv[2], NULL, 10), all = 0;
    for (long call = 1; call <= CALLS; call++) {
        long spins = USUAL + extra_spins(argv[1], call, cost);
        all += spins;
        TARE_BEGIN("insert");
#if defined(__aarch64__)
        __asm__ volatile("0: subs %0, %0, 1\nbne 0b" : "+r"(spins) : : "cc");
#else
        __asm__ volatile("0: sub $1, %0\njne 0b" : "+r"(spins) : : "cc");
#endif
        TARE_END("insert");
    }
    printf("%ld\n", all);
    return 0;
}
