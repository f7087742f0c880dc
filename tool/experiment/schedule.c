#include "cli/compare.h"

#include "analysis/audit/audit.h"
#include "analysis/compare/comparisons.h"
#include "base/error.h"
#include "cli/commands.h"
#include "core/random.h"
#include "linux/events/event.h"
#include "model/summary.h"

#include <errno.h>
#include <inttypes.h>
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
/* Beside 0 and -errno: a command or a hook failed, and that has been said. */
enum { COMMAND_FAILED = -ECANCELED };

struct comparison {
    struct tare_compare_options options;
    struct tare_contenders contenders;
    struct tare_streams streams;
    struct tare_progress progress;
    struct tare_runner *runner;
    struct tare_rounds *rounds;
    const char *events;
    const struct tare_variant *next; /* what is about to be launched */
    uint64_t random;
    int64_t round_count, elapsed_ns;
    char padding[sizeof PADDING_VARIABLE + MOST_PADDING];
};

static int report_failure(struct comparison *comparison, const char *role, const char *text,
                          const char *program, const struct tare_outcome *outcome)
{
    tare_progress_clear(&comparison->progress);
    char signal_name[64] = "";
    if (outcome->status > 128 && outcome->status < 160)
        snprintf(signal_name, sizeof signal_name, " (%s)", strsignal(outcome->status - 128));
    if (outcome->started)
        tare_set_error("%s'%s' failed with status %d%s%s", role, text, outcome->status, signal_name,
                       *role ? "" : "; -f lets the comparison go on");
    else
        tare_set_error("%s%s", tare_last_error(),
                       tare_shell_hint(&comparison->contenders, program));
    tare_cli_fail(1);
    tare_streams_show_errors(&comparison->streams);
    return COMMAND_FAILED;
}

static int run_script(struct comparison *comparison, const char *role, char *const *argv)
{
    if (!argv)
        return tare_fail(ENOMEM, "out of memory");
    const struct tare_streams *streams = &comparison->streams;
    struct tare_launch launch = {
        .argv = argv,
        .fds = {streams->null, streams->fds[1] < 0 ? -1 : streams->null, streams->fds[2]},
        .own_group = true};
    struct tare_outcome outcome;
    int result = tare_launch_plain(&launch, &outcome);
    if (result < 0 || outcome.interrupted || outcome.status == 0)
        return result;
    size_t last = 0;
    while (argv[last + 1])
        last++;
    return report_failure(comparison, role, argv[last], argv[0], &outcome);
}

static int before_launch(void *context)
{
    struct comparison *comparison = context;
    tare_streams_reset(&comparison->streams);
    if (!comparison->next->prepare)
        return 0;
    int result = run_script(comparison, "--prepare ", comparison->next->prepare);
    tare_streams_reset(&comparison->streams);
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
static int run_hook(struct comparison *comparison, enum hook hook, int layout)
{
    static const char *const roles[] = {"--setup ", "--build ", "--cleanup "};
    const struct tare_contenders *contenders = &comparison->contenders;
    int result = 0;
    for (int i = 0; i < contenders->count && result == 0; i++) {
        const char *text = hook_text(&contenders->items[i], hook, layout);
        for (int earlier = 0; text && earlier < i; earlier++)
            if (strcmp(text, hook_text(&contenders->items[earlier], hook, layout)) == 0)
                text = NULL;
        if (!text)
            continue;
        tare_progress_say(&comparison->progress, text);
        result = run_script(comparison, roles[hook], tare_contenders_script(contenders, text));
    }
    return result;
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

static void note_failure(struct comparison *comparison, struct tare_contender *contender,
                         int status)
{
    if (contender->failures++ == 0)
        contender->first_failure = status;
    if (contender->failures <= MOST_LISTED_FAILURES)
        contender->failed_runs =
            tare_profile_printf(comparison->contenders.memory, "%s%s%" PRId64,
                                contender->failed_runs ? contender->failed_runs : "",
                                contender->failed_runs ? "," : "", comparison->round_count + 1);
}

static int run_command(struct comparison *comparison, int command, int layout, bool kept)
{
    struct tare_contender *contender = &comparison->contenders.items[command];
    const struct tare_variant *variant = comparison->next = &contender->variants[layout];
    struct tare_launch launch = {.name = contender->name,
                                 .argv = variant->argv,
                                 .environment = (char *[]){comparison->padding, NULL},
                                 .own_group = true};
    memcpy(launch.fds, comparison->streams.fds, sizeof launch.fds);
    struct tare_outcome outcome = {0};
    struct tare_profile *run = NULL;
    int result = comparison->runner->run(comparison->runner, &launch, &outcome, &run);
    bool whole = result == 0 && !outcome.interrupted;
    if (whole && (!outcome.started || (outcome.status && !comparison->options.allow_failures)))
        result = report_failure(comparison, "", variant->text, variant->argv[0], &outcome);
    if (result < 0 || !whole || !kept || !run) {
        tare_profile_free(run);
        return result;
    }
    if (outcome.status)
        note_failure(comparison, contender, outcome.status);
    add_cpu_time(run);
    return tare_rounds_add(comparison->rounds, command, run);
}

/* The environment lies above the stack, so its size moves both. */
static void choose_padding(struct comparison *comparison)
{
    size_t size = tare_random_below(&comparison->random, MOST_PADDING);
    char *value = stpcpy(comparison->padding, PADDING_VARIABLE);
    memset(value, 'x', size);
    value[size] = '\0';
}

static int run_round(struct comparison *comparison, int layout, bool kept)
{
    int order[TARE_MOST_COMMANDS], count = comparison->contenders.count;
    tare_random_order(&comparison->random, order, count);
    choose_padding(comparison);
    int result = kept ? tare_rounds_begin(comparison->rounds, layout) : 0;
    for (int i = 0; i < count && result == 0 && !tare_interrupted(); i++)
        result = run_command(comparison, order[i], layout, kept);
    comparison->round_count += kept && result == 0 && !tare_interrupted();
    return result;
}

/* From 0 to 1. It never looks at a result: stopping when a difference shows would find one. */
static double share_done(const struct comparison *comparison)
{
    const struct tare_compare_options *options = &comparison->options;
    double rounds = (double)comparison->round_count, layouts = comparison->contenders.variant_count;
    bool timed = options->duration_ms > 0, simulated = options->simulation.simulate;
    double budget_ms = timed ? (double)options->duration_ms : DEFAULT_DURATION_MS;
    double of_time =
        (double)comparison->elapsed_ns / (1e6 * budget_ms * comparison->contenders.count);
    if (options->runs > 0)
        return fmax(rounds / (double)options->runs, timed ? of_time : 0);
    if (simulated)
        return timed ? of_time : rounds / layouts;
    return fmin(of_time,
                rounds / fmax(LEAST_ROUNDS * layouts, timed ? 0 : LEAST_ROUNDS_BY_DEFAULT));
}

/* A pass runs each layout once. */
static int run_pass(struct comparison *comparison, bool kept)
{
    int order[TARE_MOST_LAYOUTS], count = comparison->contenders.variant_count, result = 0;
    tare_random_order(&comparison->random, order, count);
    for (int i = 0; i < count && result == 0 && !tare_interrupted(); i++) {
        int64_t start = tare_monotonic_ns();
        result = run_round(comparison, order[i], kept);
        if (!kept || result < 0)
            continue;
        comparison->elapsed_ns += tare_monotonic_ns() - start;
        tare_progress_show(&comparison->progress, comparison->rounds, comparison->contenders.count,
                           comparison->round_count, share_done(comparison));
    }
    return result;
}

static int measure(struct comparison *comparison)
{
    const struct tare_compare_options *options = &comparison->options;
    int result = run_hook(comparison, HOOK_SETUP, 0);
    for (int i = 0; result == 0 && i < comparison->contenders.variant_count; i++)
        result = run_hook(comparison, HOOK_BUILD, i);
    int64_t warmup = options->warmup >= 0 ? options->warmup : !options->simulation.simulate;
    if (result == 0)
        tare_progress_say(&comparison->progress, warmup ? "warming up" : "run 1");
    for (int64_t i = 0; i < warmup && result == 0 && !tare_interrupted(); i++)
        result = run_pass(comparison, false);
    while (result == 0 && !tare_interrupted() && share_done(comparison) < 1)
        result = run_pass(comparison, true);
    return result;
}

static void mark_failures(const struct comparison *comparison, struct tare_profile *profile)
{
    struct tare_scope *scope = profile->first_root;
    for (int i = 0; i < comparison->contenders.count && scope; i++) {
        const struct tare_contender *contender = &comparison->contenders.items[i];
        if (!tare_rounds_has_run(comparison->rounds, i))
            continue;
        if (contender->failures) {
            tare_detail_set_integer(profile, &scope->details, "failed_runs", contender->failures);
            tare_detail_set_text(profile, &scope->details, "failed_at", contender->failed_runs);
            tare_detail_set_integer(profile, &scope->details, "exit_status",
                                    contender->first_failure);
            tare_finding_add(profile, "failed-runs", TARE_SEVERITY_NOTE, scope,
                             "A run that fails may skip the work that you mean to count.",
                             "%" PRId64 " of %" PRId64 " runs failed, the first with status %d.",
                             contender->failures, scope->count, contender->first_failure);
        }
        scope = scope->next_sibling;
    }
}

static void describe(const struct comparison *comparison, struct tare_profile *profile,
                     bool cut_short)
{
    tare_host_describe(profile);
    tare_detail_set_integer(profile, &profile->details, "seed", comparison->options.seed);
    tare_detail_set_text(profile, &profile->details, "events", comparison->events);
    if (comparison->round_count)
        tare_detail_set_integer(profile, &profile->details, "round_ns",
                                comparison->elapsed_ns / comparison->round_count);
    mark_failures(comparison, profile);
    if (cut_short)
        tare_finding_add(profile, "interrupted", TARE_SEVERITY_NOTE, NULL,
                         "Let it finish for tighter figures.",
                         "Interrupted after %" PRId64 " rounds. The intervals are wider, so that "
                         "they hold whenever it was stopped.",
                         comparison->round_count);
    tare_metrics_apply(NULL, profile);
    tare_audit(profile);
}

static int report(struct comparison *comparison, bool cut_short)
{
    struct tare_profile *profile = NULL;
    int result = tare_rounds_finish(comparison->rounds, cut_short, &profile);
    if (result == 0)
        describe(comparison, profile, cut_short);
    int status = tare_cli_conclude(&comparison->options.output, profile, result);
    tare_profile_free(profile);
    return status;
}

/* cpu-time is made here, from two clocks that every run has. */
static const char *events_to_count(struct tare_profile *memory, const char *events)
{
    for (const char *at; events && (at = strstr(events, "cpu-time"));)
        events = tare_profile_printf(memory, "%.*suser-time%s", (int)(at - events), events,
                                     at + strlen("cpu-time"));
    return events;
}

static int start(struct comparison *comparison)
{
    struct tare_compare_options *options = &comparison->options;
    struct tare_profile *memory = comparison->contenders.memory;
    /* Simulated counts should repeat from one comparison to the next. */
    if (options->seed < 0)
        options->seed = options->simulation.simulate ? 1 : tare_monotonic_ns() / 1000 % 1000000;
    comparison->random = (uint64_t)options->seed;

    const char *events = NULL, *headline = NULL;
    for (int i = 0; i < options->events.count; i++)
        events = tare_profile_printf(memory, "%s%s%s", i ? events : "", i ? "," : "",
                                     options->events.items[i]);
    if (events) {
        const char *first = events + strspn(events, "{( ");
        headline = tare_profile_printf(memory, "%.*s", (int)strcspn(first, ",}) "), first);
    }
    comparison->events = events;
    comparison->rounds = tare_rounds_new(
        (struct tare_rounds_options){.commands = comparison->contenders.count,
                                     .layouts = options->build ? (int)options->layouts : 0,
                                     .headline = headline,
                                     .same_percent = options->same_percent});
    if (!comparison->rounds)
        return tare_fail(ENOMEM, "out of memory");
    comparison->progress = tare_progress_start(options);
    struct tare_runner_options counting = {.events = events_to_count(memory, events),
                                           .repeated = true,
                                           .before_launch = before_launch,
                                           .context = comparison};
    return tare_runner_choose(&comparison->runner, &options->simulation, &counting);
}

static int run(struct comparison *comparison)
{
    tare_interrupts_catch();
    int result = measure(comparison), interrupt = tare_interrupted();
    tare_progress_clear(&comparison->progress);
    int status = result == COMMAND_FAILED ? 1
                 : result < 0             ? tare_cli_fail(2)
                                          : report(comparison, interrupt != 0);
    tare_interrupts_forget();
    result = run_hook(comparison, HOOK_CLEANUP, 0);
    tare_progress_clear(&comparison->progress);
    if (result < 0 && result != COMMAND_FAILED)
        tare_cli_fail(1);
    if (interrupt)
        return 128 + interrupt;
    return status ? status : result < 0;
}

int tare_cli_compare(int argc, char **argv)
{
    struct comparison comparison = {0};
    if (tare_compare_parse(&comparison.options, argc, argv) < 0)
        return tare_cli_fail(2);
    if (comparison.options.help) {
        tare_compare_print_help();
        return 0;
    }
    int status;
    if (tare_contenders_make(&comparison.contenders, &comparison.options) < 0 ||
        start(&comparison) < 0) {
        status = tare_cli_fail(2);
    } else {
        bool ready = tare_streams_open(&comparison.streams, &comparison.options) == 0;
        status = ready ? run(&comparison) : tare_cli_fail(2);
        tare_streams_close(&comparison.streams);
        comparison.runner->close(comparison.runner);
    }
    tare_rounds_free(comparison.rounds);
    tare_profile_free(comparison.contenders.memory);
    return status;
}
