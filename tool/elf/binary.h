/* The functions of a linked ELF file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tare_function {
    const char *symbol, *name; /* as the linker and as people write it */
    uint64_t address, size;
    const unsigned char *code;
    struct tare_function *twin; /* the same function in the other build */

    struct tare_function **callees; /* these three are set by tare_binary_trace() */
    size_t callee_count;
    bool referenced;

    bool hot;
};

/* A function may have several. */
struct tare_symbol {
    const char *symbol, *name;
    char *demangled; /* or NULL */
    uint64_t address, size;
    size_t section;
    bool global;
    struct tare_function *function;
};

/* A section that is loaded into memory. */
struct tare_section {
    size_t index;
    uint64_t address, size;
    const unsigned char *bytes;
    bool executable;
};

struct tare_binary {
    const char *path;
    int machine; /* EM_... */
    bool wide, relocatable;
    bool paged; /* it runs under an operating system */

    struct tare_function *functions; /* by address, never overlapping */
    struct tare_symbol *symbols;
    struct tare_section *sections;
    size_t function_count, symbol_count, section_count;

    struct Elf *elf;
    void *mapping;
    size_t mapping_size;
};

/* Close it even after a failure. The second form borrows `bytes`. */
int tare_binary_open(struct tare_binary *binary, const char *path);
int tare_binary_parse(struct tare_binary *binary, const char *path, char *bytes, size_t size);
void tare_binary_close(struct tare_binary *binary);

/* The function that holds an address, or NULL. */
struct tare_function *tare_binary_function_at(const struct tare_binary *binary, uint64_t address);

/* Sets each function's twin. */
int tare_binary_pair(struct tare_binary *before, struct tare_binary *after);

/* Finds direct calls, and the functions whose address is used at all. */
int tare_binary_trace(struct tare_binary *binary);
