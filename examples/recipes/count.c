/* Two ways to count a text's lines. */
#include <tare/bench.h>

#include <string.h>

static char text[1 << 16];

static void fill(void)
{
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = i % 200 ? 'x' : '\n';
    TARE_ITEMS(sizeof text);
}

TARE_BENCH(lines, loop)
{
    fill();
    TARE_BENCH_LOOP
    {
        int lines = 0;
        for (const volatile char *at = text; at < text + sizeof text; at++)
            lines += *at == '\n';
        TARE_KEEP(lines);
    }
}

TARE_BENCH(lines, memchr)
{
    fill();
    TARE_BENCH_LOOP
    {
        int lines = 0;
        const char *end = text + sizeof text;
        for (const char *at = text; (at = memchr(at, '\n', (size_t)(end - at))); at++)
            lines++;
        TARE_KEEP(lines);
    }
}
