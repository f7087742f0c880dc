/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Two first-level caches and a last level, which all evict the least recently used line. */
#pragma once

#include "marks.h"
#include "symbols.h"

enum { MOST_RECENT_LINES = 8192 };

extern struct cache {
    UInt ways, line_bits;
    UWord set_mask, recent_mask;
    UWord *lines; /* each set's, most recently used first; NULL if no event needs this cache */
    /* Lines that are the first of their sets, so that using them changes nothing. An entry serves
     * all sets that are alike in their low bits. */
    UWord recent[MOST_RECENT_LINES];
} caches[CACHES];

/* The first level's default shape. */
enum { USUAL_WAYS = 8, USUAL_LINE_BITS = 6, USUAL_SETS = 64 };

struct access {
    Addr address;
    UChar beyond;      /* its size less 1 */
    UChar kind : 2;    /* TARE_COST_FETCHES, _READS or _WRITES */
    UChar skipped : 6; /* bytes before `address`, in a line that the first level has just used */
    UShort first_set;  /* its cache times USUAL_SETS */
    UInt line;         /* a source line's number, or 0 */
};

static inline struct access access_of(Addr address, UInt size, enum tare_cost kind, UInt line)
{
    UInt cache = kind == TARE_COST_FETCHES ? ICACHE : DCACHE;
    return (struct access){address, size - 1, kind, 0, cache * USUAL_SETS, line};
}

void caches_start(void);
void caches_run(const struct access *accesses, UWord count);

/* The rest is for code that stands in for caches_run(). */

/* A site's read of the pointer to its probe leaves the caches alone. The memory is still mapped, as
 * the models catch up before each system call. */
static inline bool reads_probe(const struct access *access)
{
    static const Addr nothing;
    bool reads_word = (access->kind == TARE_COST_READS) & (access->beyond == sizeof(Addr) - 1);
    const Addr *word = __builtin_expect_with_probability(reads_word, 1, 0.5)
                           ? (const Addr *)access->address
                           : &nothing;
    __asm__("" : "+r"(word)); /* or the compiler makes a branch of the choice */
    return mark_at(*word);
}

/* For an access that missed the first level. */
void caches_take_miss(const struct access *access);
