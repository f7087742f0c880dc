#include "base/pages.h"

#include <sys/mman.h>

/* A mapping's first line holds its size, and the first of a pool's block the block before it. */
enum { LINE_BYTES = 64, LEAST_BLOCK_BYTES = 4096 - 2 * LINE_BYTES };

void *tare_pages_take(size_t size)
{
    size += LINE_BYTES;
    size_t *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    *pages = size;
    return pages + LINE_BYTES / sizeof *pages;
}

void tare_pages_free(void *memory)
{
    if (!memory)
        return;
    size_t *pages = (size_t *)memory - LINE_BYTES / sizeof *pages;
    munmap(pages, *pages);
}

void *tare_page_pool_take(struct tare_page_pool *pool, size_t size)
{
    size = (size + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
    if (size > pool->left) {
        size_t room = pool->taken / 2 + (size > LEAST_BLOCK_BYTES ? size : LEAST_BLOCK_BYTES);
        void **block = tare_pages_take(LINE_BYTES + room);
        if (!block)
            return NULL;
        *block = pool->blocks;
        *pool = (struct tare_page_pool){block, (char *)block + LINE_BYTES, room, pool->taken};
    }
    pool->free += size;
    pool->left -= size;
    pool->taken += size;
    return pool->free - size;
}

void tare_page_pool_free(struct tare_page_pool *pool)
{
    for (void **block = pool->blocks, **next; block; block = next) {
        next = *block;
        tare_pages_free(block);
    }
    *pool = (struct tare_page_pool){0};
}
