/* Growing an array by one item. */
#pragma once

#include "base/error.h"

#include <errno.h>
#include <stdlib.h>

/* Gives 0 or -ENOMEM. Arrays hold a power of two, so their count tells when they are full. */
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
        grown_ ? 0 : tare_fail(ENOMEM, "out of memory");                                           \
    })
