/* Why cycles changed: more or fewer instructions, or slower or faster ones. */
#pragma once

#include "experiment/diff_sides.h"

/* Splits each change of cycles whose scope has instructions too, and says which it was for each
 * command. Tells firmware that lacks instructions how to get them. */
void tare_sides_split_cycles(const struct tare_sides *sides);
