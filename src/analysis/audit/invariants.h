/* What holds for any sound profile, whatever made it. docs/findings.md lists the rules. */
#pragma once

#include "model/model.h"

/* Withholds each number that breaks one, with all that was worked out from it, and says so. */
void tare_invariants_enforce(struct tare_profile *profile);

/* The calls of all the regions inside a scope. */
double tare_calls_below(const struct tare_scope *scope);
