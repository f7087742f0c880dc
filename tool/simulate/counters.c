#include "simulate/counters.h"

#include "base/error.h"

#include <string.h>

#define COST TARE_COST

static const struct {
    const char *event;
    unsigned costs;
} sums[] = {
    {"instructions", COST(FETCHES)},
    {"branches", COST(CONDITIONALS) | COST(INDIRECTS)},
    {"branch-misses", COST(BRANCH_MISSES)},
    {"L1-icache-loads", COST(FETCHES)},
    {"L1-icache-load-misses", COST(L1_FETCH_MISSES)},
    {"L1-dcache-loads", COST(READS)},
    {"L1-dcache-load-misses", COST(L1_READ_MISSES)},
    {"L1-dcache-stores", COST(WRITES)},
    {"L1-dcache-store-misses", COST(L1_WRITE_MISSES)},
    {"cache-references", COST(L1_FETCH_MISSES) | COST(L1_READ_MISSES) | COST(L1_WRITE_MISSES)},
    {"cache-misses", COST(LL_FETCH_MISSES) | COST(LL_READ_MISSES) | COST(LL_WRITE_MISSES)},
    {"LLC-loads", COST(L1_READ_MISSES)},
    {"LLC-load-misses", COST(LL_READ_MISSES)},
    {"LLC-stores", COST(L1_WRITE_MISSES)},
    {"LLC-store-misses", COST(LL_WRITE_MISSES)},
};

static const char default_events[] =
    "instructions,branches,branch-misses,L1-icache-loads,L1-icache-load-misses,L1-dcache-loads,"
    "L1-dcache-load-misses,L1-dcache-stores,L1-dcache-store-misses,cache-references,cache-misses,"
    "LLC-loads,LLC-load-misses,cycles,wall-time";

static unsigned costs_of(const struct tare_event *event)
{
    for (size_t i = 0; event->privilege == TARE_PRIVILEGE_USER && i < TARE_COUNT_OF(sums); i++)
        if (strcmp(event->canonical, sums[i].event) == 0)
            return sums[i].costs;
    return 0;
}

static const char *why_not(const struct tare_event *event)
{
    if (event->unit == TARE_UNIT_NS)
        return "time under simulation is not the program's time";
    if (strstr(event->canonical, "cycles"))
        return "the simulator does not model cycles";
    if (event->source == TARE_SOURCE_HARDWARE && event->privilege != TARE_PRIVILEGE_USER)
        return "the simulator runs user code only";
    return "the simulator has no such event";
}

int tare_simulated_choose(struct tare_simulated_counters *counters,
                          const struct tare_runner_options *options)
{
    if (options->bare != TARE_PRIVILEGE_ALL && options->bare != TARE_PRIVILEGE_USER)
        return tare_fail(EINVAL, "--simulate runs user code only, so --all-kernel would count "
                                 "nothing");
    struct tare_events *events = &counters->events;
    const char *chosen = options->events ? options->events : default_events;
    const char *for_metrics = options->metrics ? tare_metrics_events(options->metrics) : NULL;
    events->count = 0;
    int result = tare_events_parse(events, chosen, TARE_PRIVILEGE_USER);
    if (result >= 0 && for_metrics && *for_metrics)
        result = tare_events_parse(events, for_metrics, TARE_PRIVILEGE_USER);
    if (result < 0)
        return result;

    counters->column_count = 0;
    for (int i = 0; i < events->count; i++) {
        counters->costs[i] = costs_of(&events->items[i]);
        if (counters->costs[i])
            counters->column_events[counters->column_count++] = i;
    }
    counters->demoted = options->bare == TARE_PRIVILEGE_ALL;
    if (counters->column_count == 0)
        return tare_fail(EINVAL,
                         "--simulate cannot count %s: %s. It counts instructions, branches, "
                         "branch-misses, cache-references, cache-misses, and the L1-icache, "
                         "L1-dcache and LLC events",
                         chosen, why_not(&events->items[0]));
    return 0;
}

struct tare_identity tare_simulated_identity(const struct tare_simulated_counters *counters,
                                             int event, enum tare_covers covers)
{
    struct tare_identity identity = tare_event_identity(&counters->events.items[event], covers);
    identity.source = TARE_SOURCE_SIMULATOR;
    return identity;
}

void tare_simulated_columns(const struct tare_simulated_counters *counters,
                            const struct tare_costs *costs, int64_t *columns)
{
    for (int i = 0; i < counters->column_count; i++) {
        uint64_t sum = 0;
        for (unsigned mask = counters->costs[counters->column_events[i]]; mask; mask &= mask - 1)
            sum += (uint64_t)costs->of[__builtin_ctz(mask)];
        columns[i] = (int64_t)sum;
    }
}

void tare_simulated_fill(const struct tare_simulated_counters *counters,
                         struct tare_profile *profile, struct tare_scope *scope,
                         const int64_t *columns)
{
    for (int i = 0; scope && i < counters->events.count; i++) {
        if (!counters->costs[i] && scope->kind != TARE_KIND_COMMAND)
            continue;
        tare_event_counter(
            profile, scope, tare_simulated_identity(counters, i, TARE_COVERS_PROCESS),
            counters->costs[i] ? tare_measured(*columns++)
                               : tare_unavailable(why_not(&counters->events.items[i])),
            true);
    }
}
