/* What was counted between two readings. */
#include "base/error.h"
#include "linux/meter/state.h"

#include <stdlib.h>
#include <string.h>

/* Threads that ran too briefly for an estimate of their own may have gone uncounted for this part
 * of all threads' time before the total is withheld. */
static const double most_unknown = 0.05;

static const char paused[] = "counting was off";

static bool was_paused(const struct tare_meter_reading *before,
                       const struct tare_meter_reading *after)
{
    return after->counted == before->counted && after->time > before->time;
}

/* A stretch that began before the span stays whole, which can only widen the interval. */
struct tare_estimator tare_meter_between(const struct tare_meter *meter,
                                         const struct tare_meter_reading *before,
                                         const struct tare_meter_reading *after, int post,
                                         int event)
{
    size_t place = (size_t)post * meter->events.count + event;
    struct tare_estimator span = after->sums[place];
    const struct tare_estimator *start = &before->sums[place];
    span.count -= start->count;
    span.running -= start->running;
    span.enabled -= start->enabled;
    span.overlooked -= start->overlooked;
    span.stretches -= start->stretches;
    span.squares -= start->squares;
    span.largest = fmin(span.largest, (double)span.count);
    /* Only time can be missing from a software event's reading, never counts. */
    const struct tare_event *counted = &meter->events.items[event];
    if (!counted->needs_counter && !counted->cpus[0])
        span.running = span.enabled;
    return span;
}

/* Each post is scaled by its own times: a thread that hardly ran then weighs hardly anything. */
struct tare_estimate tare_meter_total(const struct tare_meter *meter,
                                      const struct tare_meter_reading *before,
                                      const struct tare_meter_reading *after, int event)
{
    if (meter->events.items[event].obstacle)
        return tare_unavailable(meter->events.items[event].reason);
    if (was_paused(before, after))
        return tare_unavailable(paused);
    if (meter->events.items[event].kind == TARE_EVENT_WALL_TIME)
        return tare_measured(after->counted - before->counted);

    struct tare_estimate sum = tare_measured(0);
    double running = 0, enabled = 0, unknown = 0, highest_rate = 0;
    const char *reason = NULL;
    for (int post = 0; post < meter->total_posts; post++) {
        struct tare_estimator span = tare_meter_between(meter, before, after, post, event);
        struct tare_estimate part = tare_estimator_result(&span);
        running += (double)span.running;
        enabled += (double)span.enabled;
        if (span.running)
            highest_rate = fmax(highest_rate, (double)span.count / (double)span.running);
        if (part.status != TARE_STATUS_MEASURED)
            sum.status = TARE_STATUS_ESTIMATED;
        if (part.status == TARE_STATUS_UNAVAILABLE) {
            unknown += (double)(span.enabled - span.running);
            reason = span.running || !reason ? part.reason : reason;
            part = tare_measured((int64_t)span.count);
        }
        sum.total += part.total;
        sum.low += part.low;
        sum.high += part.high;
    }
    if (unknown > most_unknown * enabled)
        return tare_unavailable(reason);
    sum.high += llround(2 * highest_rate * unknown);
    if (sum.status == TARE_STATUS_ESTIMATED)
        sum.coverage = running / enabled;
    return tare_event_believe(&meter->events.items[event], sum);
}

static void share_post(const struct tare_meter *meter, const struct tare_meter_reading *before,
                       const struct tare_meter_reading *after, int place, struct tare_share *share)
{
    const struct tare_post *post = &meter->posts[place];
    share->pid = post->pid;
    share->tid = post->tid;
    share->cpu = post->cpu;
    memcpy(share->name, post->name, sizeof share->name);
    for (int event = 0; event < meter->events.count; event++) {
        const struct tare_event *counted = &meter->events.items[event];
        struct tare_estimator span = tare_meter_between(meter, before, after, place, event);
        if (counted->obstacle)
            share->counts[event] = tare_unavailable(counted->reason);
        else if (was_paused(before, after))
            share->counts[event] = tare_unavailable(paused);
        else if (counted->kind != TARE_EVENT_PERF || (counted->cpus[0] && !span.enabled))
            share->counts[event] = tare_unavailable("it is not counted for each thread or CPU");
        else
            share->counts[event] = tare_estimator_result(&span);
    }
}

/* What the threads without a share did is what the total has beyond the shares. Those are read a
 * moment later, so they can be a little more than it. */
static void share_rest(const struct tare_meter *meter, const struct tare_meter_reading *before,
                       const struct tare_meter_reading *after, const struct tare_share *others,
                       struct tare_share *rest)
{
    *rest = (struct tare_share){.cpu = -1, .name = "later threads", .counts = rest->counts};
    for (int event = 0; event < meter->events.count; event++) {
        struct tare_estimate total = tare_meter_total(meter, before, after, event);
        bool exact = total.status == TARE_STATUS_MEASURED &&
                     meter->events.items[event].kind == TARE_EVENT_PERF;
        for (const struct tare_share *other = others; exact && other < rest; other++) {
            exact = other->counts[event].status == TARE_STATUS_MEASURED;
            total.total -= exact ? other->counts[event].total : 0;
        }
        rest->counts[event] =
            exact ? tare_measured(total.total > 0 ? total.total : 0)
                  : tare_unavailable(total.reason ? total.reason
                                                  : "not every other share was measured");
    }
}

/* One share's 0 is real once the event has moved in another. */
static void doubt_shares(const struct tare_meter *meter, const struct tare_meter_reading *before,
                         const struct tare_meter_reading *after, struct tare_share *shares,
                         int count)
{
    for (int event = 0; event < meter->events.count; event++) {
        const struct tare_event *counted = &meter->events.items[event];
        if (!counted->doubted || tare_meter_total(meter, before, after, event).total > 0)
            continue;
        for (int i = 0; i < count; i++)
            shares[i].counts[event] = tare_event_believe(counted, shares[i].counts[event]);
    }
}

int tare_meter_shares(struct tare_meter *meter, const struct tare_meter_reading *before,
                      const struct tare_meter_reading *after, struct tare_share **shares)
{
    int first = tare_meter_follows_threads(meter) ? meter->total_posts : 0;
    size_t room = (size_t)(before->post_count - first) + 1;
    struct tare_share *all = *shares =
        calloc(room, sizeof *all + meter->events.count * sizeof(struct tare_estimate));
    if (!all)
        return tare_no_memory();
    if (tare_meter_lock(meter) < 0)
        return -EPERM;
    int count = 0;
    all->counts = (struct tare_estimate *)(all + room);
    for (int post = first; post < before->post_count; post++)
        if (!meter->posts[post].gone || meter->posts[post].gone > before->order) {
            share_post(meter, before, after, post, &all[count++]);
            all[count].counts = all[count - 1].counts + meter->events.count;
        }
    pthread_mutex_unlock(&meter->lock);
    if (first)
        share_rest(meter, before, after, all, &all[count++]);
    doubt_shares(meter, before, after, all, count);
    return count;
}

static void add_shares(struct tare_meter *meter, const struct tare_meter_reading *before,
                       const struct tare_meter_reading *after, struct tare_profile *profile,
                       struct tare_scope *scope)
{
    struct tare_share *shares;
    int count = tare_meter_shares(meter, before, after, &shares);
    profile->incomplete |= count < 0;
    for (int i = 0; i < count; i++) {
        struct tare_thread *thread = tare_thread_add(profile, scope);
        if (!thread)
            break;
        thread->pid = shares[i].pid <= 0 ? TARE_ABSENT : shares[i].pid;
        thread->tid = shares[i].tid <= 0 ? TARE_ABSENT : shares[i].tid;
        thread->cpu = shares[i].cpu < 0 ? TARE_ABSENT : shares[i].cpu;
        if (shares[i].name[0])
            thread->name = tare_profile_text(profile, shares[i].name);

        for (size_t event = 0; event < thread->totals.count; event++)
            if (scope->counters[event]->status != TARE_STATUS_UNAVAILABLE)
                thread->totals.values[event] = shares[i].counts[event].total;
    }
    free(shares);
}

/* Ratios of multiplexed events come from what their group counted while it ran. */
static void add_window(const struct tare_meter *meter, const struct tare_meter_reading *before,
                       const struct tare_meter_reading *after, const struct tare_bundle *bundle,
                       struct tare_profile *profile, struct tare_scope *scope)
{
    struct tare_row *window = tare_window_add(profile, scope);
    for (int member = 0; window && member < bundle->count; member++) {
        int event = bundle->places[member];
        scope->counters[event]->window = (int)scope->window_count;
        window->values[event] = 0;
        for (int post = 0; post < meter->total_posts; post++)
            window->values[event] +=
                (int64_t)tare_meter_between(meter, before, after, post, event).count;
    }
}

void tare_span_counter(struct tare_profile *profile, struct tare_scope *scope,
                       const struct tare_event *event, enum tare_covers covers,
                       struct tare_estimate estimate)
{
    struct tare_counter *counter =
        tare_event_counter(profile, scope, tare_event_identity(event, covers), estimate,
                           scope->kind == TARE_KIND_COMMAND);
    if (counter && estimate.status != TARE_STATUS_UNAVAILABLE && event->scale != 0) {
        counter->details.scale = event->scale;
        counter->details.scale_unit = tare_profile_text(profile, event->scale_unit);
    }
}

struct tare_scope *tare_meter_scope(struct tare_meter *meter,
                                    const struct tare_meter_reading *before,
                                    const struct tare_meter_reading *after,
                                    struct tare_profile *profile, enum tare_kind kind,
                                    const char *name)
{
    struct tare_scope *scope = tare_scope_add(profile, NULL, kind, name);
    for (int i = 0; scope && i < meter->events.count; i++)
        tare_span_counter(profile, scope, &meter->events.items[i],
                          tare_meter_covers(meter->options.target),
                          tare_meter_total(meter, before, after, i));
    if (!scope || profile->incomplete)
        return NULL;
    scope->count = 1;
    if (kind == TARE_KIND_INTERVAL) {
        scope->start = before->time;
        scope->end = after->time;
        scope->clock = TARE_UNIT_NS;
    }
    for (int i = 0; i < meter->bundle_count; i++)
        if (scope->counters[meter->bundles[i].places[0]]->status == TARE_STATUS_ESTIMATED)
            add_window(meter, before, after, &meter->bundles[i], profile, scope);
    if (meter->options.per_thread)
        add_shares(meter, before, after, profile, scope);
    if (meter->doubtful)
        tare_finding_add(profile, TARE_FINDING_THREADS_MISSED_ATTACHING, NULL,
                         "%d threads started while the counters were being opened, and may be "
                         "missing from the counts.",
                         meter->doubtful);
    return scope;
}
