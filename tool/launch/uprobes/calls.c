#include "launch/uprobes/calls.h"

static struct tare_open_call *innermost(struct tare_calls *calls)
{
    return calls->depth ? &calls->open[calls->depth - 1] : NULL;
}

static void pop(struct tare_calls *calls)
{
    calls->returns -= calls->open[--calls->depth].returns;
}

static void abandon_innermost(struct tare_calls *calls)
{
    struct tare_tracker *tracker = &calls->tracker;
    const struct tare_uprobe_costs *costs = &calls->costs[innermost(calls)->site->start];
    int64_t rest[TARE_MAX_COLUMNS];
    for (int i = 0; i < tracker->columns; i++)
        rest[i] = costs->entry[i] - (costs->call[i].inside - calls->nominal->call[i].inside);
    tare_tracker_pause(tracker, rest);
    pop(calls);
    if (tracker->untracked_depth) {
        tracker->untracked_depth--;
    } else {
        tracker->current->unclosed++;
        tracker->current = tracker->current->parent;
    }
}

void tare_calls_abandon(struct tare_calls *calls)
{
    while (calls->depth)
        abandon_innermost(calls);
}

/* A return probe has put the start of the kernel's page in place of the return address. */
static bool is_jumped_to(const struct tare_hit *hit)
{
    return hit->return_address % 4096 == 0;
}

static bool is_of_innermost(struct tare_calls *calls, const struct tare_hit *hit)
{
    const struct tare_open_call *call = innermost(calls);
    return call && call->frame == hit->frame && call->site == hit->site;
}

static void enter(struct tare_calls *calls, const struct tare_hit *hit)
{
    struct tare_tracker *tracker = &calls->tracker;
    const struct tare_uprobe_costs *costs = &calls->costs[hit->site->start];
    while (calls->depth && innermost(calls)->frame == hit->frame && !is_jumped_to(hit))
        abandon_innermost(calls);
    /* The first instruction may head a loop, or the function end by jumping to itself. */
    bool followed = calls->returns < TARE_MOST_RETURNS, turn = is_of_innermost(calls, hit);
    calls->returns += followed;
    if (turn || !followed) {
        innermost(calls)->returns += followed;
        ++*(turn ? &calls->loop_turns : &calls->too_deep);
        tare_tracker_pause(tracker, costs->entry);
        return;
    }
    for (int i = 0; !calls->nominal && i < tracker->columns; i++)
        tare_tracker_set_cost(tracker, i, costs->call[i], 0);
    calls->nominal = calls->nominal ?: costs;
    calls->open[calls->depth++] = (struct tare_open_call){hit->site, hit->frame, 1};
    tare_tracker_event(tracker, tare_function_tag(hit->site->function), hit->readings);
    int64_t extra[TARE_MAX_COLUMNS];
    for (int i = 0; i < tracker->columns; i++)
        extra[i] = costs->call[i].inside - calls->nominal->call[i].inside;
    tare_tracker_pause(tracker, extra);
}

static void leave(struct tare_calls *calls, const struct tare_hit *hit)
{
    struct tare_tracker *tracker = &calls->tracker;
    const struct tare_uprobe_costs *costs = &calls->costs[hit->site->start];
    /* The others are of a loop's turns, or of calls that began before a fork. */
    if (!is_of_innermost(calls, hit))
        return;
    tare_tracker_event(tracker, tare_function_tag(hit->site->function) | TARE_TAG_END,
                       hit->readings);
    pop(calls);
    /* A tail call returns through the same trap as its caller. */
    bool shares_trap = calls->depth && innermost(calls)->frame == hit->frame;
    int64_t extra[TARE_MAX_COLUMNS];
    for (int i = 0; i < tracker->columns; i++) {
        struct tare_overhead own = costs->call[i], nominal = calls->nominal->call[i];
        int64_t whole = shares_trap && calls->user_only >> i & 1 ? costs->entry[i] : own.pair;
        extra[i] = (whole - own.inside) - (nominal.pair - nominal.inside);
    }
    tare_tracker_pause(tracker, extra);
}

void tare_calls_take(struct tare_calls *calls, const struct tare_hit *hit)
{
    /* Left by longjmp. */
    while (calls->depth && innermost(calls)->frame < hit->frame)
        abandon_innermost(calls);
    (hit->is_return ? leave : enter)(calls, hit);
}
