#include "analysis/compare/comparisons.h"

#include "base/notation.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_LABEL = 4 };

bool tare_has_benchmarks(const struct tare_scope *command)
{
    for (const struct tare_scope *child = command->first_child; child; child = child->next_sibling)
        if (child->kind == TARE_KIND_BENCHMARK)
            return true;
    return false;
}

bool tare_profile_has_benchmarks(const struct tare_profile *profile)
{
    TARE_FOR_EACH (scope, scope, profile)
        if (scope->kind == TARE_KIND_BENCHMARK)
            return true;
    return false;
}

double tare_scope_runs(const struct tare_scope *scope)
{
    const struct tare_scope *top = tare_scope_top(scope);
    return top->kind == TARE_KIND_COMMAND && top->count > 0 ? (double)top->count : 1;
}

double tare_scope_calls_per_run(const struct tare_scope *scope)
{
    return (double)scope->count / tare_scope_runs(scope);
}

/* Counts from 0, as firmware does. Gives -1 if names are enough to tell the siblings apart. */
static long place_among_namesakes(const struct tare_scope *scope)
{
    long place = 0;
    bool repeats = false, passed = false;
    const struct tare_scope *first = scope->parent ? scope->parent->first_child : NULL;
    for (const struct tare_scope *other = first; other; other = other->next_sibling) {
        passed = passed || other == scope;
        if (other == scope || other->kind != scope->kind)
            continue;
        place += !passed;
        repeats = repeats || strcmp(other->name, scope->name) == 0;
    }
    return repeats ? place : -1;
}

static struct tare_label make_label(const struct tare_scope *scope, bool with_places)
{
    const struct tare_scope *path[DEEPEST_LABEL] = {scope}, *above = scope->parent;
    size_t depth = 1;
    for (; above && !tare_is_top_command(above) && depth < DEEPEST_LABEL; above = above->parent)
        path[depth++] = above;

    struct tare_label label = tare_label("%s", above && !tare_is_top_command(above) ? "…/" : "");
    while (depth-- > 0) {
        int64_t place = with_places ? path[depth]->details.index : -1;
        if (place == TARE_ABSENT)
            place = place_among_namesakes(path[depth]);
        if (place >= 0)
            label = tare_label("%s%lld ", label.text, (long long)place);
        label = tare_label("%s%s%s", label.text, path[depth]->name, depth ? "/" : "");
    }
    return label;
}

struct tare_label tare_scope_label(const struct tare_scope *scope)
{
    return make_label(scope, true);
}

struct tare_label tare_scope_plain_label(const struct tare_scope *scope)
{
    return make_label(scope, false);
}

struct tare_label tare_percent_label(double percent)
{
    if (percent >= TARE_LEAST_FACTOR_PERCENT)
        return tare_label("%s", tare_notate(percent / 100 + 1, TARE_NOTATION_FACTOR).text);
    return tare_label("%s%s", percent > 0 ? "+" : "",
                      tare_notate(percent, TARE_NOTATION_CHANGE).text);
}

int tare_counter_rank(const struct tare_profile *profile, const struct tare_counter *counter)
{
    static const char *const telling[] = {"wall-time", "cycles", "instructions", NULL};
    const char *headline = profile->details.headline;
    if (headline && strcmp(counter->key, headline) == 0)
        return 0;
    if (headline && strcmp(counter->event, headline) == 0)
        return 1;
    int rank = tare_name_index(telling, counter->event);
    return 2 + 4 * (rank < 0 ? (int)TARE_COUNT_OF(telling) - 1 : rank) + (int)counter->privilege;
}

const struct tare_counter *tare_scope_lead(const struct tare_profile *profile,
                                           const struct tare_scope *scope)
{
    const struct tare_counter *lead = NULL;
    TARE_FOR_EACH (counter, counter, scope)
        if (tare_counter_has_number(counter) &&
            (!lead || tare_counter_rank(profile, counter) < tare_counter_rank(profile, lead)))
            lead = counter;
    return lead;
}

bool tare_is_listed_first(const char *key)
{
    return strcmp(key, "wall-time") == 0 || strcmp(key, "cpu-time") == 0;
}

struct ranked {
    struct tare_comparison *comparison;
    int command, kind, counter;
    double weight;
    size_t place;
};

static int by_rank(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    int order = (a->command - b->command) ?: (a->kind - b->kind) ?: a->counter - b->counter;
    if (!order && a->kind >= 0)
        order = strcmp(a->comparison->counter, b->comparison->counter);
    if (order)
        return order;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return (a->place > b->place) - (a->place < b->place);
}

static struct ranked rank_comparison(const struct tare_profile *profile, size_t place)
{
    struct tare_comparison *comparison = profile->comparisons[place];
    const struct tare_scope *scope = comparison->scope, *top = tare_scope_top(scope);
    struct ranked ranked = {.comparison = comparison,
                            .command = top->kind == TARE_KIND_COMMAND ? top->id : 0,
                            .kind = -1,
                            .counter = !tare_is_listed_first(comparison->counter),
                            .place = place};
    if (tare_is_top_command(scope))
        return ranked;
    double contribution = comparison->details.contribution;
    ranked.kind = (int)scope->kind;
    ranked.counter = tare_counter_rank(profile, tare_counter_find(scope, comparison->counter));
    ranked.weight = isnan(contribution) ? 0 : fabs(contribution);
    return ranked;
}

void tare_comparisons_sort(struct tare_profile *profile)
{
    size_t count = profile->comparison_count;
    struct ranked *ranks = count ? calloc(count, sizeof *ranks) : NULL;
    profile->incomplete |= count && !ranks;
    if (!ranks)
        return;
    for (size_t i = 0; i < count; i++)
        ranks[i] = rank_comparison(profile, i);
    qsort(ranks, count, sizeof *ranks, by_rank);
    for (size_t i = 0; i < count; i++)
        profile->comparisons[i] = ranks[i].comparison;
    free(ranks);
}

struct tare_outliers tare_outliers_of(const struct tare_counter *counter)
{
    struct tare_outliers outliers = {0, counter->spread.min, counter->spread.max};
    size_t count = counter->sample_count;
    double *values = count >= 5 ? calloc(count, sizeof *values) : NULL;
    if (!values)
        return outliers;
    for (size_t i = 0; i < count; i++)
        values[i] = (double)counter->samples[i];
    double median = tare_median(values, count);
    double lower = values[count / 4], upper = values[count - 1 - count / 4];
    double reach = fmax(1.5 * (upper - lower), fabs(median) / 100);
    size_t first = 0, last = count - 1;
    while (values[first] < lower - reach)
        first++;
    while (values[last] > upper + reach)
        last--;
    outliers = (struct tare_outliers){count - (last - first + 1), values[first], values[last]};
    free(values);
    return outliers;
}
