/* Making the copy of a running thread's record agree with itself, by reading alone. */
#pragma once

#include "launch/relocate.h"

/* Before tare_relocate_thread(). False if the thread has outgrown the copy, or stays in a drain. */
bool tare_steady_thread(struct tare_copy *copy, const struct tare_process_record *process,
                        struct tare_thread_record *record);

/* After it, and the drain. False if some region was named after that part had been copied. */
bool tare_has_names(const struct tare_copy *copy, const struct tare_tracker *tracker);
