#include "analysis/metrics/metrics.h"
#include "fixture.h"
#include "linux/events/cpu.h"

#include <errno.h>

static struct tare_profile *with_metrics(const char *text, const char *members)
{
    struct tare_metrics *metrics;
    struct tare_profile *profile = scope_of("command", 1, members);
    assert_int_equal(tare_metrics_parse_stored(&metrics, text), 0);
    tare_metrics_apply(metrics, profile);
    tare_metrics_free(metrics);
    return profile;
}

static struct tare_metric *metric(const struct tare_profile *profile, const char *key)
{
    return tare_metric_find(profile->first_root, key);
}

static void the_widest_privilege_gets_the_bare_key(void **state)
{
    (void)state;
    struct tare_profile *all = with_metrics(
        NULL, "'counters':{'instructions:u':{'total':600},'instructions:k':{'total':100},'"
              "instructions':{'total':700},"
              "'cycles:u':{'total':300},'cycles:k':{'total':400},'cycles':{'total':700}}");
    assert_near(metric(all, "ipc")->value, 1);
    assert_near(metric(all, "ipc:u")->value, 2);
    assert_near(metric(all, "ipc:k")->value, 0.25);
    tare_profile_free(all);

    struct tare_profile *user =
        with_metrics(NULL, "'counters':{'instructions:u':{'total':600},'cycles:u':{'total':300}}");
    assert_string_equal(metric(user, "ipc")->formula, "instructions:u / cycles:u");
    assert_int_equal(user->first_root->metric_count, 1);
    tare_profile_free(user);
}

static void unlike_counters_form_no_ratio(void **state)
{
    (void)state;
    static const char *const pairs[] = {
        "'counters':{'instructions:u':{'total':6},'cycles':{'total':3}}",
        "'counters':{'instructions':{'total':6,'source':'simulator'},'cycles':{'total':3}}",
        "'counters':{'instructions':{'total':6,'covers':'thread'},'cycles':{'total':3}}",
        "'counters':{'cycles:u':{'total':6},'task-clock':{'total':3}}",
    };
    for (size_t i = 0; i < TARE_COUNT_OF(pairs); i++) {
        struct tare_profile *profile = with_metrics(NULL, pairs[i]);
        assert_int_equal(profile->first_root->metric_count, 0);
        tare_profile_free(profile);
    }
}

static void ratios_stay_inside_a_window(void **state)
{
    (void)state;
    struct tare_profile *profile = with_metrics(
        NULL, "'counters':{'task-clock':{'total':1000},"
              "'instructions':{'total':9000,'status':'estimated','coverage':0.5,'window':1},"
              "'cycles':{'total':4000,'status':'estimated','coverage':0.5,'window':2}},"
              "'windows':[{'instructions':4500},{'cycles':2000,'task-clock':800}]");
    assert_int_equal(metric(profile, "ipc")->status, TARE_STATUS_UNAVAILABLE);
    assert_true(isnan(metric(profile, "ipc")->value));
    assert_near(metric(profile, "ghz")->value, 2.5);
    assert_int_equal(metric(profile, "ghz")->status, TARE_STATUS_ESTIMATED);
    tare_profile_free(profile);

    profile = with_metrics(
        NULL, "'counters':{'instructions':{'total':9,'status':'estimated','coverage':0.5},"
              "'cycles':{'total':4,'status':'estimated','coverage':0.3}}");
    assert_int_equal(metric(profile, "ipc")->status, TARE_STATUS_UNAVAILABLE);
    tare_profile_free(profile);
}

static void own_formulas_follow_arithmetic(void **state)
{
    (void)state;
    struct tare_profile *profile = with_metrics(
        "a = 2 + 3*page-faults/(cycles - 1.5e1) - -1, b=[p/e=1,u=2/]/cycles, "
        "c=cycles/(page-faults-10), d=absent/2",
        "'counters':{'page-faults':{'total':10},'cycles':{'total':20},'p/e=1,u=2/':{'total':5}}");
    assert_near(metric(profile, "a")->value, 9);
    assert_near(metric(profile, "b")->value, 0.25);
    assert_string_equal(metric(profile, "b")->formula, "[p/e=1,u=2/]/cycles");
    assert_int_equal(metric(profile, "c")->status, TARE_STATUS_UNAVAILABLE);
    assert_int_equal(metric(profile, "d")->status, TARE_STATUS_UNAVAILABLE);
    tare_profile_free(profile);
}

static void bad_text_names_its_fault(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"ipcc", "unknown metric 'ipcc'"},
        {"x=a/", "column 3"},
        {"x=(a", "expected )"},
        {"x=a b", "column 3"},
        {"ipc=a", "taken"},
        {"x=1", "no event"},
        {"x=a,x=b", "taken"},
        {"x=1.2.3*a", "not a number"},
        {"x=a+b+c+d+e+f+g+h+i", "more than 8"},
        {"x=[a", "]"},
        {"x=((((((((((((((((((((((((((((((((((a", "too deeply"},
    };
    for (size_t i = 0; i < TARE_COUNT_OF(cases); i++) {
        struct tare_metrics *metrics;
        assert_int_equal(tare_metrics_parse(&metrics, cases[i][0]), -EINVAL);
        if (!strstr(tare_last_error(), cases[i][1]))
            fail_msg("%s: %s", cases[i][0], tare_last_error());
    }
}

static unsigned fed_traits;

static double two_ghz(void)
{
    return 2;
}

static struct tare_cpu fed_cpu(void)
{
    return (struct tare_cpu){fed_traits, two_ghz};
}

static void each_cpu_gets_its_own_events(void **state)
{
    (void)state;
    static const struct {
        unsigned traits;
        const char *text, *events;
    } cases[] = {
        {0, "core", "{instructions,cycles},task-clock,cycles,task-clock,wall-time"},
        {TARE_CPU_INTEL_CORE, "l2-mpi",
         "{cpu/event=0xd1,umask=0x10,name=mem_load_retired.l2_miss/,instructions}"},
        {TARE_CPU_ZEN, "l2-mpi",
         "{cpu/event=0x64,umask=0x08,name=l2_cache_req_stat.ls_rd_blk_c/,instructions}"},
        {TARE_CPU_ARM_L2, "l2-hit-ratio", "{l2d_cache,l2d_cache_refill}"},
        {0, "l3-mpi", "{LLC-load-misses,instructions}"},
        {0, "l2-mpi,exec", ""},
    };
    for (size_t i = 0; i < TARE_COUNT_OF(cases); i++) {
        struct tare_metrics *metrics;
        fed_traits = cases[i].traits;
        assert_int_equal(tare_metrics_choose(&metrics, cases[i].text, fed_cpu), 0);
        assert_string_equal(tare_metrics_events(metrics), cases[i].events);
        tare_metrics_free(metrics);
    }
}

static void pcm_metrics_match_their_definitions(void **state)
{
    (void)state;
    struct tare_metrics *metrics;
    fed_traits = TARE_CPU_TSC | TARE_CPU_INTEL_CORE;
    assert_int_equal(tare_metrics_choose(&metrics, "pcm", fed_cpu), 0);
    struct tare_profile *profile =
        scope_of("command", 1,
                 "'counters':{'wall-time':{'total':1000},'task-clock':{'total':500},'instructions':"
                 "{'total':3000},"
                 "'cycles':{'total':1500},'ref-cycles':{'total':1000},"
                 "'MEM_LOAD_RETIRED:L2_HIT':{'total':90},'mem_load_retired.l2_miss':{'total':30},"
                 "'mem_load_retired.l3_hit':{'total':24},'mem_load_retired.l3_miss':{'total':6}}");
    tare_metrics_apply(metrics, profile);
    tare_metrics_free(metrics);
    static const struct {
        const char *key;
        double value;
    } known[] = {
        {"ipc", 2},       {"exec", 1.5},      {"freq", 0.75},         {"afreq", 1.5},
        {"ghz", 3},       {"cpus-used", 0.5}, {"l2-hit-ratio", 0.75}, {"l3-hit-ratio", 0.8},
        {"l2-mpi", 0.01}, {"l3-mpi", 0.002}};
    for (size_t i = 0; i < TARE_COUNT_OF(known); i++)
        assert_near(metric(profile, known[i].key)->value, known[i].value);
    assert_string_equal(metric(profile, "exec")->formula, "instructions / (wall-time * 2.000)");
    tare_profile_free(profile);
}

static void every_row_parses(void **state)
{
    (void)state;
    struct tare_formula formula;
    for (const struct tare_metric_row *row = tare_metric_rows;
         row < tare_metric_rows + TARE_METRIC_ROWS; row++)
        for (unsigned trait = 1; trait; trait <<= 1) {
            const char *text = *row->formula ? row->formula : tare_topdown_formula(row->key, trait);
            assert_null(text ? tare_formula_parse(&formula, text, NULL) : NULL);
        }
}

static void single_calls_use_the_same_keys(void **state)
{
    (void)state;
    const struct tare_identity counters[] = {
        {.key = "wall-time", .unit = TARE_UNIT_NS},
        {.key = "cycles:u", .event = "cycles", .privilege = TARE_PRIVILEGE_USER},
        {.key = "mine", .event = "instructions", .privilege = TARE_PRIVILEGE_USER}};
    struct tare_bound_metric bound[4];
    assert_int_equal(tare_metrics_bind(NULL, counters, 3, bound, 4), 1);
    assert_string_equal(bound[0].key, "ipc");
    assert_int_equal(bound[0].inputs, 6);
    assert_near(tare_metric_evaluate(bound, (double[]){9, 4, 10}), 2.5);
    assert_true(isnan(tare_metric_evaluate(bound, (double[]){9, -4, 10})));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_widest_privilege_gets_the_bare_key),
        cmocka_unit_test(unlike_counters_form_no_ratio),
        cmocka_unit_test(ratios_stay_inside_a_window),
        cmocka_unit_test(own_formulas_follow_arithmetic),
        cmocka_unit_test(bad_text_names_its_fault),
        cmocka_unit_test(each_cpu_gets_its_own_events),
        cmocka_unit_test(pcm_metrics_match_their_definitions),
        cmocka_unit_test(every_row_parses),
        cmocka_unit_test(single_calls_use_the_same_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
