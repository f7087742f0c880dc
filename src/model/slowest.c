#include "model/slowest.h"

#include <stdlib.h>
#include <string.h>

static int64_t weight_of(const struct tare_slow_call *call)
{
    return call->values.count ? call->values.values[0] : TARE_ABSENT;
}

/* Many regions are called once. */
static bool make_room(struct tare_profile *profile, struct tare_scope *scope)
{
    if (scope->slowest_count > 1)
        return true;
    struct tare_slow_call *calls =
        tare_profile_alloc(profile, scope->slowest_count ? TARE_SLOWEST_CALLS : 1, sizeof *calls);
    if (calls && scope->slowest_count)
        *calls = *scope->slowest;
    scope->slowest = calls ? calls : scope->slowest;
    return calls;
}

void tare_slow_call_offer(struct tare_profile *profile, struct tare_scope *scope,
                          const struct tare_slow_call *call)
{
    size_t count = scope->slowest_count, place = count;
    while (place > 0 && weight_of(&scope->slowest[place - 1]) < weight_of(call))
        place--;
    if (place == TARE_SLOWEST_CALLS || !make_room(profile, scope))
        return;

    /* The call that drops out gives its row, so that merging run after run takes no more memory. */
    count -= count == TARE_SLOWEST_CALLS;
    struct tare_row row = scope->slowest[count].values;
    if (!row.values || row.count < call->values.count)
        row.values = tare_profile_alloc(profile, call->values.count, sizeof *row.values);
    if (!row.values)
        return;
    row.count = call->values.count;
    for (size_t i = 0; i < row.count; i++)
        row.values[i] = call->values.values[i];

    struct tare_slow_call *kept = &scope->slowest[place];
    const char *track = count ? scope->slowest[place - (place > 0)].track : NULL;
    if (!track || !call->track || strcmp(track, call->track) != 0)
        track = tare_profile_text(profile, call->track);
    memmove(kept + 1, kept, (count - place) * sizeof *kept);
    *kept = *call;
    kept->values = row;
    kept->track = track;
    scope->slowest_count = count + 1;
}

struct tare_row tare_scratch_row(struct tare_profile *profile, const struct tare_scope *scope)
{
    struct tare_row row = {malloc((scope->counter_count + 1) * sizeof *row.values), 0};
    profile->incomplete |= !row.values;
    while (row.values && row.count < scope->counter_count)
        row.values[row.count++] = TARE_ABSENT;
    return row;
}
