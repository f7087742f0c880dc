#include "launch/uprobes/uprobes.h"

#include "base/error.h"
#include "base/number.h"
#include "launch/uprobes/tracer.h"
#include "model/regions.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct tare_uprobes {
    struct tare_sites sites;
    struct tare_events events;
    struct tare_hit_columns columns;
    struct tare_region_counter counters[TARE_MAX_EVENTS + 1];
    size_t counter_count;
    struct tare_uprobe_costs costs[TARE_STARTS];
    struct tare_tracer tracer;
};

int tare_uprobes_open(struct tare_uprobes **opened, const char *const *names, size_t count)
{
    int error = tare_uprobes_try();
    if (error)
        return tare_fail(
            -error, "--region needs uprobes, %s%s; --simulate needs none",
            error == -EACCES || error == -EPERM ? "and so root or CAP_SYS_ADMIN"
            : error == -ENODEV                  ? "which tare cannot use with this kernel or CPU"
                                                : "which do not open here: ",
            error == -EACCES || error == -EPERM || error == -ENODEV ? "" : strerror(-error));
    struct tare_uprobes *uprobes = *opened = calloc(1, sizeof *uprobes);
    if (!uprobes)
        return tare_no_memory();
    uprobes->sites = (struct tare_sites){names, count, calloc(count, sizeof(bool)),
                                         .obstacles = calloc(count, sizeof(char *))};
    return uprobes->sites.found && uprobes->sites.obstacles ? 0 : tare_no_memory();
}

void tare_uprobes_close(struct tare_uprobes *uprobes)
{
    if (!uprobes)
        return;
    tare_pool_free(&uprobes->tracer.pool);
    tare_sites_forget(&uprobes->sites);
    free(uprobes->sites.found);
    free(uprobes->sites.obstacles);
    free(uprobes);
}

static const char *obstacle_to(const struct tare_event *event)
{
    if (event->obstacle)
        return event->reason;
    if (event->kind != TARE_EVENT_PERF || event->cpus[0] || event->box_count)
        return "it is not counted for a thread";
    if (event->core_types > 1)
        return "uprobes read one type of core, and this CPU has several; use --simulate";
    return event->turn > 0 ? "it does not fit beside the other events; -r 2 reruns for it" : NULL;
}

static void choose_columns(struct tare_uprobes *uprobes)
{
    struct tare_hit_columns columns = {.count = 1};
    uprobes->counters[0] =
        (struct tare_region_counter){.identity = {.key = "wall-time",
                                                  .privilege = TARE_PRIVILEGE_ALL,
                                                  .covers = TARE_COVERS_THREAD,
                                                  .source = TARE_SOURCE_CLOCK,
                                                  .unit = TARE_UNIT_NS}};
    uprobes->counter_count = 1;
    for (int i = 0; i < uprobes->events.count; i++) {
        const struct tare_event *event = &uprobes->events.items[i];
        if (event->kind == TARE_EVENT_WALL_TIME)
            continue;
        const char *reason = obstacle_to(event);
        uprobes->counters[uprobes->counter_count++] = (struct tare_region_counter){
            .identity = tare_event_identity(event, TARE_COVERS_THREAD),
            .column = reason ? -1 : columns.count,
            .reason = reason,
            .if_zero = tare_event_believe(event, tare_measured(0)).reason,
            .scale = event->factor};
        if (!reason)
            columns.attrs[columns.count++ - 1] = event->attrs[0];
    }
    if (columns.count != uprobes->columns.count ||
        memcmp((char *)columns.attrs, (char *)uprobes->columns.attrs, sizeof columns.attrs) != 0)
        memset(uprobes->costs, 0, sizeof uprobes->costs);
    uprobes->columns = columns;
}

int tare_uprobes_start(struct tare_uprobes *uprobes, const struct tare_events *events)
{
    uprobes->events = *events;
    choose_columns(uprobes);
    tare_pool_free(&uprobes->tracer.pool);
    uprobes->tracer = (struct tare_tracer){
        .sites = &uprobes->sites, .columns = &uprobes->columns, .costs = uprobes->costs};
    return tare_tracer_start(&uprobes->tracer) ?: uprobes->tracer.gate[1];
}

void tare_uprobes_stop(struct tare_uprobes *uprobes)
{
    tare_tracer_stop(&uprobes->tracer);
}

static const char *name_of(const void *names, uint64_t tag)
{
    return ((const char *const *)names)[tag / tare_function_tag(0) - 1];
}

/* What the threads' calls add up to. */
struct totals {
    int64_t calls, loop_turns, too_deep;
    uint64_t entered; /* a bit for each name */
    bool aborted_in_call;
};

static struct totals add_up(const struct tare_tracer *tracer)
{
    struct totals totals = {0};
    for (const struct tare_tracee *tracee = tracer->tracees; tracee; tracee = tracee->next) {
        const struct tare_calls *calls = tracee->calls;
        if (!calls)
            continue;
        totals.calls += calls->tracker.pairs;
        totals.loop_turns += calls->loop_turns;
        totals.too_deep += calls->too_deep;
        totals.aborted_in_call |= tracee->aborted_in_call;
        for (const struct tare_node *node = calls->tracker.root->next; node; node = node->next)
            totals.entered |= (uint64_t)1 << (node->tag / tare_function_tag(0) - 1) % 64;
    }
    return totals;
}

static void explain_names(const struct tare_sites *sites, uint64_t entered,
                          struct tare_profile *profile)
{
    for (size_t i = 0; i < sites->name_count; i++) {
        bool repeats = false;
        for (size_t earlier = 0; earlier < i; earlier++)
            repeats |= !strcmp(sites->names[earlier], sites->names[i]);
        if (repeats || (entered >> i % 64 & 1 && !sites->obstacles[i]))
            continue;
        tare_finding_add(profile, TARE_FINDING_FUNCTION_NOT_PROBED, NULL, "--region %s%s: %s.",
                         sites->names[i], entered >> i % 64 & 1 ? " misses a function" : "",
                         sites->obstacles[i] ? sites->obstacles[i]
                         : sites->found[i]
                             ? "it was never called"
                             : "no program or library of the command has that symbol");
    }
}

static void explain(const struct totals *totals, struct tare_profile *profile)
{
    if (totals->calls)
        tare_finding_add(profile, TARE_FINDING_UPROBES_COST, NULL,
                         "Each probed call traps into the kernel twice, and each new thread waits "
                         "for its probes. The command's own figures include that.");
    if (totals->loop_turns)
        tare_finding_add(profile, TARE_FINDING_UPROBE_IN_LOOP, NULL,
                         "A probed function jumps back to its first instruction, and so traps on "
                         "every turn. Counts of user code are kept; times are withheld.");
    if (totals->too_deep)
        tare_finding_add(profile, TARE_FINDING_UPROBES_MISSED, NULL,
                         "%" PRId64
                         " calls are counted only as part of the region around them: the "
                         "kernel follows %d returns on a thread.",
                         totals->too_deep, TARE_MOST_RETURNS);
    if (totals->aborted_in_call)
        tare_finding_add(profile, TARE_FINDING_UPROBES_MISSED, NULL,
                         "The program aborted inside a probed function. A C++ exception that "
                         "leaves one does that, since it cannot pass a return probe.");
}

/* The cost of a trap varies by more than a loop's turn takes. */
static void withhold_what_traps_blur(struct tare_uprobes *uprobes)
{
    for (size_t i = 0; i < uprobes->counter_count; i++) {
        struct tare_region_counter *counter = &uprobes->counters[i];
        const struct tare_identity *identity = &counter->identity;
        if (counter->column >= 0 &&
            (identity->unit == TARE_UNIT_NS || (identity->source == TARE_SOURCE_HARDWARE &&
                                                identity->privilege != TARE_PRIVILEGE_USER))) {
            counter->column = -1;
            counter->reason = "a probe trapped on every turn of a loop";
        }
    }
}

void tare_uprobes_collect(struct tare_uprobes *uprobes, struct tare_profile *profile,
                          struct tare_scope *command)
{
    const struct tare_tracer *tracer = &uprobes->tracer;
    if (tracer->failure[0]) {
        tare_finding_add(profile, TARE_FINDING_UPROBES_MISSED, NULL,
                         "The regions of --region are left out: %s.", tracer->failure);
        return;
    }
    struct totals totals = add_up(tracer);
    if (totals.loop_turns)
        withhold_what_traps_blur(uprobes);
    bool has_own_regions = command->first_child;
    struct tare_regions *regions = tare_regions_start(profile, command);
    for (const struct tare_tracee *tracee = tracer->tracees; tracee; tracee = tracee->next)
        if (tracee->calls)
            tare_regions_add(regions, &tracee->calls->tracker,
                             &(struct tare_region_source){.counters = uprobes->counters,
                                                          .counter_count = uprobes->counter_count,
                                                          .name_of = name_of,
                                                          .context = uprobes->sites.names,
                                                          .pid = tracee->pid,
                                                          .tid = tracee->tid,
                                                          .thread_name = tracee->name,
                                                          .timed = true});
    tare_regions_finish(regions);
    /* The program's own regions and the functions may overlap, and a trap's time is too rough. */
    TARE_FOR_EACH (counter, counter, command)
        if (has_own_regions || counter->unit == TARE_UNIT_NS)
            counter->breakdown.regions = counter->breakdown.probes = counter->breakdown.outside =
                TARE_ABSENT;
    explain_names(&uprobes->sites, totals.entered, profile);
    explain(&totals, profile);
}
