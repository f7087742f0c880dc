/* Gives each distinct run of bytes a small number, counting from 0, and keeps one copy of it. */
#pragma once

#include "base/array.h"

#include <stdint.h>

#define TARE_NO_NAME UINT32_MAX

/* All zero is an empty table. */
struct tare_name_table {
    char *bytes;
    size_t used, room;
    struct tare_name_entry {
        size_t offset;
        uint32_t size, hash;
    } * entries;
    size_t count, entry_room;
    uint32_t *slots; /* 1 + a number, or 0 */
    size_t slot_count;
};

/* Gives a number below 2^31, or TARE_NO_NAME when memory runs out. */
uint32_t tare_name_number(struct tare_name_table *table, const void *bytes, size_t size);
/* Gives back the memory that only adding needs. Adding makes it again. */
void tare_name_table_shrink(struct tare_name_table *table);
void tare_name_table_free(struct tare_name_table *table);

/* NUL-terminated and aligned to 8 bytes. It moves when a name is added. */
static inline const char *tare_name_text(const struct tare_name_table *table, uint32_t number)
{
    return number == TARE_NO_NAME ? "" : table->bytes + table->entries[number].offset;
}
