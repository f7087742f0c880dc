/* What an interrupted command leaves behind. */
#pragma once

#include <sys/types.h>

/* Kills the children of `reaper`, a subreaper, until all its descendants have ended. */
void tare_orphans_kill(pid_t reaper);
