#include "simulate/results.h"

#include "base/ascii.h"
#include "base/error.h"
#include "launch/launch.h"
#include "simulate/functions.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

struct run {
    const struct tare_engine *engine;
    const struct tare_scratch *scratch;
    struct tare_profile *profile;
    struct tare_scope *command;
    struct dirent **files; /* by pid, and for one pid in the order of its programs */
    struct tare_program *programs;
    int count;

    struct tare_program sum;
    int64_t unfinished; /* processes */
    bool command_finished;
};

static int is_stream(const struct dirent *entry)
{
    return tare_starts_with(entry->d_name, TARE_STREAM_PREFIX);
}

static int replay_file(struct run *run, int i, struct tare_regions *regions)
{
    struct tare_stream stream;
    int result = tare_stream_open(&stream, run->scratch->path, run->files[i]->d_name);
    if (result == 0)
        result = tare_replay(&stream, &run->engine->counters, regions, &run->programs[i]);
    tare_stream_close(&stream);
    tare_costs_add(&run->sum.totals, &run->programs[i].totals, 1);
    for (int notice = 0; notice < TARE_NOTICES; notice++)
        run->sum.notices[notice] += run->programs[i].notices[notice];
    return result;
}

/* A process is the command's own if it began with no fork. A fork that left no stream, and an exec
 * that no program followed, are unfinished too. */
static int judge_processes(struct run *run, const char *name, const struct tare_outcome *outcome)
{
    int64_t forks = run->sum.notices[TARE_NOTICE_FORK];
    int result = 0;
    for (int first = 0, last = 0; result == 0 && first < run->count; first = ++last) {
        const struct tare_program *programs = run->programs;
        bool whole = true, is_command = !programs[first].forked;
        for (; last + 1 < run->count && programs[last + 1].pid == programs[first].pid &&
               !programs[last + 1].forked;
             last++)
            whole &= programs[last].end == TARE_PROGRAM_REPLACED;
        whole &= programs[last].end == TARE_PROGRAM_EXITED;
        forks -= !is_command;
        run->unfinished += !whole;
        run->command_finished |= is_command && whole;
        if (!outcome->interrupted)
            result = tare_engine_judge(run->scratch, &programs[last], name,
                                       is_command && outcome->status <= 128);
    }
    run->unfinished += forks > 0 ? forks : 0;
    return result;
}

static int add_functions(struct run *run)
{
    int result = 0;
    for (int i = 0; result == 0 && i < run->count; i++) {
        struct tare_stream stream;
        result = tare_stream_open(&stream, run->scratch->path, run->files[i]->d_name);
        if (result == 0)
            result = tare_functions_add(&stream, &run->engine->counters, run->command);
        tare_stream_close(&stream);
    }
    return result ?: tare_functions_finish(&run->engine->counters, run->profile, run->command);
}

static void describe(const struct run *run)
{
    const struct tare_engine *engine = run->engine;
    struct tare_scope_details *details = &run->command->details;
    details->simulator =
        run->count ? tare_profile_printf(run->profile, "tare on Valgrind %u.%u",
                                         run->programs->valgrind[0], run->programs->valgrind[1])
                   : "tare on Valgrind";
    for (int i = 0; i < TARE_CACHES; i++)
        details->caches[i] =
            tare_profile_text(run->profile, tare_geometry_text(engine->caches[i]).text);
    details->random = engine->options.fixed_random           ? TARE_RANDOM_FIXED
                      : run->sum.notices[TARE_NOTICE_RANDOM] ? TARE_RANDOM_DRAWN
                                                             : TARE_RANDOM_NONE;
    if (engine->counters.demoted)
        tare_finding_add(run->profile, TARE_FINDING_SIMULATED_USER_ONLY, NULL,
                         "The simulator runs user code only, so each event is counted as NAME:u.");
}

static bool has_region(const struct tare_profile *profile, const char *name)
{
    TARE_FOR_EACH (scope, scope, profile)
        if (scope->kind == TARE_KIND_REGION && strcmp(scope->name, name) == 0)
            return true;
    return false;
}

static void explain(const struct run *run)
{
    const struct tare_simulation_options *options = &run->engine->options;
    for (size_t i = 0; i < options->region_count; i++)
        if (!has_region(run->profile, options->regions[i]))
            tare_finding_add(run->profile, TARE_FINDING_FUNCTION_NOT_CALLED, run->command,
                             "--region %s: no function of that name was called.",
                             options->regions[i]);
    if (run->sum.notices[TARE_NOTICE_OLD_LIBRARY])
        tare_finding_add(run->profile, TARE_FINDING_SIMULATED_REGIONS_LOST, run->command,
                         "The program holds libtare 0.1, whose regions this simulator "
                         "cannot read. They are missing, and their probes are in the totals.");
    if (run->sum.notices[TARE_NOTICE_NO_LINES])
        tare_finding_add(run->profile, TARE_FINDING_SIMULATED_LINES, run->command,
                         "Some code has no source lines: before 3.20, Valgrind cannot read clang's "
                         "DWARF 5.");
    if (run->sum.notices[TARE_NOTICE_TOO_MANY_PATHS])
        tare_finding_add(run->profile, TARE_FINDING_SIMULATED_PATHS, run->command,
                         "A process had over two million call paths. Later ones are counted in "
                         "their callers' paths.");
}

static void mark_unfinished(const struct run *run)
{
    struct tare_scope *command = run->command;
    tare_finding_add(run->profile, TARE_FINDING_CHILDREN_UNFINISHED, command,
                     "The simulated totals are not exact: %lld process%s left no final counts, "
                     "being killed by SIGKILL or still running at the end.",
                     (long long)run->unfinished, run->unfinished == 1 ? "" : "es");
    TARE_FOR_EACH (scope, scope, run->profile)
        TARE_FOR_EACH (counter, counter, scope)
            if (scope->kind != TARE_KIND_REGION && counter->status == TARE_STATUS_MEASURED)
                counter->status = TARE_STATUS_ESTIMATED;
}

/* The regions need the command's counters from the start, and its totals at their finish. */
static void set_totals(const struct run *run)
{
    int64_t columns[TARE_MAX_EVENTS];
    tare_simulated_columns(&run->engine->counters, &run->sum.totals, columns);
    run->command->counter_count = 0;
    tare_simulated_fill(&run->engine->counters, run->profile, run->command, columns);
}

static int fill(struct run *run, const char *name, const struct tare_outcome *outcome)
{
    run->command->count = 1;
    set_totals(run);
    struct tare_regions *regions = tare_regions_start(run->profile, run->command);
    int result = 0;
    for (int i = 0; result == 0 && i < run->count; i++)
        result = replay_file(run, i, regions);
    if (result == 0)
        result = judge_processes(run, name, outcome);
    set_totals(run);
    TARE_FOR_EACH (counter, counter, run->command)
        if (!run->command_finished && counter->status != TARE_STATUS_UNAVAILABLE)
            tare_counter_withhold(run->profile, counter,
                                  "it was killed before the simulator could write its counts");
    tare_regions_finish(regions);
    if (result < 0)
        return result;
    describe(run);
    explain(run);
    if (run->command_finished && run->engine->options.functions)
        result = add_functions(run);
    if (run->command_finished && run->unfinished)
        mark_unfinished(run);
    return result;
}

int tare_simulated_results(const struct tare_engine *engine, const struct tare_scratch *scratch,
                           const struct tare_launch *launch, struct tare_outcome *outcome,
                           struct tare_profile *profile)
{
    struct run run = {engine, scratch, profile, .count = 0};
    run.count = scandir(scratch->path, &run.files, is_stream, versionsort);
    if (run.count < 0)
        return tare_fail(errno, "cannot read %s: %m", scratch->path);
    run.programs = calloc((size_t)run.count + 1, sizeof *run.programs);
    run.command =
        tare_scope_add(profile, NULL, TARE_KIND_COMMAND, tare_launch_name(profile, launch));
    int result = !run.programs || !run.command ? tare_no_memory()
                 : run.count == 0 && !outcome->interrupted && outcome->status <= 128
                     ? tare_engine_judge_start(launch->argv[0], outcome)
                     : fill(&run, launch->argv[0], outcome);
    for (int i = 0; i < run.count; i++)
        free(run.files[i]);
    free(run.files);
    free(run.programs);
    return result;
}
