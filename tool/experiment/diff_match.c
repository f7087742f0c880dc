/* Which scopes and counters of two profiles are the same thing. */
#include "analysis/compare/comparisons.h"
#include "analysis/layers/match.h"
#include "base/ascii.h"
#include "base/error.h"
#include "experiment/diff_sides.h"
#include "model/siblings.h"

#include <stdlib.h>

/* Stretches of time do not correspond from one run to another. */
static void collect(const struct tare_sides *sides, struct tare_siblings *siblings,
                    struct tare_scope *first, bool after)
{
    siblings->count = 0;
    for (struct tare_scope *scope = first; scope; scope = scope->next_sibling)
        if (scope->kind != TARE_KIND_INTERVAL && (scope->id >= sides->first_after) == after)
            siblings->items[siblings->count++] = scope;
}

static void join(struct tare_sides *sides, struct tare_scope *before, struct tare_scope *after)
{
    sides->partners[before->id] = after;
    sides->partners[after->id] = before;
}

static bool lists_functions(const struct tare_siblings *siblings)
{
    for (size_t i = 0; i < siblings->count; i++)
        if (siblings->items[i]->kind == TARE_KIND_FUNCTION)
            return true;
    return false;
}

static bool is_prediction(const struct tare_scope *run)
{
    return run && run->counter_count && run->counters[0]->details.predicted;
}

/* A board's log may have its processor's run, and then its accelerator's. */
static bool predicts(const struct tare_scope *run, const struct tare_scope *other)
{
    return is_prediction(run) && other->counter_count &&
           other->counters[0]->covers == TARE_COVERS_DEVICE;
}

/* A side that was run without --functions had them all the same. */
static void mark_unmatched(struct tare_sides *sides, const struct tare_siblings *siblings,
                           const struct tare_siblings *others, enum tare_match mark)
{
    bool functions_known = lists_functions(others);
    /* A prediction's layers have not gone from a run that was only counted as a whole. */
    if (siblings->count && others->count == 0 && is_prediction(siblings->items[0]->parent))
        return;
    for (size_t i = 0; i < siblings->count; i++) {
        struct tare_scope *scope = siblings->items[i];
        if (!sides->partners[scope->id] && (functions_known || scope->kind != TARE_KIND_FUNCTION))
            scope->details.match = mark;
    }
}

static void match_siblings(struct tare_sides *sides, struct tare_siblings *before,
                           struct tare_siblings *after)
{
    tare_siblings_match(*before, *after, sides->partners);
    for (size_t i = 0; i < before->count; i++)
        if (sides->partners[before->items[i]->id])
            join(sides, before->items[i], sides->partners[before->items[i]->id]);
    struct tare_scope *earlier = before->count ? before->items[0]->parent : NULL;
    struct tare_scope *later = after->count ? after->items[0]->parent : NULL;
    if (earlier && later && tare_layers_match_by_operator(earlier, later, sides->partners) < 0)
        sides->profile->incomplete = true;
    mark_unmatched(sides, before, after, TARE_MATCH_REMOVED);
    mark_unmatched(sides, after, before, TARE_MATCH_ADDED);
}

/* Gives how many there are, and the place of the last. */
static size_t count_commands(const struct tare_siblings *roots, size_t *place)
{
    size_t count = 0;
    for (size_t i = 0; i < roots->count; i++) {
        if (roots->items[i]->kind == TARE_KIND_COMMAND) {
            *place = i;
            count++;
        }
    }
    return count;
}

static void match_roots(struct tare_sides *sides, struct tare_siblings *before,
                        struct tare_siblings *after)
{
    collect(sides, before, sides->profile->first_root, false);
    collect(sides, after, sides->profile->first_root, true);
    size_t i = 0, commands_before = count_commands(before, &i);
    size_t j = 0, commands_after = count_commands(after, &j);
    struct tare_scope **earlier = &before->items[i], **later = &after->items[j];
    if ((commands_before == 1 && commands_after == 1) ||
        (commands_before == 1 && commands_after == 2 && predicts(*earlier, *later)) ||
        (commands_before == 2 && commands_after == 1 && predicts(*later, *earlier))) {
        /* ./old and ./new are what was meant, whatever they are called. */
        join(sides, *earlier, *later);
        *earlier = before->items[--before->count];
        *later = after->items[--after->count];
    } else if (commands_before == 1 && commands_after == 0 && (*earlier)->first_child) {
        /* A program's own profile has regions, but no command around them. */
        collect(sides, before, (*earlier)->first_child, false);
    } else if (commands_before == 0 && commands_after == 1 && (*later)->first_child) {
        collect(sides, after, (*later)->first_child, true);
    }
    match_siblings(sides, before, after);
}

int tare_sides_match(struct tare_sides *sides)
{
    struct tare_profile *profile = sides->profile;
    struct tare_scope **room = calloc(profile->scope_count + 1, 2 * sizeof(struct tare_scope *));
    if (!room)
        return tare_no_memory();
    struct tare_siblings before = {.items = room}, after = {.items = room + profile->scope_count};
    match_roots(sides, &before, &after);
    for (int id = 1; id < sides->first_after; id++) {
        if (!sides->partners[id])
            continue;
        collect(sides, &before, profile->scopes[id - 1]->first_child, false);
        collect(sides, &after, sides->partners[id]->first_child, true);
        match_siblings(sides, &before, &after);
    }
    free(room);
    return 0;
}

/* The cache that this simulated counter depends on and that the two sides modelled differently, or
 * -1. */
static int unlike_cache(const struct tare_scope *scope, const struct tare_counter *counter,
                        const struct tare_scope *other)
{
    if (counter->source != TARE_SOURCE_SIMULATOR)
        return -1;
    bool last_level =
        tare_starts_with(counter->event, "LLC") || tare_starts_with(counter->event, "cache");
    bool misses = strstr(counter->event, "misses");
    for (int i = 0; i < TARE_CACHES; i++) {
        /* What the first level misses is what reaches the last. */
        bool depends = last_level ? misses || i < TARE_LLCACHE
                                  : misses && strstr(counter->event, tare_cache_names[i]);
        const char *a = tare_scope_top(scope)->details.caches[i];
        const char *b = tare_scope_top(other)->details.caches[i];
        if (depends && a && b && strcmp(a, b) != 0)
            return i;
    }
    return -1;
}

static bool is_simulated(const struct tare_counter *counter)
{
    return counter->source == TARE_SOURCE_SIMULATOR;
}

static bool has_later_status(const struct tare_counter *a, const struct tare_counter *b)
{
    return a->status == TARE_STATUS_LATER || b->status == TARE_STATUS_LATER;
}

static bool is_alike(const struct tare_counter *a, const struct tare_counter *b)
{
    bool both_counts = (a->unit == TARE_UNIT_COUNT || a->unit == TARE_UNIT_CYCLES) &&
                       (b->unit == TARE_UNIT_COUNT || b->unit == TARE_UNIT_CYCLES);
    struct tare_counter_names ours = tare_counter_names(a), theirs = tare_counter_names(b);
    /* Firmware times an accelerator's layers by the processor that waits for them. */
    bool is_forecast = both_counts && a->details.predicted != b->details.predicted;
    return a->privilege == b->privilege && (!strcmp(ours.covers, theirs.covers) || is_forecast) &&
           (!strcmp(ours.unit, theirs.unit) || both_counts) && !has_later_status(a, b) &&
           is_simulated(a) == is_simulated(b) && !strcmp(a->event, b->event) &&
           tare_counter_has_number(a) && tare_counter_has_number(b);
}

const struct tare_counter *tare_counter_partner(const struct tare_scope *scope,
                                                const struct tare_counter *counter,
                                                const struct tare_scope *other)
{
    const struct tare_counter *partner = tare_counter_find(other, counter->key);
    if (partner && !is_alike(counter, partner))
        partner = NULL;
    for (size_t i = 0; !partner && i < other->counter_count; i++)
        if (is_alike(counter, other->counters[i]))
            partner = other->counters[i];
    return partner && unlike_cache(scope, counter, other) < 0 ? partner : NULL;
}

static const char *describe_difference(struct tare_profile *profile, const struct tare_counter *a,
                                       const struct tare_counter *b)
{
    static const char *const privileges[] = {"user plus kernel", "user only", "kernel only",
                                             "hypervisor only"};
    static const char *const covered[TARE_COVERS_LATER + 1] = {
        "the calling thread only", "the whole process", "whole CPUs", "a device"};
    if (is_simulated(a) != is_simulated(b))
        return is_simulated(a) ? "is simulated before and measured after"
                               : "is measured before and simulated after";
    if (a->privilege != b->privilege)
        return tare_profile_printf(profile, "is %s before and %s after", privileges[a->privilege],
                                   privileges[b->privilege]);
    if (has_later_status(a, b))
        return "has a status that only a later tare knows";
    struct tare_counter_names ours = tare_counter_names(a), theirs = tare_counter_names(b);
    if (strcmp(ours.covers, theirs.covers) != 0)
        return tare_profile_printf(profile, "covers %s before and %s after",
                                   covered[a->covers] ?: ours.covers,
                                   covered[b->covers] ?: theirs.covers);
    return tare_profile_printf(profile, "is in %s before and in %s after", ours.unit, theirs.unit);
}

const char *tare_counter_mismatch(const struct tare_sides *sides, const struct tare_scope *after,
                                  const struct tare_counter *counter)
{
    const struct tare_scope *before = sides->partners[after->id];
    if (!tare_counter_has_number(counter) || tare_counter_partner(after, counter, before))
        return NULL;
    TARE_FOR_EACH (counter, other, before) {
        if (strcmp(counter->event, other->event) != 0 || !tare_counter_has_number(other) ||
            tare_counter_partner(before, other, after))
            continue;
        int cache = is_alike(counter, other) ? unlike_cache(after, counter, before) : -1;
        if (cache < 0)
            return describe_difference(sides->profile, other, counter);
        return tare_profile_printf(sides->profile, "was simulated with --%s %s before and %s after",
                                   tare_cache_names[cache],
                                   tare_scope_top(before)->details.caches[cache],
                                   tare_scope_top(after)->details.caches[cache]);
    }
    return NULL;
}
