/* compare_spin STEPS [FILE]: a CPU-bound command. With FILE, which counts the runs so far, each run
 * does 0.1% of STEPS more than the last. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    uint64_t steps = strtoull(argv[1], NULL, 10), state = 1;
    if (argc > 2) {
        int tally = open(argv[2], O_WRONLY | O_CREAT | O_APPEND, 0600);
        if (tally < 0 || write(tally, "", 1) != 1)
            return 1;
        steps += steps * (uint64_t)lseek(tally, 0, SEEK_CUR) / 1000;
    }
    for (uint64_t i = 0; i < steps; i++) {
        state = state * 6364136223846793005U + 1;
        __asm__ volatile("" : "+r"(state));
    }
    return 0;
}
