#include "simulate/simulator.h"

#include "base/error.h"
#include "launch/launch.h"
#include "launch/runner.h"
#include "simulate/collector.h"
#include "simulate/replay.h"
#include "simulate/valgrind.h"

#include <stdlib.h>
#include <string.h>

struct simulator {
    struct tare_runner runner;
    struct tare_caches caches;
    bool functions;
    struct tare_runner_options runner_options;
    struct tare_simulated_counters counters;
};

static void describe(const struct simulator *simulator, const struct tare_dump_sums *sums,
                     struct tare_profile *profile, struct tare_scope *command)
{
    const struct tare_caches *caches = &simulator->caches;
    const struct tare_geometry geometries[] = {caches->icache, caches->dcache, caches->llcache};
    command->details.simulator =
        tare_profile_text(profile, *sums->creator ? sums->creator : "callgrind");
    for (int i = 0; i < TARE_CACHES; i++)
        command->details.caches[i] =
            tare_profile_text(profile, tare_geometry_text(geometries[i]).text);
    if (simulator->counters.demoted)
        tare_finding_add(profile, TARE_FINDING_SIMULATED_USER_ONLY, NULL,
                         "The simulator runs user code only, so each event is counted as NAME:u.");
}

static void report_gap(struct tare_profile *profile, struct tare_scope *command, int processes,
                       const char *what, enum tare_finding_kind kind)
{
    if (processes == 0)
        return;
    tare_finding_add(profile, kind, command, "The simulated totals are not exact: %d process%s %s.",
                     processes, processes == 1 ? "" : "es", what);
    for (struct tare_scope *scope = command; scope;
         scope = scope == command ? command->first_child : scope->next_sibling)
        for (size_t i = 0; i < scope->counter_count; i++)
            if (scope->counters[i]->status == TARE_STATUS_MEASURED)
                scope->counters[i]->status = TARE_STATUS_ESTIMATED;
}

static void report_gaps(const struct tare_dump_sums *sums, struct tare_profile *profile,
                        struct tare_scope *command)
{
    struct tare_gaps gaps = tare_dump_sums_gaps(sums);
    report_gap(profile, command, gaps.unfinished,
               "left no final counts, being killed by SIGKILL or still running at the end",
               TARE_FINDING_SIMULATED_UNFINISHED);
    report_gap(profile, command, gaps.threaded_exec,
               "called exec after starting threads, which loses those threads' counts",
               TARE_FINDING_SIMULATED_THREADED_EXEC);
    report_gap(profile, command, gaps.unseen,
               "forked or called exec where Callgrind could not see it, which repeats or loses "
               "counts",
               TARE_FINDING_SIMULATED_UNSEEN);
}

static int by_instructions(const void *left, const void *right)
{
    const struct tare_function_costs *a = left, *b = right;
    int64_t of_a = a->costs.of[TARE_COST_FETCHES], of_b = b->costs.of[TARE_COST_FETCHES];
    return of_a != of_b ? (of_a < of_b) - (of_a > of_b) : strcmp(a->name, b->name);
}

static void add_functions(const struct simulator *simulator, struct tare_dump_sums *sums,
                          struct tare_profile *profile, struct tare_scope *command)
{
    if (sums->function_count > 0)
        qsort(sums->functions, sums->function_count, sizeof *sums->functions, by_instructions);
    for (size_t i = 0; i < sums->function_count; i++) {
        const struct tare_function_costs *function = &sums->functions[i];
        struct tare_scope *scope =
            tare_scope_add(profile, command, TARE_KIND_FUNCTION, function->name);
        if (!scope)
            return;
        scope->count = 1;
        if (function->object)
            tare_detail_set_text(profile, &scope->details.others, "object", function->object);
        tare_simulated_fill(&simulator->counters, profile, scope, &function->costs);
    }
}

static int fill_profile(const struct simulator *simulator, const struct tare_launch *launch,
                        const char *folder, struct tare_dump_sums *sums,
                        struct tare_profile *profile)
{
    struct tare_scope *command =
        tare_scope_add(profile, NULL, TARE_KIND_COMMAND, tare_launch_name(profile, launch));
    if (!command)
        return tare_no_memory();
    command->count = 1;
    describe(simulator, sums, profile, command);
    tare_simulated_fill(&simulator->counters, profile, command, &sums->totals);
    if (tare_dump_sums_finished(sums, 0)) {
        add_functions(simulator, sums, profile, command);
        report_gaps(sums, profile, command);
    } else {
        for (size_t i = 0; i < command->counter_count; i++)
            if (command->counters[i]->status != TARE_STATUS_UNAVAILABLE)
                tare_counter_withhold(profile, command->counters[i],
                                      "it was killed before Callgrind could write its counts");
    }
    return tare_replay_regions(folder, sums, &simulator->counters, profile, command);
}

static int simulate(const struct simulator *simulator, const struct tare_scratch *scratch,
                    const struct tare_launch *launch, struct tare_outcome *outcome,
                    struct tare_dump_sums *sums)
{
    struct tare_collector collector;
    int result = tare_collector_start(&collector, scratch, sums);
    if (result < 0)
        return result;
    result = tare_valgrind_launch(&simulator->caches, scratch, launch, outcome);
    int collected = tare_collector_finish(&collector);
    if (result < 0 || collected < 0)
        return collected < 0 ? collected : result;
    return tare_valgrind_judge(scratch, sums, launch->argv[0], outcome);
}

static int run(struct tare_runner *runner, const struct tare_launch *launch,
               struct tare_outcome *outcome, struct tare_profile **profile)
{
    const struct simulator *simulator = (struct simulator *)runner;
    const struct tare_runner_options *options = &simulator->runner_options;
    *profile = NULL;
    *outcome = (struct tare_outcome){0};
    int result = options->before_launch ? options->before_launch(options->context) : 0;
    struct tare_scratch scratch;
    if (result < 0 || (result = tare_scratch_create(&scratch)) < 0)
        return result;

    struct tare_dump_sums sums = {.keep_functions = simulator->functions};
    result = simulate(simulator, &scratch, launch, outcome, &sums);
    if (result == 0 && outcome->started) {
        *profile = tare_profile_new();
        result = *profile ? fill_profile(simulator, launch, scratch.path, &sums, *profile)
                          : tare_no_memory();
    }
    if (result < 0) {
        tare_profile_free(*profile);
        *profile = NULL;
    }
    tare_dump_sums_clear(&sums);
    tare_scratch_remove(&scratch);
    return result;
}

static void close_runner(struct tare_runner *runner)
{
    free(runner);
}

static int parse_cache(struct tare_geometry *geometry, const char *option, const char *text,
                       const char *fallback)
{
    int result = tare_geometry_parse(geometry, option, text ? text : fallback);
    if (result == 0 && (geometry->line < 16 || geometry->size == geometry->line))
        return tare_fail(EINVAL,
                         "%s %s: Valgrind simulates only caches of two lines or more, with lines "
                         "of 16 bytes or more",
                         option, text);
    return result;
}

const char *tare_option_that_needs_simulation(const struct tare_simulation_options *simulation)
{
    if (simulation->functions)
        return "--functions";
    if (simulation->icache)
        return "--icache";
    if (simulation->dcache)
        return "--dcache";
    return simulation->llcache ? "--llcache" : NULL;
}

int tare_runner_choose(struct tare_runner **runner,
                       const struct tare_simulation_options *simulation,
                       const struct tare_runner_options *options)
{
    if (!simulation->simulate) {
        const char *option = tare_option_that_needs_simulation(simulation);
        return option ? tare_fail(EINVAL, "%s needs --simulate", option)
                      : tare_runner_open(runner, options);
    }
    struct tare_caches caches;
    if (parse_cache(&caches.icache, "--icache", simulation->icache, TARE_DEFAULT_L1) < 0 ||
        parse_cache(&caches.dcache, "--dcache", simulation->dcache, TARE_DEFAULT_L1) < 0 ||
        parse_cache(&caches.llcache, "--llcache", simulation->llcache, TARE_DEFAULT_LAST_LEVEL) < 0)
        return -EINVAL;
    struct simulator *opened = calloc(1, sizeof *opened);
    if (!opened)
        return tare_no_memory();
    opened->runner = (struct tare_runner){run, close_runner};
    opened->caches = caches;
    opened->functions = simulation->functions;
    opened->runner_options = *options;
    int result = tare_simulated_choose(&opened->counters, options);
    if (result < 0) {
        free(opened);
        return result;
    }
    *runner = &opened->runner;
    return 0;
}
