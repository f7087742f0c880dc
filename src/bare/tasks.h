/* Each task has regions of its own, under an entry that is open for the whole run. */
#pragma once

#include "regions.h"

#if TARE_BARE_TASKS
/* Counts each task's time, and notes which regions are open. */
void tare_tasks_end_run(void);
/* Call it under the lock, after the tallies are cleared. */
void tare_tasks_begin_run(void);
#endif
