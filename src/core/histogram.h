/* Log-linear buckets: exact below 128, then 64 for each doubling, so that a bucket's middle is
 * within 0.8% of all its values. Negative values mirror positive ones. Freestanding. */
#pragma once

#include <stdint.h>

static inline int64_t tare_bucket_of_size(uint64_t size)
{
    uint64_t shift = 57 - (uint64_t)__builtin_clzll(size | 64);
    return (int64_t)((shift << 6) + (size >> shift));
}

/* Rises with the value. */
static inline int64_t tare_bucket_of(int64_t value)
{
#if defined(__x86_64__)
    /* A short region's net time is as often below zero as above, which a branch cannot predict. */
    int64_t sign = value >> 63;
    return (tare_bucket_of_size(((uint64_t)value ^ (uint64_t)sign) - (uint64_t)sign) ^ sign) - sign;
#else
    if (__builtin_expect(value < 0, 0))
        return -tare_bucket_of_size(-(uint64_t)value);
    return tare_bucket_of_size((uint64_t)value);
#endif
}

static inline int64_t tare_bucket_middle(int64_t bucket)
{
    uint64_t size = (uint64_t)(bucket < 0 ? -bucket : bucket);
    if (size >= 128) {
        uint64_t shift = (size >> 6) - 1;
        size = ((size & 63) + 64) << shift | (uint64_t)1 << (shift - 1);
    }
    return (int64_t)(bucket < 0 ? -size : size);
}
