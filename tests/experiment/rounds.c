/* Whole comparisons on fed runs: the error budget, and layouts as samples. */
#include "experiment/rounds.h"

#include "experiment/rounds_waits.h"
#include "model/summary.h"
#include "noise.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

enum { LAYOUTS = 10 };

struct machine {
    int commands, layouts, rounds, counters, regions;
    double layout_noise; /* how much one build differs from another */
    double ratio;        /* of the later commands to the first */
};

static void add_counters(struct tare_profile *run, struct tare_scope *scope, int count, double size,
                         uint64_t *state)
{
    scope->count = 1;
    for (int i = 0; i < count; i++) {
        struct tare_identity identity = {.key =
                                             i ? tare_profile_printf(run, "r%d", i) : "wall-time"};
        struct tare_counter *counter = tare_counter_add(run, scope, identity);
        tare_sample_add(run, counter, (int64_t)(size * exp(0.01 * normal(state))));
        tare_counter_summarize(run, counter);
    }
}

static struct tare_profile *make_run(const struct machine *machine, double size, uint64_t *state)
{
    struct tare_profile *run = tare_profile_new();
    struct tare_scope *command = tare_scope_add(run, NULL, TARE_KIND_COMMAND, "app");
    add_counters(run, command, machine->counters, size, state);
    for (int i = 0; i < machine->regions; i++)
        add_counters(
            run, tare_scope_add(run, command, TARE_KIND_REGION, tare_profile_printf(run, "%d", i)),
            1, size, state);
    return run;
}

/* The band is zero, so that no alarm is hidden as `same`. */
static struct tare_profile *compare(struct machine machine, uint64_t *state)
{
    struct tare_rounds *rounds = tare_rounds_new(
        (struct tare_rounds_options){.commands = machine.commands, .layouts = machine.layouts});
    double builds[3][LAYOUTS];
    for (int i = 0; i < 3 * LAYOUTS; i++)
        builds[i / LAYOUTS][i % LAYOUTS] =
            8e6 * (i < LAYOUTS ? 1 : machine.ratio) * exp(machine.layout_noise * normal(state));
    for (int round = 0; round < machine.rounds; round++) {
        int layout = machine.layouts ? round % machine.layouts : 0;
        assert_int_equal(tare_rounds_begin(rounds, layout), 0);
        for (int i = 0; i < machine.commands; i++)
            assert_int_equal(
                tare_rounds_add(rounds, i, make_run(&machine, builds[i][layout], state)), 0);
    }
    struct tare_profile *profile;
    assert_int_equal(tare_rounds_finish(rounds, false, &profile), 0);
    tare_rounds_free(rounds);
    return profile;
}

/* Of 100 comparisons. */
struct tally {
    int claims, layout_warnings;
};

static struct tally tally(struct machine machine)
{
    uint64_t state = 7;
    struct tally tally = {0};
    for (int trial = 0; trial < 100; trial++) {
        struct tare_profile *profile = compare(machine, &state);
        assert_int_equal(profile->comparison_count,
                         (machine.commands - 1) * (machine.counters + machine.regions));
        bool claimed = false;
        for (size_t i = 0; i < profile->comparison_count; i++)
            claimed = claimed || profile->comparisons[i]->verdict >= TARE_VERDICT_MORE;
        tally.claims += claimed;
        tally.layout_warnings +=
            profile->finding_count > 0 && !strcmp(profile->findings[0]->id, "layout-sensitive");
        tare_profile_free(profile);
    }
    return tally;
}

/* Sixty intervals at 95% each would claim something nineteen times in twenty. */
static void many_comparisons_share_the_error(void **unused)
{
    (void)unused;
    struct machine machine = {
        .commands = 3, .rounds = 30, .counters = 10, .regions = 20, .ratio = 1};
    assert_in_range(tally(machine).claims, 0, 5);
}

static void one_build_is_one_sample(void **unused)
{
    (void)unused;
    struct machine machine = {
        .commands = 2, .rounds = 150, .counters = 1, .layout_noise = 0.04, .ratio = 1};
    assert_in_range(tally(machine).claims, 85, 100);
    machine.layouts = LAYOUTS;
    struct tally over_layouts = tally(machine);
    assert_in_range(over_layouts.claims, 0, 5);
    assert_in_range(over_layouts.layout_warnings, 95, 100);
}

static void layout_is_blamed_only_when_it_rivals_the_change(void **unused)
{
    (void)unused;
    struct machine machine = {
        .commands = 2, .layouts = LAYOUTS, .rounds = 150, .counters = 1, .ratio = 1};
    assert_in_range(tally(machine).layout_warnings, 0, 1);
    machine.layout_noise = 0.02;
    machine.ratio = 1.5;
    struct tally large_change = tally(machine);
    assert_int_equal(large_change.claims, 100);
    assert_int_equal(large_change.layout_warnings, 0);
}

/* A command of 8 ms on a machine where it waits for a CPU about as long again. */
struct command {
    double work, sleep_ms, patience; /* the first and last in times the usual */
    int threads;
};

static void add_time(struct tare_profile *run, const char *key, double ms)
{
    struct tare_counter *counter =
        tare_counter_add(run, run->first_root, (struct tare_identity){.key = key});
    tare_sample_add(run, counter, (int64_t)(1e6 * ms));
    tare_counter_summarize(run, counter);
}

static void add_busy_run(struct tare_rounds *rounds, int place, struct command command,
                         uint64_t *state)
{
    struct tare_profile *run = tare_profile_new();
    tare_scope_add(run, NULL, TARE_KIND_COMMAND, "app")->count = 1;
    double cpu = 8 * command.work * exp(0.015 * normal(state));
    double waited = 12 * uniform(state) * command.patience;
    add_time(run, "wall-time", cpu / command.threads + command.sleep_ms + waited);
    add_time(run, "cpu-time", cpu);
    bool slept = command.sleep_ms > 0 || uniform(state) < 0.01;
    assert_int_equal(tare_rounds_note_waits(rounds, place, run, 1 + slept), 0);
    assert_int_equal(tare_rounds_add(rounds, place, run), 0);
}

/* Of 100 comparisons of wall time. */
struct outcomes {
    int more, less, on_cpu;
};

static struct outcomes compare_on_busy_machine(struct command first, struct command second)
{
    uint64_t state = 7;
    struct outcomes outcomes = {0};
    for (int trial = 0; trial < 100; trial++) {
        struct tare_rounds *rounds = tare_rounds_new((struct tare_rounds_options){.commands = 2});
        for (int round = 0; round < 60; round++) {
            assert_int_equal(tare_rounds_begin(rounds, 0), 0);
            add_busy_run(rounds, 0, first, &state);
            add_busy_run(rounds, 1, second, &state);
        }
        struct tare_profile *profile;
        assert_int_equal(tare_rounds_finish(rounds, false, &profile), 0);
        const struct tare_comparison *wall = profile->comparisons[0];
        assert_string_equal(wall->counter, "wall-time");
        outcomes.more += wall->verdict == TARE_VERDICT_MORE;
        outcomes.less += wall->verdict == TARE_VERDICT_LESS;
        outcomes.on_cpu += wall->details.on_cpu;
        tare_rounds_free(rounds);
        tare_profile_free(profile);
    }
    return outcomes;
}

static const struct command plain = {1, 0, 1, 1};

static void waits_for_a_cpu_hide_no_change(void **unused)
{
    (void)unused;
    struct outcomes equal = compare_on_busy_machine(plain, plain);
    assert_in_range(equal.more + equal.less, 0, 4);
    struct outcomes unequal = compare_on_busy_machine(plain, (struct command){1.02, 0, 1, 1});
    assert_in_range(unequal.more, 95, 100);
    assert_in_range(unequal.on_cpu, 95, 100);
}

/* In each of these, CPU time would give a wrong answer or none. */
static void waits_stay_where_they_are_the_commands_own(void **unused)
{
    (void)unused;
    struct outcomes sleeps = compare_on_busy_machine(plain, (struct command){0.98, 0.5, 1, 1});
    assert_int_equal(sleeps.on_cpu, 0);
    struct outcomes threads = compare_on_busy_machine(plain, (struct command){1.02, 0, 1, 2});
    assert_int_equal(threads.on_cpu, 0);
    assert_int_equal(threads.more, 0);
    struct outcomes nice = compare_on_busy_machine(plain, (struct command){1, 0, 10, 1});
    assert_in_range(nice.more, 95, 100);
    struct command alone = {1, 0, 0, 1};
    assert_int_equal(compare_on_busy_machine(alone, alone).on_cpu, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_comparisons_share_the_error),
        cmocka_unit_test(one_build_is_one_sample),
        cmocka_unit_test(layout_is_blamed_only_when_it_rivals_the_change),
        cmocka_unit_test(waits_for_a_cpu_hide_no_change),
        cmocka_unit_test(waits_stay_where_they_are_the_commands_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
