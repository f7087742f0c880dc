/* What only two profiles together can show: other machines, and probes that moved the result. */
#include "analysis/compare/comparisons.h"
#include "experiment/diff_sides.h"

#include <string.h>

enum { MOST_NAMED = 8 };
/* Of all that layers moved, either way, the share that gets one named. */
#define NOTABLE_SHARE 0.05

static bool is_all_simulated(const struct tare_profile *profile)
{
    TARE_FOR_EACH (comparison, comparison, profile)
        if (tare_counter_find(comparison->scope, comparison->counter)->source !=
            TARE_SOURCE_SIMULATOR)
            return false;
    return profile->comparison_count > 0;
}

static const char *host_fact(struct tare_profile *profile, const struct tare_host *host,
                             size_t which)
{
    const char *cpus = host->cpus == TARE_ABSENT
                           ? NULL
                           : tare_profile_printf(profile, "%lld", (long long)host->cpus);
    return (const char *[]){host->cpu, host->architecture, cpus, host->kernel}[which];
}

void tare_sides_check_hosts(const struct tare_sides *sides, const struct tare_host *before,
                            const struct tare_host *after)
{
    static const char *const keys[] = {"cpu", "architecture", "cpus", "kernel"};
    struct tare_profile *profile = sides->profile;
    const char *differences = "";
    bool harmless = is_all_simulated(profile);
    for (size_t i = 0; i < TARE_COUNT_OF(keys); i++) {
        const char *a = host_fact(profile, before, i), *b = host_fact(profile, after, i);
        if (!a || !b || strcmp(a, b) == 0)
            continue;
        differences = tare_profile_printf(profile, "%s%s%s '%s' before and '%s' after", differences,
                                          *differences ? "; " : "", keys[i], a, b);
        harmless = harmless && strcmp(keys[i], "architecture") != 0;
    }
    if (*differences)
        tare_finding_add(profile,
                         harmless ? TARE_FINDING_SIMULATED_HOSTS : TARE_FINDING_COMPARED_HOSTS,
                         NULL, "The two sides ran on different machines: %s.", differences);
}

/* In one run. */
struct probes {
    double pairs;
    double cost;   /* NAN if the profile does not say */
    bool has_more; /* some are in places where the other side has none */
};

static double cost_of_pair(const struct tare_scope *region, const char *event)
{
    TARE_FOR_EACH (counter, counter, region)
        if (strcmp(counter->event, event) == 0)
            return counter->details.probe_pair;
    return NAN;
}

static struct probes count_probes(const struct tare_sides *sides, const struct tare_scope *command,
                                  const struct tare_counter *counter)
{
    struct probes probes = {0};
    double runs = tare_scope_runs(command);
    for (const struct tare_scope *scope = command;
         (scope = tare_run_next_scope(sides->profile, command, scope));) {
        if (scope->kind != TARE_KIND_REGION || scope->count <= 0)
            continue;
        const struct tare_scope *partner = sides->partners[scope->id];
        probes.has_more = probes.has_more || !partner || partner->count == 0;
        probes.pairs += (double)scope->count / runs;
        probes.cost += (double)scope->count / runs * cost_of_pair(scope, counter->event);
    }
    if (counter->breakdown.probes != TARE_ABSENT)
        probes.cost = (double)counter->breakdown.probes / runs;
    return probes;
}

static double layer_movement(const struct tare_comparison *comparison,
                             const struct tare_comparison *whole)
{
    double movement = fabs(comparison->details.contribution);
    bool counts = comparison->scope->kind == TARE_KIND_LAYER &&
                  comparison->scope->parent == whole->scope &&
                  strcmp(comparison->counter, whole->counter) == 0;
    return counts && isfinite(movement) ? movement : 0;
}

static const char *name_moved_layers(struct tare_profile *profile,
                                     const struct tare_comparison *whole)
{
    double all = 0;
    for (size_t i = 0; i < profile->comparison_count; i++)
        all += layer_movement(profile->comparisons[i], whole);
    const char *text = "";
    for (size_t i = 0, named = 0; i < profile->comparison_count && named < MOST_NAMED; i++) {
        const struct tare_comparison *comparison = profile->comparisons[i];
        double movement = layer_movement(comparison, whole);
        if (movement == 0 || (named > 0 && movement < NOTABLE_SHARE * all))
            continue;
        text = tare_profile_printf(
            profile, "%s%s%s (%s)", text,
            named++ ? ", " : " Layers that moved: ", tare_scope_label(comparison->scope).text,
            tare_percent_label(comparison->change_percent).text);
    }
    return *text ? tare_profile_printf(profile, "%s.", text) : "";
}

/* NAN where there is no telling: one run under an operating system can be off by any amount. */
static double noise_of(const struct tare_sides *sides, const struct tare_comparison *whole,
                       const struct tare_counter *counter)
{
    double percent = (whole->high - whole->low) / 2;
    bool hosted = counter->covers == TARE_COVERS_PROCESS && counter->source != TARE_SOURCE_DEVICE;
    if (isnan(percent) && hosted)
        return NAN;
    return fmax(percent, sides->options->same_percent) / 100 * whole->details.before;
}

static void check_command(const struct tare_sides *sides, const struct tare_comparison *whole)
{
    struct tare_profile *profile = sides->profile;
    const struct tare_counter *counter = tare_counter_find(whole->scope, whole->counter);
    struct probes after = count_probes(sides, whole->scope, counter);
    struct probes before = count_probes(
        sides, whole->baseline, tare_counter_partner(whole->scope, counter, whole->baseline));
    bool is_after = after.pairs > before.pairs;
    if (after.pairs == before.pairs || !(is_after ? after.has_more : before.has_more))
        return;
    double sign = is_after ? 1 : -1, cost = fmax(0, sign * (after.cost - before.cost));
    bool cost_known = !isnan(after.cost - before.cost);
    double extra = sign * whole->details.difference;
    double noise = noise_of(sides, whole, counter);
    if (!(extra < -noise || (cost_known && extra > cost + noise)))
        return;
    const char *side = is_after ? "after" : "before";
    if (!sides->options->after_name) /* both are of one log */
        side = (is_after ? whole->scope : whole->baseline)->name;
    tare_finding_add(
        profile, TARE_FINDING_PROBES_CHANGED_BUILD, whole->scope,
        "The run with %s more probe pairs (%s) takes %s %s %s, but probes can only add%s%s.%s",
        tare_number_count(tare_whole(sign * (after.pairs - before.pairs))).text, side,
        tare_number(fabs(extra), counter->unit).text,
        extra > 0                       ? "more"
        : counter->unit == TARE_UNIT_NS ? "less"
                                        : "fewer",
        counter->key, cost_known ? " about " : "",
        cost_known ? tare_number(cost, counter->unit).text : "", name_moved_layers(profile, whole));
}

static bool is_duration(const struct tare_comparison *comparison)
{
    const struct tare_counter *counter = tare_counter_find(comparison->scope, comparison->counter);
    return !strcmp(counter->event, "cycles") || !strcmp(counter->event, "wall-time") ||
           counter->unit == TARE_UNIT_TICKS;
}

void tare_sides_check_probes(const struct tare_sides *sides)
{
    const struct tare_scope *checked = NULL;
    TARE_FOR_EACH (comparison, comparison, sides->profile) {
        if (comparison->scope != checked && tare_is_top_command(comparison->scope) &&
            is_duration(comparison)) {
            checked = comparison->scope;
            check_command(sides, comparison);
        }
    }
}
