/* Making another process's records usable, in a private copy of the store. That process may have
 * died at any instruction or written anywhere, so nothing in them is trusted. */
#pragma once

#include "linux/regions/records.h"

struct tare_copy {
    struct tare_allocator allocator; /* from what follows the copy */
    int fd; /* where the original is: a store, or the memory of a process */
    off_t position;
    char *base;
    unsigned char *claimed; /* a flag for each line */
    size_t size, limit;     /* of the copy: now, and at most */
    size_t used, room;      /* the same, with what the allocator takes */
    uintptr_t origin;       /* of the process at hand */
};

/* Copies the used part of an arena of at most so many bytes. Gives 0 or -errno. */
int tare_copy_read(struct tare_copy *copy, int fd, off_t position, size_t most, bool growing);
/* Adds what a growing one has taken since, as far as there is room. */
void tare_copy_extend(struct tare_copy *copy);
void tare_copy_free(struct tare_copy *copy);

bool tare_copied_mutex_is_free(const pthread_mutex_t *mutex);

/* Turns the list round, so that `previous` leads from the oldest, whose offset it gives, to the
 * newest: that puts regions in order of first use. */
uint64_t tare_relocate_processes(struct tare_copy *copy, int *damaged);
/* False for damage. After it, pointers lead into the copy. */
bool tare_relocate_thread(struct tare_copy *copy, const struct tare_process_record *process,
                          struct tare_thread_record *record);
