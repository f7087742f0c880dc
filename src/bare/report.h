/* A run as checksummed lines. */
#pragma once

#include "state.h"

/* Describes a counter, with the cost of one kind of probe on it. */
void tare_print_counter_line(const char *kind, unsigned counter, enum tare_cost inside);
