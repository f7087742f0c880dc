#include "cli/commands.h"

#include "analysis/audit/audit.h"
#include "analysis/metrics/metrics.h"
#include "base/error.h"
#include "cli/options.h"
#include "experiment/diff.h"
#include "stats/change.h"

#include <string.h>

enum { MOST_GATES = 64 };

struct diff_command {
    struct tare_shared_options shared;
    struct tare_diff_options options;
    struct tare_gate gates[MOST_GATES];
    const char *gated_scopes[MOST_GATES];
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

static int add_gate(const struct tare_option *option)
{
    struct diff_command *command = option->place;
    char *equals = strrchr(optarg, '=');
    if (!equals || equals == optarg)
        return tare_fail(
            EINVAL, "--fail-above takes COUNTER=PCT, such as instructions=2%%, not '%s'", optarg);
    if (command->options.gate_count == MOST_GATES)
        return tare_fail(E2BIG, "--fail-above can be given at most %d times", MOST_GATES);
    struct tare_gate *gate = &command->gates[command->options.gate_count++];
    *equals = '\0';
    gate->counter = optarg;
    char *dot = strrchr(optarg, '.');
    if (dot && dot > optarg && tare_name_index(tare_gate_figures, dot + 1) >= 0) {
        *dot = '\0';
        gate->figure = dot + 1;
    }
    return tare_option_percent("--fail-above", equals + 1, -100, &gate->percent);
}

static int parse(struct diff_command *command, int argc, char **argv)
{
    const struct tare_option options[] = {{"fail-above", .take = add_gate, .place = command},
                                          {"gate-scope", .text = command->gated_scopes,
                                           .count = &command->options.gated_scope_count,
                                           .most = MOST_GATES},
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
    if (command->options.gated_scope_count && !command->options.gate_count)
        return tare_fail(EINVAL, "--gate-scope needs a gate: add --fail-above COUNTER=PCT");
    return tare_output_check(&command->shared.output);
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

/* A failure is repeated on stderr, so that a CI log says why when the report went elsewhere. */
static bool gates_passed(const struct tare_profile *profile)
{
    bool passed = true;
    for (size_t i = 0; i < profile->gate_count; i++) {
        struct tare_gate_result gate = profile->gates[i];
        if (gate.passed)
            continue;
        tare_set_error("gate failed: %s", gate.result);
        tare_cli_fail(1);
        passed = false;
    }
    return passed;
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
    if (status < 2 && !gates_passed(diff))
        status = 1;
    tare_profile_free(diff);
    return status;
}

int tare_cli_diff(int argc, char **argv)
{
    struct diff_command command = {.options.same_percent = TARE_SAME_PERCENT};
    command.options.gates = command.gates;
    command.options.gated_scopes = command.gated_scopes;
    return parse(&command, argc, argv) < 0 ? tare_cli_fail(2) : run(&command);
}
