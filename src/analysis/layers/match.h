/* Matching the layers of two tools that name them differently. */
#pragma once

#include "model/model.h"

/* A compiler names a layer for its tensor, and firmware for its operator. If no layer of the two
 * runs has a partner yet, this pairs those of each operator in order, where both runs have as many.
 * `partners` goes by id, and is set both ways. Gives 0 or -ENOMEM. */
int tare_layers_match_by_operator(struct tare_scope *before, struct tare_scope *after,
                                  struct tare_scope **partners);
