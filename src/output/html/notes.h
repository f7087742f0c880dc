/* What the text report works out from a profile, so that the page's script need not. */
#pragma once

#include "model/model.h"

#include <stdio.h>

/* As JSON: the type Notes of parts/profile.js. */
int tare_write_notes(const struct tare_profile *profile, FILE *stream);
