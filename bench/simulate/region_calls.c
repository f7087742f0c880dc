/* COUNT calls of a short region. */
#include <stdlib.h>
#include <tare.h>

int main(int argc, char **argv)
{
    static volatile long sum;
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
        TARE_BEGIN("step");
        sum += left;
        TARE_END("step");
    }
    return 0;
}
