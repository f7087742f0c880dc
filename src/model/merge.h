/* Joining profiles: more runs of a command, or more processes of a program. */
#pragma once

#include "model/model.h"

/* Adds `from` to `into`, matching scopes by kind, path and position, in time proportional to `from`
 * and the histograms touched. Call tare_profile_settle() after the last one. */
int tare_profile_merge(struct tare_profile *into, const struct tare_profile *from);

/* Copies a scope and all below it, with their findings. */
struct tare_scope *tare_scope_copy(struct tare_profile *into, struct tare_scope *parent,
                                   const struct tare_profile *from, const struct tare_scope *scope);
