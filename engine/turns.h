/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind's lock, which lets one thread run at a time, made to go round in the same order in every
 * run. */
#pragma once

#include "core.h"

void turns_expect_thread(void);
/* For a thread that ends, or that could not be created. */
void turns_thread_ends(ThreadId id);
void turns_before_syscall(UInt number, const UWord *arguments);
