/* What callers pass to public calls: pointers, and structs that start with their own size.
 *
 * Such a struct grows only at its end, and never ends in padding. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Returns -EINVAL from the public call if the argument is NULL. */
#define TARE_NEED(argument)                                                  \
    do {                                                                     \
        if (!(argument))                                                     \
            return tare_fail(EINVAL, "%s: %s is NULL", __func__, #argument); \
    } while (0)

/* Whether a caller's struct can be read: any part past the `known` size must be zero. */
int tare_sized_check(const void *given, size_t known, const char *type);

/* A field of a checked struct, or zero if the caller's version ends before the field does. */
#define TARE_FIELD(given, field)                                                                 \
    ((given)->size >= offsetof(__typeof__(*(given)), field) + sizeof(__typeof__((given)->field)) \
         ? (given)->field                                                                        \
         : 0)

/* Fills as much of a caller's struct as it has, and zeroes what it has beyond `known`. */
int tare_sized_fill(void *given, const void *result, size_t known, const char *type);
