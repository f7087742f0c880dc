/* One command, run once or more. */
#include "cli/stat.h"

#include "model/merge.h"

#include <inttypes.h>
#include <unistd.h>

/* With `tare stat -r 5 sort <file`, every run should read the file. */
static int rewind_input(void *context)
{
    const struct tare_stat *stat = context;
    if (stat->input_start >= 0)
        lseek(STDIN_FILENO, stat->input_start, SEEK_SET);
    return 0;
}

int tare_stat_runner(struct tare_stat *stat, struct tare_runner **runner)
{
    struct tare_runner_options options = {.events = stat->events,
                                          .metrics = stat->metrics,
                                          .bare = stat->bare,
                                          .repeated = stat->runs > 1 || stat->observer,
                                          .before_launch = rewind_input,
                                          .interval_ns = stat->interval_ms * 1000000,
                                          .on_interval = tare_stat_interval,
                                          .context = stat};
    return tare_runner_choose(runner, &stat->simulation, &options);
}

int tare_series_add(struct tare_series *series, struct tare_profile *run, int status)
{
    series->failures += status != 0;
    series->status = series->status ? series->status : status;
    if (!series->profile) {
        series->profile = run;
        return 0;
    }
    int error = tare_profile_merge(series->profile, run);
    tare_profile_free(run);
    return error;
}

void tare_series_end(struct tare_series *series, int64_t wanted)
{
    struct tare_profile *profile = series->profile;
    if (!profile)
        return;
    struct tare_scope *command = profile->first_root;
    if (command->count > 1)
        tare_profile_settle(profile);
    tare_detail_set_integer(profile, &command->details, "exit_status", series->status);
    if (series->failures)
        tare_detail_set_integer(profile, &command->details, "failed_runs", series->failures);
    if (series->cut_short)
        tare_finding_add(profile, "interrupted", TARE_SEVERITY_NOTE, NULL,
                         "Do not compare it with a whole run.",
                         "Interrupted: this covers the command as far as it got.");
    else if (tare_interrupted() && command->count < wanted)
        tare_finding_add(
            profile, "interrupted", TARE_SEVERITY_NOTE, NULL, "Let it finish for tighter figures.",
            "Interrupted: this covers %" PRId64 " of %" PRId64 " runs.", command->count, wanted);
    else if (series->failures && command->count > 1)
        tare_finding_add(profile, "failed-runs", TARE_SEVERITY_NOTE, command,
                         "A run that fails may skip the work that you mean to count.",
                         "%" PRId64 " of %" PRId64 " runs failed, the first with status %d.",
                         series->failures, command->count, series->status);
}

int tare_stat_repeat(struct tare_stat *stat, struct tare_profile **profile, int *status)
{
    struct tare_runner *runner;
    int error = tare_stat_runner(stat, &runner);
    if (error)
        return error;
    struct tare_series series = {0};
    struct tare_outcome outcome = {.started = true};
    int64_t wanted = stat->runs ? stat->runs : 1;
    for (int64_t i = 0; i < wanted && !error && outcome.started && !outcome.interrupted; i++) {
        struct tare_profile *run = NULL;
        error = runner->run(runner, &stat->launch, &outcome, &run);
        /* Part of a run would spoil the whole ones, but alone it is all there is. */
        series.cut_short = outcome.interrupted && run && !series.profile;
        if (error || !outcome.started || (outcome.interrupted && !series.cut_short))
            tare_profile_free(run);
        else
            error = tare_series_add(&series, run, outcome.status);
    }
    bool vanished = !error && !outcome.started && !outcome.interrupted && series.profile;
    if (vanished)
        tare_cli_fail(0);
    runner->close(runner);
    tare_series_end(&series, wanted);
    *profile = series.profile;
    *status = outcome.interrupted && wanted > 1 ? 128 + tare_interrupted()
              : !outcome.started                ? outcome.status
                                                : series.status;
    return error;
}
