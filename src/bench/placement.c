#include "bench/placement.h"

#include "analysis/compare/comparisons.h"
#include "bench/capture.h"
#include "bench/results.h"
#include "bench/simulated.h"
#include "output/json/read.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EQUAL_INSTRUCTIONS 0.001
/* A tight loop can take two cycles where it took one. */
#define MOST_FROM_PLACEMENT 2.2
#define LONGEST_TO_SIMULATE_NS 1e6

/* Not by rare batches, which a few simulated iterations would not show. */
static bool typical_time_differs(const struct tare_comparison *comparison)
{
    return strcmp(comparison->counter, "wall-time") == 0 && comparison->details.of_medians &&
           tare_has_changed(comparison);
}

/* A benchmark that had one process has a slow set-up. */
static bool is_worth_simulating(const struct tare_comparison *comparison)
{
    return typical_time_differs(comparison) &&
           !tare_benchmark_counter(comparison->scope, "instructions") &&
           comparison->scope->details.processes > 1 &&
           comparison->details.before < LONGEST_TO_SIMULATE_NS &&
           fabs(log1p(comparison->change_percent / 100)) < log(MOST_FROM_PLACEMENT);
}

/* Outermost scopes come first, in the programs' order. */
static int program_of(const struct tare_scope *scope)
{
    return scope->parent ? scope->parent->id - 1 : 0;
}

/* The variable that names the program's benchmarks to count, to be freed; or NULL. */
static char *choose(const struct tare_profile *profile, int program)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    fputs(TARE_ONLY_VARIABLE "= ", stream);
    bool any = false;
    TARE_FOR_EACH (comparison, comparison, profile) {
        const struct tare_scope *sides[] = {comparison->baseline, comparison->scope};
        for (int i = 0; i < 2 && is_worth_simulating(comparison); i++)
            if (program_of(sides[i]) == program)
                any = fprintf(stream, "%s ", sides[i]->name) > 0;
    }
    if (fclose(stream) == 0 && any)
        return text;
    free(text);
    return NULL;
}

static char *run_simulator(const struct tare_bench_program *program, char *variable,
                           int (*stop)(void))
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return NULL;
    /* Only the command runs programs other than itself. */
    char *start[] = {"env",          variable,     program->argv ? self : "tare",
                     "stat",         "--simulate", "-e",
                     "instructions", "--format",   "json",
                     "-o",           "/dev/fd/3",  "--"};
    char *const *words = program->argv ?: (char *[]){self, NULL};
    size_t count = 0;
    while (words[count++])
        continue;
    char **argv = calloc(TARE_COUNT_OF(start) + count, sizeof *argv), *json = NULL;
    if (argv) {
        memcpy(mempcpy(argv, start, sizeof start), words, count * sizeof *words);
        json = tare_capture((struct tare_capture){argv, program->folder, 3, stop});
    }
    free(argv);
    return json;
}

static struct tare_profile *simulate(const struct tare_bench_program *programs, int program,
                                     int (*stop)(void), const struct tare_profile *profile)
{
    char *variable = choose(profile, program);
    char *json = variable ? run_simulator(&programs[program], variable, stop) : NULL;
    struct tare_profile *counts = json ? tare_profile_new() : NULL;
    if (counts && tare_read_json(counts, "the simulator", json, strlen(json)) < 0) {
        tare_profile_free(counts);
        counts = NULL;
    }
    free(json);
    free(variable);
    return counts;
}

/* Of an iteration, or NAN. */
static double instructions_of(const struct tare_scope *scope, struct tare_profile *const *simulated)
{
    const struct tare_counter *counter = tare_benchmark_counter(scope, "instructions");
    const struct tare_profile *counts = simulated[program_of(scope)];
    if (counter || !counts)
        return counter ? counter->spread.median : NAN;
    TARE_FOR_EACH (scope, namesake, counts)
        if (namesake->kind == TARE_KIND_BENCHMARK && strcmp(namesake->name, scope->name) == 0 &&
            !tare_detail_find(namesake->details.others, TARE_HAS_REGIONS))
            counter = tare_benchmark_counter(namesake, "instructions");
    return counter ? counter->spread.mean : NAN;
}

void tare_explain_placement(const struct tare_bench_program *programs, int program_count,
                            int (*stop)(void), struct tare_profile *profile)
{
    struct tare_profile *simulated[TARE_MOST_RIVALS] = {0};
    for (int i = 0; i < program_count; i++)
        simulated[i] = simulate(programs, i, stop, profile);
    TARE_FOR_EACH (comparison, comparison, profile) {
        const struct tare_scope *scope = comparison->scope, *baseline = comparison->baseline;
        if (!typical_time_differs(comparison))
            continue;
        double count = instructions_of(scope, simulated);
        if (!(fabs(count / instructions_of(baseline, simulated) - 1) < EQUAL_INSTRUCTIONS))
            continue;
        tare_finding_add(profile, TARE_FINDING_SAME_INSTRUCTIONS, comparison->scope,
                         "%s runs as many instructions as %s%s, %s, yet its time differs by %s.%s",
                         scope->name, scope->parent ? "in " : "",
                         scope->parent ? baseline->parent->name : baseline->name,
                         tare_number(count, TARE_UNIT_COUNT).text,
                         tare_percent_label(comparison->change_percent).text,
                         tare_benchmark_counter(scope, "instructions")
                             ? ""
                             : " That count is simulated, and leaves out any work in the kernel.");
    }
    for (int i = 0; i < program_count; i++)
        tare_profile_free(simulated[i]);
}
