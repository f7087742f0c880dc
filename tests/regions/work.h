/* Work whose counts are known, and a way to pick one case of a test program. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Exactly 2 * rounds + 1 instructions, for a literal number of rounds. */
#if defined(__aarch64__)
#define SPIN(rounds) \
    __asm__ volatile("ldr x10, =" #rounds "\n0: subs x10, x10, 1\nbne 0b" ::: "x10", "cc")
#else
#define SPIN(rounds) \
    __asm__ volatile("movl $" #rounds ", %%edx\n0: subl $1, %%edx\njne 0b" ::: "rdx", "cc")
#endif

#define REQUIRE(condition)                                                          \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
            _exit(1);                                                               \
        }                                                                           \
    } while (0)

/* Exactly one fault for each page, once this function's own code and stack are in memory. */
__attribute__((noinline, no_sanitize("address", "thread", "undefined"), unused)) static void
fault(long pages)
{
    long page = sysconf(_SC_PAGESIZE);
    volatile char *memory = (char *)mmap(NULL, pages * page, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; i++)
        memory[i * page] = 1;
    munmap((void *)memory, pages * page);
}

struct test_case {
    const char *name;
    void (*run)(long number);
};

/* PROGRAM CASE [NUMBER] */
static inline int run_case(const struct test_case *cases, size_t count, int argc, char **argv)
{
    fault(1);
    for (size_t i = 0; argc > 1 && i < count; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
            return 0;
        }
    }
    return 2;
}
