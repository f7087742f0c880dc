#include "simulate/benchmarks.h"

#include "base/ascii.h"
#include "bench/results.h"
#include "bench/simulated.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRY_COST = 32 };

static bool is_mark(const struct tare_scope *scope)
{
    return scope->kind == TARE_KIND_REGION && tare_starts_with(scope->name, TARE_MARK_PREFIX);
}

static const struct tare_scope *mark_of(const struct tare_scope *facts, enum tare_mark role,
                                        const char *name)
{
    const struct tare_scope *scope = facts->parent->first_child;
    while (scope && !(is_mark(scope) && scope->name[strlen(TARE_MARK_PREFIX)] == (char)role &&
                      strcmp(scope->name + strlen(TARE_MARK_PREFIX) + 1, name) == 0))
        scope = scope->next_sibling;
    return scope;
}

static int64_t total_of(const struct tare_scope *facts, enum tare_mark role, const char *name,
                        const char *key)
{
    const struct tare_scope *mark = mark_of(facts, role, name);
    const struct tare_counter *counter = mark ? tare_counter_find(mark, key) : NULL;
    return counter && counter->status == TARE_STATUS_MEASURED ? counter->total : TARE_ABSENT;
}

/* Entering a loop reloads a few registers that an empty one lacks. If iterations are alike, a batch
 * of one shows how many. */
static double entry_cost(double single, double whole, double iterations)
{
    double cost = (iterations * single - whole) / (iterations - 1);
    return cost == rint(cost) && fabs(cost) <= MOST_ENTRY_COST ? cost : 0;
}

static void add_counter(struct tare_profile *profile, struct tare_scope *scope,
                        const struct tare_scope *facts, const struct tare_counter *like)
{
    double totals[4], batches = (double)facts->count, iterations = (double)scope->count / batches;
    for (size_t i = 0; i < TARE_COUNT_OF(totals); i++)
        totals[i] =
            tare_real(total_of(facts,
                               (enum tare_mark[]){TARE_MARK_BODY, TARE_MARK_COST,
                                                  TARE_MARK_SINGLE_BODY, TARE_MARK_SINGLE_COST}[i],
                               scope->name, like->key));
    double net = totals[0] - totals[1];
    if (!strstr(like->event, "misses"))
        net -= batches * entry_cost((totals[2] - totals[3]) / batches, net / batches, iterations);
    struct tare_counter *counter = tare_counter_add(profile, scope, tare_counter_identity(like));
    if (!counter || isnan(net)) {
        tare_counter_withhold(profile, counter, like->reason ?: "not every span was counted");
        return;
    }
    counter->total = tare_whole(fmax(0, net));
    counter->raw = tare_whole(totals[0]);
    counter->overhead = (totals[0] - net) / (double)scope->count;
    counter->spread.mean = (double)counter->total / (double)scope->count;
    if (strcmp(counter->event, "instructions") == 0 && counter->spread.mean < 1.5)
        tare_benchmark_is_empty(profile, scope);
}

static void add_benchmark(struct tare_profile *profile, const struct tare_scope *facts)
{
    const char *name = facts->name + strlen(TARE_MARK_PREFIX) + 1;
    char *end = strchr(name, ' ');
    if (!end)
        return;
    struct tare_scope *scope =
        tare_scope_add(profile, facts->parent, TARE_KIND_BENCHMARK,
                       tare_profile_printf(profile, "%.*s", (int)(end - name), name));
    if (!scope)
        return;
    scope->count = facts->count * strtoll(end, &end, 10);
    int64_t items = facts->count * strtoll(end, &end, 10), size = strtoll(end, &end, 10);
    scope->details.items = items > 0 ? items : TARE_ABSENT;
    tare_benchmark_describe(profile, scope, size, strtoll(end, &end, 10));
    const struct tare_scope *body = mark_of(facts, TARE_MARK_BODY, scope->name);
    if (body && body->first_child)
        tare_detail_set_integer(profile, &scope->details.others, TARE_HAS_REGIONS, 1);
    TARE_FOR_EACH (counter, counter, facts)
        add_counter(profile, scope, facts, counter);
}

static bool is_in_mark(const struct tare_scope *scope)
{
    return scope && (is_mark(scope) || is_in_mark(scope->parent));
}

static bool is_about_mark(const struct tare_finding *finding)
{
    return is_in_mark(finding->scope);
}

static void drop_marks(struct tare_profile *profile)
{
    tare_findings_drop(profile, NULL, is_about_mark);
    size_t kept = 0;
    for (size_t i = 0; i < profile->scope_count; i++) {
        struct tare_scope *scope = profile->scopes[i], *parent = scope->parent;
        if (is_in_mark(scope))
            continue;
        profile->scopes[kept++] = scope;
        scope->id = (int)kept;
        scope->first_child = scope->last_child = NULL;
        if (!parent)
            continue;
        scope->next_sibling = NULL;
        *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = scope;
        parent->last_child = scope;
    }
    profile->scope_count = kept;
    /* The regions that it would speak of have gone. */
    TARE_FOR_EACH (counter, counter, profile->first_root)
        counter->breakdown.regions = counter->breakdown.probes = counter->breakdown.outside =
            counter->self = TARE_ABSENT;
}

void tare_benchmarks_from_regions(struct tare_profile *profile)
{
    bool found = false;
    for (size_t i = 0, count = profile->scope_count; i < count; i++) {
        const struct tare_scope *scope = profile->scopes[i];
        found |= is_mark(scope);
        if (is_mark(scope) && scope->parent &&
            scope->name[strlen(TARE_MARK_PREFIX)] == TARE_MARK_FACTS)
            add_benchmark(profile, scope);
    }
    if (found)
        drop_marks(profile);
}
