/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The engine is one file: it is its own launcher, and preloads nothing into the program. */
#pragma once

/* Takes Valgrind's variables out of the environment that the program is about to get. */
void environment_clean(void);
