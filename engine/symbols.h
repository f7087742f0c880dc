/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions and source lines that code belongs to. */
#pragma once

#include "costs.h"
#include "table.h"

/* Functions of one name are one function. */
struct function {
    struct entry entry;
    UInt name;
    bool nameless;     /* all of an object's code that has no symbol */
    UInt running;      /* its frames on the running thread's stack */
    struct path *path; /* that of the outermost of them */
};

struct line {
    struct entry entry; /* function's name, file, line */
    ULong costs[];
};

extern struct table lines;

/* Adds 1 to a count, and to that of the line of this number, unless it is 0. */
static inline void count_at_line(enum tare_cost cost, UWord number)
{
    live.costs.of[cost]++;
    if (number)
        ((struct line *)table_at(&lines, number))->costs[cost]++;
}

struct function *function_at(Addr address);
bool has_symbol(Addr address);
bool is_function_entry(Addr address);

/* NULL without debug information. */
struct line *line_at(const struct function *function, Addr address);

/* The name's number if a --region function begins here, else 0. */
UInt region_at(Addr address);

/* Says which objects the functions are in. */
void symbols_write(void);
