/* The calls that ended between two readings of a tracker. */
#pragma once

#include "core/tracker.h"

/* Whether `later` has all the calls of `earlier`. */
bool tare_tracker_follows(const struct tare_tracker *later, const struct tare_tracker *earlier);

/* Takes the calls of `earlier`, which may be NULL, out of `later`; and all that cannot be told for
 * a window: open calls, and ratios of single ones. False if memory ran out or the two do not belong
 * together. */
bool tare_tracker_subtract(struct tare_tracker *later, const struct tare_tracker *earlier);
