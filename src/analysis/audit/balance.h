/* How evenly a region's work fell on its threads or ranks. */
#pragma once

#include "model/model.h"

struct tare_balance {
    const struct tare_counter *counter; /* NULL if there is nothing to compare */
    bool of_ranks;
    size_t count;
    double min, mean, max;
    const struct tare_thread *slowest;
};

/* Over MPI ranks, by wall time. A rank is as slow as its slowest thread. */
struct tare_balance tare_rank_balance(const struct tare_scope *scope);
/* Over the threads that work together in a region of all threads or of a parallel loop. */
struct tare_balance tare_thread_balance(const struct tare_scope *scope);
