/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "marks.h"

struct marks marks;

void marks_add(struct mark mark)
{
    if (mark_at(mark.address))
        return;
    Addr end = marks.lowest + marks.span;
    if (!marks.count || mark.address < marks.lowest)
        marks.lowest = mark.address;
    marks.span = (mark.address >= end ? mark.address + 1 : end) - marks.lowest;
    marks.items = VG_(realloc)("marks", marks.items, (marks.count + 1) * sizeof mark);
    marks.items[marks.count++] = mark;
    VG_(discard_translations)(mark.address, 1, "tare");
}

void marks_unmapped(Addr start, SizeT length)
{
    for (UInt i = marks.count; i-- > 0;)
        if (marks.items[i].address - start < length || marks.items[i].landing - start < length)
            marks.items[i] = marks.items[--marks.count];
}
