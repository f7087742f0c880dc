#include "cli/gates.h"

#include "base/error.h"

#include <string.h>

int tare_take_gate(const struct tare_option *option)
{
    struct tare_gate_room *room = option->place;
    room->options->gates = room->gates;
    char *equals = strrchr(optarg, '=');
    if (!equals || equals == optarg)
        return tare_fail(
            EINVAL, "--fail-above takes COUNTER=PCT, such as instructions=2%%, not '%s'", optarg);
    if (room->options->gate_count == TARE_MOST_GATES)
        return tare_fail(E2BIG, "--fail-above can be given at most %d times", TARE_MOST_GATES);
    struct tare_gate *gate = &room->gates[room->options->gate_count++];
    *equals = '\0';
    gate->counter = optarg;
    char *dot = strrchr(optarg, '.');
    if (dot && dot > optarg && tare_name_index(tare_gate_figures, dot + 1) >= 0) {
        *dot = '\0';
        gate->figure = dot + 1;
    }
    return tare_option_percent("--fail-above", equals + 1, -100, &gate->percent);
}

int tare_take_gate_scope(const struct tare_option *option)
{
    struct tare_gate_room *room = option->place;
    if (room->options->gated_scope_count == TARE_MOST_GATES)
        return tare_fail(E2BIG, "--gate-scope can be given at most %d times", TARE_MOST_GATES);
    room->options->gated_scopes = room->scopes;
    room->scopes[room->options->gated_scope_count++] = optarg;
    return 0;
}

int tare_gates_check(const struct tare_diff_options *options)
{
    if (options->gated_scope_count && !options->gate_count)
        return tare_fail(EINVAL, "--gate-scope needs a gate: add --fail-above COUNTER=PCT");
    return 0;
}

bool tare_gates_passed(const struct tare_profile *profile)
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
