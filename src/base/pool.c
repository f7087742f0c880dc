#include "base/pool.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 32768 };

struct tare_block {
    struct tare_block *next;
    size_t used, size;
    char bytes[];
};

void *tare_pool_take(struct tare_pool *pool, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    bytes = (bytes + 7) & ~(size_t)7;

    struct tare_block *block = pool->blocks;
    if (!block || block->size - block->used < bytes) {
        bool large = bytes > BLOCK_BYTES / 4;
        /* A large item gets a block to itself, behind the one still being filled. */
        struct tare_block **place = large && block ? &block->next : &pool->blocks;
        size_t room = large ? bytes : BLOCK_BYTES;
        /* What is never written of a large block then takes no memory. */
        block = calloc(1, sizeof *block + room);
        if (!block)
            return NULL;
        *block = (struct tare_block){.next = *place, .size = room};
        *place = block;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

void tare_pool_free(struct tare_pool *pool)
{
    for (struct tare_block *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
}
