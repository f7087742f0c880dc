/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A faster caches_run() for a first level of the default shape, on an x86-64 CPU with AVX2. */
#pragma once

#include "caches.h"

bool caches_avx2_apply(void);
/* It keeps the first level's lines by itself, so a process uses either this or caches_run(). */
void caches_avx2_run(const struct access *accesses, UWord count);
