/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Notices the program drawing random bytes, and with --fixed-random replaces them. */
#pragma once

#include "core.h"

void random_start(void);
void random_after_syscall(UInt number, const UWord *arguments, UWord result);
/* Parent and child go on with different bytes. */
void random_forked(bool child);

/* In place of VEX's helper for rdrand and rdseed: 32 bits, and above them 1 for success. */
ULong random_instruction(void);
