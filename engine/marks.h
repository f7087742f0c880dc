/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The addresses in libtare that get special treatment. A process may hold several copies of it. */
#pragma once

#include "core.h"

enum mark_kind { MARK_PROBE, MARK_HIDDEN, MARK_LANDING };

struct mark {
    Addr address;
    enum mark_kind kind;
    Addr landing; /* of a hidden function */
};

extern struct marks {
    struct mark *items;
    UInt count;
    Addr lowest, span;
} marks;

void marks_add(struct mark mark);
void marks_unmapped(Addr start, SizeT length);

static inline const struct mark *mark_at(Addr address)
{
    if (LIKELY(address - marks.lowest >= marks.span))
        return NULL;
    for (UInt i = 0; i < marks.count; i++)
        if (marks.items[i].address == address)
            return &marks.items[i];
    return NULL;
}
