/* Programs that strain Valgrind: a deep stack, much bss, many mappings, or faults that it survives.
 */
#include "spin.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef BSS
#define BSS 1
#endif

static volatile char bss[BSS];
static char *guarded;

static __attribute__((noinline)) char descend(int kilobytes)
{
    volatile char frame[1024];
    frame[0] = 0;
    return (char)((kilobytes > 1 ? descend(kilobytes - 1) : 0) + frame[0]);
}

/* Neighbours differ in their protection, so that they stay apart. */
static int map(long count)
{
    for (long i = 0; i < count; i++)
        if (mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
            MAP_FAILED)
            return 1;
    return 0;
}

static void unguard(int number)
{
    (void)number;
    mprotect(guarded, 1, PROT_READ | PROT_WRITE); /* NOLINT(bugprone-signal-handler): it is safe */
}

static __attribute__((noinline)) void touch(volatile char *page)
{
    SPIN(100);
    __asm__ volatile("nop; nop; nop" : : : "memory");
    *page = 1;
    SPIN(100);
}

int main(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], "stack"))
        return descend(40 << 10);
    if (argc > 2 && !strcmp(argv[1], "map"))
        return map(strtol(argv[2], NULL, 10));
    if (argc > 1 && !strcmp(argv[1], "fault")) {
        guarded = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        signal(SIGSEGV, unguard);
        touch(guarded);
        touch(guarded);
        return *guarded != 1;
    }
#if defined(__x86_64__)
    if (argc > 1 && !strcmp(argv[1], "made")) {
        /* incb (%rsi); mov $7, %eax; mov %al, (%rdi); mov $0, %eax; ret */
        static const char bytes[] = "\xfe\x06\xb8\7\0\0\0\x88\x07\xb8\0\0\0\0\xc3";
        char runs = 0, *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE | PROT_EXEC,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        int (*made)(char *, char *);
        memcpy(pages, bytes, sizeof bytes);
        memcpy(&made, &pages, sizeof made);
        mprotect(guarded = pages + 4096, 1, PROT_NONE);
        signal(SIGSEGV, unguard);
        return made(guarded, &runs) || runs != 1 || *guarded != 7;
    }
#endif
    bss[BSS - 1] = 1;
    return bss[0] && BSS > 1;
}
