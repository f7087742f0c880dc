#include "base/array.h"

#include <string.h>

bool tare_array_reserve(void *array, size_t *room, size_t wanted, size_t item_size)
{
    if (wanted <= *room)
        return true;
    size_t count = wanted > 2 * *room ? wanted : 2 * *room;
    void *items;
    memcpy(&items, array, sizeof items);
    items = reallocarray(items, count, item_size);
    if (!items)
        return false;
    memcpy(array, &items, sizeof items);
    *room = count;
    return true;
}
