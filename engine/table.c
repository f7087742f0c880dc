/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "table.h"

void *take_forever(SizeT size)
{
    enum { BLOCK = 1 << 20 };
    static HChar *next;
    static SizeT left;
    size = VG_ROUNDUP(size, 8);
    if (size > left) {
        left = VG_PGROUNDUP(size > BLOCK ? size : BLOCK);
        next = VG_(malloc)("forever", left);
    }
    left -= size;
    next += size;
    return VG_(memset)(next - size, 0, size);
}

static UInt *slot_of(const struct table *table, UWord a, UWord b, UWord c)
{
    const UWord odd = 0x9e3779b97f4a7c15;
    return &table->slots[(((a * odd + b) * odd + c) * odd) >> 32 & (2 * table->room - 1)];
}

static void file(struct table *table, struct entry *entry)
{
    UInt *slot = slot_of(table, entry->key[0], entry->key[1], entry->key[2]);
    entry->same_hash = *slot;
    *slot = entry->number;
}

void *table_find(const struct table *table, UWord a, UWord b, UWord c)
{
    for (UInt number = table->count ? *slot_of(table, a, b, c) : 0; number;) {
        struct entry *entry = table->entries[number];
        if (entry->key[0] == a && entry->key[1] == b && entry->key[2] == c)
            return entry;
        number = entry->same_hash;
    }
    return NULL;
}

static void grow(struct table *table)
{
    table->room = table->room ? 4 * table->room : 256;
    table->entries = VG_(realloc)("table", table->entries, table->room * sizeof(struct entry *));
    table->entries[0] = NULL;
    VG_(free)(table->slots);
    table->slots = VG_(calloc)("table", 2 * (SizeT)table->room, sizeof *table->slots);
    for (UInt number = 1; number <= table->count; number++)
        file(table, table->entries[number]);
}

void *table_add(struct table *table, UWord a, UWord b, UWord c, SizeT size)
{
    if (table->count + 1 >= table->room)
        grow(table);
    struct entry *entry = take_forever(size);
    *entry = (struct entry){.key = {a, b, c}, .number = ++table->count};
    table->entries[entry->number] = entry;
    file(table, entry);
    return entry;
}
