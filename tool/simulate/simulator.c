#include "simulate/simulator.h"

#include "base/error.h"
#include "launch/runner.h"
#include "simulate/benchmarks.h"
#include "simulate/results.h"

#include <stdlib.h>

struct simulator {
    struct tare_runner runner;
    struct tare_runner_options options;
    struct tare_engine engine;
};

static int run(struct tare_runner *runner, const struct tare_launch *launch,
               struct tare_outcome *outcome, struct tare_profile **profile)
{
    const struct simulator *simulator = (struct simulator *)runner;
    const struct tare_runner_options *options = &simulator->options;
    *profile = NULL;
    *outcome = (struct tare_outcome){0};
    int result = options->before_launch ? options->before_launch(options->context) : 0;
    struct tare_scratch scratch;
    if (result < 0 || (result = tare_scratch_create(&scratch)) < 0)
        return result;

    result = tare_engine_launch(&simulator->engine, &scratch, launch, outcome);
    if (result == 0 && outcome->started) {
        *profile = tare_profile_new();
        result = *profile ? tare_simulated_results(&simulator->engine, &scratch, launch, outcome,
                                                   *profile)
                          : tare_no_memory();
    }
    if (result < 0 || !outcome->started) {
        tare_profile_free(*profile);
        *profile = NULL;
    }
    if (*profile)
        tare_benchmarks_from_regions(*profile);
    tare_scratch_remove(&scratch);
    return result;
}

static void close_runner(struct tare_runner *runner)
{
    free(runner);
}

const char *tare_option_that_needs_simulation(const struct tare_simulation_options *simulation)
{
    if (simulation->functions)
        return "--functions";
    if (simulation->fixed_random)
        return "--fixed-random";
    if (simulation->icache)
        return "--icache";
    if (simulation->dcache)
        return "--dcache";
    return simulation->llcache ? "--llcache" : NULL;
}

static int prepare(struct tare_engine *engine, const struct tare_runner_options *options)
{
    const struct tare_simulation_options *chosen = &engine->options;
    struct tare_geometry *caches = engine->caches;
    return tare_geometry_parse(&caches[TARE_ICACHE], "--icache", chosen->icache ?: TARE_DEFAULT_L1)
        ?: tare_geometry_parse(&caches[TARE_DCACHE], "--dcache", chosen->dcache ?: TARE_DEFAULT_L1)
        ?: tare_geometry_parse(&caches[TARE_LLCACHE], "--llcache", chosen->llcache ?: TARE_DEFAULT_LAST_LEVEL)
        ?: tare_simulated_choose(&engine->counters, options) ?: tare_engine_find(engine);
}

int tare_runner_choose(struct tare_runner **runner,
                       const struct tare_simulation_options *simulation,
                       const struct tare_runner_options *options)
{
    for (size_t i = 0; i < simulation->region_count; i++)
        if (!*simulation->regions[i])
            return tare_fail(EINVAL, "--region needs the name of a function");
    if (!simulation->simulate) {
        struct tare_runner_options real = *options;
        real.functions = simulation->regions;
        real.function_count = simulation->region_count;
        const char *option = tare_option_that_needs_simulation(simulation);
        return option ? tare_fail(EINVAL, "%s needs --simulate", option)
                      : tare_runner_open(runner, &real);
    }
    struct simulator *opened = calloc(1, sizeof *opened);
    if (!opened)
        return tare_no_memory();
    opened->runner = (struct tare_runner){run, close_runner};
    opened->options = *options;
    opened->engine.options = *simulation;
    int result = prepare(&opened->engine, options);
    if (result < 0) {
        free(opened);
        return result;
    }
    *runner = &opened->runner;
    return 0;
}
