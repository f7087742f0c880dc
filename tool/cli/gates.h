/* --fail-above and --gate-scope, which diff and compare share. */
#pragma once

#include "cli/options.h"
#include "experiment/diff_sides.h"

enum { TARE_MOST_GATES = 64 };

struct tare_gate_room {
    struct tare_diff_options *options;
    struct tare_gate gates[TARE_MOST_GATES];
    const char *scopes[TARE_MOST_GATES];
};

/* Rows for a table of options, whose place is a tare_gate_room. */
int tare_take_gate(const struct tare_option *option);
int tare_take_gate_scope(const struct tare_option *option);
int tare_gates_check(const struct tare_diff_options *options);

/* A failure is repeated on stderr, so that a CI log says why when the report went elsewhere. */
bool tare_gates_passed(const struct tare_profile *profile);
