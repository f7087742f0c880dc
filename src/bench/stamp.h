/* When a profile was measured, and at which commit. */
#pragma once

#include "model/model.h"

/* Sets the date, and the commit that is checked out in the current folder if git knows of one. */
void tare_profile_stamp(struct tare_profile *profile);
