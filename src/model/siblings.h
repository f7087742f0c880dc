/* Which scopes of two lists of siblings are the same thing, for merging and for comparing. */
#pragma once

#include "model/model.h"

struct tare_siblings {
    struct tare_scope **items;
    size_t count;
};

/* 0 for scopes of one kind and name. */
int tare_scope_order(const struct tare_scope *a, const struct tare_scope *b);

/* Pairs the n-th scope of a kind and name in `ours` with the n-th in `theirs`, and sets
 * partners[our id] to theirs. Reorders both lists. */
void tare_siblings_match(struct tare_siblings ours, struct tare_siblings theirs,
                         struct tare_scope **partners);
