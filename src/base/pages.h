/* Memory straight from the kernel, for code that may run inside the program's own malloc. */
#pragma once

#include <stddef.h>

/* Zeroed, and aligned to a cache line. NULL if memory ran out. */
void *tare_pages_take(size_t size);
void tare_pages_free(void *memory);

/* Many small items of that kind, freed together. Starts zeroed. */
struct tare_page_pool {
    void *blocks;
    char *free;
    size_t left, taken;
};

void *tare_page_pool_take(struct tare_page_pool *pool, size_t size);
void tare_page_pool_free(struct tare_page_pool *pool);
