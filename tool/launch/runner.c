#include "launch/runner.h"

#include "base/error.h"
#include "launch/counting.h"
#include "launch/launcher.h"
#include "launch/live/live.h"
#include "launch/reruns.h"
#include "launch/store.h"
#include "launch/uprobes/uprobes.h"

#include <stdlib.h>

struct runner {
    struct tare_runner base;
    struct tare_runner_options options;
    struct tare_profile *explanations;          /* findings that hold for every run */
    struct tare_store *stores[TARE_MAX_EVENTS]; /* one for each launch of a run */
    struct tare_uprobes *uprobes;               /* or NULL */
    struct tare_live *live;                     /* while a launch with intervals runs */
    int64_t interval_start, interval_read_at, intervals;
    struct tare_plan plan;
    struct tare_counting counting;
};

static void drop_store(struct runner *runner, int launch)
{
    if (runner->stores[launch])
        tare_store_destroy(runner->stores[launch]);
    runner->stores[launch] = NULL;
}

static void drop_stores(struct runner *runner)
{
    for (int i = 0; i < TARE_MAX_EVENTS; i++)
        drop_store(runner, i);
}

static int ready_store(struct runner *runner, int launch)
{
    if (runner->stores[launch] && !tare_store_used(runner->stores[launch]))
        return 0;
    drop_store(runner, launch);
    const struct tare_metrics *metrics = runner->options.metrics;
    struct tare_store_options options = {.events = tare_plan_regions(&runner->plan, launch),
                                         .metrics = metrics ? tare_metrics_text(metrics) : NULL,
                                         .pinned = runner->plan.room_for_regions};
    return tare_store_create(&runner->stores[launch], &options);
}

static void end_interval(struct runner *runner, int64_t end)
{
    struct tare_profile *profile = tare_profile_new();
    struct tare_scope *scope =
        profile ? tare_scope_add(profile, NULL, TARE_KIND_INTERVAL, "interval") : NULL;
    if (scope) {
        scope->count = 1;
        scope->start = runner->interval_start;
        scope->end = runner->interval_start = end;
        tare_counting_interval(&runner->counting, &runner->plan, profile, scope);
        if (tare_store_used(runner->stores[0])) {
            tare_live_read(runner->live);
            tare_live_collect(runner->live, profile, scope);
        }
        runner->options.on_interval(runner->options.interval_context, profile);
    }
    tare_profile_free(profile);
    runner->intervals++;
}

/* The kernel rotates groups every 1 to 4 ms. A long run needs fewer readings than that. */
static int64_t sub_window_ns(int readings)
{
    return INT64_C(3000000) << (readings < 5 * 128 ? readings / 128 : 5);
}

static int64_t tick(void *context, int64_t elapsed)
{
    struct runner *runner = context;
    int64_t period = runner->options.interval_ns;
    bool due = period && elapsed / period > runner->interval_start / period;
    if (due)
        runner->interval_read_at = tare_monotonic_ns();
    if (due || !runner->plan.fits_once || tare_store_used(runner->stores[0]))
        tare_counting_read(&runner->counting);
    if (due)
        end_interval(runner, elapsed);
    int64_t timeout = runner->options.timeout_ns;
    if ((due && runner->intervals == runner->options.interval_count) ||
        (timeout && elapsed >= timeout))
        return -1;
    int64_t to_interval = period    ? period - elapsed % period
                          : timeout ? timeout - elapsed
                                    : INT64_MAX;
    int64_t to_reading = tare_plan_may_multiplex(&runner->plan)
                             ? sub_window_ns(runner->counting.readings)
                             : INT64_MAX;
    return to_interval < to_reading ? to_interval : to_reading;
}

static int count_launch(struct runner *runner, const struct tare_launch *command, int launch,
                        struct tare_outcome *outcome, struct tare_usage *usage)
{
    const struct tare_runner_options *options = &runner->options;
    struct tare_launcher *launcher;
    int error = options->before_launch ? options->before_launch(options->context) : 0;
    if (error >= 0)
        error = ready_store(runner, launch);
    if (!error)
        error = tare_launcher_get(&launcher);
    if (error)
        return error;
    struct tare_watch watch = {.variable = tare_store_variable(runner->stores[launch]),
                               .kept_fd = tare_store_fd(runner->stores[launch]),
                               .tick = options->interval_ns || options->timeout_ns ||
                                               tare_plan_may_multiplex(&runner->plan)
                                           ? tick
                                           : NULL,
                               .context = runner};
    int gate = -1;
    if (runner->uprobes) {
        if ((gate = tare_uprobes_start(runner->uprobes, tare_plan_regions(&runner->plan, launch))) <
            0)
            return gate;
        watch.gate = &gate;
    }
    if (options->interval_ns)
        runner->live = tare_live_of_store(watch.kept_fd, tare_store_size(runner->stores[launch]));
    /* Afresh each time: the kernel may swap a child's events with its parent's, and exec would then
     * use up the parent's enable_on_exec. */
    tare_counting_open(&runner->counting, &runner->plan, launch, launcher->pid);
    error = tare_launch_watched(command, &watch, outcome, usage);
    tare_counting_read(&runner->counting);
    if (runner->uprobes)
        tare_uprobes_stop(runner->uprobes);
    /* Ticks count from before the command began, so one may be later than its wall time. */
    if (!error && outcome->started && !outcome->timed_out && options->interval_ns) {
        int64_t ended = launcher->end.tv_sec * INT64_C(1000000000) + launcher->end.tv_nsec;
        if (usage->wall_ns > runner->interval_start)
            end_interval(runner, usage->wall_ns);
        else if (ended > runner->interval_read_at)
            end_interval(runner, runner->interval_start + ended - runner->interval_read_at);
    }
    return error;
}

static int describe_launch(struct runner *runner, const struct tare_launch *command, int launch,
                           const struct tare_usage *usage, struct tare_profile *profile)
{
    struct tare_scope *scope =
        tare_scope_add(profile, NULL, TARE_KIND_COMMAND, tare_launch_name(profile, command));
    if (!scope)
        return tare_no_memory();
    scope->count = 1;
    tare_counting_report(&runner->counting, &runner->plan, launch, usage, profile, scope);
    struct tare_store *store = runner->stores[launch];
    int error = tare_store_used(store) ? tare_store_collect(store, profile, scope) : 0;
    if (runner->uprobes)
        tare_uprobes_collect(runner->uprobes, profile, scope);
    return error;
}

static int run_launch(struct runner *runner, const struct tare_launch *command, int launch,
                      struct tare_outcome *outcome, struct tare_profile **profile)
{
    struct tare_usage usage;
    *outcome = (struct tare_outcome){0};
    *profile = NULL;
    int error = count_launch(runner, command, launch, outcome, &usage);
    if (!error && outcome->started) {
        *profile = tare_profile_new();
        error = *profile ? describe_launch(runner, command, launch, &usage, *profile)
                         : tare_no_memory();
    }
    if (!error && *profile)
        tare_live_explain(runner->live, *profile);
    tare_live_close(runner->live);
    runner->live = NULL;
    tare_counting_close(&runner->counting);
    return error;
}

static int run_other_turns(struct runner *runner, const struct tare_launch *command,
                           struct tare_outcome *outcome, struct tare_profile *profile)
{
    int launches = tare_plan_launches(&runner->plan), error = 0;
    if (launches == 1)
        return 0;
    tare_reruns_begin(profile);
    tare_detail_set_integer(profile, &profile->details.others, "launches_per_run", launches);
    for (int launch = 1; launch < launches && !error && !outcome->interrupted; launch++) {
        struct tare_outcome next;
        struct tare_profile *rerun;
        error = run_launch(runner, command, launch, &next, &rerun);
        if (!error && rerun && !next.interrupted)
            tare_reruns_add(profile, rerun);
        tare_profile_free(rerun);
        outcome->interrupted = next.interrupted;
        outcome->status = outcome->status ? outcome->status : next.status;
    }
    return error;
}

static void explain(const struct runner *runner, struct tare_profile *profile)
{
    TARE_FOR_EACH (finding, finding, runner->explanations)
        tare_finding_copy(profile, finding, NULL, finding->message);
    const struct tare_plan *plan = &runner->plan;
    if (!profile->first_root->first_child || (plan->room_for_regions && plan->events.turns <= 1))
        return;
    if (plan->reruns && !plan->room_for_regions)
        tare_finding_add(profile, TARE_FINDING_NO_COUNTERS_FOR_REGIONS, profile->first_root,
                         "A command with regions needs each hardware event twice, and too few "
                         "counters are free for that.");
    else if (!plan->reruns)
        tare_finding_add(profile, TARE_FINDING_EVENTS_NEEDED_TWICE, profile->first_root,
                         "A command with regions needs each hardware event twice, and these do "
                         "not fit twice, so they shared the counters.");
}

/* A spare default that lost its counter once would be missing from some runs only. */
static void drop_lost_spares(struct tare_plan *plan, const struct tare_scope *command)
{
    for (int i = 0; i < plan->events.count; i++)
        if (plan->roles[i] == TARE_ROLE_SPARE &&
            !tare_counter_find(command, plan->events.items[i].name))
            plan->roles[i] = TARE_ROLE_DROPPED;
}

static int run(struct tare_runner *base, const struct tare_launch *command,
               struct tare_outcome *outcome, struct tare_profile **profile)
{
    struct runner *runner = (struct runner *)base;
    int error = run_launch(runner, command, 0, outcome, profile);
    if (!error && *profile && (*profile)->first_root->first_child && runner->plan.reruns &&
        !outcome->interrupted && tare_plan_make_room(&runner->plan)) {
        tare_profile_free(*profile);
        drop_stores(runner);
        error = run_launch(runner, command, 0, outcome, profile);
    }
    if (!error && *profile) {
        drop_lost_spares(&runner->plan, (*profile)->first_root);
        explain(runner, *profile);
        tare_outcome_explain(outcome, *profile);
        error = run_other_turns(runner, command, outcome, *profile);
    }
    if (error) {
        tare_profile_free(*profile);
        *profile = NULL;
    }
    return error;
}

static void close_runner(struct tare_runner *base)
{
    struct runner *runner = (struct runner *)base;
    drop_stores(runner);
    tare_uprobes_close(runner->uprobes);
    tare_profile_free(runner->explanations);
    free(runner);
}

int tare_runner_open(struct tare_runner **opened, const struct tare_runner_options *options)
{
    struct runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        return tare_no_memory();
    runner->base = (struct tare_runner){.run = run, .close = close_runner};
    runner->options = *options;
    runner->explanations = tare_profile_new();
    int error = runner->explanations ? tare_plan_make(&runner->plan, options) : tare_no_memory();
    if (!error && options->function_count)
        error = tare_uprobes_open(&runner->uprobes, options->functions, options->function_count);
    if (error) {
        close_runner(&runner->base);
        return error;
    }
    tare_plan_explain(&runner->plan, runner->explanations);
    *opened = &runner->base;
    return 0;
}
