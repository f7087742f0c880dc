#include "bench/contest.h"

#include "base/array.h"
#include "core/random.h"
#include "linux/reader/timer.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

enum {
    BATCH_NS = 200000, /* well inside a time slice, and far above the cost of a reading */
    LONG_ITERATION_NS = 10000000, /* beside which cold caches are nothing */
    LEAST_STRETCHES = 12,         /* for a sign test that one odd stretch cannot sway */
    MOST_OFFSET = 4096,
    CALM_BATCHES = 3,
};

static int64_t now_ns(void)
{
    return tare_clock_ns(CLOCK_MONOTONIC);
}

static int hear_batch(struct tare_contest *contest, struct tare_rival *rival,
                      struct tare_bench_batch *batch)
{
    int result = tare_link_hear(&rival->link, batch, sizeof *batch, contest->stop);
    if (result == 0 && *batch->error)
        result = tare_fail(ECHILD, "%.*s", (int)sizeof batch->error, batch->error);
    if (result < 0)
        contest->failed = rival;
    return result;
}

static int ask(struct tare_contest *contest, struct tare_rival *rival,
               struct tare_bench_order order, struct tare_bench_batch *batch)
{
    tare_bench_send(rival->link.fd, &order, sizeof order); /* hearing tells why not */
    return hear_batch(contest, rival, batch);
}

static int start_worker(struct tare_contest *contest, struct tare_rival *rival, uint32_t offset)
{
    struct tare_bench_request request = {.version = TARE_WORKER_VERSION, .offset = offset};
    memcpy(request.name, rival->entry->name, sizeof request.name);
    snprintf(request.events, sizeof request.events, "%s", contest->events_text ?: "");
    struct tare_bench_keys keys;
    int result = tare_link_open(&rival->link, rival->program, &request)
                     ?: tare_link_hear(&rival->link, &keys, sizeof keys, contest->stop);
    if (result < 0) {
        contest->failed = rival;
        return result;
    }
    for (int i = 0; i < contest->events->count; i++) {
        rival->places[i] = -1;
        for (int j = 0; j < TARE_MAX_EVENTS; j++)
            if (strncmp(keys.keys[j], contest->events->items[i].name, sizeof keys.keys[j]) == 0)
                rival->places[i] = j;
    }
    struct tare_bench_batch set_up = {0};
    result = hear_batch(contest, rival, &set_up);
    rival->set_up_ns = set_up.elapsed_ns;
    return result;
}

/* Finds how many iterations fill a batch, and how many pass before the body stops touching new
 * pages. One that never stops is taken as it is. */
static int calibrate(struct tare_contest *contest, struct tare_rival *rival)
{
    int64_t start = now_ns(), iterations = 1, done = 0, faulting = 0;
    double least_ns = INFINITY;
    for (int full = 0, calm = 0;;) {
        struct tare_bench_batch batch;
        int result = ask(contest, rival, (struct tare_bench_order){0, iterations, -1}, &batch);
        if (result < 0)
            return result;
        done += iterations;
        faulting = batch.faults ? done : faulting;
        calm = batch.faults ? 0 : calm + 1;
        least_ns = fmin(least_ns, (double)batch.elapsed_ns / (double)iterations);
        int64_t fitting = (int64_t)fmin(ceil(BATCH_NS / least_ns), 10 * (double)iterations);
        full += 2 * iterations > fitting;
        iterations = fitting;
        bool is_late = now_ns() - start > contest->duration_ns / 4;
        if (full < (least_ns > LONG_ITERATION_NS ? 2 : CALM_BATCHES) ||
            (calm < CALM_BATCHES && !is_late))
            continue;
        rival->iterations = iterations;
        rival->batch_ns = least_ns * (double)iterations;
        rival->lead_in = least_ns > LONG_ITERATION_NS ? 0 : (iterations + 7) / 8;
        rival->warm_up = (calm < CALM_BATCHES ? 0 : faulting) + iterations;
        return 0;
    }
}

/* Set-ups run one after the other, in random order, so that none is always the first to get
 * memory. Gives the time that all but calibration took, or -errno. */
static int64_t start_workers(struct tare_contest *contest)
{
    int order[TARE_MOST_RIVALS];
    tare_random_order(contest->random, order, contest->rival_count);
    uint32_t offset = tare_random_below(contest->random, MOST_OFFSET);
    int64_t spent = 0;
    for (int i = 0; i < contest->rival_count; i++) {
        struct tare_rival *rival = &contest->rivals[order[i]];
        int64_t start = now_ns();
        int result = start_worker(contest, rival, offset);
        spent += now_ns() - start;
        if (result == 0 && !rival->iterations)
            result = calibrate(contest, rival);
        struct tare_bench_batch batch = {0};
        result =
            result ?: ask(contest, rival, (struct tare_bench_order){0, rival->warm_up, -1}, &batch);
        if (result < 0)
            return result;
        spent += batch.elapsed_ns;
        rival->set_up_ns += batch.elapsed_ns;
    }
    return spent;
}

/* What follows the loop may check its results, so it must be seen to finish. */
static int end_workers(struct tare_contest *contest)
{
    for (int i = 0; i < contest->rival_count; i++) {
        struct tare_rival *rival = &contest->rivals[i];
        struct tare_bench_batch last;
        int result = ask(contest, rival, (struct tare_bench_order){.cpu = -1}, &last);
        if (result < 0)
            return result;
        rival->items_each = last.items;
        tare_link_close(&rival->link);
    }
    return 0;
}

static int keep(const struct tare_contest *contest, struct tare_rival *rival,
                const struct tare_bench_batch *batch)
{
    size_t events = (size_t)contest->events->count, at = contest->rounds * events;
    if (!tare_array_reserve(&rival->raw, &rival->raw_room, at + events, sizeof(double)) ||
        !tare_array_reserve(&rival->cost, &rival->cost_room, at + events, sizeof(double)))
        return tare_no_memory();
    for (size_t i = 0; i < events; i++) {
        int place = rival->places[i];
        double cost = place < 0 ? NAN : tare_real(batch->cost[place]);
        double raw = place < 0 ? NAN : tare_real(batch->raw[place]);
        rival->cost[at + i] = cost / (double)rival->iterations;
        rival->raw[at + i] = raw / (double)rival->iterations;
    }
    rival->items += batch->items;
    rival->last_waited_ns = batch->waited_ns;
    return 0;
}

/* For all rivals or none: one that sleeps or has threads must not be alone in paying for a busy
 * machine. */
static void leave_out_waits(struct tare_contest *contest)
{
    for (int i = 0; i < contest->rival_count; i++)
        if (contest->rivals[i].last_waited_ns == TARE_ABSENT)
            return;
    for (int event = 0; event < contest->events->count; event++) {
        if (contest->events->items[event].kind != TARE_EVENT_WALL_TIME)
            continue;
        size_t at = contest->rounds * (size_t)contest->events->count + (size_t)event;
        for (int i = 0; i < contest->rival_count; i++) {
            struct tare_rival *rival = &contest->rivals[i];
            rival->raw[at] -= (double)rival->last_waited_ns / (double)rival->iterations;
            rival->waited_ns += rival->last_waited_ns;
        }
    }
}

static int run_round(struct tare_contest *contest, int cpu, bool kept)
{
    int order[TARE_MOST_RIVALS], result = 0;
    tare_random_order(contest->random, order, contest->rival_count);
    for (int i = 0; i < contest->rival_count && result == 0; i++) {
        struct tare_rival *rival = &contest->rivals[order[i]];
        struct tare_bench_batch batch;
        /* A round that is not kept only brings the workers to the CPU. */
        int64_t iterations = kept ? rival->iterations : rival->lead_in;
        if (iterations)
            result =
                ask(contest, rival,
                    (struct tare_bench_order){kept ? rival->lead_in : 0, iterations, cpu}, &batch);
        if (result == 0 && kept)
            result = keep(contest, rival, &batch);
    }
    if (!kept || result < 0)
        return result;
    leave_out_waits(contest);
    contest->rounds++;
    return 0;
}

static bool has_batch_over(const struct tare_contest *contest, double ns)
{
    for (int i = 0; i < contest->rival_count; i++)
        if (contest->rivals[i].batch_ns > ns)
            return true;
    return false;
}

/* All share the CPU that the scheduler gave us, which so never idles between batches. */
static int run_stretch(struct tare_contest *contest, int64_t duration_ns)
{
    cpu_set_t allowed, one;
    int cpu = sched_getcpu();
    CPU_ZERO(&one);
    CPU_SET((size_t)cpu, &one);
    if (sched_getaffinity(0, sizeof allowed, &allowed) < 0 ||
        sched_setaffinity(0, sizeof one, &one) < 0)
        cpu = -1;
    int result = run_round(contest, cpu, false);
    int64_t end = now_ns() + duration_ns;
    /* On a busy machine the time may pass with little run in it. */
    size_t least =
        contest->rounds + (has_batch_over(contest, 2 * BATCH_NS) ? 1 : TARE_LEAST_ROUNDS);
    do
        result = result ?: run_round(contest, cpu, true);
    while (result == 0 && (now_ns() < end || contest->rounds < least));
    if (cpu >= 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
    contest->ends[contest->stretches++] = contest->rounds;
    return result;
}

int tare_contest_run(struct tare_contest *contest)
{
    int64_t start_ns = start_workers(contest), budget = contest->duration_ns * contest->rival_count;
    if (start_ns < 0)
        return (int)start_ns;
    int64_t affordable = budget / (start_ns + 1), set_up_ns = 0;
    for (int i = 0; i < contest->rival_count; i++)
        set_up_ns += contest->rivals[i].set_up_ns;
    bool is_slow = has_batch_over(contest, LONG_ITERATION_NS);
    /* Setting up may take as long as measuring. Builds differ by the luck of their addresses, so
     * they restart whatever it takes. */
    contest->restarts = LEAST_STRETCHES * set_up_ns <= budget || contest->rivals[0].program->argv;
    int64_t stretches = contest->restarts || is_slow ? affordable : TARE_MOST_STRETCHES;
    stretches = (int64_t)fmin(fmax((double)stretches, LEAST_STRETCHES), TARE_MOST_STRETCHES);

    int result = 0;
    for (int64_t i = 0; i < stretches && result == 0; i++) {
        if (i > 0 && contest->restarts)
            result = end_workers(contest) ?: (int)fmin(0, (double)start_workers(contest));
        int64_t start = now_ns();
        result = result ?: run_stretch(contest, budget / (stretches - i));
        budget -= now_ns() - start;
    }
    return result ?: end_workers(contest);
}

void tare_contest_clear(struct tare_contest *contest)
{
    for (int i = 0; i < contest->rival_count; i++) {
        tare_link_close(&contest->rivals[i].link);
        free(contest->rivals[i].raw);
        free(contest->rivals[i].cost);
    }
}
