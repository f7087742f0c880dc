/* Memory that is taken piece by piece and freed as a whole. */
#pragma once

#include <stddef.h>

/* All zero is an empty pool. */
struct tare_pool {
    struct tare_block *blocks;
};

/* Zeroed, and aligned to 8 bytes. NULL if memory ran out. */
void *tare_pool_take(struct tare_pool *pool, size_t count, size_t size);
void tare_pool_free(struct tare_pool *pool);
