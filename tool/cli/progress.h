/* One line on stderr, redrawn in place. Does nothing unless that is a terminal. */
#pragma once

#include "experiment/rounds.h"

struct tare_progress {
    bool enabled, drawn;
    int width;
    int64_t next_ns;
};

/* `width` is 0 if it is unknown. */
struct tare_progress tare_progress_start(int width);
/* The first argument is a tare_progress: these two are a schedule's callbacks. */
void tare_progress_say(void *context, const char *text);
void tare_progress_show(void *context, const struct tare_rounds *rounds, int64_t round,
                        double done);
void tare_progress_clear(struct tare_progress *progress);
