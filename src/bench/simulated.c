#include "bench/simulated.h"

#include "bench/loop.h"

#include <inttypes.h>
#include <stdio.h>

enum { LEAD_IN = 2 };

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

int tare_benchmarks_simulate(int64_t iterations)
{
    static const struct tare_loop_driver driver = {start_span, stop_span, enter, next_order};
    int failures = 0;
    const struct tare_benchmark *benchmark;
    for (size_t i = 0; (benchmark = tare_benchmark_at(i)); i++) {
        program = (__typeof__(program)){benchmark->entry.name, .iterations = iterations};
        int64_t items_each = tare_loop_run(benchmark, &driver);
        if (items_each < 0) {
            fprintf(stderr, "%s failed: %s\n", program.name, tare_last_error());
            failures++;
            continue;
        }
        program.region = region_for(TARE_MARK_FACTS,
                                    tare_label(" %" PRId64 " %" PRId64 " %" PRId64 " %u",
                                               iterations, program.items + items_each * iterations,
                                               benchmark->entry.size, benchmark->entry.optimized)
                                        .text);
        start_span();
        stop_span();
    }
    return failures;
}
