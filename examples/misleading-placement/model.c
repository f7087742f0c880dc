/* A tiny quantised network, whose inner loop calls conv() and requant(). GAP stands for the rest of
 * a firmware's code, which lies between them. */
#include <stdint.h>
#include <tare.h>

#ifndef GAP
#define GAP 0
#endif
#define QUOTE(text) #text
#define FILL(bytes) __asm__(".pushsection .text\n.fill " QUOTE(bytes) "\n.popsection")

enum { WIDTH = 4096, TAPS = 12 };
int8_t activations[WIDTH + 2];
static const int8_t weights[TAPS] = {3, -2, 5, 1, 4, -1, 2, 6, -3, 2, 1, 7};

int conv(const int8_t *input);
int8_t requant(int sum);
void layer(int passes);

/* Without its probes this has no side effects, so the compiler calls it once, before the loop. */
__attribute__((noinline, aligned(4096))) static int bias(int offset)
{
    TARE_BEGIN("bias");
    int sum = 0;
    for (int i = 0; i < TAPS; i++)
        sum += weights[i] * offset;
    TARE_END("bias");
    return sum;
}

__attribute__((noinline)) void layer(int passes)
{
    for (int i = 0; i < passes * WIDTH; i++)
        activations[i % WIDTH] = requant(bias(passes) + conv(&activations[i % WIDTH]));
}

__attribute__((noinline, aligned(32))) int conv(const int8_t *input)
{
    return input[0] * weights[0] + input[1] * weights[1] + input[2] * weights[2];
}

FILL(GAP);

__attribute__((noinline)) int8_t requant(int sum)
{
    int scaled = (sum * 77 + 128) >> 8;
    return (int8_t)(scaled < -128 ? -128 : scaled > 127 ? 127 : scaled);
}

int main(void)
{
    layer(40);
    return 0;
}
