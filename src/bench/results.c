#include "bench/results.h"

#include "analysis/compare/comparisons.h"
#include "analysis/compare/counters.h"

#include <stdlib.h>
#include <string.h>

/* As in tare compare, most of the chance of a false alarm goes to the headline counter. */
#define HEADLINE_ALPHA 0.015
#define OTHERS_ALPHA 0.005
/* An empty loop takes one cycle or two, as its place and the core's other thread allow. */
#define EMPTY_LOOPS 2.2
#define MEANS_NOISE_PERCENT 10

/* One rival's values of one event, for an iteration, by round. */
struct series {
    double *net;
    double cost;
};

struct report {
    const struct tare_contest *contest;
    struct tare_profile *profile;
    size_t comparisons;
    double *room; /* for a value of each round */
};

/* Of those that are not NAN. */
static double median_of(const struct report *report, const double *values, size_t count,
                        size_t stride)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i * stride]))
            report->room[kept++] = values[i * stride];
    return tare_median(report->room, kept);
}

static double mean_of(const double *values, size_t count)
{
    double sum = 0, kept = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(values[i]) ? 0 : values[i];
        kept += !isnan(values[i]);
    }
    return sum / kept;
}

static size_t start_of(const struct tare_contest *contest, size_t stretch)
{
    return stretch ? contest->ends[stretch - 1] : 0;
}

/* Each stretch loses its typical cost, so that an interrupt in an empty loop takes nothing off. One
 * too short to show that loses the whole contest's. */
static void fill_series(const struct report *report, const struct tare_rival *rival, int event,
                        struct series *series)
{
    const struct tare_contest *contest = report->contest;
    size_t events = (size_t)contest->events->count;
    series->cost = median_of(report, rival->cost + event, contest->rounds, events);
    for (size_t i = 0; i < contest->stretches; i++) {
        size_t start = start_of(contest, i), end = contest->ends[i];
        double cost =
            end - start < TARE_LEAST_ROUNDS
                ? series->cost
                : median_of(report, rival->cost + start * events + event, end - start, events);
        for (size_t round = start; round < end; round++)
            series->net[round] = rival->raw[round * events + event] - cost;
    }
}

static void add_counter(const struct report *report, struct tare_scope *scope,
                        const struct tare_event *event, const struct series *series)
{
    const struct tare_contest *contest = report->contest;
    size_t counted = 0, stretches = 0;
    for (size_t i = 0; i < contest->rounds; i++)
        if (!isnan(series->net[i]))
            report->room[counted++] = series->net[i];
    struct tare_spread spread = tare_spread_of(report->room, counted);
    double means[TARE_MOST_STRETCHES], iterations = (double)scope->count;
    for (size_t i = 0; i < contest->stretches; i++) {
        size_t start = start_of(contest, i);
        means[stretches] = mean_of(series->net + start, contest->ends[i] - start);
        stretches += !isnan(means[stretches]);
    }
    /* A body can hide in the loop's own time, and then read a little below nothing. */
    double mean = fmax(0, spread.mean);
    struct tare_estimate total = tare_measured(tare_whole(mean * iterations));
    if (!counted)
        total = tare_unavailable(event->obstacle ? event->reason : "it never kept its counter");
    else if (counted < contest->rounds)
        total = (struct tare_estimate){TARE_STATUS_ESTIMATED,
                                       total.total,
                                       TARE_ABSENT,
                                       TARE_ABSENT,
                                       (double)counted / (double)contest->rounds,
                                       NULL};
    struct tare_counter *counter =
        tare_event_counter(report->profile, scope, tare_event_identity(event, TARE_COVERS_THREAD),
                           tare_event_believe(event, total), false);
    if (!tare_counter_has_number(counter))
        return;
    counter->overhead = series->cost;
    counter->raw = tare_whole((spread.mean + series->cost) * iterations);
    counter->spread = TARE_NO_SPREAD;
    counter->spread.mean = mean;
    counter->spread.stddev = stretches > 1 ? sqrt(tare_variance(means, stretches)) : NAN;
    counter->spread.min = fmax(0, spread.min);
    counter->spread.median = fmax(0, spread.median);
    counter->spread.max = fmax(0, spread.max);
}

/* A stretch is one sample: its typical round, or else its mean. Values are scaled to a batch,
 * where one count is the least that can differ. */
static struct tare_change change_between(const struct report *report, const double *before,
                                         const double *after, bool of_means,
                                         struct tare_change_options options)
{
    const struct tare_contest *contest = report->contest;
    double from[TARE_MOST_STRETCHES], to[TARE_MOST_STRETCHES];
    double scale = (double)contest->rivals[0].iterations;
    for (size_t i = 0; i < contest->stretches; i++) {
        size_t start = start_of(contest, i), count = contest->ends[i] - start;
        if (of_means) {
            from[i] = scale * mean_of(before + start, count);
            to[i] = scale * mean_of(after + start, count);
            continue;
        }
        struct tare_change typical = tare_change_paired(
            before + start, after + start, count, (struct tare_change_options){.repeatable = true});
        from[i] = scale * typical.before;
        to[i] = typical.of_medians ? from[i] * (1 + typical.percent / 100)
                                   : from[i] + scale * typical.difference;
    }
    struct tare_change change = tare_change_paired(from, to, contest->stretches, options);
    change.before /= scale;
    change.after /= scale;
    change.difference /= scale;
    change.of_medians = !of_means;
    return change;
}

static void compare(const struct report *report, struct tare_scope *scope,
                    struct tare_scope *baseline, int event, const struct series series[2])
{
    const struct tare_counter *counter = scope->counters[event], *other = baseline->counters[event];
    if (!tare_counter_has_number(counter) || !tare_counter_has_number(other))
        return;
    size_t others = 0;
    for (int i = 0; i < report->contest->events->count; i++)
        others += i > 0 && !report->contest->events->items[i].obstacle;
    struct tare_change_options options = {
        .alpha =
            (event ? OTHERS_ALPHA / (double)others : HEADLINE_ALPHA) / (double)report->comparisons,
        .same_percent = report->profile->details.same_percent};
    struct tare_change change =
        change_between(report, series[0].net, series[1].net, false, options);
    options.alpha /= 4;
    struct tare_change of_means =
        change_between(report, series[0].net, series[1].net, true, options);
    /* A typical batch is blind to what few batches hold, such as a table that is rebuilt. */
    double band = options.same_percent;
    if (!(counter->spread.median > 0 && other->spread.median > 0) ||
        of_means.low > change.high + band || of_means.high < change.low - band)
        change = of_means;
    if (change.verdict == TARE_VERDICT_SAME && change.of_medians &&
        100 * fabs(counter->spread.mean / other->spread.mean - 1) > band + MEANS_NOISE_PERCENT) {
        change.verdict = TARE_VERDICT_UNRESOLVED;
        change.means_differ = true;
    }
    tare_change_record(report->profile, scope, baseline, counter->key, &change);
}

void tare_benchmark_describe(struct tare_profile *profile, struct tare_scope *scope, int64_t size,
                             bool optimized)
{
    const char *slash = strrchr(scope->name, '/');
    if (size != TARE_ABSENT && slash) {
        scope->details.family =
            tare_profile_printf(profile, "%.*s", (int)(slash - scope->name), scope->name);
        scope->details.parameter = "size";
        scope->details.parameter_value = (double)size;
    }
    if (!optimized)
        tare_finding_add(profile, TARE_FINDING_UNOPTIMIZED, scope->parent,
                         "Benchmarks were compiled without optimisation.");
}

void tare_benchmark_is_empty(struct tare_profile *profile, struct tare_scope *scope)
{
    tare_finding_add(profile, TARE_FINDING_EMPTY_BODY, scope,
                     "An iteration of %s costs about as little as one of an empty loop: the "
                     "compiler has probably removed its work.",
                     scope->name);
}

const struct tare_counter *tare_benchmark_counter(const struct tare_scope *scope, const char *event)
{
    TARE_FOR_EACH (counter, counter, scope)
        if (tare_counter_has_number(counter) && strcmp(counter->event, event) == 0 &&
            counter->privilege != TARE_PRIVILEGE_KERNEL)
            return counter;
    return NULL;
}

static bool is_empty(const struct tare_scope *scope)
{
    const struct tare_counter *instructions = tare_benchmark_counter(scope, "instructions");
    const struct tare_counter *time = tare_benchmark_counter(scope, "wall-time");
    if (instructions)
        return instructions->spread.mean < 1.5;
    /* With TARE_BENCH_FRESH the cost is of readings, beside which real work may be small. */
    return time && time->spread.median < (EMPTY_LOOPS - 1) * fmin(time->overhead, 1) &&
           time->spread.mean < (2 * EMPTY_LOOPS - 1) * time->overhead;
}

static void withhold_verdicts_on_empty(struct tare_profile *profile, size_t first_comparison)
{
    for (size_t i = first_comparison; i < profile->comparison_count; i++) {
        struct tare_comparison *comparison = profile->comparisons[i];
        const struct tare_scope *scope = comparison->scope, *baseline = comparison->baseline;
        if (is_empty(scope) || is_empty(baseline)) {
            comparison->verdict = TARE_VERDICT_UNRESOLVED;
            comparison->details.method = TARE_METHOD_NONE;
            comparison->change_percent = comparison->low = comparison->high = NAN;
            comparison->details.pairs_needed = NAN;
        }
    }
}

static struct tare_scope *add_scope(const struct report *report, const struct tare_rival *rival)
{
    const struct tare_contest *contest = report->contest;
    struct tare_scope *scope =
        tare_scope_add(report->profile, rival->parent, TARE_KIND_BENCHMARK, rival->entry->name);
    if (!scope)
        return NULL;
    tare_benchmark_describe(report->profile, scope, rival->entry->size, rival->entry->optimized);
    scope->count = rival->iterations * (int64_t)contest->rounds;
    scope->details.repetitions = (int64_t)contest->stretches;
    scope->details.processes = contest->restarts ? (int64_t)contest->stretches : 1;
    scope->details.waited_ns = rival->waited_ns;
    double items = (double)rival->items + (double)rival->items_each * (double)scope->count;
    scope->details.items = items > 0 ? tare_whole(items) : TARE_ABSENT;
    return scope;
}

void tare_contest_report(const struct tare_contest *contest, size_t comparisons,
                         struct tare_profile *profile)
{
    double *room = calloc(contest->rounds, 3 * sizeof *room);
    profile->incomplete |= !room;
    struct report report = {contest, profile, comparisons, room};
    struct tare_scope *baseline = NULL;
    size_t first_comparison = profile->comparison_count;
    for (int i = 0; room && i < contest->rival_count && !profile->incomplete; i++) {
        struct series series[2] = {{.net = room + contest->rounds},
                                   {.net = room + 2 * contest->rounds}};
        struct tare_scope *scope = add_scope(&report, &contest->rivals[i]);
        for (int event = 0; scope && event < contest->events->count; event++) {
            fill_series(&report, &contest->rivals[i], event, &series[1]);
            add_counter(&report, scope, &contest->events->items[event], &series[1]);
            if (!baseline || profile->incomplete)
                continue;
            fill_series(&report, &contest->rivals[0], event, &series[0]);
            compare(&report, scope, baseline, event, series);
        }
        if (scope && is_empty(scope))
            tare_benchmark_is_empty(profile, scope);
        baseline = baseline ?: scope;
    }
    withhold_verdicts_on_empty(profile, first_comparison);
    free(room);
}
