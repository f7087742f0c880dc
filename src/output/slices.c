#include "output/slices.h"

#include <stdlib.h>
#include <string.h>

bool tare_slices_add(struct tare_slices *slices, struct tare_slice slice, const char *track)
{
    slice.track = tare_name_number(&slices->tracks, track, strlen(track));
    if (slice.track == TARE_NO_NAME ||
        !tare_array_reserve(&slices->items, &slices->room, slices->count + 1, sizeof slice))
        return false;
    if (slices->count == 0 || slice.start < slices->start)
        slices->start = slice.start;
    if (slices->count == 0 || slice.end > slices->end)
        slices->end = slice.end;
    slices->items[slices->count++] = slice;
    return true;
}

static bool add_if_timed(struct tare_slices *slices, struct tare_slice slice, const char *track)
{
    if (slices->count == 0)
        slices->clock = slice.scope->clock;
    bool timed = slice.start != TARE_ABSENT && slice.end >= slice.start;
    return !timed || slice.scope->clock != slices->clock || tare_slices_add(slices, slice, track);
}

bool tare_slices_gather(struct tare_slices *slices, const struct tare_profile *profile,
                        const struct tare_scope *run)
{
    *slices = (struct tare_slices){0};
    for (const struct tare_scope *scope = NULL; (scope = tare_run_next_scope(profile, run, scope));)
        for (size_t i = 0; i < scope->call_count; i++) {
            const struct tare_call *call = &scope->calls[i];
            struct tare_slice slice = {call->start, call->end, scope, call, 0, 0};
            if (!add_if_timed(slices, slice, call->track ?: ""))
                return false;
        }
    slices->are_calls = slices->count > 0;
    if (slices->are_calls)
        return true;

    for (const struct tare_scope *scope = NULL;
         (scope = tare_run_next_scope(profile, run, scope));) {
        struct tare_slice slice = {scope->start, scope->end, scope, NULL, 0, 0};
        const char *track = scope->kind == TARE_KIND_LAYER      ? "layers"
                            : scope->kind == TARE_KIND_RECORD   ? "records"
                            : scope->kind == TARE_KIND_INTERVAL ? "intervals"
                                                                : NULL;
        if (track && !add_if_timed(slices, slice, track))
            return false;
    }
    return true;
}

void tare_slices_free(struct tare_slices *slices)
{
    free(slices->items);
    tare_name_table_free(&slices->tracks);
}

int tare_slice_order(const void *left, const void *right)
{
    const struct tare_slice *a = left, *b = right;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end < b->end) - (a->end > b->end);
}
