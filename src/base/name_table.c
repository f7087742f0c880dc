#include "base/name_table.h"

#include <stdlib.h>
#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

/* A word at a time, because the names of GPU kernels run to kilobytes. */
static uint32_t hash_of(const unsigned char *bytes, size_t size)
{
    uint64_t hash = size, word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; size; size--)
        word = word << 8 | *bytes++;
    return (uint32_t)mix(mix(hash, word), 0);
}

static bool grow_slots(struct tare_name_table *table)
{
    size_t count = 64;
    while (count <= 2 * table->count)
        count *= 2;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < table->count; i++) {
        size_t slot = table->entries[i].hash & (count - 1);
        while (slots[slot])
            slot = (slot + 1) & (count - 1);
        slots[slot] = (uint32_t)i + 1;
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    return true;
}

static bool keep(struct tare_name_table *table, const void *bytes, size_t size, uint32_t hash)
{
    size_t padded = (size + 8) & ~(size_t)7;
    if (size > INT32_MAX || table->count >= INT32_MAX ||
        !tare_array_reserve(&table->bytes, &table->room, table->used + padded, 1) ||
        !tare_array_reserve(&table->entries, &table->entry_room, table->count + 1,
                            sizeof *table->entries))
        return false;
    memcpy(table->bytes + table->used, bytes, size);
    table->bytes[table->used + size] = '\0';
    table->entries[table->count++] = (struct tare_name_entry){table->used, (uint32_t)size, hash};
    table->used += padded;
    return true;
}

uint32_t tare_name_number(struct tare_name_table *table, const void *bytes, size_t size)
{
    if (2 * table->count >= table->slot_count && !grow_slots(table))
        return TARE_NO_NAME;
    uint32_t hash = hash_of(bytes, size);
    size_t mask = table->slot_count - 1, slot = hash & mask;
    for (; table->slots[slot]; slot = (slot + 1) & mask) {
        const struct tare_name_entry *entry = &table->entries[table->slots[slot] - 1];
        if (entry->hash == hash && entry->size == size &&
            memcmp(table->bytes + entry->offset, bytes, size) == 0)
            return table->slots[slot] - 1;
    }
    if (!keep(table, bytes, size, hash))
        return TARE_NO_NAME;
    table->slots[slot] = (uint32_t)table->count;
    return (uint32_t)table->count - 1;
}

void tare_name_table_shrink(struct tare_name_table *table)
{
    free(table->slots);
    table->slots = NULL;
    table->slot_count = 0;
}

void tare_name_table_free(struct tare_name_table *table)
{
    free(table->bytes);
    free(table->entries);
    free(table->slots);
    *table = (struct tare_name_table){0};
}
