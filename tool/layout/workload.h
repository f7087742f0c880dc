/* How often each part of a build runs: from its loops and calls, scaled to a profile's counts if
 * its functions have them. */
#pragma once

#include "elf/flow.h"

struct tare_routine {
    const struct tare_function
        *function; /* NULL for the one that stands for any pointer's target */
    struct tare_flow_graph graph;
    double calls, turns; /* in the whole run; of each of its loops */
    double sure_calls;   /* those that are not doubtful */
    double scale;        /* what makes its blocks add up to the profile's count */
    double hot_bytes;    /* fetched in one call, those of its callees included */
    double reach;        /* the chance of the likeliest path from main */
    bool is_called, is_recursive;
    enum { TARE_ROUTINE_UNSEEN, TARE_ROUTINE_OPEN, TARE_ROUTINE_DONE } search;
};

struct tare_workload {
    const struct tare_binary *binary;
    struct tare_routine *routines; /* one for each function, then the one for pointers */
    struct tare_routine **order;   /* callees first */
    size_t count;
    bool is_profiled, is_guess;
    size_t pointer_targets; /* in a guess, how many a pointer may lead to */

    double hot_bytes; /* fetched in the whole run */
};

/* Free it even after a failure. */
int tare_workload_read(struct tare_workload *workload, const struct tare_binary *binary);
void tare_workload_free(struct tare_workload *workload);

/* Works out the counts for the functions that are hot now. With `are_known`, those of them that
 * nothing calls directly are taken to be what calls through pointers reach. Otherwise all whose
 * address is taken are, each as likely as the next. */
int tare_workload_estimate(struct tare_workload *workload, bool are_known);

/* Whether main leads to one of its loops with a chance of one in ten. */
enum { TARE_SURE_ODDS = 10 };
bool tare_routine_surely_runs(const struct tare_routine *routine, uint32_t loop);

/* The C runtime's, and tare's calibration. */
bool tare_is_start_up(const char *symbol);

/* NULL if the block calls nothing. */
struct tare_routine *tare_workload_callee(const struct tare_workload *workload,
                                          const struct tare_block *block);
/* A call that a turn of its loop can pass by may be the handling of an error. */
bool tare_call_is_doubtful(const struct tare_routine *routine, const struct tare_block *block);
/* In one call. */
double tare_block_runs(const struct tare_routine *routine, const struct tare_block *block);
double tare_block_hot_bytes(const struct tare_workload *workload,
                            const struct tare_routine *routine, const struct tare_block *block);
