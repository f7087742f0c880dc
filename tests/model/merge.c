#include "model/merge.h"
#include "analysis/metrics/metrics.h"
#include "fixture.h"

#include <errno.h>

/* Takes `from`. */
static struct tare_profile *merged(struct tare_profile *into, struct tare_profile *from)
{
    assert_int_equal(tare_profile_merge(into, from), 0);
    tare_profile_free(from);
    tare_profile_settle(into);
    return into;
}

static struct tare_counter *first_counter(const struct tare_profile *profile)
{
    return profile->first_root->counters[0];
}

static void runs_become_samples_and_ratios_come_from_sums(void **state)
{
    (void)state;
    struct tare_profile *a = scope_of("command", 1,
                                      "'counters':{'instructions':{'total':100},'cycles':{'total':"
                                      "100},'peak-rss':{'samples':[7]}}");
    struct tare_profile *b = scope_of("command", 1,
                                      "'counters':{'peak-rss':{'samples':[9]},'cycles':{'total':"
                                      "300},'instructions':{'total':900}}");
    tare_metrics_apply(NULL, a);
    tare_metrics_apply(NULL, b);
    merged(a, b);
    assert_int_equal(a->first_root->count, 2);
    assert_int_equal(first_counter(a)->total, 1000);
    assert_int_equal(first_counter(a)->samples[1], 900);
    assert_near(first_counter(a)->spread.median, 500);
    assert_near(tare_metric_find(a->first_root, "ipc")->value, 2.5);
    assert_true(tare_counter_find(a->first_root, "peak-rss")->total == TARE_ABSENT);
    assert_near(tare_counter_find(a->first_root, "peak-rss")->spread.max, 9);
    tare_profile_free(a);
}

static void regions_pool_their_calls(void **state)
{
    (void)state;
    /* 2 4 and 6 6 12. */
    struct tare_profile *profile =
        merged(scope_of("region", 2,
                        "'details':{'preempted_calls':1,'other':5},'threads':[{'tid':1,'count':2,'"
                        "totals':{'c':6}}],"
                        "'counters':{'c':{'total':6,'raw':8,'overhead':1,'mean':3,'stddev':1."
                        "4142135623731,'min':2,'max':4,'histogram':[[2,1],[4,1]]}}"),
               scope_of("region", 3,
                        "'details':{'preempted_calls':2,'other':6},"
                        "'threads':[{'tid':2,'count':2,'totals':{'c':12}},{'tid':1,'count':1,'"
                        "totals':{'c':12}}],"
                        "'counters':{'c':{'total':24,'raw':42,'overhead':6,'mean':8,'stddev':3."
                        "46410161513775,'min':6,'max':12,'histogram':[[6,2],[12,1]]}}"));
    const struct tare_counter *counter = first_counter(profile);
    assert_int_equal(counter->raw, 50);
    assert_near(counter->overhead, 4);
    assert_near(counter->spread.mean, 6);
    assert_near(counter->spread.stddev, sqrt(14));
    assert_near(counter->spread.median, 6);
    assert_near(counter->spread.p99, 12);
    assert_null(counter->details.others);
    assert_int_equal(profile->first_root->details.preempted_calls, 3);
    assert_string_equal(tare_detail_find(profile->first_root->details.others, "other")->value, "5");
    assert_int_equal(profile->first_root->thread_count, 2);
    assert_int_equal(profile->first_root->threads[0].totals.values[0], 18);
    tare_profile_free(profile);
}

static void errors_add_in_squares(void **state)
{
    (void)state;
    struct tare_profile *profile = merged(scope_of("region", 1,
                                                   "'counters':{'c':{'status':'estimated','total':"
                                                   "100,'low':97,'high':103,'coverage':0.5}}"),
                                          scope_of("region", 1,
                                                   "'counters':{'c':{'status':'estimated','total':"
                                                   "200,'low':196,'high':204,'coverage':0.25}}"));
    merged(profile, scope_of("region", 2, "'counters':{'c':{'total':50}}"));
    assert_int_equal(first_counter(profile)->low, 345);
    assert_int_equal(first_counter(profile)->high, 355);
    assert_near(first_counter(profile)->coverage, 0.6875);
    assert_int_equal(first_counter(profile)->status, TARE_STATUS_ESTIMATED);
    tare_profile_free(profile);
}

static void a_gap_is_never_taken_for_zero(void **state)
{
    (void)state;
    static const char counted[] = "'counters':{'c':{'total':10,'samples':[10]}}";
    static const char lost[] = "'counters':{'c':{'status':'unavailable'}}";
    for (int order = 0; order < 2; order++) {
        const char *first = order ? lost : counted, *second = order ? counted : lost;
        struct tare_profile *runs =
            merged(scope_of("command", 1, first), scope_of("command", 1, second));
        assert_int_equal(first_counter(runs)->status, TARE_STATUS_ESTIMATED);
        assert_int_equal(first_counter(runs)->total, 20);
        assert_near(first_counter(runs)->coverage, 0.5);
        tare_profile_free(runs);
        struct tare_profile *calls =
            merged(scope_of("region", 1, first), scope_of("region", 1, second));
        assert_int_equal(first_counter(calls)->status, TARE_STATUS_UNAVAILABLE);
        tare_profile_free(calls);
    }
}

static void scopes_match_by_name_and_position(void **state)
{
    (void)state;
    struct tare_profile *profile = merged(
        profile_of("{'name':'a','count':1},{'name':'b','count':2},{'name':'a','count':4}"),
        profile_of("{'id':7,'name':'b','count':10},{'name':'a','count':20},{'name':'a','count':40},"
                   "{'name':'a','count':80},{'parent':7,'name':'a','count':5}"));
    static const int64_t counts[] = {21, 12, 44, 80, 5};
    assert_int_equal(profile->scope_count, 5);
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(profile->scopes[i]->count, counts[i]);
    assert_ptr_equal(profile->scopes[4]->parent, profile->scopes[1]);
    tare_profile_free(profile);
}

static void a_run_without_regions_is_all_outside(void **state)
{
    (void)state;
    struct tare_profile *profile = merged(
        scope_of("command", 1, "'counters':{'c':{'total':7}}"),
        profile_of("{'id':1,'kind':'command','name':'x','count':1,'counters':{'c':{'total':10,"
                   "'breakdown':{'regions':6,'probes':1,'outside':3}}}},{'parent':1,'name':'r','"
                   "count':1}"));
    assert_int_equal(first_counter(profile)->breakdown.regions, 6);
    assert_int_equal(first_counter(profile)->breakdown.outside, 10);
    tare_profile_free(profile);
}

static void counters_that_changed_company_share_only_their_common_window(void **state)
{
    (void)state;
    struct tare_profile *profile = merged(
        scope_of(
            "command", 1,
            "'counters':{'instructions':{'total':8,'window':1},'cycles':{'total':4,'window':1}},"
            "'windows':[{'instructions':8,'cycles':4}]"),
        scope_of(
            "command", 1,
            "'counters':{'instructions':{'total':100,'window':1},'cycles':{'total':1,'window':2}},"
            "'windows':[{'instructions':100},{'cycles':1}]"));
    tare_metrics_apply(NULL, profile);
    assert_near(tare_metric_find(profile->first_root, "ipc")->value, 2);
    tare_profile_free(profile);
}

static void unlike_counters_are_refused(void **state)
{
    (void)state;
    struct tare_profile *a = scope_of("command", 1, "'counters':{'c':{'total':1}}");
    struct tare_profile *b =
        scope_of("command", 1, "'counters':{'c':{'total':1,'source':'simulator'}}");
    assert_int_equal(tare_profile_merge(a, b), -EINVAL);
    assert_non_null(strstr(tare_last_error(), "simulated"));
    tare_profile_free(a);
    tare_profile_free(b);
}

/* Values 10,000 to 19,900, on a timer whose scale differs a little from run to run. */
static struct tare_profile *jittered_run(int run)
{
    struct tare_profile *profile = scope_of(
        "region", 100, "'counters':{'c':{'mean':14950,'stddev':1,'min':10000,'max':19999}}");
    struct tare_counter *counter = first_counter(profile);
    counter->bins = tare_profile_alloc(profile, 100, sizeof *counter->bins);
    for (int i = 0; i < 100; i++)
        counter->bins[counter->bin_count++] =
            (struct tare_bin){10000 + 100 * i + run * 37 % 100, 1};
    tare_finding_add(profile, TARE_FINDING_UNBALANCED_PROBES, profile->first_root, "%d calls", run);
    return profile;
}

static void many_runs_stay_small_and_exact(void **state)
{
    (void)state;
    struct tare_profile *profile = jittered_run(0);
    for (int run = 1; run < 500; run++) {
        struct tare_profile *more = jittered_run(run);
        assert_int_equal(tare_profile_merge(profile, more), 0);
        tare_profile_free(more);
    }
    tare_profile_settle(profile);
    const struct tare_counter *counter = first_counter(profile);
    int64_t calls = 0;
    for (size_t i = 0; i < counter->bin_count; i++) {
        calls += counter->bins[i].count;
        assert_true(i == 0 || counter->bins[i].value > counter->bins[i - 1].value);
    }
    assert_int_equal(calls, 50000);
    assert_true(counter->bin_count < 400);
    assert_true(fabs(counter->spread.median - 15000) < 45);
    assert_int_equal(profile->finding_count, 1);
    tare_profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_become_samples_and_ratios_come_from_sums),
        cmocka_unit_test(regions_pool_their_calls),
        cmocka_unit_test(errors_add_in_squares),
        cmocka_unit_test(a_gap_is_never_taken_for_zero),
        cmocka_unit_test(scopes_match_by_name_and_position),
        cmocka_unit_test(a_run_without_regions_is_all_outside),
        cmocka_unit_test(counters_that_changed_company_share_only_their_common_window),
        cmocka_unit_test(unlike_counters_are_refused),
        cmocka_unit_test(many_runs_stay_small_and_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
