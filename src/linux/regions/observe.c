/* Single calls: the trace, and the distribution of each ratio. */
#include "core/random.h"
#include "linux/regions/thread.h"

#include <string.h>

/* Of a region's n calls so far, the next gap is about n / density, up to the widest. A thread with
 * many regions looks at each less densely. */
enum { MOST_DENSE = 128, LEAST_DENSE = 16, DENSITY_FOR_ALL = 8192, WIDEST_GAP = 512 };

static int64_t mean_gap(const struct tare_tracker *tracker, int64_t calls)
{
    int density = DENSITY_FOR_ALL / tracker->node_count;
    int64_t gap = calls / (density > MOST_DENSE    ? MOST_DENSE
                           : density < LEAST_DENSE ? LEAST_DENSE
                                                   : density);
    return gap < WIDEST_GAP ? gap : WIDEST_GAP;
}

static void trace(struct tare_self *self, struct tare_node *node,
                  const struct tare_closed_call *call)
{
    struct tare_thread_record *record = self->record;
    size_t size = (size_t)record->tracker.columns * sizeof call->net[0];
    struct tare_traced_call *traced = tare_arena_take(&tare_process.arena, sizeof *traced + size);
    self->traces_left--;
    if (!traced)
        return;
    *traced = (struct tare_traced_call){NULL, node, call->start, call->end, call->counted};
    memcpy(traced->net, call->net, size);
    __atomic_store_n(record->last_traced ? &record->last_traced->next : &record->trace, traced,
                     __ATOMIC_RELEASE);
    record->last_traced = traced;
}

static __attribute__((noinline)) double by_formula(const struct tare_bound_metric *ratio,
                                                   const int64_t *net)
{
    const struct tare_columns *columns = &tare_process.model.columns;
    double values[TARE_MAX_COLUMNS], timer_scale = tare_timer_scale();
    for (int i = 0; i < columns->count; i++)
        values[i] = (double)net[i] * (columns->timed >> i & 1 ? timer_scale : 1);
    return tare_metric_evaluate(ratio, values) / TARE_RATIO_UNIT;
}

static double by_quotient(const struct tare_quotient *quotient, const int64_t *net)
{
    if (net[quotient->under] <= 0)
        return NAN;
    double units = quotient->factor * (double)net[quotient->over] / (double)net[quotient->under];
    uint64_t timed = tare_process.model.columns.timed;
    int power = (int)(timed >> quotient->over & 1) - (int)(timed >> quotient->under & 1);
    return power == 0 ? units : power > 0 ? units * tare_timer_scale() : units / tare_timer_scale();
}

static void tally_ratios(struct tare_tracker *tracker, struct tare_node *node,
                         const struct tare_closed_call *call, int64_t weight)
{
    const struct tare_process_record *process = &tare_process.model;
    if (!node->ratios)
        node->ratios = tare_arena_take(&tare_process.arena,
                                       (size_t)process->ratio_count * sizeof *node->ratios);
    for (int i = 0; node->ratios && i < process->ratio_count; i++) {
        const struct tare_bound_metric *ratio = &tare_process.ratios[i];
        const struct tare_quotient *quotient = &tare_process.quotients[i];
        double units = ratio->inputs & ~call->counted ? NAN
                       : quotient->factor != 0        ? by_quotient(quotient, call->net)
                                                      : by_formula(ratio, call->net);
        if (fabs(units) < 1e13)
            tare_tally_add(&node->ratios[i], (int64_t)round(units), weight, tracker->allocator);
    }
}

void tare_observe(struct tare_tracker *tracker, struct tare_node *node,
                  const struct tare_closed_call *call)
{
    struct tare_self *self = tracker->context;
    int64_t calls = node->calls + 1;
    if (self->traces_left > 0)
        trace(self, node, call);
    if (tare_process.model.ratio_count)
        tally_ratios(tracker, node, call, calls - node->last_observed);
    node->last_observed = calls;

    if (self->traces_left > 0)
        node->next_observed = calls;
    else if (tare_process.model.ratio_count)
        node->next_observed =
            calls + tare_random_below(&self->random, 2 * (uint32_t)mean_gap(tracker, calls) + 1);
}
