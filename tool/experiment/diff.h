/* Comparing two stored profiles, and gating on the result. */
#pragma once

#include "experiment/diff_sides.h"

/* Gives a profile with the scopes of both, their comparisons, and the gates' results. */
int tare_diff(const struct tare_profile *before, const struct tare_profile *after,
              const struct tare_diff_options *options, struct tare_profile **profile);
