#include "linux/simulated/catalog.h"

#include "core/random.h"
#include "core/tracker.h"

#include <string.h>
#include <sys/mman.h>

enum {
    REGION_SLOTS = 2 * TARE_JOURNAL_MAX_REGIONS,
    REGION_BYTES = sizeof(struct tare_simulated_region) + TARE_JOURNAL_MAX_NAME,
    PATH_SLOTS = 2 * TARE_MAX_NODES,
    LONGEST_SEARCH = 64,
};

static struct catalog {
    struct {
        uint64_t path, calls;
    } paths[PATH_SLOTS];
    struct tare_simulated_region *regions[REGION_SLOTS];
    size_t used;
    uint32_t region_count;
    _Alignas(TARE_TAG_FLAGS + 1) char bytes[(size_t)TARE_JOURNAL_MAX_REGIONS * REGION_BYTES];
} * catalog;

void *tare_catalog_map(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

bool tare_catalog_start(void)
{
    catalog = tare_catalog_map(sizeof *catalog);
    return catalog;
}

static uint64_t mix(uint64_t value)
{
    return tare_random(&value);
}

const struct tare_simulated_region *tare_catalog_region(const char *name)
{
    size_t length = strnlen(name, TARE_JOURNAL_MAX_NAME - 1);
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = mix(hash + (unsigned char)name[i]);

    size_t slot = hash % REGION_SLOTS;
    for (; catalog->regions[slot]; slot = (slot + 1) % REGION_SLOTS)
        if (strncmp(catalog->regions[slot]->name, name, TARE_JOURNAL_MAX_NAME - 1) == 0)
            return catalog->regions[slot];
    if (catalog->region_count == TARE_JOURNAL_MAX_REGIONS)
        return NULL;

    struct tare_simulated_region *region = (void *)(catalog->bytes + catalog->used);
    catalog->used += ((sizeof *region + length) | TARE_TAG_FLAGS) + 1;
    region->hash = hash;
    region->number = catalog->region_count++;
    memcpy(region->name, name, length);
    return catalog->regions[slot] = region;
}

uint64_t tare_catalog_path(uint64_t parent, const struct tare_simulated_region *region)
{
    return mix(parent + region->hash) | 1;
}

/* In a full table a path shares another's count, and so has fewer exact calls. */
static uint64_t count_call(uint64_t path)
{
    size_t slot = (path >> 1) % PATH_SLOTS;
    for (int i = 0; i < LONGEST_SEARCH; i++, slot = (slot + 1) % PATH_SLOTS) {
        uint64_t found = 0;
        if (__atomic_compare_exchange_n(&catalog->paths[slot].path, &found, path, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
            found == path)
            break;
    }
    return __atomic_fetch_add(&catalog->paths[slot].calls, 1, __ATOMIC_RELAXED);
}

/* One call at random from each run of TARE_SAMPLE_ONE_IN: no period in the program can line up with
 * that, and no stretch of it is missed. */
enum tare_entry tare_catalog_choose(uint64_t path)
{
    uint64_t call = count_call(path);
    if (call < TARE_EXACT_CALLS)
        return TARE_ENTRY_BEGIN_EXACT;
    uint64_t chosen = mix(path + call / TARE_SAMPLE_ONE_IN) % TARE_SAMPLE_ONE_IN;
    return call % TARE_SAMPLE_ONE_IN == chosen ? TARE_ENTRY_BEGIN_SAMPLED
                                               : TARE_ENTRY_BEGIN_SKIPPED;
}
