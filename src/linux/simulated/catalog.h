/* What a simulated process knows of its regions. It stays off the heap, whose state would change
 * the program's own counts. */
#pragma once

#include "linux/simulated/journal.h"

struct tare_simulated_region {
    uint64_t hash;
    uint32_t number;
    char name[];
};

/* Zeroed pages that cost nothing until they are touched, or NULL. */
void *tare_catalog_map(size_t size);

bool tare_catalog_start(void);

/* Equal names give the same region; NULL if there are too many. One thread at a time. */
const struct tare_simulated_region *tare_catalog_region(const char *name);

/* Stands for a region and all that are open around it. `parent` is 0 at the top. */
uint64_t tare_catalog_path(uint64_t parent, const struct tare_simulated_region *region);

/* How to begin the next call on a path. The choices are the same in every run. */
enum tare_entry tare_catalog_choose(uint64_t path);
