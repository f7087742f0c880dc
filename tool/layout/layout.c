#include "layout/layout.h"

#include "base/error.h"
#include "base/number.h"
#include "layout/sets.h"
#include "model/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096, MOST_NAMED = 5, LONGEST_NAME = 48, DELIBERATE_ALIGNMENT = 256 };

/* A long C++ name without its return type, template arguments and parameters. */
static const char *short_name(struct tare_profile *profile, const struct tare_function *function)
{
    const char *name = function->name;
    char *brief = strlen(name) > LONGEST_NAME && name != function->symbol
                      ? tare_profile_alloc(profile, strlen(name) + 1, 1)
                      : NULL;
    if (!brief)
        return name;
    char *end = brief;
    for (int depth = 0; *name; name++) {
        if (depth == 0 && strncmp(name, "operator", strlen("operator")) == 0) {
            end = mempcpy(end, name, strlen("operator") + strcspn(name + strlen("operator"), "("));
            break;
        }
        if (depth == 1 && *name == ')' && name[1] == ' ') /* const, or a clone's number */
            break;
        if (depth == 0 && *name == ' ')
            end = brief;
        else if (depth == 0 && *name != '<' && *name != '(')
            *end++ = *name;
        depth += (*name == '<' || *name == '(') - (*name == '>' || *name == ')');
    }
    *end = '\0';
    brief += strspn(brief, ":");
    return *brief ? brief : function->name;
}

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
    if (twin->size != function->size)
        return TARE_EDIT_RESIZED;
    return twin->address != function->address ? TARE_EDIT_MOVED : TARE_EDIT_NONE;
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
    const char *brief = short_name(profile, function);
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
                                     padding, short_name(profile, before));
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

static bool is_member(const struct tare_placement *placement, size_t item, size_t leader)
{
    return placement->items[item].leader == leader && placement->items[item].crowded_lines > 0;
}

/* Those with the most lines in conflict come first: "a, b and 3 more". */
static const char *name_members(struct tare_profile *profile,
                                const struct tare_placement *placement, size_t leader,
                                size_t *members)
{
    const struct tare_placed *worst[MOST_NAMED + 1] = {0};
    *members = 0;
    for (size_t i = leader; i < placement->count; i++) {
        if (!is_member(placement, i, leader))
            continue;
        size_t place = *members < MOST_NAMED ? *members : MOST_NAMED;
        for (; place > 0 && worst[place - 1]->crowded_lines < placement->items[i].crowded_lines;
             place--)
            worst[place] = worst[place - 1];
        worst[place] = &placement->items[i];
        ++*members;
    }
    const char *text = "";
    for (size_t i = 0; i < *members && i < MOST_NAMED; i++) {
        const char *between = i + 1 == *members ? " and " : ", ";
        text = tare_profile_printf(profile, "%s%s%s", text, i ? between : "",
                                   short_name(profile, worst[i]->function));
    }
    if (*members > MOST_NAMED)
        return tare_profile_printf(profile, "%s and %zu more", text, *members - MOST_NAMED);
    return text;
}

static int by_function(const void *key, const void *item)
{
    const struct tare_function *a = key, *b = ((const struct tare_placed *)item)->function;
    return (a > b) - (a < b);
}

/* Whether two of a conflict's functions (or its only one) are in one conflict of the other build.
 */
static bool is_also_in(const struct tare_placement *other, const struct tare_placement *placement,
                       size_t leader, size_t members)
{
    const struct tare_placed *earlier = NULL;
    for (size_t i = leader; other->count > 0 && i < placement->count; i++) {
        const struct tare_function *twin = placement->items[i].function->twin;
        const struct tare_placed *there =
            twin && is_member(placement, i, leader)
                ? bsearch(twin, other->items, other->count, sizeof *other->items, by_function)
                : NULL;
        if (!there || there->crowded_lines == 0)
            continue;
        if (members == 1 || (earlier && earlier->leader == there->leader))
            return true;
        earlier = there;
    }
    return false;
}

/* `other` is NULL for a lone build. Of the first of two, only conflicts that vanished are told. */
static void add_conflicts(struct tare_profile *profile, struct tare_scope *root,
                          const struct tare_placement *placement,
                          const struct tare_placement *other, bool superseded)
{
    if (!root || placement->crowded_sets == 0)
        return;
    const char *advice = superseded ? "If the second build is faster, this may be the reason, and "
                                      "not its edit."
                                    : suggest_fix(profile, root, placement);
    for (size_t i = 0; i < placement->count; i++) {
        const struct tare_placed *leader = &placement->items[i];
        if (leader->crowded_sets == 0)
            continue;
        size_t members;
        const char *names = name_members(profile, placement, i, &members), *history = "";
        bool shared = other && is_also_in(other, placement, i, members);
        if (superseded && shared)
            continue;
        if (superseded)
            history = " The conflict vanished in the second build.";
        else if (other)
            history = shared ? " The first build has a conflict among them too."
                             : " The conflict appeared in the second build.";
        struct tare_finding finding =
            tare_finding_of(tare_severe_if(!superseded, TARE_FINDING_CACHE_CONFLICT));
        finding.advice = advice;
        tare_finding_copy(
            profile, &finding, root,
            tare_profile_printf(
                profile,
                "%s %s predicted to evict %s: in %" PRIu64 " of %u sets, hot code needs up "
                "to %" PRIu64 " ways and the cache has %u.%s",
                names, members == 1 ? "is" : "are", members == 1 ? "itself" : "one another",
                leader->crowded_sets, tare_geometry_sets(placement->cache), leader->most_ways,
                placement->cache.ways, history));
    }
}

static const char *caveats(struct tare_profile *profile, const struct tare_binary *build,
                           struct tare_geometry cache)
{
    bool spans_pages = cache.size / cache.ways > PAGE_BYTES;
    return tare_profile_printf(
        profile,
        "This is a prediction from addresses: it takes all of each hot function to run in one "
        "loop. "
        "Changed code generation is another possible cause of a change in cycles.%s%s",
        spans_pages && build->relocatable
            ? " A way of this cache is larger than a 4 KiB page, so address randomisation shifts "
              "the set numbers, and moves other files' code against this one's, on every run."
            : "",
        spans_pages && build->paged
            ? " If the cache is physically indexed, the pages that the kernel picks decide which "
              "functions meet, and the prediction holds only within a page."
            : "");
}

int tare_layout_profile(const struct tare_binary *builds, int count, struct tare_geometry cache,
                        const char *hot_rule, struct tare_profile *profile)
{
    profile->details.view = TARE_VIEW_LAYOUT;
    profile->details.icache = tare_profile_text(profile, tare_geometry_text(cache).text);
    profile->details.sets = tare_geometry_sets(cache);
    profile->details.hot = tare_profile_text(profile, hot_rule);
    profile->details.caveats = tare_profile_text(profile, caveats(profile, builds, cache));

    struct tare_placement placements[2] = {0};
    int result = tare_place(&placements[0], &builds[0], cache);
    if (result == 0 && count == 2)
        result = tare_place(&placements[1], &builds[1], cache);
    for (int i = 0; result == 0 && i < count; i++)
        add_conflicts(profile, add_build(profile, builds, count, i, &placements[i]), &placements[i],
                      count == 2 ? &placements[1 - i] : NULL, i + 1 < count);
    free(placements[0].items);
    free(placements[1].items);
    return result == 0 && profile->incomplete ? tare_no_memory() : result;
}
