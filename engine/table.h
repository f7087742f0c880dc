/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records that are found by a key of three words, numbered from 1, and never freed. */
#pragma once

#include "core.h"

/* The first member of each record. */
struct entry {
    UWord key[3];
    UInt number, same_hash;
};

/* All zero is an empty table. */
struct table {
    struct entry **entries; /* by number */
    UInt *slots;
    UInt count, room;
};

void *table_find(const struct table *table, UWord a, UWord b, UWord c);
/* The rest of the record is zero. */
void *table_add(struct table *table, UWord a, UWord b, UWord c, SizeT size);

static inline void *table_get(struct table *table, UWord a, UWord b, UWord c, SizeT size)
{
    return table_find(table, a, b, c) ?: table_add(table, a, b, c, size);
}

static inline void *table_at(const struct table *table, UInt number)
{
    return table->entries[number];
}

/* Zeroed, and aligned to 8 bytes. */
void *take_forever(SizeT size);
