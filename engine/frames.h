/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows the running thread's calls and regions. Frames end by the stack pointer, so that longjmp
 * and exceptions end them as returns do. */
#pragma once

#include "thread.h"

/* The function whose code is running, or else how the last block ended. A block that finds another
 * value than its function here calls frames_arrive(). */
extern UWord position;
enum { POSITION_JUMPED, POSITION_CALLED, POSITION_RETURNED, POSITION_SIGNALLED };

/* `entry` is 0 inside a function, and at its first instruction 1 + twice its --region. */
void frames_arrive(struct function *function, Addr sp, UWord entry);
void frames_unwind(UInt depth);
void frames_start_thread(struct thread *thread);

/* Around a change of the running thread. */
void frames_leave_thread(void);
void frames_enter_thread(void);

/* Around a reading of the graph. */
void frames_stop_sums(void);
void frames_start_sums(void);

/* Records a region's begin or end at the present counts. */
void frames_probe(enum tare_record_kind kind, UWord tag);
/* The stream catches up with the running thread's counts. */
void frames_write_costs(void);
