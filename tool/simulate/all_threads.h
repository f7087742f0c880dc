/* The open calls of TARE_BEGIN_ALL in a replay. One thread runs at a time, so a call holds the
 * whole of each turn that another thread takes between its begin and its end. */
#pragma once

#include "core/tracker.h"

struct tare_all_call;

/* In place of tare_tracker_event(). This and the next are false if memory ran out. */
bool tare_all_calls_event(struct tare_all_call **calls, struct tare_tracker *tracker, uint64_t tag,
                          const int64_t *readings);

/* Adds a turn of the thread that has this tracker to the other threads' calls. */
bool tare_all_calls_add(struct tare_all_call *calls, const struct tare_tracker *tracker,
                        int64_t tid, const int64_t *counts);

/* The tracker's thread is gone. */
void tare_all_calls_forget(struct tare_all_call **calls, const struct tare_tracker *tracker);
