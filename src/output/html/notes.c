#include "output/html/notes.h"

#include "analysis/audit/balance.h"
#include "base/error.h"
#include "base/notation.h"
#include "model/slowest.h"
#include "output/comparison/view.h"
#include "output/json/text.h"
#include "output/report/report.h"

#include <jansson.h>

/* Each of these gives NULL if memory ran out, and json_pack() passes that on. */

static void append(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) < 0) {
        json_decref(*array);
        *array = NULL;
    }
}

static json_t *notations_value(void)
{
    json_t *notations = json_array();
    for (const struct tare_notation *notation = tare_notations;
         notation < tare_notations + TARE_NOTATIONS; notation++) {
        json_t *bands = json_array();
        for (const struct tare_band *band = notation->bands;
             band < notation->bands + TARE_MOST_BANDS && band->below > 0; band++)
            append(&bands, json_pack("{sf sf si ss}", "below", band->below, "per", band->per,
                                     "decimals", band->decimals, "suffix", band->suffix));
        append(&notations, json_pack("{ss sf so}", "name", notation->name, "wholeBelow",
                                     notation->whole_below, "bands", bands));
    }
    return notations;
}

static json_t *leads_value(const struct tare_profile *profile)
{
    json_t *leads = json_array();
    bool known[TARE_KIND_LATER + 1] = {0};
    TARE_FOR_EACH (scope, scope, profile) {
        const struct tare_counter *lead =
            known[scope->kind] ? NULL : tare_scope_lead(profile, scope);
        if (!lead)
            continue;
        known[scope->kind] = true;
        append(&leads, json_pack("{ss so}", "kind", tare_scope_kind_name(scope), "counter",
                                 tare_json_string(lead->key)));
    }
    return leads;
}

static json_t *slowest_value(const struct tare_profile *profile)
{
    json_t *calls = json_array();
    TARE_FOR_EACH (scope, scope, profile)
        for (size_t i = 0; i < scope->slowest_count && scope->counter_count; i++) {
            struct tare_list differences = {0};
            tare_describe_slow_call(&differences, scope, &scope->slowest[i]);
            append(&calls,
                   json_pack("{si si so}", "scope", scope->id, "place", (int)i, "differences",
                             tare_json_string(tare_list_text(&differences))));
        }
    return calls;
}

static json_t *ranks_value(const struct tare_profile *profile)
{
    json_t *balances = json_array();
    TARE_FOR_EACH (scope, scope, profile) {
        struct tare_balance ranks = tare_rank_balance(scope);
        if (ranks.counter)
            append(&balances,
                   json_pack("{si so sI sf sf sf sI}", "scope", scope->id, "counter",
                             tare_json_string(ranks.counter->key), "count", (json_int_t)ranks.count,
                             "min", ranks.min, "mean", ranks.mean, "max", ranks.max, "slowest",
                             (json_int_t)ranks.slowest->rank));
    }
    return balances;
}

static json_t *comparisons_value(const struct tare_profile *profile)
{
    const struct tare_view view = tare_view_of(NULL, profile);
    json_t *comparisons = json_array();
    TARE_FOR_EACH (comparison, comparison, profile) {
        const struct tare_scope *scope = comparison->scope;
        const struct tare_counter *counter = tare_counter_find(scope, comparison->counter);
        append(&comparisons,
               json_pack("{sb sb ss ss ss}", "judged", tare_was_judged(comparison), "minor",
                         counter && tare_view_is_minor(&view, scope, counter), "interval",
                         tare_interval_label(comparison).text, "statistic",
                         tare_statistic_of(comparison) ?: "", "mark", tare_waits_mark(comparison)));
    }
    return comparisons;
}

int tare_write_notes(const struct tare_profile *profile, FILE *stream)
{
    const struct tare_view view = tare_view_of(NULL, profile);
    json_t *notes =
        json_pack("{so si so so so so sb}", "notations", notations_value(), "leastFactor",
                  TARE_LEAST_FACTOR_PERCENT, "leads", leads_value(profile), "slowest",
                  slowest_value(profile), "ranks", ranks_value(profile), "comparisons",
                  comparisons_value(profile), "isScan", tare_view_is_scan(&view));
    int result = json_dumpf(notes, stream, JSON_COMPACT) < 0 ? tare_no_memory() : 0;
    json_decref(notes);
    return result;
}
