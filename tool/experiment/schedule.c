#include "experiment/schedule.h"

#include "analysis/audit/audit.h"
#include "analysis/compare/comparisons.h"
#include "base/error.h"
#include "bench/conductor.h"
#include "bench/stamp.h"
#include "core/random.h"
#include "experiment/gates.h"
#include "experiment/pin.h"
#include "experiment/repeat.h"
#include "experiment/revisions.h"
#include "experiment/rounds_waits.h"
#include "launch/launch.h"
#include "linux/events/event.h"
#include "model/summary.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PADDING_VARIABLE "TARE_PADDING="
enum {
    DEFAULT_DURATION_MS = 5000,
    LEAST_ROUNDS = 3,
    LEAST_ROUNDS_BY_DEFAULT = 10,
    MOST_PADDING = 4096,
    MOST_LISTED_FAILURES = 100,
};

struct tare_schedule {
    struct tare_schedule_options options;
    struct tare_contenders contenders;
    struct tare_revisions revisions;
    struct tare_streams streams;
    int baselines[TARE_MOST_COMMANDS];
    int home;                         /* tare's own folder, while there are revisions */
    const struct tare_revision *here; /* the one whose folder is the current one, or NULL */
    char *folder_variable;
    bool is_checked_out, conclusion_is_due;
    struct tare_runner *runner;
    struct tare_rounds *rounds;
    struct tare_failures failures[TARE_MOST_COMMANDS];
    const char *failed_at[TARE_MOST_COMMANDS]; /* the rounds' numbers, while there are few */
    const struct tare_variant *next;           /* what is about to be launched */
    uint64_t random;
    int64_t round_count, elapsed_ns;
    char padding[sizeof PADDING_VARIABLE + MOST_PADDING];
};

static int report_failure(struct tare_schedule *schedule, const char *role, const char *text,
                          const char *program, const struct tare_outcome *outcome)
{
    char signal_name[64] = "";
    if (outcome->status > 128 && outcome->status < 160)
        snprintf(signal_name, sizeof signal_name, " (%s)", strsignal(outcome->status - 128));
    if (outcome->started)
        tare_set_error("%s'%s' failed with status %d%s%s", role, text, outcome->status, signal_name,
                       *role ? "" : "; -f lets the comparison go on");
    else
        tare_set_error("%s%s", tare_last_error(), tare_shell_hint(&schedule->contenders, program));
    if (schedule->here)
        tare_set_error("in revision '%s': %s%s", schedule->here->name, tare_last_error(),
                       *role ? ""
                             : "\nIt ran in a temporary worktree, with only what git has and what "
                               "--build made. Name other files by full paths.");
    schedule->options.on_failure(schedule->options.context, &schedule->streams);
    return TARE_COMMAND_FAILED;
}

/* Commands start in tare's current folder. NULL goes back to where tare started. */
static int move_to(struct tare_schedule *schedule, const struct tare_revision *revision)
{
    if (revision == schedule->here)
        return 0;
    free(schedule->folder_variable);
    schedule->folder_variable = NULL;
    schedule->here = revision;
    if (revision && asprintf(&schedule->folder_variable, "PWD=%s", revision->folder) < 0) {
        schedule->folder_variable = NULL;
        return tare_no_memory();
    }
    if (revision ? chdir(revision->folder) : fchdir(schedule->home))
        return tare_fail(errno, "cannot enter %s: %s",
                         revision ? revision->folder : "the current folder", strerror(errno));
    return 0;
}

static int run_script(struct tare_schedule *schedule, const char *role, char *const *argv)
{
    if (!argv)
        return tare_no_memory();
    const struct tare_streams *streams = &schedule->streams;
    struct tare_launch launch = {
        .argv = argv,
        .environment = (char *[]){schedule->folder_variable, NULL},
        .fds = {streams->null, streams->fds[1] < 0 ? -1 : streams->null, streams->fds[2]},
        .own_group = true};
    struct tare_outcome outcome;
    int result = tare_launch_plain(&launch, &outcome);
    if (result < 0 || outcome.interrupted || outcome.status == 0)
        return result;
    size_t last = 0;
    while (argv[last + 1])
        last++;
    return report_failure(schedule, role, argv[last], argv[0], &outcome);
}

static int conclude(struct tare_schedule *schedule)
{
    bool is_due = schedule->conclusion_is_due && schedule->next->conclude;
    schedule->conclusion_is_due = false;
    return is_due ? run_script(schedule, "--conclude ", schedule->next->conclude) : 0;
}

/* A run may have several launches. */
static int before_launch(void *context)
{
    struct tare_schedule *schedule = context;
    int result = conclude(schedule);
    tare_streams_reset(&schedule->streams);
    if (result == 0 && schedule->next->prepare) {
        result = run_script(schedule, "--prepare ", schedule->next->prepare);
        tare_streams_reset(&schedule->streams);
    }
    schedule->conclusion_is_due = result == 0;
    return result;
}

enum hook { HOOK_SETUP, HOOK_BUILD, HOOK_CLEANUP };

static const char *hook_text(const struct tare_contender *contender, enum hook hook, int layout)
{
    if (hook == HOOK_BUILD)
        return contender->variants[layout].build;
    return hook == HOOK_SETUP ? contender->setup : contender->cleanup;
}

/* Commands that share a hook's text share its one run. */
static int run_hook(struct tare_schedule *schedule, enum hook hook, int layout)
{
    static const char *const roles[] = {"--setup ", "--build ", "--cleanup "};
    const struct tare_contenders *contenders = &schedule->contenders;
    int result = 0;
    for (int i = 0; i < contenders->count && result == 0; i++) {
        const struct tare_contender *contender = &contenders->items[i];
        const char *text = hook_text(contender, hook, layout);
        for (const struct tare_contender *earlier = contenders->items; text && earlier < contender;
             earlier++)
            if (earlier->revision == contender->revision &&
                strcmp(text, hook_text(earlier, hook, layout)) == 0)
                text = NULL;
        if (!text)
            continue;
        schedule->options.on_step(schedule->options.context,
                                  contender->revision
                                      ? tare_label("%s: %s", contender->revision->name, text).text
                                      : text);
        result = move_to(schedule, contender->revision)
                     ?: run_script(schedule, roles[hook], tare_contenders_script(contenders, text));
    }
    return move_to(schedule, NULL) ?: result;
}

static void add_cpu_time(struct tare_profile *run)
{
    struct tare_scope *command = run->first_root;
    const struct tare_counter *user = tare_counter_find(command, "user-time");
    const struct tare_counter *system = tare_counter_find(command, "system-time");
    if (!tare_counter_has_number(user) || !tare_counter_has_number(system))
        return;
    struct tare_identity identity = tare_counter_identity(user);
    identity.key = identity.event = "cpu-time";
    struct tare_counter *sum = tare_counter_add(run, command, identity);
    tare_sample_add(run, sum, user->total + system->total);
    tare_counter_summarize(run, sum);
}

static void note_failure(struct tare_schedule *schedule, int command, int status)
{
    const char **rounds = &schedule->failed_at[command];
    tare_failures_note(&schedule->failures[command], status);
    if (schedule->failures[command].count <= MOST_LISTED_FAILURES)
        *rounds =
            tare_profile_printf(schedule->contenders.memory, "%s%s%" PRId64, *rounds ? *rounds : "",
                                *rounds ? "," : "", schedule->round_count + 1);
}

static int run_command(struct tare_schedule *schedule, int command, int layout, bool kept)
{
    struct tare_contender *contender = &schedule->contenders.items[command];
    const struct tare_variant *variant = schedule->next = &contender->variants[layout];
    int result = move_to(schedule, contender->revision);
    struct tare_launch launch = {.name = contender->name,
                                 .argv = variant->argv,
                                 .environment =
                                     (char *[]){schedule->padding, schedule->folder_variable, NULL},
                                 .own_group = true};
    memcpy(launch.fds, schedule->streams.fds, sizeof launch.fds);
    struct tare_outcome outcome = {0};
    struct tare_profile *run = NULL;
    result = result ?: schedule->runner->run(schedule->runner, &launch, &outcome, &run);
    bool whole = result == 0 && !outcome.interrupted;
    if (whole && (!outcome.started || (outcome.status && !schedule->options.allow_failures)))
        result = report_failure(schedule, "", variant->text, variant->argv[0], &outcome);
    int concluded = conclude(schedule);
    result = move_to(schedule, NULL) ?: result ?: concluded;
    if (result < 0 || !whole || !kept || !run) {
        tare_profile_free(run);
        return result;
    }
    if (outcome.status)
        note_failure(schedule, command, outcome.status);
    add_cpu_time(run);
    result = tare_rounds_note_waits(schedule->rounds, command, run, outcome.sleeps);
    return tare_rounds_add(schedule->rounds, command, run) ?: result;
}

/* The environment lies above the stack, so its size moves both. */
static void choose_padding(struct tare_schedule *schedule)
{
    size_t size = tare_random_below(&schedule->random, MOST_PADDING);
    char *value = stpcpy(schedule->padding, PADDING_VARIABLE);
    memset(value, 'x', size);
    value[size] = '\0';
}

static int run_round(struct tare_schedule *schedule, int layout, bool kept)
{
    int order[TARE_MOST_COMMANDS], count = schedule->contenders.count;
    tare_random_order(&schedule->random, order, count);
    choose_padding(schedule);
    int result = kept ? tare_rounds_begin(schedule->rounds, layout) : 0;
    for (int i = 0; i < count && result == 0 && !tare_interrupted(); i++)
        result = run_command(schedule, order[i], layout, kept);
    schedule->round_count += kept && result == 0 && !tare_interrupted();
    return result;
}

/* From 0 to 1. It never looks at a result: stopping when a difference shows would find one. */
static double share_done(const struct tare_schedule *schedule)
{
    const struct tare_schedule_options *options = &schedule->options;
    double rounds = (double)schedule->round_count, layouts = schedule->contenders.variant_count;
    bool timed = options->duration_ms > 0, simulated = options->simulation.simulate;
    double budget_ms = timed ? (double)options->duration_ms : DEFAULT_DURATION_MS;
    double of_time = (double)schedule->elapsed_ns / (1e6 * budget_ms * schedule->contenders.count);
    if (options->runs > 0)
        return fmax(rounds / (double)options->runs, timed ? of_time : 0);
    bool varies = tare_rounds_drew_random(schedule->rounds);
    double least = options->least_runs > 0 ? (double)options->least_runs
                   : simulated ? fmax(layouts, varies && !timed ? LEAST_ROUNDS_BY_DEFAULT : 1)
                               : fmax(LEAST_ROUNDS * layouts, timed ? 0 : LEAST_ROUNDS_BY_DEFAULT);
    return fmax(fmin(simulated && !timed ? 1 : of_time, rounds / least),
                options->most_runs > 0 ? rounds / (double)options->most_runs : 0);
}

/* A pass runs each layout once. */
static int run_pass(struct tare_schedule *schedule, bool kept)
{
    int order[TARE_MOST_LAYOUTS], count = schedule->contenders.variant_count, result = 0;
    tare_random_order(&schedule->random, order, count);
    for (int i = 0; i < count && result == 0 && !tare_interrupted(); i++) {
        int64_t start = tare_monotonic_ns();
        result = run_round(schedule, order[i], kept);
        if (!kept || result < 0)
            continue;
        schedule->elapsed_ns += tare_monotonic_ns() - start;
        schedule->options.on_round(schedule->options.context, schedule->rounds,
                                   schedule->round_count, share_done(schedule));
    }
    return result;
}

/* A revision's set-up may need what its build makes. Builds are not pinned. */
static int get_ready(struct tare_schedule *schedule)
{
    bool has_revisions = schedule->revisions.count > 0;
    int result = has_revisions ? tare_revisions_check_out(&schedule->revisions)
                               : run_hook(schedule, HOOK_SETUP, 0);
    schedule->is_checked_out = !has_revisions || result == 0;
    for (int i = 0; result == 0 && i < schedule->contenders.variant_count; i++)
        result = run_hook(schedule, HOOK_BUILD, i);
    if (result == 0 && has_revisions)
        result = run_hook(schedule, HOOK_SETUP, 0);
    return result == 0 && schedule->options.pin ? tare_pin(schedule->options.pin) : result;
}

static int measure(struct tare_schedule *schedule)
{
    const struct tare_schedule_options *options = &schedule->options;
    int result = 0;
    int64_t warmup = options->warmup >= 0 ? options->warmup : !options->simulation.simulate;
    options->on_step(options->context, warmup ? "warming up" : "run 1");
    for (int64_t i = 0; i < warmup && result == 0 && !tare_interrupted(); i++)
        result = run_pass(schedule, false);
    while (result == 0 && !tare_interrupted() && share_done(schedule) < 1)
        result = run_pass(schedule, true);
    return result;
}

static void mark_failures(const struct tare_schedule *schedule, struct tare_profile *profile)
{
    for (int i = 0; i < schedule->contenders.count; i++) {
        const struct tare_failures *failures = &schedule->failures[i];
        struct tare_scope *scope = tare_rounds_root(schedule->rounds, profile, i);
        if (!scope || !failures->count)
            continue;
        scope->details.failed_runs = failures->count;
        tare_detail_set_text(profile, &scope->details.others, "failed_at", schedule->failed_at[i]);
        scope->details.exit_status = failures->status;
        tare_failures_explain(failures, profile, scope);
    }
}

static int compare_commands(struct tare_schedule *schedule, struct tare_profile **finished)
{
    int result = measure(schedule);
    bool cut_short = tare_interrupted();
    result = result ?: tare_rounds_finish(schedule->rounds, cut_short, finished);
    if (result < 0)
        return result;
    struct tare_profile *profile = *finished;
    if (schedule->options.benchmarks && !cut_short && !tare_profile_has_benchmarks(profile))
        return tare_fail(EINVAL, "--bench: the commands ran no benchmarks of tare/bench.h");
    tare_host_describe(profile);
    tare_profile_stamp(profile);
    profile->details.seed = schedule->options.seed;
    profile->details.events = tare_profile_text(profile, schedule->options.events);
    if (schedule->round_count)
        profile->details.round_ns = (double)schedule->elapsed_ns / (double)schedule->round_count;
    mark_failures(schedule, profile);
    if (cut_short)
        tare_finding_add(profile, TARE_FINDING_SERIES_INTERRUPTED, NULL,
                         "Interrupted after %" PRId64 " rounds. The intervals are wider, so that "
                         "they hold whenever it was stopped.",
                         schedule->round_count);
    tare_metrics_apply(schedule->options.metrics, profile);
    tare_audit(profile);
    return 0;
}

static int compare_benchmarks(struct tare_schedule *schedule, struct tare_profile **profile)
{
    const struct tare_schedule_options *options = &schedule->options;
    struct tare_bench_program programs[TARE_MOST_COMMANDS];
    for (int i = 0; i < schedule->contenders.count; i++) {
        const struct tare_contender *contender = &schedule->contenders.items[i];
        programs[i] = (struct tare_bench_program){
            contender->name, contender->variants->argv,
            contender->revision ? contender->revision->folder : NULL, schedule->streams.fds};
    }
    tare_streams_reset(&schedule->streams);
    int result = tare_conduct(
        &(struct tare_conductor_options){programs, schedule->contenders.count, options->events,
                                         options->metrics, options->duration_ms, options->seed,
                                         options->same_percent, tare_interrupted, options->on_step,
                                         options->context},
        profile);
    bool failed = result == 0 && tare_benchmarks_failed(*profile);
    if (failed)
        tare_set_error("a benchmark failed");
    if (failed || result == -ECHILD)
        options->on_failure(options->context, &schedule->streams);
    return result == -ECHILD ? TARE_COMMAND_FAILED : result;
}

static struct tare_scope *root_of(const struct tare_schedule *schedule,
                                  const struct tare_profile *profile, int command)
{
    if (schedule->rounds)
        return tare_rounds_root(schedule->rounds, profile, command);
    return schedule->contenders.count > 1 ? profile->scopes[command] : NULL;
}

static void describe_command(const struct tare_contender *contender, struct tare_profile *profile,
                             struct tare_scope_details *details)
{
    if (contender->revision) {
        details->revision = tare_profile_text(profile, contender->revision->name);
        details->commit = tare_profile_text(profile, contender->revision->commit);
        details->commit_date = tare_profile_text(profile, contender->revision->date);
    }
    if (!contender->parameters)
        return;
    details->family = tare_profile_text(profile, contender->family);
    details->parameter = tare_profile_text(profile, contender->parameter);
    details->parameter_value = contender->parameter_value;
    tare_detail_set(
        profile, &details->others,
        (struct tare_detail){.key = "parameters", .value = contender->parameters, .is_json = true});
}

static void judge_gates(const struct tare_schedule *schedule, struct tare_profile *profile)
{
    if (tare_benchmarks_failed(profile))
        tare_gate_add(profile, "a benchmark failed", false);
    for (int i = 0; i < schedule->contenders.count; i++) {
        const struct tare_scope *command = root_of(schedule, profile, i);
        const struct tare_scope *baseline = root_of(schedule, profile, schedule->baselines[i]);
        if (!command || !baseline)
            tare_gate_add(profile, "not every command ran", false);
        else if (command != baseline)
            tare_gates_judge_pair(profile, baseline, command, schedule->options.gates);
    }
}

int tare_schedule_run(struct tare_schedule *schedule, struct tare_profile **finished)
{
    int result =
        get_ready(schedule)
            ?: (schedule->rounds ? compare_commands : compare_benchmarks)(schedule, finished);
    if (result < 0)
        return result;
    struct tare_profile *profile = *finished;
    profile->details.pinned = tare_profile_text(profile, schedule->options.pin);
    profile->details.time_unit = tare_profile_text(profile, schedule->options.time_unit);
    for (int i = 0; i < schedule->contenders.count; i++)
        if (root_of(schedule, profile, i))
            describe_command(&schedule->contenders.items[i], profile,
                             &root_of(schedule, profile, i)->details);
    if (schedule->options.gates.gate_count)
        judge_gates(schedule, profile);
    return profile->incomplete ? tare_no_memory() : 0;
}

int tare_schedule_clean_up(struct tare_schedule *schedule)
{
    tare_interrupts_forget();
    return schedule->is_checked_out ? run_hook(schedule, HOOK_CLEANUP, 0) : 0;
}

/* cpu-time is made here, from two clocks that every run has. */
static const char *events_to_count(struct tare_profile *memory, const char *events)
{
    static const char name[] = "cpu-time";
    for (const char *at = events; at && (at = strstr(at, name)); at += strlen(name)) {
        size_t place = (size_t)(at - events), slashes = 0;
        for (size_t i = 0; i < place; i++)
            slashes += events[i] == '/';
        /* Not part of a longer name, nor a term between a PMU's slashes. */
        if (slashes % 2 || (place && !strchr(",{ ", at[-1])) || !strchr(",}: ", at[strlen(name)]))
            continue;
        const char *renamed =
            tare_profile_printf(memory, "%.*suser-time%s", (int)place, events, at + strlen(name));
        if (!*renamed)
            break;
        events = renamed;
        at = events + place;
    }
    return events;
}

static int check_pairs(struct tare_schedule *schedule)
{
    const struct tare_schedule_options *options = &schedule->options;
    bool compares = false, with_first = true;
    for (int i = 0; i < schedule->contenders.count; i++) {
        schedule->baselines[i] = schedule->contenders.items[i].baseline;
        compares |= schedule->baselines[i] != i;
        with_first &= schedule->baselines[i] == 0;
    }
    if (options->gates.gate_count && !compares)
        return tare_fail(EINVAL, "--fail-above needs two commands or two revisions");
    if (options->benchmarks && !options->simulation.simulate && !with_first)
        return tare_fail(EINVAL, "--bench takes builds of one program: give --revs one command");
    return 0;
}

static int start(struct tare_schedule *schedule)
{
    struct tare_schedule_options *options = &schedule->options;
    struct tare_profile *memory = schedule->contenders.memory;
    /* Simulated counts should repeat from one comparison to the next. */
    if (options->seed < 0)
        options->seed = options->simulation.simulate ? 1 : tare_monotonic_ns() / 1000 % 1000000;
    schedule->random = (uint64_t)options->seed;

    if (options->benchmarks && !options->simulation.simulate)
        return 0;

    const char *events = options->events;
    const char *headline = options->gates.gate_count ? options->gates.gates[0].counter : NULL;
    if (events) {
        const char *first = events + strspn(events, "{( ");
        headline = tare_profile_printf(memory, "%.*s", (int)strcspn(first, ",}) "), first);
    }
    schedule->rounds =
        tare_rounds_new((struct tare_rounds_options){.commands = schedule->contenders.count,
                                                     .baselines = schedule->baselines,
                                                     .layouts = (int)options->contenders.layouts,
                                                     .headline = headline,
                                                     .same_percent = options->same_percent});
    if (!schedule->rounds)
        return tare_no_memory();
    struct tare_runner_options counting = {.events = events_to_count(memory, events),
                                           .metrics = options->metrics,
                                           .repeated = true,
                                           .before_launch = before_launch,
                                           .context = schedule};
    return tare_runner_choose(&schedule->runner, &options->simulation, &counting);
}

int tare_schedule_open(struct tare_schedule **opened, const struct tare_schedule_options *options)
{
    struct tare_schedule *schedule = *opened = calloc(1, sizeof *schedule);
    if (!schedule)
        return tare_no_memory();
    schedule->options = *options;
    schedule->home = options->revisions ? open(".", O_PATH | O_CLOEXEC) : -1;
    tare_interrupts_catch();
    int result = tare_streams_open(&schedule->streams, options->input, options->output);
    if (result == 0 && options->pin)
        result = tare_pin_check(options->pin);
    if (result == 0 && options->revisions)
        result = tare_revisions_open(&schedule->revisions, options->revisions);
    schedule->options.contenders.revisions = schedule->revisions.items;
    schedule->options.contenders.revision_count = schedule->revisions.count;
    return result
               ?: tare_contenders_make(&schedule->contenders, &schedule->options.contenders)
               ?: check_pairs(schedule) ?: start(schedule);
}

void tare_schedule_close(struct tare_schedule *schedule)
{
    if (!schedule)
        return;
    tare_streams_close(&schedule->streams);
    if (schedule->runner)
        schedule->runner->close(schedule->runner);
    tare_revisions_close(&schedule->revisions);
    if (schedule->home >= 0)
        close(schedule->home);
    tare_rounds_free(schedule->rounds);
    tare_profile_free(schedule->contenders.memory);
    free(schedule);
}
