/* Whole comparisons on fed runs: the error budget, and layouts as samples. */
#include "experiment/rounds.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_comparisons_share_the_error),
        cmocka_unit_test(one_build_is_one_sample),
        cmocka_unit_test(layout_is_blamed_only_when_it_rivals_the_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
