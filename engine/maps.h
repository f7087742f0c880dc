/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the engine's own mappings out of the program's /proc/self/maps. Every Rust program parses
 * that file as it starts, so its counts would follow the engine's memory, path and process id. */
#pragma once

#include "core.h"

void maps_before_syscall(UInt number, const UWord *arguments);
/* For one that succeeded. */
void maps_after_syscall(UInt number, const UWord *arguments, UWord result);
