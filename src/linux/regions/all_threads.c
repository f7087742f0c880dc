/* TARE_BEGIN_ALL: a region of the calling thread, to which each call adds what the others did. */
#include "linux/meter/others.h"
#include "linux/regions/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct open_call {
    struct open_call *next;
    const struct tare_self *self;
    struct tare_node *node;
    struct tare_others_span *span;
    int64_t readings[TARE_MAX_COLUMNS];
};

/* Its mutex is taken before a thread record's, and never with the process's. */
static struct {
    pthread_mutex_t mutex;
    struct tare_others *others;
    struct open_call *calls;
    bool used;
} all = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static void drop(struct open_call **link)
{
    struct open_call *call = *link;
    *link = call->next;
    if (call->span)
        tare_others_abandon(all.others, call->span);
    free(call);
}

/* Those that an outer region's end, or the thread's, has given up. */
static void drop_unended(const struct tare_self *self, bool exiting)
{
    for (struct open_call **link = &all.calls; *link;) {
        const struct tare_node *open = exiting ? NULL : self->record->tracker.current;
        while (open && open != (*link)->node)
            open = open->parent;
        if ((*link)->self == self && !open)
            drop(link);
        else
            link = &(*link)->next;
    }
}

/* These sites keep their handle in place of a tag. */
static struct tare_region *region_of(const struct tare_site_ *site)
{
    return (struct tare_region *)__atomic_load_n(&site->tag, __ATOMIC_ACQUIRE);
}

static void bind_site(struct tare_site_ *site)
{
    if (region_of(site))
        return;
    pthread_mutex_lock(&tare_process.mutex);
    __atomic_store_n(&site->tag,
                     (uintptr_t)tare_process_variant(site->name, TARE_VARIANT_ALL_THREADS),
                     __ATOMIC_RELEASE);
    pthread_mutex_unlock(&tare_process.mutex);
}

static void prepare(struct tare_self *self, void *site)
{
    bind_site(site);
    const struct tare_process_record *model = &tare_process.model;
    pthread_mutex_lock(&all.mutex);
    __atomic_store_n(&all.used, true, __ATOMIC_RELAXED);
    drop_unended(self, false);
    all.others =
        all.others
            ?: tare_others_new(model->events, model->event_count, !model->columns.clocks_only);
    if (all.others)
        tare_others_attach(all.others);
    pthread_mutex_unlock(&all.mutex);
}

static void read_own(struct tare_self *self, int64_t *readings)
{
    tare_reader_peek(&self->reader, readings);
    tare_reader_hold_cpu_time(&self->reader, readings);
}

static struct tare_share_sums *new_sums(const struct tare_tracker *tracker)
{
    return tracker->allocator->take(tracker->allocator, tare_share_sums_size(tracker->columns));
}

static void begin_call(struct tare_self *self, void *site)
{
    struct tare_tracker *tracker = &self->record->tracker;
    struct tare_node *node = tare_tracker_open_node(tracker, region_of(site)->begin_.tag);
    if (!node || node != tracker->current)
        return;
    pthread_mutex_lock(&self->record->mutex);
    node->shares = node->shares ?: new_sums(tracker);
    pthread_mutex_unlock(&self->record->mutex);

    pthread_mutex_lock(&all.mutex);
    struct open_call *call =
        all.others && node->shares && node->counting ? malloc(sizeof *call) : NULL;
    if (call) {
        *call = (struct open_call){.next = all.calls, .self = self, .node = node};
        read_own(self, call->readings);
        call->span = tare_others_begin(all.others);
        all.calls = call;
    }
    pthread_mutex_unlock(&all.mutex);
}

static double scale_of(int column)
{
    return tare_process.model.columns.timed >> column & 1 ? tare_timer_scale() : 1;
}

static int64_t in_column(int64_t count, int column)
{
    return count == TARE_ABSENT ? count : llround((double)count / scale_of(column));
}

static void add_counts(struct tare_share_sums *sums, const int64_t *counts)
{
    const struct tare_columns *columns = &tare_process.model.columns;
    for (int i = 1; i < columns->count; i++)
        sums->totals[i] =
            tare_add_or_absent(sums->totals[i], in_column(counts[columns->event[i]], i));
    sums->calls++;
}

static void add_share(const struct tare_other_share *share, void *context)
{
    const struct open_call *call = context;
    struct tare_thread_record *record = call->self->record;
    struct tare_share_sums like = {.tid = share->tid}, **link = &call->node->shares->next;
    memcpy(like.name, share->name, sizeof like.name);
    for (int place = 0; *link; link = &(*link)->next) {
        if ((*link)->tid == like.tid &&
            (like.tid != TARE_ABSENT || !strcmp((*link)->name, like.name)))
            break;
        if (++place == TARE_MOST_SHARES)
            like = (struct tare_share_sums){.tid = TARE_ABSENT, .name = "other threads"};
    }
    pthread_mutex_lock(&record->mutex);
    struct tare_share_sums *sums = *link ?: new_sums(&record->tracker);
    if (sums && !*link)
        *sums = like;
    if (sums)
        add_counts(sums, share->counts);
    __atomic_store_n(link, sums, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&record->mutex);
}

static void add_others(struct tare_self *self, struct open_call *call)
{
    struct tare_tracker *tracker = &self->record->tracker;
    const struct tare_columns *columns = &tare_process.model.columns;
    struct tare_node *node = call->node;
    int64_t readings[TARE_MAX_COLUMNS], own[TARE_MAX_EVENTS];
    read_own(self, readings);
    uint64_t counted = node->counting & tracker->live;
    for (int i = 0; i < tare_process.model.event_count; i++) {
        int column = (int)columns->of_event[i];
        own[i] =
            column > 0 && counted >> column & 1
                ? llround((double)(readings[column] - call->readings[column]) * scale_of(column))
                : TARE_ABSENT;
    }
    struct tare_others_result result = {.take_share = add_share, .context = call};
    tare_others_end(all.others, call->span, own, &result);
    call->span = NULL;

    pthread_mutex_lock(&self->record->mutex);
    add_counts(node->shares, result.counts);
    for (int i = 1; i < columns->count; i++) {
        int64_t others = result.counts[columns->event[i]];
        const struct tare_estimate *whole = &result.whole[columns->event[i]];
        if (others != TARE_ABSENT && counted >> i & 1) {
            node->columns[i].start -= in_column(others, i);
            continue;
        }
        node->counting &= ~((uint64_t)1 << i);
        if (whole->status != TARE_STATUS_UNAVAILABLE)
            tare_tracker_estimate(tracker, node, i,
                                  (struct tare_scaled){in_column(whole->total, i),
                                                       in_column(whole->low, i),
                                                       in_column(whole->high, i), whole->coverage});
    }
    snprintf(self->record->others_failure, sizeof self->record->others_failure, "%s",
             tare_others_failure(all.others));
    pthread_mutex_unlock(&self->record->mutex);
}

static void end_call(struct tare_self *self, void *site)
{
    bind_site(site);
    struct tare_node *node =
        tare_tracker_open_node(&self->record->tracker, region_of(site)->begin_.tag);
    pthread_mutex_lock(&all.mutex);
    struct open_call **link = &all.calls;
    while (*link && (*link)->node != node)
        link = &(*link)->next;
    if (node && *link && (*link)->span) {
        add_others(self, *link);
    } else if (node) {
        pthread_mutex_lock(&self->record->mutex);
        node->counting &= 1;
        pthread_mutex_unlock(&self->record->mutex);
    }
    if (*link)
        drop(link);
    pthread_mutex_unlock(&all.mutex);
}

void tare_all_threads_begin(struct tare_site_ *site)
{
    if (!tare_pause_to(prepare, site, site->rehearse))
        return;
    TARE_BEGIN_REGION(region_of(site));
    tare_pause_to(begin_call, site, site->rehearse);
}

void tare_all_threads_end(struct tare_site_ *site)
{
    if (tare_pause_to(end_call, site, site->rehearse))
        TARE_END_REGION(region_of(site));
}

void tare_all_threads_leave(const struct tare_self *self)
{
    if (!__atomic_load_n(&all.used, __ATOMIC_RELAXED))
        return;
    pthread_mutex_lock(&all.mutex);
    drop_unended(self, true);
    pthread_mutex_unlock(&all.mutex);
}

void tare_all_threads_stop(bool forked)
{
    /* In a child, what another thread was changing at the fork can only be let go. */
    if ((forked ? pthread_mutex_trylock : pthread_mutex_lock)(&all.mutex) == 0) {
        while (all.calls)
            drop(&all.calls);
        tare_others_free(all.others);
    }
    all.calls = NULL;
    all.others = NULL;
    if (forked)
        pthread_mutex_init(&all.mutex, NULL);
    else
        pthread_mutex_unlock(&all.mutex);
}
