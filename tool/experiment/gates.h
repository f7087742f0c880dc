/* The gates of a diff, for commands that ran side by side. */
#pragma once

#include "experiment/diff_sides.h"

/* Adds the result of each gate for `command`, a root of `profile`, against `baseline`. */
void tare_gates_judge_pair(struct tare_profile *profile, const struct tare_scope *baseline,
                           const struct tare_scope *command, struct tare_diff_options options);
