/* The layout of one build, or of two, as a profile: a scope for each build, with its hot functions
 * and those that changed below it, and a cache-conflict finding for each group that collides. */
#pragma once

#include "elf/binary.h"
#include "model/model.h"
#include "simulate/geometry.h"

/* The hot functions are marked, and two builds are paired. `hot_rule` says how they were chosen. */
int tare_layout_profile(const struct tare_binary *builds, int count, struct tare_geometry cache,
                        const char *hot_rule, struct tare_profile *profile);
