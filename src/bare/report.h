/* What the files that print a run share. */
#pragma once

#include "state.h"

/* Entries outlive runs, since sites point to them. */
static inline bool tare_was_entered(const struct tare_node_ *node)
{
    return node->tally.calls || node->tally.unclosed;
}

/* Describes a counter, with the cost of one kind of probe on it. */
void tare_print_counter_line(const char *kind, unsigned counter, enum tare_cost inside);

void tare_table_print(void);
void tare_table_row(unsigned depth, const char *name, uint64_t calls, const int64_t *totals);
