#include "analysis/audit/audit.h"
#include "analysis/metrics/metrics.h"
#include "fixture.h"

#include <stdlib.h>

/* Takes the profile. Gives its findings as "warning:id note:id". */
static const char *verdict(struct tare_profile *profile)
{
    static char text[512];
    tare_metrics_apply(NULL, profile);
    tare_audit(profile);
    size_t count = profile->finding_count;
    tare_audit(profile);
    assert_int_equal(profile->finding_count, count);
    char *end = text;
    *end = '\0';
    for (size_t i = 0; i < count; i++)
        end +=
            sprintf(end, "%s%s:%s", i ? " " : "",
                    tare_severity_names[profile->findings[i]->severity], profile->findings[i]->id);
    tare_profile_free(profile);
    return text;
}

static const struct {
    const char *kind;
    int count;
    const char *members, *findings;
} cases[] = {
    {"command", 1, "'counters':{'cycles':{'total':1.43e4},'instructions':{'total':1.26e7}}",
     "warning:implausible-ratio"},
    {"command", 1, "'counters':{'cycles':{'total':2e6},'instructions':{'total':1.26e7}}", ""},
    {"command", 1, "'counters':{'cycles:u':{'total':1.43e4},'instructions':{'total':1.26e7}}", ""},
    {"command", 1, "'counters':{'cycles':{'total':5e7},'task-clock':{'total':1e6}}",
     "warning:implausible-ratio"},
    {"command", 1, "'counters':{'cycles':{'total':0},'task-clock':{'total':5e6}}",
     "warning:counter-stuck"},
    {"command", 1,
     "'counters':{'cycles':{'total':0},'task-clock':{'total':0},'wall-time':{'total':1e9}}", ""},
    {"command", 1, "'counters':{'cycles:k':{'total':0},'task-clock':{'total':5e6}}", ""},
    {"command", 1,
     "'counters':{'task-clock':{'total':1e9},'branches':{'total':9e6,'status':'estimated','"
     "coverage':0.5}}",
     "warning:multiplexed"},
    {"command", 1,
     "'counters':{'branches':{'total':9e6,'low':8.9e6,'high':9.1e6,'status':'estimated','coverage':"
     "0.5}}",
     "note:multiplexed"},
    {"command", 1,
     "'counters':{'task-clock':{'total':6e6},'branches':{'total':9e6,'status':'estimated','"
     "coverage':0.5}}",
     "warning:window-too-short warning:multiplexed"},
    {"command", 1, "'counters':{'branches':{'status':'unavailable','reason':'perf: not counted'}}",
     "warning:window-too-short"},
    {"command", 1,
     "'counters':{'branches':{'status':'unavailable','reason':'perf: not supported'}}", ""},
    {"region", 100,
     "'counters':{'wall-time':{'total':9e6,'status':'estimated','coverage':0.1},'branches':{'total'"
     ":9e6,'status':'estimated','coverage':0.1}}",
     "note:sampled"},
    {"region", 100, "'counters':{'wall-time':{'total':300,'raw':2300,'overhead':20}}",
     "warning:probe-dominates"},
    {"region", 100, "'counters':{'wall-time':{'total':30000,'raw':32000,'overhead':20}}", ""},
    {"region", 100, "'counters':{'wall-time':{'total':30000,'raw':90000,'overhead':20}}", ""},
    {"region", 100, "'counters':{'instructions:u':{'total':300,'raw':4400,'overhead':41}}", ""},
    {"region", 100,
     "'details':{'preempted_calls':2},'counters':{'wall-time':{'total':1e8},'task-clock':{'total':"
     "9.9e7}}",
     ""},
    {"region", 100,
     "'details':{'preempted_calls':100},'counters':{'wall-time':{'total':1e8,'median':1e6},'task-"
     "clock':{'total':1e6}}",
     "note:preempted"},
    {"region", 100,
     "'details':{'preempted_calls':2},'counters':{'wall-time':{'total':1e8,'median':1e4},'task-"
     "clock':{'total':1e6}}",
     "warning:preempted"},
    {"region", 100, "'details':{'migrated_calls':5}", "note:migrated"},
    {"region", 1000, "'details':{'migrated_calls':5}", ""},
    {"region", 100,
     "'counters':{'instructions':{'total':1e6},'cycles':{'total':1e6}},'metrics':{'ipc':{'mean':2."
     "5}}",
     "note:mean-of-ratios"},
    {"region", 100,
     "'counters':{'instructions':{'total':1e6},'cycles':{'total':1e6}},'metrics':{'ipc':{'mean':1."
     "05}}",
     ""},
    {"command", 6, "'counters':{'wall-time':{'samples':[9e8,1e8,1.1e8,1e8,1.05e8,1e8]}}",
     "warning:first-run-slower"},
    {"command", 6, "'counters':{'wall-time':{'samples':[9e8,1e8,6e8,1e8,1.05e8,1e8]}}", ""},
    {"command", 12,
     "'counters':{'wall-time':{'samples':[100,104,109,108,115,120,124,127,133,136,140,144]}}",
     "warning:drift"},
    {"command", 12,
     "'counters':{'wall-time':{'samples':[1000,1001,1002,1003,1004,1005,1006,1007,1008,1009,1010,"
     "1011]}}",
     ""},
};

static void each_rule_fires_on_its_evidence_alone(void **state)
{
    (void)state;
    for (size_t i = 0; i < TARE_COUNT_OF(cases); i++) {
        const char *found = verdict(scope_of(cases[i].kind, cases[i].count, cases[i].members));
        if (strcmp(found, cases[i].findings) != 0)
            fail_msg("%s gave '%s', not '%s'", cases[i].members, found, cases[i].findings);
    }
}

static void nested_probes_count_against_their_parent(void **state)
{
    (void)state;
    assert_string_equal(verdict(profile_of("{'id':1,'name':'outer','count':1,'counters':{'wall-"
                                           "time':{'total':30000,'raw':70020,'overhead':20}}},"
                                           "{'parent':1,'name':'inner','count':1000}")),
                        "warning:probe-dominates");
}

static void a_pause_is_not_quoted_as_a_probe(void **state)
{
    (void)state;
    struct tare_profile *profile = scope_of(
        "region", 100, "'counters':{'wall-time':{'total':100,'raw':10100,'overhead':29,'mean':1}}");
    tare_audit(profile);
    assert_int_equal(profile->finding_count, 1);
    assert_non_null(strstr(profile->findings[0]->message, "taking off 29 ns for probes"));
    tare_profile_free(profile);
}

static void many_regions_give_one_finding(void **state)
{
    (void)state;
    struct tare_profile *profile = tare_profile_new();
    for (int i = 0; i < 50; i++) {
        struct tare_scope *scope =
            tare_scope_add(profile, NULL, TARE_KIND_REGION, tare_profile_printf(profile, "r%d", i));
        struct tare_counter *time = tare_counter_add(
            profile, scope, (struct tare_identity){.key = "wall-time", .unit = TARE_UNIT_NS});
        scope->count = 10;
        time->overhead = 100;
        time->spread.mean = i == 30 ? 1 : 50;
    }
    tare_audit(profile);
    assert_int_equal(profile->finding_count, 1);
    assert_string_equal(profile->findings[0]->scope->name, "r30");
    assert_non_null(strstr(profile->findings[0]->message, "\"r2\" and 46 more."));
    tare_profile_free(profile);
}

/* Skewed noise of about 20%, with a run in fifty three times as slow. */
static struct tare_profile *noisy_runs(int count, double rise, unsigned short *seed)
{
    struct tare_profile *profile = scope_of("command", count, "'counters':{'wall-time':{}}");
    for (int i = 0; i < count; i++) {
        double noise = (1 - 0.2 * log(1 - erand48(seed))) * (erand48(seed) < 0.02 ? 3 : 1);
        tare_sample_add(profile, profile->first_root->counters[0],
                        llround(1e7 * noise * (1 + rise * i / count)));
    }
    return profile;
}

static void noise_seldom_alarms_and_drift_is_found(void **state)
{
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    int warnings = 0, notes = 0, found = 0;
    for (int i = 0; i < 2000; i++) {
        const char *text = verdict(noisy_runs(5 + i % 100, 0, seed));
        warnings += strstr(text, "warning") != NULL;
        notes += *text != '\0';
    }
    for (int i = 0; i < 100; i++)
        found += strstr(verdict(noisy_runs(150, 0.5, seed)), "drift") != NULL;
    print_message(
        "of 2000 steady series, %d warned and %d had any finding; drift found in %d of 100\n",
        warnings, notes, found);
    assert_true(warnings <= 4 && notes <= 30 && found >= 95);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_fires_on_its_evidence_alone),
        cmocka_unit_test(nested_probes_count_against_their_parent),
        cmocka_unit_test(a_pause_is_not_quoted_as_a_probe),
        cmocka_unit_test(many_regions_give_one_finding),
        cmocka_unit_test(noise_seldom_alarms_and_drift_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
