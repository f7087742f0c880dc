#include "base/arguments.h"

#include <string.h>

/* A larger size was never set, and does not say how much memory there is. */
enum { LARGEST_STRUCT = 1 << 16 };

static int size_not_set(const char *type)
{
    return tare_fail(EINVAL, "set size to sizeof(struct %s)", type);
}

int tare_sized_check(const void *given, size_t known, const char *type)
{
    size_t size = *(const size_t *)given;
    if (size < sizeof size || size > LARGEST_STRUCT)
        return size_not_set(type);
    for (size_t i = known; i < size; i++)
        if (((const char *)given)[i])
            return tare_fail(E2BIG, "struct %s sets a field that this libtare lacks", type);
    return 0;
}

int tare_sized_fill(void *given, const void *result, size_t known, const char *type)
{
    size_t size = *(size_t *)given;
    if (size < sizeof size)
        return size_not_set(type);
    size_t filled = size < known ? size - size % sizeof size : known;
    memcpy((size_t *)given + 1, (const size_t *)result + 1, filled - sizeof size);
    if (size > known && size <= LARGEST_STRUCT)
        memset((char *)given + known, 0, size - known);
    return 0;
}
