/* What the reader of poop shares with hyperfine's. */
#pragma once

#include "model/model.h"

/* Compares each command's counter with the first command's, as unpaired runs. */
void tare_compare_with_first(struct tare_profile *profile, const char *key);
