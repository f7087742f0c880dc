/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds the counting to each block that Valgrind translates. */
#pragma once

#include "core.h"

void instrument_configure(void);

/* From now on, registers and counts are up to date wherever a fault may occur. That is slower, and
 * matters only to a program that goes on after one. */
void instrument_for_faults(void);

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word);
