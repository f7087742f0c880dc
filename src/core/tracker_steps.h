/* What the tracker's general path and its fast loop share. */
#pragma once

#include "core/tracker.h"

static inline struct tare_node **tare_node_slot(struct tare_node **table, unsigned shift,
                                                const struct tare_node *parent, uint64_t tag)
{
    return &table[(tag + (uintptr_t)parent * 8) * 0x9e3779b97f4a7c15 >> shift];
}

static inline struct tare_node *tare_node_find(struct tare_node **table, unsigned shift,
                                               const struct tare_node *parent, uint64_t tag)
{
    struct tare_node *node = *tare_node_slot(table, shift, parent, tag);
    while (node && __builtin_expect(node->tag != tag || node->parent != parent, 0))
        node = node->same_hash;
    return node;
}

/* Copies the readings of open calls out of the log, so that it can be written again. */
void tare_tracker_keep_open_calls(struct tare_tracker *tracker);
