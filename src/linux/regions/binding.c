/* Regions of an interpreter, whose own cost for a begin and an end is taken off too. */
#include "base/pages.h"
#include "linux/regions/thread.h"

#include <string.h>

/* Under the process's mutex. */
static tare_binding_rehearsal *interpreter;
static int64_t extra[TARE_MAX_COLUMNS][2];

struct lookup {
    const char *name;
    tare_binding_rehearsal *rehearse;
    struct tare_handle *handle;
};

void tare_binding_set_costs(struct tare_tracker *tracker)
{
    for (int i = 0; i < tracker->columns; i++)
        memcpy(tracker->costs[i].binding, extra[i], sizeof extra[i]);
}

static void rehearse(const struct tare_site_ *sites, int calls)
{
    interpreter(&(struct tare_handle){.functions = {sites[0], sites[1]}}.macros, calls);
}

/* With no lock held: the interpreter may let another thread run, and wait for it. */
static void calibrate(struct tare_self *self)
{
    uint64_t lost = 0;
    struct tare_costs *costs = tare_calibrate_binding(self, rehearse, &lost);
    pthread_mutex_lock(&tare_process.mutex);
    for (int i = 0; costs && i < tare_process.model.columns.count; i++)
        for (int end = 0; end < 2 && (costs->shape.live & self->costs->shape.live) >> i & 1; end++)
            extra[i][end] = costs->function[i][end] - self->costs->function[i][end];
    for (struct tare_thread_record *record = tare_process.record->threads; record;
         record = record->next) {
        pthread_mutex_lock(&record->mutex);
        tare_binding_set_costs(&record->tracker);
        tare_tracker_disturb(&record->tracker, 0, record == self->record ? lost : 0);
        pthread_mutex_unlock(&record->mutex);
    }
    pthread_mutex_unlock(&tare_process.mutex);
    tare_pages_free(costs);
}

static void look_up(struct tare_self *self, void *context)
{
    struct lookup *lookup = context;
    pthread_mutex_lock(&tare_process.mutex);
    lookup->handle = tare_process_variant(lookup->name, TARE_VARIANT_BINDING);
    bool first = !interpreter;
    if (first)
        interpreter = lookup->rehearse;
    pthread_mutex_unlock(&tare_process.mutex);
    if (first)
        calibrate(self);
}

struct tare_handle *tare_binding_handle(const char *name, tare_binding_rehearsal *rehearsal)
{
    struct lookup lookup = {name, rehearsal, &tare_idle_handle};
    tare_pause_to(look_up, &lookup, tare_rehearse_);
    return lookup.handle;
}
