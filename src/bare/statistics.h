/* The spread of single calls, and their histograms in one shared table. */
#pragma once

#include "state.h"

void tare_statistics_add(const struct tare_node_ *node, unsigned counter, int64_t value);
void tare_statistics_clear(void);
void tare_statistics_print(const struct tare_node_ *node);
