#include "model/siblings.h"

#include <stdlib.h>
#include <string.h>

int tare_scope_order(const struct tare_scope *a, const struct tare_scope *b)
{
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    return strcmp(a->name, b->name) ?: strcmp(tare_scope_kind_name(a), tare_scope_kind_name(b));
}

static int by_order_and_position(const void *left, const void *right)
{
    const struct tare_scope *a = *(struct tare_scope *const *)left;
    const struct tare_scope *b = *(struct tare_scope *const *)right;
    return tare_scope_order(a, b) ?: a->id - b->id;
}

void tare_siblings_match(struct tare_siblings ours, struct tare_siblings theirs,
                         struct tare_scope **partners)
{
    qsort(ours.items, ours.count, sizeof(struct tare_scope *), by_order_and_position);
    qsort(theirs.items, theirs.count, sizeof(struct tare_scope *), by_order_and_position);
    for (size_t i = 0, j = 0; i < ours.count && j < theirs.count;) {
        int order = tare_scope_order(ours.items[i], theirs.items[j]);
        if (order == 0)
            partners[ours.items[i]->id] = theirs.items[j];
        i += order <= 0;
        j += order >= 0;
    }
}
