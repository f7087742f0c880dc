/* Loads, stores and branches of every shape, with no libc and its own stack, so that any simulator
 * sees the same addresses. */
#include <stddef.h>
#include <stdint.h>

typedef uint64_t loose __attribute__((aligned(1), may_alias));

static _Alignas(4096) unsigned char memory[1 << 20];
__attribute__((used)) static _Alignas(16) unsigned char stack[4096];

/* Eight functions of 6 KiB overflow the instruction cache, and some instructions span lines. */
#if defined(__x86_64__)
#define PADDING ".rept 1228\n nopl 1(%rax, %rax)\n .endr"
#else
#define PADDING ".rept 1536\n nop\n .endr"
#endif
#define LONG(n)                     \
    static void long_##n(void)      \
    {                               \
        __asm__ volatile(PADDING);  \
        memory[(size_t)(n)*4096]++; \
    }                               \
    _Static_assert((n) < 8, "work() calls eight")
LONG(0);
LONG(1);
LONG(2);
LONG(3);
LONG(4);
LONG(5);
LONG(6);
LONG(7);

__attribute__((used)) static void work(void)
{
    static void (*const longs[])(void) = {long_0, long_1, long_2, long_3,
                                          long_4, long_5, long_6, long_7};
    uint64_t state = 1;
    for (int i = 0; i < 100000; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        size_t reach = state >> 63 ? sizeof memory - 64 : 30000;
        unsigned char *place = memory + (state >> 32) % reach;
        if (state >> 20 & 3)
            (void)(*(volatile loose *)place ? memory[0]++ : 0);
        else
            *(volatile loose *)place = state;
        if ((state >> 24) % 128 == 0)
            longs[state >> 40 & 7]();
#if defined(__x86_64__)
        /* These leave their block by side exits. */
        size_t length = state >> 28 & 3;
        __asm__ volatile("rep stosb; lock incl (%0)"
                         : "+D"(place), "+c"(length)
                         : "a"(i)
                         : "memory", "cc");
#endif
#if defined(__AVX2__)
        __asm__ volatile(
            "vmovq %1, %%xmm0; vmaskmovps (%0), %%ymm0, %%ymm1; vmaskmovps %%ymm1, %%ymm0, 16(%0)"
            :
            : "r"(place), "r"(state)
            : "xmm0", "xmm1", "memory");
#endif
    }
}

#if defined(__x86_64__)
__asm__(".globl _start\n_start: lea stack + 4096(%rip), %rsp; call work\n"
        "mov $231, %eax; xor %edi, %edi; syscall");
#else
__asm__(".globl _start\n_start: ldr x0, =stack + 4096; mov sp, x0; bl work\n"
        "mov x8, #94; mov x0, #0; svc #0");
#endif
