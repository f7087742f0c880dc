#include "simulate/all_threads.h"

#include "model/model.h"

#include <stdlib.h>
#include <string.h>

struct tare_all_call {
    struct tare_all_call *next;
    const struct tare_tracker *tracker;
    struct tare_node *node;
    struct tare_share_sums *shares;
};

static void drop(struct tare_all_call **link)
{
    struct tare_all_call *call = *link;
    *link = call->next;
    for (struct tare_share_sums *share; (share = call->shares) != NULL; free(share))
        call->shares = share->next;
    free(call);
}

/* Threads past a limit have one share. Without an allocator, a new one comes from calloc. */
static struct tare_share_sums *share_of(struct tare_share_sums **link, int64_t tid, int columns,
                                        struct tare_allocator *allocator)
{
    for (int place = 1; *link && (*link)->tid != tid; link = &(*link)->next)
        if (place++ == TARE_MOST_SHARES)
            tid = TARE_ABSENT;
    if (*link)
        return *link;
    size_t size = tare_share_sums_size(columns);
    *link = allocator ? allocator->take(allocator, size) : calloc(1, size);
    if (*link && ((*link)->tid = tid) == TARE_ABSENT)
        strcpy((*link)->name, "other threads");
    return *link;
}

static void add_counts(struct tare_share_sums *share, const int64_t *counts, int columns)
{
    for (int i = 0; i < columns; i++)
        share->totals[i] += counts[i];
    share->calls++;
}

static bool take_shares(const struct tare_all_call *call)
{
    struct tare_node *node = call->node;
    int columns = call->tracker->columns;
    for (const struct tare_share_sums *share = call->shares; share; share = share->next) {
        struct tare_share_sums *sums =
            share_of(&node->shares->next, share->tid, columns, call->tracker->allocator);
        if (!sums)
            return false;
        add_counts(sums, share->totals, columns);
        add_counts(node->shares, share->totals, columns);
        for (int i = 0; i < columns; i++)
            node->columns[i].start -= share->totals[i];
    }
    return true;
}

static struct tare_all_call **call_of(struct tare_all_call **link, const struct tare_node *node)
{
    while (*link && (!node || (*link)->node != node))
        link = &(*link)->next;
    return link;
}

/* `node` is NULL past the tracker's limits. */
static bool begin_call(struct tare_all_call **calls, const struct tare_tracker *tracker,
                       struct tare_node *node)
{
    if (!node)
        return true;
    struct tare_all_call **unended = call_of(calls, node);
    if (*unended)
        drop(unended);
    if (!share_of(&node->shares, 0, tracker->columns, tracker->allocator))
        return false;
    struct tare_all_call *call = malloc(sizeof *call);
    if (!call)
        return false;
    *call = (struct tare_all_call){*calls, tracker, node, NULL};
    *calls = call;
    return true;
}

bool tare_all_calls_event(struct tare_all_call **calls, struct tare_tracker *tracker, uint64_t tag,
                          const int64_t *readings)
{
    if (!(tag & TARE_TAG_END)) {
        tare_tracker_event(tracker, tag, readings);
        return begin_call(calls, tracker, tare_tracker_open_node(tracker, tag));
    }
    struct tare_all_call **link = call_of(calls, tare_tracker_open_node(tracker, tag));
    bool whole = !*link || take_shares(*link);
    if (*link)
        drop(link);
    tare_tracker_event(tracker, tag, readings);
    return whole;
}

bool tare_all_calls_add(struct tare_all_call *calls, const struct tare_tracker *tracker,
                        int64_t tid, const int64_t *counts)
{
    for (struct tare_all_call *call = calls; call; call = call->next) {
        if (call->tracker == tracker)
            continue;
        struct tare_share_sums *share = share_of(&call->shares, tid, call->tracker->columns, NULL);
        if (!share)
            return false;
        add_counts(share, counts, call->tracker->columns);
    }
    return true;
}

void tare_all_calls_forget(struct tare_all_call **calls, const struct tare_tracker *tracker)
{
    while (*calls)
        if ((*calls)->tracker == tracker)
            drop(calls);
        else
            calls = &(*calls)->next;
}
