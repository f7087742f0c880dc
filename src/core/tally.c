#include "core/tally.h"

/* Keeps max - min inside 63 bits. No counter comes near it. */
#define GREATEST_VALUE ((int64_t)1 << 61)

int64_t tare_tally_count(const struct tare_tally *tally)
{
    uint64_t count = (uint64_t)tally->usual_calls;
    for (int i = 0; i < tally->bucket_count; i++)
        count += (uint64_t)*tare_tally_bucket(tally, tally->first_bucket + i);
    return (int64_t)count;
}

/* At least doubles the buckets, so that the abandoned ones add up to less than the last. */
static bool cover(struct tare_tally *tally, int32_t bucket, struct tare_allocator *allocator)
{
    int32_t first = tally->first_bucket, end = first + tally->bucket_count;
    if (bucket >= first && bucket < end)
        return true;
    if (tally->bucket_count == 0) {
        first = bucket - 4;
        end = bucket + 4;
    } else if (bucket < first) {
        first = bucket - tally->bucket_count;
    } else {
        end = bucket + 1 + tally->bucket_count;
    }

    int64_t *buckets = allocator->take(allocator, (size_t)(end - first) * sizeof *buckets);
    if (!buckets)
        return false;
    for (int32_t i = tally->first_bucket; i < tally->first_bucket + tally->bucket_count; i++)
        if (*tare_tally_bucket(tally, i)) /* leaves empty pages untouched */
            buckets[i - first] = *tare_tally_bucket(tally, i);
    tally->bucket_zero = (uintptr_t)buckets - (uintptr_t)(int64_t)first * sizeof *buckets;
    tally->first_bucket = first;
    tally->bucket_count = end - first;
    return true;
}

static void lower_min(struct tare_tally *tally, int64_t min)
{
    uint64_t count = (uint64_t)tare_tally_count(tally) - (uint64_t)tally->usual_calls;
    uint64_t drop = (uint64_t)tally->min - (uint64_t)min;
    double distances = (double)((uint64_t)tally->sum - count * (uint64_t)tally->min);
    tally->squares += (double)drop * (2 * distances + (double)count * (double)drop);
    tally->width += drop;
    tally->min = min;
}

bool tare_tally_widen(struct tare_tally *tally, int64_t value, int64_t weight,
                      struct tare_allocator *allocator)
{
    if (tare_tally_add_within(tally, value, weight))
        return true;
    if (value > GREATEST_VALUE || value < -GREATEST_VALUE ||
        !cover(tally, (int32_t)tare_bucket_of(value), allocator))
        return false;
    if (tally->width == 0)
        tally->min = value;
    if (value < tally->min)
        lower_min(tally, value);
    else
        tally->width = (uint64_t)value - (uint64_t)tally->min + 1;
    return tare_tally_add_within(tally, value, weight);
}

bool tare_tally_add(struct tare_tally *tally, int64_t value, int64_t weight,
                    struct tare_allocator *allocator)
{
    if (value != tally->usual)
        return tare_tally_widen(tally, value, weight, allocator);
    tally->usual_calls += weight;
    return true;
}

void tare_tally_elect(struct tare_tally *tally, int64_t value, int64_t calls,
                      struct tare_allocator *allocator)
{
    if (value == tally->usual || tally->usual_calls > calls / 2)
        return;
    if (tally->usual_calls == 0 ||
        tare_tally_widen(tally, tally->usual, tally->usual_calls, allocator)) {
        tally->usual_calls = 0;
        tally->usual = value;
    }
}
