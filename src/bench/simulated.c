#include "bench/simulated.h"

#include "base/error.h"
#include "bench/link.h"
#include "bench/loop.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { LEAD_IN = 2 };
/* Exit statuses that a benchmark would not use by itself, as it might 0. */
enum { COUNTED = 116, EXPLAINED };

static struct {
    const char *name;
    int64_t iterations, items;
    int batches;
    struct tare_region *region;
} program;

static struct tare_region *region_for(enum tare_mark role, const char *more)
{
    char name[sizeof TARE_MARK_PREFIX + TARE_BENCH_NAME_SIZE + sizeof(struct tare_label)];
    snprintf(name, sizeof name, TARE_MARK_PREFIX "%c%s%s", role, program.name, more);
    return TARE_REGION(name);
}

static void start_span(void)
{
    TARE_BEGIN_REGION(program.region);
}

static void stop_span(void)
{
    TARE_END_REGION(program.region);
}

/* A refund is counted as body, which comes to the same. */
static void enter(enum tare_loop_part part)
{
    bool single = program.batches == 1;
    program.region =
        region_for(part == TARE_LOOP_LEAD_IN ? TARE_MARK_UNUSED
                   : part == TARE_LOOP_COST  ? single ? TARE_MARK_SINGLE_COST : TARE_MARK_COST
                   : single                  ? TARE_MARK_SINGLE_BODY
                                             : TARE_MARK_BODY,
                   "");
}

static struct tare_bench_order next_order(int64_t items)
{
    program.items = items;
    switch (program.batches++) {
    case 0:
        return (struct tare_bench_order){.lead_in = LEAD_IN, .iterations = 1};
    case 1:
        return (struct tare_bench_order){.iterations = program.iterations};
    default:
        return (struct tare_bench_order){0};
    }
}

static bool count(const struct tare_benchmark *benchmark, int64_t iterations)
{
    static const struct tare_loop_driver driver = {start_span, stop_span, enter, next_order};
    program = (__typeof__(program)){benchmark->entry.name, .iterations = iterations};
    int64_t items_each = tare_loop_run(benchmark, &driver);
    if (items_each < 0) {
        fprintf(stderr, "%s failed: %s\n", program.name, tare_last_error());
        return false;
    }
    program.region =
        region_for(TARE_MARK_FACTS, tare_label(" %" PRId64 " %" PRId64 " %" PRId64 " %u",
                                               iterations, program.items + items_each * iterations,
                                               benchmark->entry.size, benchmark->entry.optimized)
                                        .text);
    start_span();
    stop_span();
    return true;
}

/* In one process, what a benchmark left in the heap would change the counts of the next. */
static bool count_apart(const struct tare_benchmark *benchmark, int64_t iterations)
{
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        bool counted = count(benchmark, iterations);
        fflush(NULL);
        _exit(counted ? COUNTED : EXPLAINED);
    }
    int status;
    if (pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        tare_set_error("%s", strerror(errno));
    else if (WIFEXITED(status) &&
             (WEXITSTATUS(status) == COUNTED || WEXITSTATUS(status) == EXPLAINED))
        return WEXITSTATUS(status) == COUNTED;
    else
        tare_link_explain_death(status);
    fprintf(stderr, "%s failed: %s\n", benchmark->entry.name, tare_last_error());
    return false;
}

static bool is_wanted(const char *name)
{
    const char *only = getenv(TARE_ONLY_VARIABLE);
    char word[TARE_BENCH_NAME_SIZE + 2];
    snprintf(word, sizeof word, " %s ", name);
    return !only || strstr(only, word);
}

int tare_benchmarks_simulate(int64_t iterations)
{
    int failures = 0;
    const struct tare_benchmark *benchmark;
    for (size_t i = 0; (benchmark = tare_benchmark_at(i)); i++)
        failures += is_wanted(benchmark->entry.name) && !count_apart(benchmark, iterations);
    return failures;
}
