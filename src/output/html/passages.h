/* The parts of the text report that the page shows word for word. */
#pragma once

#include "model/model.h"

#include <stdio.h>

/* An element for each, which the script moves to its place. */
int tare_write_passages(const struct tare_profile *profile, FILE *stream);
