/* One file of counts from Callgrind: what one thread did since its last dump. */
#pragma once

#include <stdint.h>

/* Callgrind's events, with its cache and branch simulations on. */
enum tare_cost {
    TARE_COST_FETCHES,
    TARE_COST_READS,
    TARE_COST_WRITES,
    TARE_COST_L1_FETCH_MISSES,
    TARE_COST_L1_READ_MISSES,
    TARE_COST_L1_WRITE_MISSES,
    TARE_COST_LL_FETCH_MISSES,
    TARE_COST_LL_READ_MISSES,
    TARE_COST_LL_WRITE_MISSES,
    TARE_COST_CONDITIONALS,
    TARE_COST_CONDITIONAL_MISSES,
    TARE_COST_INDIRECTS,
    TARE_COST_INDIRECT_MISSES,
    TARE_COSTS
};

struct tare_costs {
    int64_t of[TARE_COSTS];
};

static inline void tare_costs_add(struct tare_costs *sum, const struct tare_costs *more,
                                  int64_t times)
{
    for (int i = 0; i < TARE_COSTS; i++)
        sum->of[i] = (int64_t)((uint64_t)sum->of[i] + (uint64_t)more->of[i] * (uint64_t)times);
}

enum { TARE_DUMP_MAX_COLUMNS = 32, TARE_DUMP_MAX_THREAD = 1 << 16 };

struct tare_dump {
    int64_t pid, thread;             /* Valgrind's number for the thread, from 1; it reuses them */
    int64_t first_block, last_block; /* the process's count of basic blocks */
    const char *creator, *trigger;
    struct tare_costs totals;

    char *body;
    int positions, column_count;
    int columns[TARE_DUMP_MAX_COLUMNS]; /* each one's tare_cost, or -1 */
};

/* Cuts up `text` and points into it. Gives -ENODATA if the dump was not finished. */
int tare_dump_parse(struct tare_dump *dump, char *text);

/* Passes on the functions' own costs, some in several parts. It can be called once for a dump. */
typedef int tare_function_visitor(void *context, const char *object, const char *function,
                                  const struct tare_costs *costs);
int tare_dump_functions(struct tare_dump *dump, tare_function_visitor *visit, void *context);
