/* What limits each layer: its work for each cycle and byte, and its share of the device's roof. */
#pragma once

#include "model/model.h"

/* Adds metrics to a run and its layers, for the peaks in the run's details. It may be called again.
 * Gives how many layers have a roof. */
size_t tare_roofline_apply(struct tare_profile *profile, struct tare_scope *run);
