/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sums of --functions: for each pair of caller and callee, each call path and each line. The
 * first two are kept apart for each place, which is a path of open regions. */
#pragma once

#include "symbols.h"

struct arc {
    struct entry entry; /* place, caller, callee + 1 if that was running already */
    ULong calls;
    ULong costs[]; /* with those of all below the callee */
};

struct path {
    struct entry entry; /* place, parent, function */
    struct arc *last_arc;
    ULong costs[]; /* its own */
};

/* A run of instructions that is counted as one, and what each line has in it. */
struct stretch {
    ULong runs;
    struct stretch *next;
    UInt share_count;
    struct share {
        struct line *line;
        UShort fetches, reads, writes, conditionals, indirects;
    } shares[];
};

/* Place 0 is outside all regions. */
UInt place_inside(UInt parent, UWord region);

struct arc *arc_find(UInt place, const struct function *caller, const struct function *callee);
struct path *path_find(UInt place, struct path *parent, const struct function *function);

/* Outside recursion, a path is always reached by the same arc. */
static inline struct arc *arc_of(UInt place, const struct function *caller,
                                 const struct function *callee, struct path *path)
{
    struct arc *arc = path->last_arc;
    return arc && arc->entry.key[1] == (UWord)caller && arc->entry.key[0] == place &&
                   arc->entry.key[2] == (UWord)callee + !!callee->running
               ? arc
               : (path->last_arc = arc_find(place, caller, callee));
}

/* A recursive call goes back to the path of the outermost one. */
static inline struct path *path_of(UInt place, struct path *parent, const struct function *function)
{
    enum { RECENT_PATHS = 8192 };
    static struct path *recent[RECENT_PATHS];
    if (function->running)
        return function->path;
    struct path **slot = &recent[((UWord)parent / 8 * 5 + (UWord)function / 8) % RECENT_PATHS],
                *path = *slot;
    return path && path->entry.key[1] == (UWord)parent && path->entry.key[2] == (UWord)function &&
                   path->entry.key[0] == place
               ? path
               : (*slot = path_find(place, parent, function));
}

struct stretch *stretch_add(const struct share *shares, UInt count);

/* With every sum stopped. Both leave the sums at zero. */
void graph_write(void);
void graph_clear(void);
