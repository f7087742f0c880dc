/* Nested, recursive and oddly named regions, for the writers to show. */
#include <tare.h>

static volatile int sink;

static void descend(int depth)
{
    TARE_SCOPE("descend");
    for (int i = 0; i < 2000; i++)
        sink = i;
    if (depth > 1)
        descend(depth - 1);
}

int main(void)
{
    for (int i = 0; i < 3; i++) {
        TARE_SCOPE("=outer, \"quoted\"");
        descend(20);
    }
    return 0;
}
