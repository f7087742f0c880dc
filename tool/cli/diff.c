#include "cli/commands.h"

#include "analysis/audit/audit.h"
#include "analysis/metrics/metrics.h"
#include "base/error.h"
#include "cli/gates.h"
#include "experiment/diff.h"
#include "stats/change.h"

#include <string.h>

struct diff_command {
    struct tare_shared_options shared;
    struct tare_diff_options options;
    struct tare_gate_room gates;
};

static const char usage[] =
    "Usage: tare diff [OPTIONS] BEFORE AFTER\n\n"
    "Compares two stored results: profiles, firmware logs, traces, device records,\n"
    "perf stat -x or -j output, or hyperfine's JSON. One of them may be - for stdin.\n\n"
    "      --fail-above COUNTER[.FIGURE]=PCT\n"
    "                         exit 1 if COUNTER rose by more than PCT percent, or\n"
    "                         cannot be judged; FIGURE is mean, total, min, median,\n"
    "                         p99, p999 or max (may be repeated)\n"
    "      --gate-scope NAME  gate the scopes with this name or path, not the\n"
    "                         outermost; * is a wildcard (may be repeated)\n"
    "      --same PCT         call a change within this much the same (default "
    "1%)\n";

static const char examples[] =
    "\nExamples:\n"
    "  tare diff before.json after.json\n"
    "  tare diff --fail-above instructions=0.1% -o comment.md main.json branch.json\n"
    "  tare diff without-probes.log with-probes.log\n";

static int parse(struct diff_command *command, int argc, char **argv)
{
    const struct tare_option options[] = {
        {"fail-above", .take = tare_take_gate, .place = &command->gates},
        {"gate-scope", .take = tare_take_gate_scope, .place = &command->gates},
        {"same", .percent = &command->options.same_percent},
        {0}};
    struct tare_syntax syntax = {usage, examples, options, &command->shared, .imports = true};
    if (tare_options_parse(&syntax, argc, argv) < 0)
        return -EINVAL;
    if (argc - optind != 2)
        return tare_fail(EINVAL, "diff takes two files, BEFORE and AFTER; see 'tare diff --help'");
    command->options.before_name = argv[optind];
    command->options.after_name = argv[optind + 1];
    if (!strcmp(argv[optind], "-") && !strcmp(argv[optind + 1], "-"))
        return tare_fail(EINVAL, "only one of BEFORE and AFTER can be stdin");
    return tare_gates_check(&command->options) ?: tare_output_check(&command->shared.output);
}

static int read_side(const struct diff_command *command, const char *path,
                     struct tare_profile **profile)
{
    int result = tare_import(path, &command->shared.import, profile);
    if (result < 0)
        return result;
    if ((*profile)->details.view == TARE_VIEW_DIFF)
        return tare_fail(EINVAL, "%s is a diff already; 'tare report' shows it", path);
    tare_metrics_apply(NULL, *profile);
    tare_audit(*profile);
    return 0;
}

static int run(const struct diff_command *command)
{
    struct tare_profile *before = NULL, *after = NULL, *diff = NULL;
    int result = read_side(command, command->options.before_name, &before);
    if (result == 0)
        result = read_side(command, command->options.after_name, &after);
    if (result == 0)
        result = tare_diff(before, after, &command->options, &diff);
    tare_profile_free(before);
    tare_profile_free(after);
    int status = tare_cli_conclude(&command->shared.output, diff, result);
    if (status < 2 && !tare_gates_passed(diff))
        status = 1;
    tare_profile_free(diff);
    return status;
}

int tare_cli_diff(int argc, char **argv)
{
    struct diff_command command = {.options.same_percent = TARE_SAME_PERCENT};
    command.gates.options = &command.options;
    return parse(&command, argc, argv) < 0 ? tare_cli_fail(2) : run(&command);
}
