/* A run's calls as slices on tracks: what the text timeline and the Perfetto writer draw. */
#pragma once

#include "base/name_table.h"
#include "model/model.h"

struct tare_slice {
    int64_t start, end;
    const struct tare_scope *scope;
    const struct tare_call *call; /* NULL when it stands for the whole scope */
    uint32_t track, lane;         /* the lane is for the caller to use */
};

struct tare_slices {
    struct tare_slice *items; /* scope by scope, and call by call */
    size_t count, room;
    struct tare_name_table tracks;
    enum tare_unit clock;
    int64_t start, end;
    bool are_calls;
};

/* The run's calls; if it has none, its layers, records and intervals that have a start and an end.
 * Here and below, false means that memory ran out. */
bool tare_slices_gather(struct tare_slices *slices, const struct tare_profile *profile,
                        const struct tare_scope *run);
bool tare_slices_add(struct tare_slices *slices, struct tare_slice slice, const char *track);
void tare_slices_free(struct tare_slices *slices);

/* For qsort: by track, and then outermost first. */
int tare_slice_order(const void *left, const void *right);

/* The distance between two times, which may not fit a signed integer. */
static inline uint64_t tare_time_between(int64_t start, int64_t end)
{
    return (uint64_t)end - (uint64_t)start;
}
