/* A window of a tracker's calls is what a tracker would hold that saw only those. */
#include "launch/live/window.h"

#include "base/pool.h"
#include "core/random.h"
#include "model/region_sums.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static struct tare_pool pool;

static void *take(struct tare_allocator *allocator, size_t size)
{
    (void)allocator;
    return tare_pool_take(&pool, 1, size);
}

static void start(struct tare_tracker *tracker)
{
    static struct tare_allocator allocator = {take};
    *tracker = (struct tare_tracker){.allocator = &allocator, .columns = 1, .live = 1};
    assert_true(tare_tracker_start(tracker));
}

static void call(struct tare_tracker *tracker, int64_t cost)
{
    tare_tracker_event(tracker, 16, &(int64_t){0});
    tare_tracker_event(tracker, 16 | TARE_TAG_END, &cost);
}

/* Runs of one value, so that the usual one changes, among scattered ones. */
static void calls(uint64_t *random, struct tare_tracker *one, struct tare_tracker *other)
{
    for (int run = 0; run < 3; run++) {
        int64_t usual = 1000 * (int64_t)tare_random_below(random, 3) + 1;
        uint32_t scatter = tare_random_below(random, 3) * 50000;
        for (uint32_t left = 1 + tare_random_below(random, 200); left > 0; left--) {
            int64_t cost = usual;
            if (scatter && tare_random_below(random, 4) == 0)
                cost += (int64_t)tare_random_below(random, scatter) - 1500;
            call(one, cost);
            call(other, cost);
        }
    }
}

static struct tare_spread spread_of(const struct tare_tracker *tracker)
{
    struct tare_moments moments = {0};
    assert_true(tare_moments_add(&moments, &tracker->last->columns[0].exact, 1));
    assert_int_equal(moments.count, tracker->last->calls);
    struct tare_spread spread = tare_moments_spread(&moments);
    free(moments.bins);
    return spread;
}

static void assert_near(double value, double truth, double share)
{
    if (fabs(value - truth) > share * fabs(truth) + 1e-3)
        fail_msg("%f is not %f", value, truth);
}

static void a_window_has_only_its_own_calls(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 2000; seed++) {
        uint64_t random = seed;
        struct tare_tracker earlier, window, truth;
        start(&earlier), start(&window), start(&truth);
        calls(&random, &earlier, &window);
        calls(&random, &truth, &window);
        assert_false(tare_tracker_follows(&earlier, &window));
        assert_true(tare_tracker_subtract(&window, &earlier));
        assert_int_equal(window.last->calls, truth.last->calls);
        struct tare_spread got = spread_of(&window), wanted = spread_of(&truth);
        assert_near(got.mean, wanted.mean, 0);
        assert_near(got.stddev * got.stddev, wanted.stddev * wanted.stddev, 1e-6);
        assert_near(got.min, wanted.min, 0.016);
        assert_near(got.median, wanted.median, 0.016);
        assert_near(got.p99, wanted.p99, 0.016);
        assert_near(got.max, wanted.max, 0.016);
        tare_pool_free(&pool);
        pool = (struct tare_pool){0};
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_window_has_only_its_own_calls)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
