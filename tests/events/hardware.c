/* More events than counters, on the guest's exact PMU. The argument is how many general counters
 * are free there. */
#include "linux/events/event.h"
#include "unit.h"
#include "work.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EVENTS = 12, IDLE_THREADS = 32, MILLION = 1000000 };

static int free_counters;
static char twelve[EVENTS * 32];

static void *idle(void *unused)
{
    for (;;)
        usleep(200000);
    return unused;
}

static int turns_of(const char *text, int copies)
{
    static struct tare_events events;
    events.count = 0;
    assert_int_equal(tare_events_parse(&events, text, TARE_PRIVILEGE_ALL), 0);
    tare_events_check(&events);
    tare_events_plan(&events, copies);
    return events.crowded ? -events.turns : events.turns;
}

static void plans_match_the_free_counters(void **state)
{
    (void)state;
    bool roomy = free_counters > 1;
    assert_int_equal(turns_of(twelve, 1), EVENTS / free_counters);
    assert_int_equal(turns_of("{instructions:u,instructions:k}", 1), roomy ? 1 : 2);
    assert_int_equal(turns_of("{instructions,cycles}", 1), 1); /* cycles has a counter of its own */
    assert_int_equal(turns_of(twelve, 2), roomy ? 4 : -EVENTS);
}

static void spin_a_million(void *calls)
{
    spin(MILLION);
    ++*(int *)calls;
}

static void a_function_is_run_once_for_each_turn(void **state)
{
    (void)state;
    struct tare_counters_options options = {.size = sizeof options, .events = twelve};
    struct tare_profile *profile;
    int calls = 0;
    assert_int_equal(tare_counters_measure(&options, "f", spin_a_million, &calls, &profile), 0);
    assert_int_equal(calls, EVENTS / free_counters);
    for (int i = 0; i < EVENTS; i++) {
        const struct tare_counter *counter = profile->first_root->counters[i];
        assert_int_equal(counter->status, TARE_STATUS_MEASURED);
        assert_in_range(counter->total, MILLION, MILLION + 20);
        assert_int_equal(counter->window, 1 + i / free_counters);
    }
    assert_int_equal(profile->finding_count, 0);
    tare_profile_free(profile);
}

static void what_fits_is_measured(void **state)
{
    (void)state;
    struct span span = span_begin((struct tare_counters_options){.events = "{r8,cycles}:u"});
    spin(MILLION);
    span_end(&span);
    print_message("snapshots add %ld instructions\n", span_measured(&span, 0) - MILLION);
    assert_in_range(span_measured(&span, 0), MILLION, MILLION + 1500);
    assert_in_range(span_measured(&span, 1), MILLION, MILLION + 1500);
    span_close(&span);
}

static void a_short_span_is_right_or_withheld(void **state)
{
    (void)state;
    struct span span = span_begin((struct tare_counters_options){.events = twelve});
    spin(MILLION);
    span_end(&span);
    int withheld = 0;
    for (int i = 0; i < EVENTS; i++) {
        struct tare_count count = span_count(&span, i);
        withheld += count.reason != NULL;
        if (!count.reason)
            assert_in_range(span_measured(&span, i), MILLION, MILLION * 1.01);
    }
    assert_true(withheld >= EVENTS - free_counters);
    span_close(&span);
}

static void idle_threads_do_not_skew_an_estimate(void **state)
{
    (void)state;
    const long truth = 300L * MILLION;
    for (int i = 0; i < IDLE_THREADS; i++)
        assert_int_equal(pthread_create(&(pthread_t){0}, NULL, idle, NULL), 0);
    struct span span = span_begin((struct tare_counters_options){
        .events = free_counters > 1 ? twelve : "{r8/name=a/,r8/name=b/}:u",
        .target = TARE_TARGET_PROCESS});
    spin(truth);
    span_end(&span);
    for (int i = 0; tare_counters_name(span.set, i); i++) {
        struct tare_count count = span_count(&span, i);
        if (i % free_counters == 0)
            print_message("%.0f in [%.0f, %.0f], coverage %.2f\n", count.value, count.low,
                          count.high, count.coverage);
        assert_string_equal(count.status, "estimated");
        assert_in_range(count.value, truth * 0.99, truth * 1.01);
        assert_in_range(truth, count.low, count.high);
    }
    span_close(&span);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        puts("SKIP: guest_events runs this on an exact PMU");
        return 77;
    }
    free_counters = (int)strtol(argv[1], NULL, 10);
    for (int i = 0; i < EVENTS; i++)
        snprintf(twelve + strlen(twelve), 32, "instructions/name=i%d/u,", i);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_match_the_free_counters),
        cmocka_unit_test(a_function_is_run_once_for_each_turn),
        cmocka_unit_test(what_fits_is_measured),
        cmocka_unit_test(a_short_span_is_right_or_withheld),
        cmocka_unit_test(idle_threads_do_not_skew_an_estimate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
