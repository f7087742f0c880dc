/* The regions of programs that are still running. They are only read: nothing runs in them. */
#pragma once

#include "model/model.h"

#include <sys/types.h>

struct tare_live;

/* Both give NULL if memory ran out, which the rest accept. The first begins at its first reading,
 * and the second, for a store that is not yet in use, at once. */
struct tare_live *tare_live_of_processes(const pid_t *pids, int count);
struct tare_live *tare_live_of_store(int fd, size_t size);
void tare_live_close(struct tare_live *live);

/* Gives the ns until the next one is worth its cost, for those who fear that a process may end. */
int64_t tare_live_read(struct tare_live *live);

/* Adds the calls that had ended by the last reading: those since the last interval if `parent` is
 * an interval, otherwise all since the beginning. */
void tare_live_collect(struct tare_live *live, struct tare_profile *profile,
                       struct tare_scope *parent);
/* Says what the windows lack. */
void tare_live_explain(const struct tare_live *live, struct tare_profile *profile);
