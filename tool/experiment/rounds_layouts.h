/* Whether a command's layouts differ from each other by more than noise. */
#pragma once

#include "experiment/rounds_values.h"

/* Raises layout-sensitive for a command whose layouts differ by as much as its changes do. */
void tare_rounds_judge_layouts(const struct tare_rounds *rounds, int command,
                               struct tare_profile *profile, struct tare_scope *scope,
                               bool cut_short);
