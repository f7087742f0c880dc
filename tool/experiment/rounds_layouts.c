#include "experiment/rounds_layouts.h"

#include "analysis/compare/comparisons.h"
#include "base/number.h"
#include "stats/change.h"

#include <stdlib.h>
#include <string.h>

#define LAYOUT_ALPHA 0.01
/* Misses move a little with any layout. They count only when they move this many bands. */
enum { BANDS_FOR_MISSES = 10 };

struct layout_spread {
    double least, most; /* in percent of a typical layout */
    int least_layout, most_layout;
    double sure; /* the gap between the two intervals that lie furthest apart */
};

/* Each pass runs every layout once, in random order. So a layout's runs pair with the medians of
 * their passes, and drift cancels here too. */
static size_t find_pass_medians(const struct tare_rounds *rounds, const struct tare_series *series,
                                int command, double *medians, double *room)
{
    size_t layouts = (size_t)rounds->options.layouts, passes = rounds->count / layouts;
    for (size_t pass = 0; pass < passes; pass++) {
        size_t count = 0;
        for (size_t i = 0; i < layouts; i++) {
            room[count] = tare_series_value(rounds, series, pass * layouts + i, command);
            count += !isnan(room[count]);
        }
        medians[pass] = tare_median(room, count);
    }
    return passes;
}

static struct layout_spread measure_spread(const struct tare_rounds *rounds,
                                           const struct tare_series *series, int command,
                                           struct tare_change_options options)
{
    struct layout_spread spread = {.least = INFINITY, .most = -INFINITY, .sure = NAN};
    size_t layouts = (size_t)rounds->options.layouts;
    double *medians = calloc(2 * rounds->count + layouts, sizeof *medians);
    if (!medians)
        return spread;
    double *values = medians + rounds->count, least_high = NAN, most_low = NAN;
    size_t passes = find_pass_medians(rounds, series, command, medians, values);
    for (int layout = 0; layout < rounds->options.layouts; layout++) {
        for (size_t round = 0; round < passes * layouts; round++)
            if (rounds->layouts[round] == layout)
                values[round / layouts] = tare_series_value(rounds, series, round, command);
        struct tare_change change = tare_change_paired(medians, values, passes, options);
        least_high = fmin(least_high, change.high);
        most_low = fmax(most_low, change.low);
        if (change.percent < spread.least) {
            spread.least = change.percent;
            spread.least_layout = layout;
        }
        if (change.percent > spread.most) {
            spread.most = change.percent;
            spread.most_layout = layout;
        }
    }
    free(medians);
    spread.sure = most_low - least_high;
    return spread;
}

/* The least change that this command takes part in; 0 if it stands alone. */
static double size_of_change(const struct tare_profile *profile, const struct tare_scope *scope,
                             const char *key)
{
    double size = NAN;
    TARE_FOR_EACH (comparison, comparison, profile)
        if ((comparison->scope == scope || comparison->baseline == scope) &&
            strcmp(comparison->counter, key) == 0)
            size = fmin(size, fabs(comparison->change_percent));
    return isnan(size) ? 0 : size;
}

static bool judge_counter(const struct tare_rounds *rounds, int command,
                          struct tare_profile *profile, struct tare_scope *scope,
                          const struct tare_counter *counter, struct tare_change_options options)
{
    const struct tare_series *series = tare_rounds_series(rounds, 0, counter->key);
    if (!series)
        return false;
    options.repeatable =
        counter->source == TARE_SOURCE_SIMULATOR && !tare_rounds_drew_random(rounds);
    struct layout_spread spread = measure_spread(rounds, series, command, options);
    double span = 100 * ((100 + spread.most) / (100 + spread.least) - 1);
    double change = size_of_change(profile, scope, counter->key);
    if (!(spread.sure > 0 && span > options.same_percent && span >= change && isfinite(span)))
        return false;
    tare_finding_add(profile, TARE_FINDING_LAYOUT_SENSITIVE, scope,
                     "Layout alone changes %s by %s, from seed %d to seed %d%s.", counter->key,
                     tare_percent_label(span).text, spread.least_layout + 1, spread.most_layout + 1,
                     rounds->options.commands > 1
                         ? tare_profile_printf(profile, "; the commands differ by %s",
                                               tare_number_ratio(change, "%").text)
                         : "");
    return true;
}

static bool follows_layout(const struct tare_counter *counter)
{
    return tare_counter_has_number(counter) && strstr(counter->event, "misses");
}

void tare_rounds_judge_layouts(const struct tare_rounds *rounds, int command,
                               struct tare_profile *profile, struct tare_scope *scope,
                               bool cut_short)
{
    const struct tare_counter *lead = tare_scope_lead(profile, scope);
    size_t counters = 1;
    TARE_FOR_EACH (counter, counter, scope)
        counters += follows_layout(counter);
    struct tare_change_options options = {
        .alpha =
            LAYOUT_ALPHA / ((double)counters * rounds->options.layouts * rounds->options.commands),
        .same_percent = rounds->options.same_percent,
        .anytime = cut_short};
    bool found = !lead || judge_counter(rounds, command, profile, scope, lead, options);
    options.same_percent *= BANDS_FOR_MISSES;
    for (size_t i = 0; !found && i < scope->counter_count; i++)
        if (follows_layout(scope->counters[i]))
            found = judge_counter(rounds, command, profile, scope, scope->counters[i], options);
}
