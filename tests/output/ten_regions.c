/* A server's shape: ten regions, nested, with items, tags and a slow call. An argument makes
 * "plan" that many times as costly. */
#include <tare.h>

#include <stdlib.h>

static volatile int sink;

static void work(int amount)
{
    for (int i = 0; i < 1000 * amount; i++)
        sink = i;
}

#define STEP(name, amount) \
    do {                   \
        TARE_SCOPE(name);  \
        work(amount);      \
    } while (0)

static void serve(int request, int planning)
{
    TARE_SCOPE("request");
    TARE_TAG(7000 + request);
    STEP("parse", 3);
    {
        TARE_SCOPE("query");
        STEP("plan", 4 * planning);
        {
            TARE_SCOPE("execute");
            TARE_ITEMS(50);
            STEP("scan", request == 17 ? 300 : 9);
            STEP("sort", 6);
        }
    }
    STEP("render", 5);
}

int main(int argc, char **argv)
{
    STEP("load", 80);
    for (int request = 0; request < 40; request++)
        serve(request, argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1);
    STEP("save", 30);
    return 0;
}
