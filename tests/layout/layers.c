/* Three layers for the core model. SUMS sets the work of the first, and GAP how far the helper of
 * the second lies from it. Build with -fno-toplevel-reorder -fno-function-sections. */
#include "board.h"

#include <tare/bare.h>

#define QUOTE(text) #text
#define FILL(bytes) __asm__(".pushsection .text\n.fill " QUOTE(bytes) "\n.popsection")

static volatile int value;

__attribute__((noinline)) static void sum(void)
{
    for (int i = 0; i < SUMS; i++)
        value += i;
}

static void helper(void);

__attribute__((noinline, aligned(4096))) static void scale(void)
{
    for (int i = 0; i < 5000; i++)
        helper();
}

FILL(GAP);

__attribute__((noinline, aligned(64))) static void helper(void)
{
    value *= 3;
}

__attribute__((noinline)) static void clear(void)
{
    for (int i = 0; i < 50000; i++)
        value = 0;
}

static void layer(const char *tag, void (*run)(void))
{
    uint32_t event = tare_bare_layer_begin(tag);
    run();
    tare_bare_layer_end(event);
}

int main(void)
{
    tare_bare_start("model");
    layer("SUM", sum);
    layer("SCALE", scale);
    layer("CLEAR", clear);
    tare_bare_report(board_put);
    return 0;
}
