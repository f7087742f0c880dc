#include "experiment/repeat.h"

#include "analysis/metrics/metrics.h"
#include "model/merge.h"

#include <inttypes.h>
#include <unistd.h>

/* With `tare stat -r 5 sort <file`, every run should read the file. */
static int rewind_input(void *context)
{
    const int64_t *start = context;
    if (*start >= 0)
        lseek(STDIN_FILENO, *start, SEEK_SET);
    return 0;
}

int tare_repeat_runner(const struct tare_repeat_options *options, struct tare_runner **runner)
{
    static int64_t input_start;
    input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    struct tare_runner_options counting = options->counting;
    counting.before_launch = rewind_input;
    counting.context = &input_start;
    return tare_runner_choose(runner, &options->simulation, &counting);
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
    tare_repeats_end(&repeats, wanted);
    *profile = repeats.profile;
    if (outcome->interrupted && wanted > 1)
        outcome->status = 128 + tare_interrupted();
    else if (outcome->started)
        outcome->status = repeats.failures.status;
    return error;
}
