/* Regions whose names are made at run time. */
#include "regions.h"

static struct tare_region handles[TARE_BARE_HANDLES], no_room = {tare_no_name, &tare_bare_aside_};
static char names[TARE_BARE_NAME_BYTES];
static unsigned handle_count, bytes_used;

static struct tare_region *find_or_add(const char *name)
{
    for (unsigned i = 0; i < handle_count; i++)
        if (tare_same_name(handles[i].name_, name))
            return &handles[i];
    if (handle_count == TARE_BARE_HANDLES)
        return &no_room;

    for (unsigned end = bytes_used; end < TARE_BARE_NAME_BYTES; end++) {
        names[end] = *name++;
        if (!names[end]) {
            struct tare_region *handle = &handles[handle_count++];
            handle->name_ = names + bytes_used;
            handle->node_ = &tare_bare_aside_;
            bytes_used = end + 1;
            return handle;
        }
    }
    return &no_room;
}

struct tare_region *tare_bare_region_(const char *name)
{
    unsigned long state = tare_lock();
    struct tare_region *handle = find_or_add(name ? name : "(null)");
    tare_unlock(state);
    return handle;
}
