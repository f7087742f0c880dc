#include "experiment/repeat.h"

#include "analysis/metrics/metrics.h"
#include "base/error.h"
#include "launch/launch.h"
#include "model/merge.h"

#include <inttypes.h>
#include <unistd.h>

/* What happens between launches, of which a run may have several. */
static struct interlude {
    const struct tare_repeat_options *options;
    int64_t input_start;
    bool post_is_due;
} interlude;

static int run_hook(const char *option, const char *text)
{
    if (!text)
        return 0;
    struct tare_launch launch = {.argv = (char *[]){"/bin/sh", "-c", (char *)text, NULL},
                                 .fds = {-1, -1, -1}};
    struct tare_outcome outcome;
    int error = tare_launch_plain(&launch, &outcome);
    if (error || outcome.interrupted || outcome.status == 0)
        return error;
    return tare_fail(ECANCELED, "%s '%s' failed with status %d", option, text, outcome.status);
}

static int after_launch(struct interlude *between)
{
    bool due = between->post_is_due;
    between->post_is_due = false;
    return due ? run_hook("--post", between->options->post) : 0;
}

static int before_launch(void *context)
{
    struct interlude *between = context;
    int error = after_launch(between) ?: run_hook("--pre", between->options->pre);
    between->post_is_due = !error;
    /* With `tare stat -r 5 sort <file`, every run should read the file. */
    if (between->input_start >= 0)
        lseek(STDIN_FILENO, between->input_start, SEEK_SET);
    return error;
}

int tare_repeat_runner(const struct tare_repeat_options *options, struct tare_runner **runner)
{
    interlude = (struct interlude){options, lseek(STDIN_FILENO, 0, SEEK_CUR), false};
    struct tare_runner_options counting = options->counting;
    counting.before_launch = before_launch;
    counting.context = &interlude;
    return options->attach ? tare_attach_open(runner, options->attach, &counting)
                           : tare_runner_choose(runner, &options->simulation, &counting);
}

void tare_failures_note(struct tare_failures *failures, int status)
{
    if (status && failures->count++ == 0)
        failures->status = status;
}

void tare_failures_explain(const struct tare_failures *failures, struct tare_profile *profile,
                           struct tare_scope *command)
{
    tare_finding_add(profile, TARE_FINDING_FAILED_RUNS, command,
                     "%" PRId64 " of %" PRId64 " runs failed, the first with status %d.",
                     failures->count, command->count, failures->status);
}

int tare_repeats_add(struct tare_repeats *repeats, struct tare_profile *run, int status)
{
    tare_failures_note(&repeats->failures, status);
    if (!repeats->profile) {
        repeats->profile = run;
        return 0;
    }
    int error = tare_profile_merge(repeats->profile, run);
    tare_profile_free(run);
    return error;
}

void tare_repeats_end(struct tare_repeats *repeats, int64_t wanted)
{
    struct tare_profile *profile = repeats->profile;
    if (!profile)
        return;
    struct tare_scope *command = profile->first_root;
    if (command->count > 1)
        tare_profile_settle(profile);
    command->details.exit_status = repeats->failures.status;
    if (repeats->failures.count)
        command->details.failed_runs = repeats->failures.count;
    if (repeats->cut_short)
        tare_finding_add(profile, TARE_FINDING_RUN_INTERRUPTED, NULL,
                         "Interrupted: this covers the command as far as it got.");
    else if (tare_interrupted() && command->count < wanted)
        tare_finding_add(profile, TARE_FINDING_SERIES_INTERRUPTED, NULL,
                         "Interrupted: this covers %" PRId64 " of %" PRId64 " runs.",
                         command->count, wanted);
    else if (repeats->failures.count && command->count > 1)
        tare_failures_explain(&repeats->failures, profile, command);
}

int tare_repeat(const struct tare_repeat_options *options, struct tare_outcome *outcome,
                struct tare_profile **profile)
{
    struct tare_runner *runner;
    int error = tare_repeat_runner(options, &runner);
    if (error)
        return error;
    struct tare_repeats repeats = {0};
    *outcome = (struct tare_outcome){.started = true};
    int64_t wanted = options->runs ? options->runs : 1;
    for (int64_t i = 0; i < wanted && !error && outcome->started && !outcome->interrupted; i++) {
        struct tare_profile *run = NULL;
        error = runner->run(runner, &options->launch, outcome, &run);
        /* Part of a run would spoil the whole ones, but alone it is all there is. */
        repeats.cut_short = outcome->interrupted && run && !repeats.profile;
        if (error || !outcome->started || (outcome->interrupted && !repeats.cut_short))
            tare_profile_free(run);
        else
            error = tare_repeats_add(&repeats, run, outcome->status);
    }
    runner->close(runner);
    if (!error && outcome->started)
        error = after_launch(&interlude);
    if (options->launch.argv) /* without one there is no status, and Ctrl-C is the usual end */
        tare_repeats_end(&repeats, wanted);
    *profile = repeats.profile;
    if (outcome->interrupted && wanted > 1)
        outcome->status = 128 + tare_interrupted();
    else if (outcome->started)
        outcome->status = repeats.failures.status;
    return error;
}
