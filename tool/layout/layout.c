#include "layout/layout.h"

#include "base/error.h"
#include "base/number.h"
#include "base/ranking.h"
#include "elf/code.h"
#include "layout/conflicts.h"
#include "layout/hot.h"
#include "layout/names.h"
#include "layout/sets.h"
#include "model/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096, MOST_NAMED = 5, DELIBERATE_ALIGNMENT = 256 };

/* All that is worked out about one build or two. */
struct analysis {
    int count;
    bool is_guess; /* of the hot functions */
    struct tare_workload workloads[2];
    struct tare_placement placements[2];
    struct tare_conflicts conflicts[2];
};

static void add_count(struct tare_profile *profile, struct tare_scope *scope, const char *key,
                      enum tare_unit unit, uint64_t value)
{
    struct tare_counter *counter =
        tare_counter_add(profile, scope,
                         (struct tare_identity){.key = key,
                                                .privilege = TARE_PRIVILEGE_USER,
                                                .covers = TARE_COVERS_PROCESS,
                                                .source = TARE_SOURCE_SIMULATOR,
                                                .unit = unit});
    tare_sample_add(profile, counter, (int64_t)value);
    tare_counter_summarize(profile, counter);
}

static enum tare_edit change_of(const struct tare_function *function, bool first_build)
{
    const struct tare_function *twin = function->twin;
    if (!twin)
        return first_build ? TARE_EDIT_REMOVED : TARE_EDIT_NEW;
    if (first_build)
        return TARE_EDIT_NONE;
    if (function->code_changed)
        return twin->size != function->size ? TARE_EDIT_RESIZED : TARE_EDIT_CHANGED;
    bool is_elsewhere = twin->address != function->address || twin->size != function->size;
    return is_elsewhere ? TARE_EDIT_MOVED : TARE_EDIT_NONE;
}

static void add_function(struct tare_profile *profile, struct tare_scope *root,
                         const struct tare_function *function, const struct tare_placed *placed,
                         enum tare_edit change, uint32_t sets)
{
    struct tare_scope *scope = tare_scope_add(profile, root, TARE_KIND_FUNCTION, function->name);
    if (!scope)
        return;
    scope->count = 1;
    struct tare_scope_details *details = &scope->details;
    tare_detail_set_text(profile, &details->others, "symbol", function->symbol);
    const char *brief = tare_short_name(profile, function);
    if (brief != function->name)
        details->short_name = tare_profile_text(profile, brief);
    details->address = (int64_t)function->address;
    add_count(profile, scope, "code-size", TARE_UNIT_BYTES, function->size);
    if (placed) {
        add_count(profile, scope, "hot-lines", TARE_UNIT_COUNT, placed->lines);
        add_count(profile, scope, "conflicting-lines", TARE_UNIT_COUNT, placed->crowded_lines);
        details->first_set = (int64_t)(placed->first_line % sets);
        details->map = tare_profile_text(profile, placed->map);
    }
    details->change = change;
    if (change && function->twin) {
        details->moved_by = (int64_t)(function->address - function->twin->address);
        details->grown_by = (int64_t)(function->size - function->twin->size);
    }
}

static struct tare_scope *add_build(struct tare_profile *profile, const struct tare_binary *builds,
                                    int count, int which, const struct tare_placement *placement)
{
    const struct tare_binary *build = &builds[which];
    struct tare_scope *root = tare_scope_add(profile, NULL, TARE_KIND_COMMAND, build->path);
    if (!root)
        return NULL;
    root->count = 1;
    add_count(profile, root, "hot-lines", TARE_UNIT_COUNT, placement->lines);
    add_count(profile, root, "conflicting-lines", TARE_UNIT_COUNT, placement->crowded_lines);
    add_count(profile, root, "conflicting-sets", TARE_UNIT_COUNT, placement->crowded_sets);
    root->details.map = tare_profile_text(profile, placement->map);
    const struct tare_placed *next = placement->items;
    for (size_t i = 0; i < build->function_count; i++) {
        const struct tare_function *function = &build->functions[i];
        enum tare_edit change = count == 2 ? change_of(function, which == 0) : TARE_EDIT_NONE;
        if (function->hot || change)
            add_function(profile, root, function, function->hot ? next++ : NULL, change,
                         tare_geometry_sets(placement->cache));
    }
    return root;
}

/* One symbol to a line. A function that asks for a wide alignment would leave a gap unless first.
 */
static const char *suggested_order(struct tare_profile *profile,
                                   const struct tare_placement *placement)
{
    size_t size = 1;
    for (size_t i = 0; i < placement->count; i++)
        size += strlen(placement->items[i].function->symbol) + 1;
    char *order = tare_profile_alloc(profile, size, 1), *end = order;
    for (int aligned = 1; order && aligned >= 0; aligned--) {
        for (size_t i = 0; i < placement->count; i++) {
            const struct tare_function *function = placement->items[i].function;
            if ((function->address % DELIBERATE_ALIGNMENT == 0) == aligned)
                end = stpcpy(stpcpy(end, end == order ? "" : "\n"), function->symbol);
        }
    }
    return order ? order : "";
}

static const char *suggest_fix(struct tare_profile *profile, struct tare_scope *root,
                               const struct tare_placement *placement)
{
    const struct tare_function *before = NULL;
    uint64_t padding = tare_placement_padding(placement, &before);
    const char *or_pad = "";
    if (padding > 0) {
        tare_detail_set_integer(profile, &root->details.others, "padding_bytes", (int64_t)padding);
        tare_detail_set_text(profile, &root->details.others, "padding_before", before->symbol);
        or_pad = tare_profile_printf(profile, " Or put %" PRIu64 " bytes of padding before %s.",
                                     padding, tare_short_name(profile, before));
    }
    if (!tare_placement_could_fit(placement))
        return tare_profile_printf(
            profile,
            "The hot functions fill %" PRIu64 " lines and the cache has %u, so no order is sure to "
            "help: give --hot only those that run in one loop, or make them smaller.%s",
            placement->lines, placement->cache.size / placement->cache.line, or_pad);
    root->details.order = tare_profile_text(profile, suggested_order(profile, placement));
    return tare_profile_printf(
        profile,
        "Place the hot functions side by side: mark each __attribute__((section(\".text.hot\"))), "
        "or build with -ffunction-sections and give the suggested order to lld's "
        "--symbol-ordering-file.%s",
        or_pad);
}

static const char *describe_conflict(struct tare_profile *profile,
                                     const struct tare_conflict *conflict,
                                     struct tare_geometry cache)
{
    const char *names[TARE_CONFLICT_NAMES];
    size_t named = 0;
    for (; named < conflict->member_count && named < TARE_CONFLICT_NAMES; named++)
        names[named] = tare_short_name(profile, conflict->members[named]);
    return tare_profile_printf(
        profile,
        "%s %s in a loop of %s: in %" PRIu64 " of %u sets, one turn needs up to %" PRIu64
        " ways and the cache has %u.",
        tare_list_names(profile, names, named, conflict->member_count),
        named == 1 ? "is predicted to evict itself" : "are predicted to evict one another",
        tare_short_name(profile, conflict->owner->function), conflict->sets,
        tare_geometry_sets(cache), conflict->most_ways, cache.ways);
}

static bool is_among(const struct tare_conflict *conflict, const struct tare_conflicts *others)
{
    for (size_t i = 0; i < others->count; i++)
        if (tare_conflict_is_like(conflict, &others->items[i]))
            return true;
    return false;
}

/* Of the first of two builds, only conflicts that vanished are told. Of loops that may never run,
 * only the worst that came or went is. */
static void add_conflicts(struct tare_profile *profile, struct tare_scope *root,
                          const struct analysis *analysis, int which)
{
    const struct tare_conflicts *conflicts = &analysis->conflicts[which];
    const struct tare_placement *placement = &analysis->placements[which];
    bool superseded = which + 1 < analysis->count;
    const char *fix = NULL;
    for (size_t i = 0; root && i < conflicts->count; i++) {
        const struct tare_conflict *conflict = &conflicts->items[i];
        bool runs = conflict->surely_runs;
        bool shared = is_among(conflict, &analysis->conflicts[1 - which]);
        if (shared && (superseded || !runs))
            continue;
        const char *history = analysis->count == 1 ? ""
                              : superseded         ? " The conflict vanished in the second build."
                              : shared ? " The first build has a conflict among them too."
                                       : " The conflict appeared in the second build.";
        struct tare_finding finding =
            tare_finding_of(tare_severe_if(runs && !superseded, TARE_FINDING_CACHE_CONFLICT));
        if (!runs)
            finding.advice = "Nothing in the files shows that all of these run. Give --hot a "
                             "profile, or the functions that do.";
        else if (superseded)
            finding.advice = "If the second build takes fewer cycles per instruction, this may be "
                             "the reason. 'tare diff' shows whether it does.";
        else
            finding.advice = fix = fix ?: suggest_fix(profile, root, placement);
        tare_finding_copy(
            profile, &finding, root,
            tare_profile_printf(profile, "%s%s",
                                describe_conflict(profile, conflict, placement->cache), history));
        if (!runs)
            break;
    }
}

static const char *describe_change(struct tare_profile *profile, const struct analysis *analysis,
                                   const struct tare_routine *routine)
{
    const struct tare_workload *before = &analysis->workloads[0];
    const struct tare_flow_graph *is = &routine->graph;
    const struct tare_flow_graph *was =
        &before->routines[routine->function->twin - before->binary->functions].graph;
    const char *loops = "";
    if (was->inner_instructions != is->inner_instructions)
        loops = tare_profile_printf(profile, "; in innermost loops, %" PRIu64 " to %" PRIu64,
                                    was->inner_instructions, is->inner_instructions);
    return tare_profile_printf(profile, "%s (%" PRIu64 " to %" PRIu64 " instructions%s)",
                               tare_short_name(profile, routine->function), was->instructions,
                               is->instructions, loops);
}

/* Hot functions come first, and then those with the deepest loops. */
static double change_weight(const struct tare_routine *routine)
{
    double depth = 0;
    for (size_t i = 0; i < routine->graph.loop_count; i++)
        depth = fmax(depth, routine->graph.loops[i].depth);
    return (routine->function->hot ? 100 : 0) + depth;
}

static void add_code_changes(struct tare_profile *profile, const struct analysis *analysis)
{
    struct tare_ranking changed = {.room = MOST_NAMED};
    size_t moved = 0, added = 0, removed = 0;
    const struct tare_workload *before = &analysis->workloads[0], *after = &analysis->workloads[1];
    for (size_t i = 0; i < before->binary->function_count; i++)
        removed += !before->binary->functions[i].twin;
    for (const struct tare_routine *routine = after->routines; routine->function; routine++) {
        added += !routine->function->twin;
        moved += change_of(routine->function, false) == TARE_EDIT_MOVED;
        if (routine->function->code_changed)
            tare_ranking_offer(&changed, routine, change_weight(routine));
    }
    if (changed.count == 0)
        return;
    const char *names[MOST_NAMED];
    for (size_t i = 0; i < changed.count; i++)
        names[i] = describe_change(profile, analysis, changed.items[i]);
    tare_finding_add(
        profile, TARE_FINDING_CODE_CHANGED, NULL,
        "The code of %s changed. Other functions: %zu only moved, %zu new, %zu removed.",
        tare_list_names(profile, names, changed.count, changed.count + changed.left_out), moved,
        added, removed);
}

static const char *caveats(struct tare_profile *profile, const struct tare_binary *build,
                           size_t pointer_targets, struct tare_geometry cache)
{
    bool spans_pages = cache.size / cache.ways > PAGE_BYTES;
    return tare_profile_printf(
        profile, "This is a prediction from addresses, loops and calls; no miss was counted.%s%s%s",
        pointer_targets > TARE_SURE_ODDS
            ? tare_profile_printf(profile,
                                  " Calls through pointers may reach %zu functions, and the files "
                                  "do not show which of them run: name those with --hot.",
                                  pointer_targets)
            : "",
        spans_pages && build->relocatable
            ? " A way of this cache is larger than a 4 KiB page, so address randomisation shifts "
              "the set numbers, and moves other files' code against this one's, on every run."
            : "",
        spans_pages && build->paged
            ? " If the cache is physically indexed, the pages that the kernel picks decide which "
              "functions meet, and the prediction holds only within a page."
            : "");
}

static int analyse(struct analysis *analysis, struct tare_binary *builds,
                   struct tare_geometry cache, const char **hot_rule)
{
    int result = analysis->count == 2 ? tare_code_compare(&builds[0], &builds[1]) : 0;
    for (int i = 0; result == 0 && i < analysis->count; i++)
        result = tare_workload_read(&analysis->workloads[i], &builds[i]);
    if (result == 0 && analysis->is_guess)
        result = tare_hot_from_changes(builds, analysis->workloads, cache.size, hot_rule);
    for (int i = 0; result == 0 && i < analysis->count; i++) {
        result = tare_place(&analysis->placements[i], &builds[i], cache);
        if (result == 0)
            result = tare_workload_estimate(&analysis->workloads[i], !analysis->is_guess);
        if (result == 0 && analysis->placements[i].crowded_sets > 0)
            result = tare_conflicts_find(&analysis->conflicts[i], &analysis->workloads[i], cache);
    }
    return result;
}

int tare_layout_profile(struct tare_binary *builds, int count, struct tare_geometry cache,
                        const char *hot_rule, struct tare_profile *profile)
{
    struct analysis analysis = {.count = count, .is_guess = !hot_rule};
    int result = analyse(&analysis, builds, cache, &hot_rule);
    profile->details.view = TARE_VIEW_LAYOUT;
    profile->details.icache = tare_profile_text(profile, tare_geometry_text(cache).text);
    profile->details.sets = tare_geometry_sets(cache);
    profile->details.hot = tare_profile_text(profile, hot_rule ?: "");
    profile->details.caveats = tare_profile_text(
        profile, caveats(profile, builds, analysis.workloads[count - 1].pointer_targets, cache));
    if (result == 0 && count == 2)
        add_code_changes(profile, &analysis);
    for (int i = 0; result == 0 && i < count; i++) {
        struct tare_scope *root = add_build(profile, builds, count, i, &analysis.placements[i]);
        if (root)
            add_count(profile, root, "conflicting-loops", TARE_UNIT_COUNT,
                      analysis.conflicts[i].count);
        add_conflicts(profile, root, &analysis, i);
    }
    for (int i = 0; i < count; i++) {
        free(analysis.placements[i].items);
        tare_workload_free(&analysis.workloads[i]);
    }
    return result == 0 && profile->incomplete ? tare_no_memory() : result;
}
