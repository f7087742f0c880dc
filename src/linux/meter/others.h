/* What the other threads of this process did during a span of the calling thread.
 *
 * Each thread has one set of counters, which is never switched off, and which the threads that it
 * starts inherit. A thread that has not run is not read. Callers hold one lock around all calls. */
#pragma once

#include "linux/events/event.h"

#include <sys/types.h>

struct tare_others;
struct tare_others_span;

/* `events` are checked, and outlast the result. Where they cannot or may not be opened, CPU time,
 * faults and switches come from the kernel's accounts. NULL if memory ran out. */
struct tare_others *tare_others_new(const struct tare_event *events, int count, bool may_open);
/* Accepts NULL. Frees the open spans too. */
void tare_others_free(struct tare_others *others);

/* If no span is open, gives the threads that have none their own counters. That takes long. */
void tare_others_attach(struct tare_others *others);
/* Why some threads or events are not counted, or "". */
const char *tare_others_failure(const struct tare_others *others);

/* NULL if memory ran out. */
struct tare_others_span *tare_others_begin(struct tare_others *others);

/* One thread's part, or without a tid that of several. A count may be absent. */
struct tare_other_share {
    int64_t tid;
    char name[32];
    int64_t counts[TARE_MAX_EVENTS];
};

struct tare_others_result {
    /* For each event: the other threads' exact count; or else it is absent, and `whole` is what is
     * known of all threads together. */
    int64_t counts[TARE_MAX_EVENTS];
    struct tare_estimate whole[TARE_MAX_EVENTS];
    void (*take_share)(const struct tare_other_share *share, void *context);
    void *context;
};

/* `own` is the calling thread's count of each event over the span, or absent. Either call frees the
 * span. */
void tare_others_end(struct tare_others *others, struct tare_others_span *span, const int64_t *own,
                     struct tare_others_result *result);
void tare_others_abandon(struct tare_others *others, struct tare_others_span *span);
