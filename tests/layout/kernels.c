/* Two hot functions with cold code between them. GAP sets how far apart they start, and so whether
 * they share the sets of a 4 KiB cache. Build with -O1 -fno-toplevel-reorder. */
#ifndef GAP
#define GAP 0
#endif
#ifndef PADDING
#define PADDING 0
#endif
#ifndef HOT
#define HOT
#endif

#if defined(__x86_64__) || defined(__i386__)
#define KILOBYTE __asm__ volatile(".rept 1000\n nop\n .endr")
#elif defined(__thumb__) || defined(__riscv_compressed)
#define KILOBYTE __asm__ volatile(".rept 500\n nop\n .endr")
#else
#define KILOBYTE __asm__ volatile(".rept 250\n nop\n .endr")
#endif
#define QUOTE(text) #text
#define SKIP(bytes) ".fill " QUOTE(bytes)

void filter(void), unused(void), rescale(void);

HOT __attribute__((noinline, aligned(4096))) void filter(void)
{
    KILOBYTE;
}

void unused(void)
{
    __asm__ volatile(SKIP(GAP));
}

__asm__(".pushsection .text\n" SKIP(PADDING) "\n.popsection");

HOT __attribute__((noinline)) void rescale(void)
{
    KILOBYTE;
}

HOT int main(void)
{
    for (int i = 0; i < 5000; i++) {
        filter();
        rescale();
    }
    return 0;
}
