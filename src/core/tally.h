/* The distribution of one counter over calls, in memory that does not grow with them. */
#pragma once

#include "core/histogram.h"

#include <stdbool.h>
#include <stddef.h>

/* Gives zeroed memory that is never freed, or NULL. */
struct tare_allocator {
    void *(*take)(struct tare_allocator *allocator, size_t size);
};

/* All zeros is an empty tally. */
struct tare_tally {
    /* Many counts are the same in most calls. Counting that value apart is quick, and keeps it
     * exact. The other fields describe the remaining calls. */
    int64_t usual, usual_calls;
    int64_t min;
    uint64_t width; /* max - min + 1 */
    int64_t sum;
    uintptr_t bucket_zero; /* where bucket 0 would be, so that indexing needs no subtraction */
    double squares;        /* of distances from min, which keeps the variance precise */
    int32_t first_bucket, bucket_count;
};

static inline int64_t *tare_tally_bucket(const struct tare_tally *tally, int64_t bucket)
{
    return (int64_t *)(tally->bucket_zero + (uintptr_t)bucket * sizeof(int64_t));
}

static inline int64_t tare_tally_max(const struct tare_tally *tally)
{
    return (int64_t)((uint64_t)tally->min + tally->width - 1);
}

int64_t tare_tally_count(const struct tare_tally *tally);

static inline int64_t tare_tally_sum(const struct tare_tally *tally)
{
    return (int64_t)((uint64_t)tally->sum + (uint64_t)tally->usual * (uint64_t)tally->usual_calls);
}

/* Makes `value` the usual one, unless the present one was that of half of the `calls` so far. */
void tare_tally_elect(struct tare_tally *tally, int64_t value, int64_t calls,
                      struct tare_allocator *allocator);

/* Adds `weight` calls of this value. False, with nothing added, if memory ran out. */
bool tare_tally_add(struct tare_tally *tally, int64_t value, int64_t weight,
                    struct tare_allocator *allocator);

/* The same, but always to the buckets. */
bool tare_tally_widen(struct tare_tally *tally, int64_t value, int64_t weight,
                      struct tare_allocator *allocator);

/* The common case of that: false, with nothing added, for a new least or greatest value. */
static inline bool tare_tally_add_within(struct tare_tally *tally, int64_t value, int64_t weight)
{
    uint64_t distance = (uint64_t)value - (uint64_t)tally->min;
    if (__builtin_expect(distance >= tally->width, 0))
        return false;
    double exact = (double)(int64_t)distance;
    tally->squares += exact * exact * (double)weight;
    tally->sum = (int64_t)((uint64_t)tally->sum + (uint64_t)value * (uint64_t)weight);
    *tare_tally_bucket(tally, tare_bucket_of(value)) += weight;
    return true;
}

/* False, with nothing added, for any value but the usual one. */
static inline bool tare_tally_add_usual(struct tare_tally *tally, int64_t value)
{
    if (value != tally->usual)
        return false;
    tally->usual_calls++;
    return true;
}
