/* Comparing two stored profiles, and gating on the result. */
#pragma once

#include "model/model.h"

struct tare_gate {
    const char *counter; /* a key, or an event with or without :u, :k or :h */
    double percent;      /* the most that its mean may rise */
};

struct tare_diff_options {
    const char *before_name, *after_name;
    double same_percent;
    const struct tare_gate *gates;
    size_t gate_count;
    /* Shell patterns for the names or paths of the scopes to gate. With none, the outermost. */
    const char *const *gated_scopes;
    size_t gated_scope_count;
};

/* Gives a profile with the scopes of both, their comparisons, and the gates' results. */
int tare_diff(const struct tare_profile *before, const struct tare_profile *after,
              const struct tare_diff_options *options, struct tare_profile **profile);
