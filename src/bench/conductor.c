#include "bench/conductor.h"

#include "analysis/audit/audit.h"
#include "base/array.h"
#include "bench/placement.h"
#include "bench/results.h"
#include "bench/stamp.h"
#include "linux/counters/set.h"
#include "linux/reader/timer.h"

#include <string.h>

struct listed {
    struct tare_bench_entry entry;
    int program;
    size_t first; /* the place of the one that it is compared with, or its own */
};

struct conductor {
    const struct tare_conductor_options *options;
    struct tare_profile *profile;
    struct tare_scope *roots[TARE_MOST_RIVALS];
    struct tare_counters *set; /* open throughout: a machine's first event is slow to open */
    const char *events_text;
    struct listed *listed;
    size_t count, comparisons;
    uint64_t random;
};

static int list_program(struct conductor *conductor, int place)
{
    const struct tare_bench_program *program = &conductor->options->programs[place];
    struct tare_link link = {0};
    struct listed next = {.program = place};
    int result = tare_link_open(&link, program,
                                &(struct tare_bench_request){.version = TARE_WORKER_VERSION});
    while (result == 0) {
        result =
            tare_link_hear(&link, &next.entry, sizeof next.entry, conductor->options->interrupted);
        if (result == 0 && next.entry.version != TARE_WORKER_VERSION)
            result = tare_fail(EPROTO, "it was built with another release of tare-bench");
        if (result < 0 || !*next.entry.name)
            break;
        result = TARE_APPEND(conductor->listed, conductor->count, next);
    }
    tare_link_close(&link);
    if (result == -ECHILD || result == -EPROTO)
        return tare_fail(ECHILD, "'%s' listed no benchmarks of tare/bench.h: %s", program->name,
                         tare_last_error());
    return result;
}

static bool are_rivals(const struct conductor *conductor, const struct tare_bench_entry *a,
                       const struct tare_bench_entry *b)
{
    if (conductor->options->program_count > 1)
        return strcmp(a->name, b->name) == 0;
    return a->size == b->size && strcmp(a->group, b->group) == 0;
}

/* What the first program lacks runs alone. */
static void find_rivals(struct conductor *conductor)
{
    struct listed *listed = conductor->listed;
    for (size_t i = 0; i < conductor->count; i++) {
        listed[i].first = i;
        for (size_t j = 0; j < i && listed[j].program == 0 && listed[i].first == i; j++)
            if (are_rivals(conductor, &listed[i].entry, &listed[j].entry))
                listed[i].first = j;
        conductor->comparisons += listed[i].first != i;
    }
}

static int run_contest(struct conductor *conductor, size_t first, struct tare_rival *rivals)
{
    const struct tare_conductor_options *options = conductor->options;
    struct tare_profile *profile = conductor->profile;
    struct tare_contest contest = {
        .rivals = rivals,
        .events = conductor->set->events,
        .events_text = conductor->events_text,
        .duration_ns =
            1000000 * (options->duration_ms > 0 ? options->duration_ms : TARE_BENCH_DURATION_MS),
        .random = &conductor->random,
        .stop = options->interrupted};
    for (const struct listed *listed = conductor->listed + first;
         listed < conductor->listed + conductor->count; listed++) {
        if (listed->first != first)
            continue;
        if (contest.rival_count == TARE_MOST_RIVALS)
            return tare_fail(E2BIG, "%s has over %d variants", listed->entry.group,
                             TARE_MOST_RIVALS);
        rivals[contest.rival_count++] =
            (struct tare_rival){.program = &options->programs[listed->program],
                                .entry = &listed->entry,
                                .parent = conductor->roots[listed->program]};
    }
    if (options->on_step)
        options->on_step(options->context, rivals[0].entry->name);
    int result = tare_contest_run(&contest);
    if (result == 0)
        tare_contest_report(&contest, conductor->comparisons, profile);
    if (result == 0 && contest.rival_count == 1 && rivals[0].parent && !profile->incomplete)
        rivals[0].parent->last_child->details.match =
            conductor->listed[first].program ? TARE_MATCH_ADDED : TARE_MATCH_REMOVED;
    if (result == -ECHILD || result == -EPROTO) {
        tare_finding_add(profile, TARE_FINDING_BENCHMARK_FAILED, contest.failed->parent,
                         "%s failed: %s.%s", contest.failed->entry->name, tare_last_error(),
                         contest.rival_count > 1 ? " Its rivals are left out too." : "");
        result = 0;
    }
    tare_contest_clear(&contest);
    return result;
}

/* A group's sizes stay together, though its variants may name different ones. */
static int run_contests(struct conductor *conductor)
{
    struct tare_rival *rivals = calloc(TARE_MOST_RIVALS, sizeof *rivals);
    int result = rivals ? 0 : tare_no_memory();
    for (size_t i = 0; i < conductor->count && result == 0; i++)
        if (conductor->listed[i].first == i)
            result = run_contest(conductor, i, rivals);
    free(rivals);
    if (result != -EINTR)
        return result;
    tare_finding_add(conductor->profile, TARE_FINDING_SERIES_INTERRUPTED, NULL,
                     "Interrupted: only the benchmarks that had finished are here.");
    return 0;
}

static int open_events(struct conductor *conductor)
{
    const char *asked = conductor->options->events;
    const char *needed = tare_metrics_events(conductor->options->metrics);
    if (asked || *needed)
        conductor->events_text =
            tare_profile_printf(conductor->profile, "%s%swall-time%s%s", asked ?: "",
                                asked ? "," : "", *needed ? "," : "", needed);
    const char *text = conductor->events_text;
    if (text && strlen(text) >= sizeof((struct tare_bench_request *)0)->events)
        return tare_fail(E2BIG, "the list of events is too long");
    int result = tare_set_new(&conductor->set,
                              &(struct tare_counters_options){
                                  .size = sizeof(struct tare_counters_options), .events = text});
    if (result == 0 && conductor->set->events->turns > 1)
        return tare_fail(EINVAL, "these events do not fit the CPU's counters at once, and a batch "
                                 "is too short to share them: ask for fewer");
    return result;
}

static void describe(struct conductor *conductor)
{
    const struct tare_conductor_options *options = conductor->options;
    const struct tare_events *events = conductor->set->events;
    struct tare_profile *profile = conductor->profile;
    struct tare_profile_details *details = &profile->details;
    details->seed =
        options->seed >= 0 ? options->seed : tare_clock_ns(CLOCK_MONOTONIC) / 1000 % 1000000;
    conductor->random = (uint64_t)details->seed;
    details->view = TARE_VIEW_COMPARE;
    details->same_percent = options->same_percent;
    details->events = tare_profile_text(profile, options->events);
    details->headline = tare_profile_text(profile, events->items[0].name);
    tare_host_describe(profile);
    tare_profile_stamp(profile);
    tare_events_explain(events->items, events->count, profile);
    for (int i = 0; options->program_count > 1 && i < options->program_count; i++) {
        conductor->roots[i] =
            tare_scope_add(profile, NULL, TARE_KIND_COMMAND, options->programs[i].name);
        if (conductor->roots[i])
            conductor->roots[i]->count = 1;
    }
}

int tare_conduct(const struct tare_conductor_options *options, struct tare_profile **profile)
{
    struct conductor conductor = {options, *profile = tare_profile_new(), .count = 0};
    int result = *profile ? open_events(&conductor) : tare_no_memory();
    for (int i = 0; i < options->program_count && result == 0; i++)
        result = list_program(&conductor, i);
    if (result == 0) {
        describe(&conductor);
        find_rivals(&conductor);
        result = run_contests(&conductor);
    }
    if (result == 0) {
        tare_explain_placement(options->programs, options->program_count, options->interrupted,
                               *profile);
        tare_metrics_apply(options->metrics, *profile);
        tare_audit(*profile);
    }
    tare_counters_close(conductor.set);
    free(conductor.listed);
    return result == 0 && (*profile)->incomplete ? tare_no_memory() : result;
}

bool tare_benchmarks_failed(const struct tare_profile *profile)
{
    TARE_FOR_EACH (finding, finding, profile)
        if (strcmp(finding->id, tare_finding_of(TARE_FINDING_BENCHMARK_FAILED).id) == 0)
            return true;
    return false;
}
