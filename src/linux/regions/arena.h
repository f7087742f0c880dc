/* The memory that holds a process's tallies: its own, or part of the store that `tare stat` reads.
 */
#pragma once

#include "core/tally.h"
#include "linux/events/event.h"

#include <pthread.h>
#include <sys/types.h>

#define TARE_ARENA_MAGIC 0x726f747365726174 /* "tarestor" */
#define TARE_ARENA_BYTES ((size_t)1 << 32)  /* of address space; pages are taken as needed */

struct tare_arena_header {
    /* These three never move, so that any two versions can tell that they differ. */
    uint64_t magic, layout, strangers;
    uint64_t size, used;
    uint64_t last_process; /* the offset of the newest process record, or 0 */
    uint64_t lost_processes;
    uid_t user;
    bool pinned, has_events;
    char metrics[2048];
    struct tare_events events;
};

struct tare_arena {
    struct tare_allocator allocator;
    struct tare_arena_header *header;
    bool shared;
    size_t reserved;
    pthread_mutex_t mutex;
    char *free, *end; /* of the present chunk */
};

/* Tells builds whose records differ apart. */
uint64_t tare_arena_layout(void);

/* For the header of a new arena of `size` bytes. */
size_t tare_arena_header_size(void);
void tare_arena_format(struct tare_arena_header *header, size_t size);

/* Joins the store that `store` (the value of TARE_STORE, or NULL) names, or else makes an arena of
 * the process's own. False if there is no memory for either. */
bool tare_arena_open(struct tare_arena *arena, const char *store);

/* At load: lets `tare stat` see that this process, or a fork of it, lives and may yet use regions.
 * Gives the store's header, to read, or NULL. */
const struct tare_arena_header *tare_arena_announce(const char *store);

/* Zeroed, and aligned to a cache line. */
void *tare_arena_take(struct tare_arena *arena, size_t size);

/* In a forked child: the rest of the chunk is the parent's. */
void tare_arena_forked(struct tare_arena *arena);
