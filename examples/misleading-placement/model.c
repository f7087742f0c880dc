/* A tiny quantised network. Its inner loop calls conv() and requant(), and the function that gets
 * the probes lies between them. GAP stands for the rest of a firmware's code. */
#include <stdint.h>
#include <tare.h>

#ifndef GAP
#define GAP 0
#endif
#define QUOTE(text) #text
#define FILL(bytes) __asm__(".pushsection .text\n.fill " QUOTE(bytes) "\n.popsection")

enum { WIDTH = 4096 };
int8_t activations[WIDTH + 2], weights[3] = {3, -2, 5};

int conv(const int8_t *input);
int8_t requant(int sum);
void layer(int passes), infer(void);

__attribute__((noinline, aligned(4096))) void layer(int passes)
{
    for (int i = 0; i < passes * WIDTH; i++)
        activations[i % WIDTH] = requant(conv(&activations[i % WIDTH]));
}

__attribute__((noinline, aligned(32))) int conv(const int8_t *input)
{
    return input[0] * weights[0] + input[1] * weights[1] + input[2] * weights[2] + 7;
}

__attribute__((noinline)) void infer(void)
{
    TARE_BEGIN("model");
    TARE_BEGIN("features");
    layer(60);
    TARE_END("features");
    TARE_BEGIN("classifier");
    layer(20);
    TARE_END("classifier");
    TARE_END("model");
}

FILL(GAP);

__attribute__((noinline)) int8_t requant(int sum)
{
    int scaled = (sum * 77 + 128) >> 8;
    return (int8_t)(scaled < -128 ? -128 : scaled > 127 ? 127 : scaled);
}

int main(void)
{
    infer();
    return 0;
}
