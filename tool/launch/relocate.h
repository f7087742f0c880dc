/* Making another process's records usable, in a private copy of the store. That process may have
 * died at any instruction or written anywhere, so nothing in them is trusted. */
#pragma once

#include "linux/regions/records.h"

struct tare_copy {
    struct tare_allocator allocator; /* from what follows the copy */
    char *base;
    unsigned char *claimed;  /* a flag for each line */
    size_t size, used, room; /* of the copy, with what the allocator took, and at most */
    uintptr_t origin;        /* of the process at hand */
};

/* These give NULL or false for damage. After them, pointers lead into the copy. */
struct tare_process_record *tare_relocate_process(struct tare_copy *copy, uint64_t offset);
bool tare_relocate_thread(struct tare_copy *copy, const struct tare_process_record *process,
                          struct tare_thread_record *record);
