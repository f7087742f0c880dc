#include "bench/loop.h"

#include "base/error.h"

long long tare_bench_items_;

static struct {
    const struct tare_loop_driver *driver;
    const struct tare_bench_ *defined;
    enum { SETTING_UP, LEADING_IN, MEASURING, REHEARSING, ENDED, LOOPED_TWICE } phase;
    bool in_span, paused;
    int64_t iterations, pauses, outer_items;
    size_t rehearsal;
} loop;

static void rehearse(enum tare_loop_part part, bool fresh, int64_t iterations)
{
    loop.driver->enter(part);
    loop.rehearsal = (size_t)iterations;
    loop.defined->rehearse(fresh);
}

/* An iteration may pause any number of times, so pauses get a loop of their own. */
static void rehearse_batch(void)
{
    int64_t pauses = loop.pauses;
    loop.phase = REHEARSING;
    rehearse(TARE_LOOP_COST, false, loop.iterations);
    if (pauses) {
        rehearse(TARE_LOOP_COST, true, pauses);
        rehearse(TARE_LOOP_REFUND, false, pauses);
    }
}

static size_t begin_batch(void)
{
    loop.phase = MEASURING;
    loop.pauses = tare_bench_items_ = 0;
    loop.driver->enter(TARE_LOOP_BODY);
    return (size_t)loop.iterations;
}

static size_t obey(struct tare_bench_order order)
{
    loop.iterations = order.iterations;
    if (order.iterations <= 0) {
        loop.phase = ENDED;
        tare_bench_items_ = loop.outer_items;
        return 0;
    }
    if (order.lead_in <= 0)
        return begin_batch();
    loop.phase = LEADING_IN;
    loop.driver->enter(TARE_LOOP_LEAD_IN);
    return (size_t)order.lead_in;
}

static __attribute__((noinline)) size_t advance(void)
{
    size_t rehearsal = loop.rehearsal;
    switch (loop.phase) {
    case SETTING_UP:
        loop.outer_items = tare_bench_items_;
        return obey(loop.driver->next(0));
    case LEADING_IN:
        return begin_batch();
    case MEASURING:
        rehearse_batch();
        return obey(loop.driver->next(tare_bench_items_));
    case REHEARSING:
        loop.rehearsal = 0;
        return rehearsal;
    default:
        loop.phase = LOOPED_TWICE;
        return 0;
    }
}

/* Within a span, these three run the same instructions for a rehearsal as for a batch. */
size_t tare_bench_next_(void)
{
    if (loop.in_span)
        loop.driver->stop();
    loop.in_span = false;
    size_t iterations = loop.paused ? 0 : advance();
    loop.in_span = iterations > 0;
    if (loop.in_span)
        loop.driver->start();
    return iterations;
}

void tare_bench_pause_(void)
{
    if (!loop.in_span)
        return;
    loop.driver->stop();
    loop.in_span = false;
    loop.paused = true;
    loop.pauses++;
}

void tare_bench_resume_(void)
{
    if (!loop.paused)
        return;
    loop.paused = false;
    loop.in_span = true;
    loop.driver->start();
}

int64_t tare_loop_run(const struct tare_benchmark *benchmark, const struct tare_loop_driver *driver)
{
    loop = (__typeof__(loop)){driver, benchmark->defined, .phase = SETTING_UP};
    tare_bench_items_ = 0;
    benchmark->defined->function(benchmark->defined->size_count ? (size_t)benchmark->entry.size
                                                                : 0);
    if (loop.in_span)
        driver->stop();
    if (loop.phase == ENDED)
        return tare_bench_items_ > 0 ? tare_bench_items_ : 0;
    return tare_fail(EINVAL, "%s",
                     loop.phase == SETTING_UP     ? "it never reached a TARE_BENCH_LOOP"
                     : loop.phase == LOOPED_TWICE ? "it has a second TARE_BENCH_LOOP"
                     : loop.paused                ? "it jumped out of TARE_BENCH_FRESH"
                                                  : "it left its loop by break or return");
}
