/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The caches and the branch predictors. Instrumented code handles the usual cases by itself. */
#pragma once

#include "costs.h"

/* A line that `recent` holds is the most recently used of its set, so using it changes nothing. An
 * entry is the line's address, and serves all sets that are alike in their low bits. */
enum { MOST_RECENT_LINES = 4096 };
extern struct cache {
    UInt ways, line_size, line_bits;
    UWord set_mask, recent_mask;
    UWord *lines; /* each set's, most recently used first */
    Addr recent[MOST_RECENT_LINES];
} caches[CACHES];

/* A conditional branch has a two-bit counter for each value of its address's low bits and of the
 * last branches' outcomes. While tare's code runs, `history` leads to a second set of counters. */
enum { HISTORY_BITS = 7, ADDRESS_BITS = 7, COUNTERS = 1 << (HISTORY_BITS + ADDRESS_BITS) };
enum { TARGETS = 512 };
extern struct predictor {
    UWord history;
    UChar counters[2 * COUNTERS];   /* doubled */
    UChar next[8], mispredicted[8]; /* by such a counter plus 1 if taken */
    Addr targets[TARGETS];
} predictor;

void models_start(void);
void models_set_visible(bool visible);

/* `what` is a size, with a source line's number above it. */
enum { ACCESS_SIZE_BITS = 8 };
void model_fetch(Addr address, UWord what);
void model_read(Addr address, UWord what);
void model_write(Addr address, UWord what);
/* These two also count the access. */
void model_guarded_read(Addr address, UWord what);
void model_guarded_write(Addr address, UWord what);
/* For a target other than the predicted one. */
void model_indirect_miss(Addr *predicted, Addr target, UWord line);
