#include "analysis/layers/match.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    struct tare_scope *layer;
    const char *operator_name;
    bool is_after;
};

static int by_operator_and_side(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return strcmp(a->operator_name, b->operator_name)
               ?: a->is_after - b->is_after ?: a->layer->id - b->layer->id;
}

/* Gives how many of them state their operator, or -ENOMEM. */
static int collect(struct tare_scope *run, bool is_after, struct entry **entries, size_t *count)
{
    int stated = 0;
    for (struct tare_scope *layer = run->first_child; layer; layer = layer->next_sibling) {
        if (layer->kind != TARE_KIND_LAYER)
            continue;
        const char *name = layer->details.operator_name;
        stated += name && strcmp(name, layer->name) != 0;
        if (TARE_APPEND(*entries, *count, (struct entry){layer, name ?: layer->name, is_after}))
            return -ENOMEM;
    }
    return stated;
}

static void pair_in_order(struct entry *entries, size_t count, struct tare_scope **partners)
{
    qsort(entries, count, sizeof *entries, by_operator_and_side);
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t before = 0;
        while (end < count && !strcmp(entries[end].operator_name, entries[start].operator_name))
            before += !entries[end++].is_after;
        for (size_t i = start; 2 * before == end - start && i < start + before; i++) {
            partners[entries[i].layer->id] = entries[i + before].layer;
            partners[entries[i + before].layer->id] = entries[i].layer;
        }
    }
}

int tare_layers_match_by_operator(struct tare_scope *before, struct tare_scope *after,
                                  struct tare_scope **partners)
{
    struct entry *entries = NULL;
    size_t count = 0;
    int stated_before = collect(before, false, &entries, &count);
    int stated_after = collect(after, true, &entries, &count);
    bool has_memory = stated_before >= 0 && stated_after >= 0;
    /* Where both sides have names of their own, layers of other names are other layers. */
    if (has_memory && (stated_before == 0) != (stated_after == 0)) {
        size_t matched = 0;
        for (size_t i = 0; i < count; i++)
            matched += partners[entries[i].layer->id] != NULL;
        if (matched == 0)
            pair_in_order(entries, count, partners);
    }
    free(entries);
    return has_memory ? 0 : -ENOMEM;
}
