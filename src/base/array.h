/* Growing a heap array. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdlib.h>

/* Makes a heap array, passed by its address, hold at least `wanted` items. */
bool tare_array_reserve(void *array, size_t *room, size_t wanted, size_t item_size);

/* For an array that only this grows: its count tells when it is full. Gives 0 or -ENOMEM. */
#define TARE_APPEND(items, count, ...)                                                             \
    ({                                                                                             \
        __typeof__(items) grown_ = (items);                                                        \
        if (((count) & ((count)-1)) == 0)                                                          \
            grown_ = reallocarray(grown_, (count) ? 2 * (count) : 1, sizeof(__typeof__(*grown_))); \
        if (grown_) {                                                                              \
            (items) = grown_;                                                                      \
            grown_[count] = (__VA_ARGS__);                                                         \
            (count)++;                                                                             \
        }                                                                                          \
        grown_ ? 0 : tare_no_memory();                                                             \
    })
