/* The functions of a linked ELF file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tare_function {
    const char *symbol, *name; /* as the linker and as people write it */
    const char *file;          /* the source of a static one, or "" */
    bool has_namesake;         /* known once it is paired */
    uint64_t address, size;
    const unsigned char *code;
    struct tare_function *twin; /* the same function in the other build */
    bool code_changed;          /* from its twin's, apart from what a linker decides */
    bool is_thumb;
    bool is_unsized;    /* its symbol has no size, so `size` reaches to the next */
    bool is_pointed_to; /* its address is in the data, or in code that has been decoded */

    bool hot;
    double executed, calls; /* instructions and calls in a profile, or 0 */
};

/* A function may have several. */
struct tare_symbol {
    const char *symbol, *name, *file;
    char *demangled; /* or NULL */
    uint64_t address, size;
    size_t section;
    bool global, is_thumb;
    struct tare_function *function;
};

/* A section that is loaded into memory. */
struct tare_section {
    size_t index;
    uint64_t address, size;
    const unsigned char *bytes; /* NULL for one that starts as zeros */
    bool executable;
};

/* On 32-bit Arm, where A32 ('a'), Thumb ('t') or data ('d') begins. */
struct tare_mapping_symbol {
    uint64_t address;
    char mode;
};

struct tare_binary {
    const char *path;
    int machine; /* EM_... */
    bool wide, relocatable;
    bool paged; /* it runs under an operating system */
    uint64_t entry;
    const struct tare_binary *twin; /* the other build, or NULL */

    struct tare_function *functions; /* by address, never overlapping */
    struct tare_symbol *symbols;
    struct tare_section *sections;
    struct tare_mapping_symbol *modes; /* by address */
    size_t function_count, symbol_count, section_count, mode_count;

    struct Elf *elf;
    void *mapping;
    size_t mapping_size;
};

/* A C++ symbol as people write it, to be freed; NULL for any other. */
char *tare_demangle(const char *symbol);

/* Close it even after a failure. The second form borrows `bytes`. */
int tare_binary_open(struct tare_binary *binary, const char *path);
int tare_binary_parse(struct tare_binary *binary, const char *path, char *bytes, size_t size);
void tare_binary_close(struct tare_binary *binary);

/* The function that holds an address, or NULL. */
struct tare_function *tare_binary_function_at(const struct tare_binary *binary, uint64_t address);

/* Marks the function, if any, that a pointer with this value would call. */
void tare_binary_point_to(const struct tare_binary *binary, uint64_t value);
/* The same for every word that is loaded: firmware keeps constants among its code. */
void tare_binary_find_pointers(const struct tare_binary *binary);

/* Sets each function's twin. */
int tare_binary_pair(struct tare_binary *before, struct tare_binary *after);

/* Whether a number in the code may be an address, or within `reach` of one. They ask both builds,
 * so that a constant gets the same answer in each. */
bool tare_binary_is_address(const struct tare_binary *binary, uint64_t value);
bool tare_binary_is_near(const struct tare_binary *binary, uint64_t value, uint64_t reach);

/* That of the last mapping symbol up to an address, or 0. */
char tare_binary_mode(const struct tare_binary *binary, uint64_t address);
