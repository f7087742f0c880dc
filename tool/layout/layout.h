/* The layout of one build, or of two, as a profile: a scope for each build, with its hot functions
 * and those that changed below it, and findings for changed code and for loops that collide. */
#pragma once

#include "elf/binary.h"
#include "model/model.h"
#include "simulate/geometry.h"

/* Two builds are paired. `hot_rule` says how the hot functions were marked; if it is NULL, they are
 * guessed here from two builds. */
int tare_layout_profile(struct tare_binary *builds, int count, struct tare_geometry cache,
                        const char *hot_rule, struct tare_profile *profile);
