/* --region FUNCTION on real counters: a region around each call, through uprobes. */
#pragma once

#include "linux/events/event.h"

struct tare_uprobes;

/* Fails, saying why, where uprobes are not allowed. The names must last. */
int tare_uprobes_open(struct tare_uprobes **uprobes, const char *const *names, size_t count);
void tare_uprobes_close(struct tare_uprobes *uprobes);

/* Around one launch. The first gives the descriptor for tare_watch's gate, or an error. */
int tare_uprobes_start(struct tare_uprobes *uprobes, const struct tare_events *events);
void tare_uprobes_stop(struct tare_uprobes *uprobes);

/* Adds the last launch's regions under `command`. */
void tare_uprobes_collect(struct tare_uprobes *uprobes, struct tare_profile *profile,
                          struct tare_scope *command);
