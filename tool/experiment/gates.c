#include "experiment/gates.h"

#include "model/merge.h"

#include <stdlib.h>

static void note_copies(const struct tare_scope *scope, struct tare_scope *copy,
                        struct tare_scope **copies)
{
    copies[scope->id] = copy;
    copy = copy->first_child;
    for (scope = scope->first_child; scope; scope = scope->next_sibling, copy = copy->next_sibling)
        note_copies(scope, copy, copies);
}

/* Gates take a profile of two sides, so the pair is copied into one, with its comparisons. */
static bool copy_pair(struct tare_sides *sides, const struct tare_scope *baseline,
                      const struct tare_scope *command, struct tare_scope **copies)
{
    const struct tare_profile *whole = sides->after;
    struct tare_profile *pair = sides->profile;
    struct tare_scope *before = tare_scope_copy(pair, NULL, whole, baseline);
    sides->first_after = (int)pair->scope_count + 1;
    struct tare_scope *after = tare_scope_copy(pair, NULL, whole, command);
    sides->partners = tare_profile_alloc(pair, pair->scope_count + 1, sizeof(struct tare_scope *));
    if (pair->incomplete)
        return false;
    note_copies(baseline, before, copies);
    note_copies(command, after, copies);
    TARE_FOR_EACH (scope, scope, pair)
        scope->details.match = TARE_MATCH_NONE;
    TARE_FOR_EACH (comparison, comparison, whole) {
        if (tare_scope_top(comparison->scope) != command)
            continue;
        struct tare_scope *scope = copies[comparison->scope->id];
        struct tare_scope *partner = copies[comparison->baseline->id];
        struct tare_comparison *copy =
            tare_comparison_add(pair, scope, partner, comparison->counter);
        if (copy) {
            *copy = *comparison;
            copy->scope = scope;
            copy->baseline = partner;
        }
    }
    return !pair->incomplete;
}

void tare_gates_judge_pair(struct tare_profile *profile, const struct tare_scope *baseline,
                           const struct tare_scope *command, struct tare_diff_options options)
{
    options.before_name = tare_profile_printf(profile, "'%s'", baseline->name);
    options.after_name = tare_profile_printf(profile, "'%s'", command->name);
    struct tare_sides sides = {tare_profile_new(), &options, profile, .first_after = 0};
    struct tare_scope **copies = calloc(profile->scope_count + 1, sizeof(struct tare_scope *));
    bool whole = sides.profile && copies && copy_pair(&sides, baseline, command, copies) &&
                 tare_sides_match(&sides) == 0;
    if (whole)
        tare_sides_judge_gates(&sides);
    for (size_t i = 0; whole && i < sides.profile->gate_count; i++)
        tare_gate_add(profile, sides.profile->gates[i].result, sides.profile->gates[i].passed);
    profile->incomplete |= !whole || sides.profile->incomplete;
    tare_profile_free(sides.profile);
    free(copies);
}
