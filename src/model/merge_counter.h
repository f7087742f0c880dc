/* Adding one counter's numbers to another's. */
#pragma once

#include "model/model.h"

/* What each side's numbers are summed over. */
struct tare_merge_sides {
    int64_t into_count, from_count;
    bool are_runs;
    bool into_has_regions, from_has_regions;
};

/* The window is left to the caller. */
void tare_counter_copy(struct tare_profile *profile, struct tare_counter *into,
                       const struct tare_counter *from);
/* `from` is NULL if the other side has no such counter. */
void tare_counter_merge(struct tare_profile *profile, struct tare_counter *into,
                        const struct tare_counter *from, struct tare_merge_sides sides);
void tare_counter_settle(struct tare_profile *profile, struct tare_counter *counter);

/* `into` and `from` are structs of model/details.h, which `fields` describes. */
void tare_details_merge(struct tare_profile *profile, void *into, const void *from,
                        const struct tare_field *fields);
