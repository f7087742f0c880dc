#include "experiment/rounds.h"

#include "analysis/compare/comparisons.h"
#include "analysis/compare/counters.h"
#include "analysis/metrics/metrics.h"
#include "base/error.h"
#include "experiment/rounds_layouts.h"
#include "experiment/rounds_waits.h"
#include "model/merge.h"

#include <stdlib.h>
#include <string.h>

/* The chance that any interval of a report misses is 2.5% at most: at a full 5%, a hundred reports
 * would often hold more than five false alarms. Most of it goes to the headline counter, so that
 * forty regions do not blunt the answer that was asked for. */
enum family { FAMILY_HEADLINE, FAMILY_COMMAND, FAMILY_INSIDE, FAMILY_COUNT };
static const double family_alpha[FAMILY_COUNT] = {0.015, 0.005, 0.005};

static const struct tare_counter *find_headline(const struct tare_rounds *rounds,
                                                const struct tare_profile *profile)
{
    const struct tare_scope *command = profile->first_root;
    const char *name = rounds->options.headline;
    size_t size = name ? strlen(name) : 0;
    for (size_t i = 0; name && i < command->counter_count; i++) {
        const struct tare_counter *counter = command->counters[i];
        if (tare_counter_has_number(counter) && strncmp(counter->key, name, size) == 0 &&
            (!counter->key[size] || counter->key[size] == ':'))
            return counter;
    }
    return tare_scope_lead(profile, command);
}

/* The values of a command and its baseline. `better` is taken in rounds where it has both. */
struct sample {
    const struct tare_series *series, *better;
    int command;
};

/* Leaves the rounds of one layout, or all of them for -1, in `before` and `after`. */
static size_t gather(const struct tare_rounds *rounds, struct sample sample, int layout,
                     double *before, double *after)
{
    size_t count = 0;
    int baseline = tare_rounds_baseline(rounds, sample.command);
    for (size_t round = 0; round < rounds->count; round++) {
        if (layout >= 0 && rounds->layouts[round] != layout)
            continue;
        const struct tare_series *series = sample.better;
        if (!series || isnan(tare_series_value(rounds, series, round, baseline)) ||
            isnan(tare_series_value(rounds, series, round, sample.command)))
            series = sample.series;
        before[count] = tare_series_value(rounds, series, round, baseline);
        after[count++] = tare_series_value(rounds, series, round, sample.command);
    }
    return count;
}

/* However often a layout runs, it is one sample: its typical run, and its change from that. */
static struct tare_change change_over_layouts(const struct tare_rounds *rounds,
                                              struct sample sample,
                                              struct tare_change_options options, double *room)
{
    size_t layouts = (size_t)rounds->options.layouts;
    double *before = room, *after = before + rounds->count;
    double *typical = after + rounds->count, *changed = typical + layouts;
    struct tare_change_options typical_run = options;
    typical_run.repeatable = true;
    for (size_t i = 0; i < layouts; i++) {
        size_t count = gather(rounds, sample, (int)i, before, after);
        struct tare_change change = tare_change_paired(before, after, count, typical_run);
        typical[i] = change.before;
        changed[i] = change.before + change.difference;
    }
    options.repeatable = false;
    return tare_change_paired(typical, changed, layouts, options);
}

static struct tare_change change_in(const struct tare_rounds *rounds, struct sample sample,
                                    struct tare_change_options options)
{
    double *room = calloc(rounds->count + (size_t)rounds->options.layouts + 1, 2 * sizeof *room);
    struct tare_change change;
    if (room && sample.series && rounds->options.layouts) {
        change = change_over_layouts(rounds, sample, options, room);
    } else {
        double *after = room ? room + rounds->count : NULL;
        size_t count = room && sample.series ? gather(rounds, sample, -1, room, after) : 0;
        change = tare_change_paired(room, after, count, options);
    }
    free(room);
    return change;
}

/* Waits for a CPU are left out of a command's wall time, unless they clearly depend on the command,
 * as they do on its priority. */
static struct tare_change change_of(const struct tare_rounds *rounds, size_t place, const char *key,
                                    int command, struct tare_change_options options, bool *on_cpu)
{
    struct sample sample = {tare_rounds_series(rounds, place, key), NULL, command};
    const struct tare_series *awake = place == 0 && strcmp(key, "wall-time") == 0
                                          ? tare_rounds_without_waits(rounds, command)
                                          : NULL;
    *on_cpu = false;
    if (!awake)
        return change_in(rounds, sample, options);
    struct tare_change working =
        change_in(rounds, (struct sample){sample.series, awake, command}, options);
    options.alpha /= 4;
    struct tare_change whole = change_in(rounds, sample, options);
    *on_cpu = !(whole.low > working.high || whole.high < working.low);
    return *on_cpu ? working : whole;
}

static bool repeats(const struct tare_rounds *rounds, const struct tare_counter *counter)
{
    return counter->source == TARE_SOURCE_SIMULATOR && !tare_rounds_drew_random(rounds);
}

struct tare_glance tare_rounds_glance(const struct tare_rounds *rounds, int command)
{
    const struct tare_profile *merged = rounds->merged[command];
    const struct tare_counter *counter = merged ? find_headline(rounds, merged) : NULL;
    if (!counter)
        return (struct tare_glance){0};
    struct tare_change_options options = {.alpha = family_alpha[FAMILY_HEADLINE] /
                                                   fmax(1, rounds->options.commands - 1),
                                          .same_percent = rounds->options.same_percent,
                                          .repeatable = repeats(rounds, counter),
                                          .anytime = true};
    struct tare_change change =
        change_of(rounds, 0, counter->key, command, options, &(bool){false});
    return (struct tare_glance){counter->key, counter->unit, change.after, change};
}

/* A scope of a later command with the baseline's, and the place that they share. */
struct pairing {
    struct tare_scope *scope, *baseline;
    size_t place;
    int command;
};

struct verdicts {
    const struct tare_rounds *rounds;
    struct tare_profile *profile;
    const char *headline;
    bool cut_short;
    size_t family_sizes[FAMILY_COUNT];
};

static bool is_comparable(const struct pairing *pairing, const struct tare_counter *counter)
{
    return tare_counter_has_number(counter) &&
           tare_counter_has_number(tare_counter_find(pairing->baseline, counter->key));
}

static enum family family_of(const struct verdicts *verdicts, const struct pairing *pairing,
                             const struct tare_counter *counter)
{
    if (pairing->scope->parent)
        return FAMILY_INSIDE;
    return strcmp(counter->key, verdicts->headline) == 0 ? FAMILY_HEADLINE : FAMILY_COMMAND;
}

static void count_comparisons(struct verdicts *verdicts, const struct pairing *pairing)
{
    TARE_FOR_EACH (counter, counter, pairing->scope)
        if (is_comparable(pairing, counter))
            verdicts->family_sizes[family_of(verdicts, pairing, counter)]++;
}

static double contribution_of(const struct pairing *pairing, const struct tare_change *change)
{
    if (pairing->scope->kind != TARE_KIND_REGION)
        return change->difference;
    return (change->before + change->difference) * tare_scope_calls_per_run(pairing->scope) -
           change->before * tare_scope_calls_per_run(pairing->baseline);
}

static void add_comparisons(const struct verdicts *verdicts, const struct pairing *pairing)
{
    const struct tare_rounds *rounds = verdicts->rounds;
    TARE_FOR_EACH (counter, counter, pairing->scope) {
        if (!is_comparable(pairing, counter))
            continue;
        enum family family = family_of(verdicts, pairing, counter);
        struct tare_change_options options = {.alpha = family_alpha[family] /
                                                       (double)verdicts->family_sizes[family],
                                              .same_percent = rounds->options.same_percent,
                                              .repeatable = repeats(rounds, counter),
                                              .anytime = verdicts->cut_short};
        bool on_cpu;
        struct tare_change change =
            change_of(rounds, pairing->place, counter->key, pairing->command, options, &on_cpu);
        struct tare_comparison *comparison = tare_change_record(
            verdicts->profile, pairing->scope, pairing->baseline, counter->key, &change);
        if (!comparison)
            continue;
        comparison->details.on_cpu = on_cpu;
        tare_comparison_doubt(comparison, tare_counter_find(pairing->baseline, counter->key),
                              counter);
        if (pairing->scope->parent)
            comparison->details.contribution = contribution_of(pairing, &change);
    }
}

/* Adds the pairings of `scope` and all below it, and marks the scopes that have no partner. */
static size_t pair_scopes(struct pairing root, const size_t *places, struct tare_scope **by_place,
                          struct pairing *pairings)
{
    size_t count = 0;
    pairings[count++] = root;
    for (struct tare_scope *other = root.baseline->first_child; other; other = other->next_sibling)
        by_place[places[other->id]] = other;
    for (struct tare_scope *child = root.scope->first_child; child; child = child->next_sibling) {
        size_t place = places[child->id];
        if (by_place[place])
            count += pair_scopes((struct pairing){child, by_place[place], place, root.command},
                                 places, by_place, pairings + count);
        else
            child->details.match = TARE_MATCH_ADDED;
        by_place[place] = NULL;
    }
    for (struct tare_scope *other = root.baseline->first_child; other;
         other = other->next_sibling) {
        if (by_place[places[other->id]])
            other->details.match = TARE_MATCH_REMOVED;
        by_place[places[other->id]] = NULL;
    }
    return count;
}

struct tare_scope *tare_rounds_root(const struct tare_rounds *rounds,
                                    const struct tare_profile *profile, int command)
{
    struct tare_scope *root = rounds->merged[command] ? profile->first_root : NULL;
    for (int i = 0; root && i < command; i++)
        root = rounds->merged[i] ? root->next_sibling : root;
    return root;
}

static void compare_with_baselines(struct tare_rounds *rounds, struct verdicts *verdicts)
{
    struct tare_profile *profile = verdicts->profile;
    size_t *places = tare_rounds_locate(rounds, profile);
    struct tare_scope **baselines = calloc(rounds->place_count, sizeof(struct tare_scope *));
    struct pairing *pairings = calloc(profile->scope_count, sizeof *pairings);
    if (places && baselines && pairings) {
        size_t count = 0;
        for (int i = 0; i < rounds->options.commands; i++) {
            struct pairing roots = {
                tare_rounds_root(rounds, profile, i),
                tare_rounds_root(rounds, profile, tare_rounds_baseline(rounds, i)), 0, i};
            if (roots.scope && roots.baseline && roots.scope != roots.baseline)
                count += pair_scopes(roots, places, baselines, pairings + count);
        }
        for (size_t i = 0; i < count; i++)
            count_comparisons(verdicts, &pairings[i]);
        for (size_t i = 0; i < count; i++)
            add_comparisons(verdicts, &pairings[i]);
        tare_comparisons_sort(profile);
    } else {
        profile->incomplete = true;
    }
    free(places);
    free(baselines);
    free(pairings);
}

static void copy_command(struct tare_profile *profile, struct tare_profile *merged)
{
    tare_profile_settle(merged);
    struct tare_scope *scope = tare_scope_copy(profile, NULL, merged, merged->first_root);
    for (size_t i = 0; scope && i < scope->counter_count; i++)
        if (scope->counters[i]->sample_count > 1)
            tare_detail_set_integer(profile, &scope->counters[i]->details.others, "outliers",
                                    (int64_t)tare_outliers_of(scope->counters[i]).count);
    TARE_FOR_EACH (finding, finding, merged)
        if (!finding->scope)
            tare_finding_copy(profile, finding, NULL, finding->message);
    profile->incomplete = profile->incomplete || merged->incomplete;
}

int tare_rounds_finish(struct tare_rounds *rounds, bool cut_short, struct tare_profile **finished)
{
    struct tare_profile *profile = *finished = tare_profile_new();
    for (int i = 0; profile && i < rounds->options.commands; i++)
        if (rounds->merged[i])
            copy_command(profile, rounds->merged[i]);
    if (!profile || profile->incomplete)
        return tare_no_memory();
    if (!profile->first_root)
        return tare_fail(ENODATA, "no run was completed");

    const struct tare_counter *headline = find_headline(rounds, profile);
    struct verdicts verdicts = {.rounds = rounds,
                                .profile = profile,
                                .headline = headline ? headline->key : "",
                                .cut_short = cut_short};
    profile->details.view = TARE_VIEW_COMPARE;
    profile->details.headline = tare_profile_text(profile, verdicts.headline);
    profile->details.rounds = (int64_t)rounds->count;
    profile->details.same_percent = rounds->options.same_percent;
    if (rounds->options.layouts)
        profile->details.layouts = rounds->options.layouts;
    compare_with_baselines(rounds, &verdicts);
    tare_check_repeatable(profile);
    for (int i = 0; rounds->options.layouts && i < rounds->options.commands; i++)
        if (rounds->merged[i])
            tare_rounds_judge_layouts(rounds, i, profile, tare_rounds_root(rounds, profile, i),
                                      cut_short);
    return profile->incomplete ? tare_no_memory() : 0;
}
