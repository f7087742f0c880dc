/* The command's side of bench/simulated.h. */
#pragma once

#include "model/model.h"

/* For the profile of one run. */
void tare_benchmarks_from_regions(struct tare_profile *profile);
