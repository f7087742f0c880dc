/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps each thread's counts apart, through switches, signals, forks, execs and exits. */
#pragma once

#include "core.h"

void threads_start(void);
/* Makes it the running one. */
void threads_switch(ThreadId id);
void threads_end(ThreadId id);

void threads_interrupt(ThreadId id, bool other_stack);
void threads_resume(ThreadId id);

/* In the child: it starts from zero, with this thread alone. */
void threads_forked(ThreadId id);
/* Writes all that was counted since the last time. */
void threads_write(void);
void threads_end_all(void);
