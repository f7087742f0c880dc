/* Rules that judge any profile, measured here or imported. */
#pragma once

#include "model/model.h"

/* Adds findings, and withholds numbers that cannot be right. Auditing a profile again adds none
 * twice. */
void tare_audit(struct tare_profile *profile);

/* After a merge, findings quote one part's numbers. This restates those on layers, and drops those
 * that tare_audit() can find again in the sums. */
void tare_audit_merged(struct tare_profile *profile);

bool tare_profile_has_warning(const struct tare_profile *profile);
