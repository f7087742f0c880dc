#include "cli/simulation_options.h"

#include "base/error.h"
#include "simulate/simulator.h"

#include <errno.h>

enum { SIMULATE = TARE_OPTION_SIMULATION, FUNCTIONS, ICACHE, DCACHE, LLCACHE };

const char tare_simulation_help[] =
    "      --simulate         count on Valgrind's Callgrind: no PMU needed, and runs repeat\n"
    "      --functions        with --simulate, list the functions that hold the counts\n"
    "      --icache SIZE,WAYS,LINE   the simulated L1 instruction cache (32K,8,64)\n"
    "      --dcache SIZE,WAYS,LINE   the simulated L1 data cache (32K,8,64)\n"
    "      --llcache SIZE,WAYS,LINE  the simulated last-level cache (8M,16,64)\n";

int tare_simulation_option(struct tare_simulation_options *simulation, int option,
                           const char *argument)
{
    switch (option) {
    case SIMULATE:
        simulation->simulate = true;
        return 1;
    case FUNCTIONS:
        simulation->functions = true;
        return 1;
    case ICACHE:
        simulation->icache = argument;
        return 1;
    case DCACHE:
        simulation->dcache = argument;
        return 1;
    case LLCACHE:
        simulation->llcache = argument;
        return 1;
    default:
        return 0;
    }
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

static const char *option_that_needs_simulation(const struct tare_simulation_options *simulation)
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
        const char *option = option_that_needs_simulation(simulation);
        return option ? tare_fail(EINVAL, "%s needs --simulate", option)
                      : tare_runner_open(runner, options);
    }
    struct tare_simulator_options chosen = {.functions = simulation->functions};
    int result = parse_cache(&chosen.icache, "--icache", simulation->icache, TARE_DEFAULT_L1);
    if (result == 0)
        result = parse_cache(&chosen.dcache, "--dcache", simulation->dcache, TARE_DEFAULT_L1);
    if (result == 0)
        result =
            parse_cache(&chosen.llcache, "--llcache", simulation->llcache, TARE_DEFAULT_LAST_LEVEL);
    return result < 0 ? result : tare_simulator_open(runner, &chosen, options);
}
