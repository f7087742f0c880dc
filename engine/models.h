/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The caches and the branch predictors. Instrumented code only queues its accesses and branches,
 * which keeps it short and quick to translate, and the models run through them in batches. */
#pragma once

#include "caches.h"

/* A conditional branch has a two-bit counter for each value of its address's low bits and of the
 * last branches' outcomes. */
enum { HISTORY_BITS = 7, ADDRESS_BITS = 7, TARGETS = 512 };
extern struct predictor {
    UWord history;
    UChar counters[1 << (HISTORY_BITS + ADDRESS_BITS)]; /* doubled */
    Addr targets[TARGETS];
} predictor;

struct branch {
    UShort counters, taken;
    UInt line; /* a source line's number, or 0 */
};

/* A block starts within a queue's length, and may go beyond it. */
enum { QUEUE_LENGTH = 512, MOST_INSTRUCTIONS = 100, MOST_ACCESSES_EACH = 64 };
/* Where every block fetches, a queue holds so few of them that one word has room for their counts
 * of instructions and, from these bits on, of reads and writes. */
enum { QUEUED_READS = 17, QUEUED_WRITES = 40 };
_Static_assert((QUEUE_LENGTH + 1) * MOST_INSTRUCTIONS < 1 << QUEUED_READS, "no count carries");

extern struct queues {
    ULong counts;
    struct access *next_access;
    struct branch *next_branch;
    struct access accesses[QUEUE_LENGTH + MOST_INSTRUCTIONS * MOST_ACCESSES_EACH];
    struct branch branches[(QUEUE_LENGTH + 1) * MOST_INSTRUCTIONS];
} queues;

void models_start(void);
/* Empties the queues. It must come before the counts are read, or `live.visible` changes. */
void models_catch_up(void);

/* For an access that a mask may leave out. It is counted, and queued if there is a cache. */
void models_take_access(Addr address, UWord size, enum tare_cost kind, UWord line);
/* For an indirect branch to another target than the predicted one. */
void models_miss_target(Addr *predicted, Addr target, UWord line);
