#include "analysis/layers/layers.h"

#include <inttypes.h>

const struct tare_counter *tare_layer_time(const struct tare_scope *scope)
{
    static const char *const keys[] = {"cycles", "wall-time", "ticks"};
    for (size_t i = 0; i < TARE_COUNT_OF(keys); i++) {
        const struct tare_counter *time = tare_counter_find(scope, keys[i]);
        if (time && time->total != TARE_ABSENT)
            return time;
    }
    return NULL;
}

struct tare_label tare_layer_label(const struct tare_scope *scope)
{
    int64_t index = scope->details.index;
    return index == TARE_ABSENT ? tare_label("%s", scope->name)
                                : tare_label("%" PRId64 " %s", index, scope->name);
}

int64_t tare_layer_total(const struct tare_scope *scope, const char *key)
{
    const struct tare_counter *counter = tare_counter_find(scope, key);
    return counter ? counter->total : TARE_ABSENT;
}

/* What all of a run's records add up to, whichever engine they ran on. */
static int64_t engine_time(const struct tare_scope *run)
{
    int64_t cycles = tare_layer_total(run, "engine-cycles");
    return cycles != TARE_ABSENT ? cycles : tare_layer_total(run, "engine-time");
}

int64_t tare_run_outside_layers(const struct tare_scope *run)
{
    const struct tare_counter *time = tare_layer_time(run);
    int64_t rest = time ? time->total : 0, busy = tare_layer_total(run, "busy");
    if (!time)
        return TARE_ABSENT;
    if (busy != TARE_ABSENT)
        return tare_add_or_absent(rest, -busy);

    if (time->breakdown.probes != TARE_ABSENT &&
        __builtin_sub_overflow(rest, time->breakdown.probes, &rest))
        return TARE_ABSENT;
    bool has_layers = false;
    for (const struct tare_scope *layer = run->first_child; layer; layer = layer->next_sibling) {
        int64_t total = tare_layer_total(layer, time->key);
        if (layer->kind != TARE_KIND_LAYER)
            continue;
        /* What a layer took in a run whose line was lost is not the runtime's. */
        if (total == TARE_ABSENT || (layer->count != TARE_ABSENT && layer->count < run->count) ||
            __builtin_sub_overflow(rest, total, &rest))
            return TARE_ABSENT;
        has_layers = true;
    }
    return has_layers ? rest : TARE_ABSENT;
}

struct tare_number tare_layer_duration(int64_t value, enum tare_unit unit)
{
    if (unit == TARE_UNIT_NS || value == TARE_ABSENT)
        return tare_number_exact(value, unit);
    return tare_number_of(value, unit == TARE_UNIT_TICKS ? "tick" : "cycle");
}

static struct tare_number share_of(int64_t part, int64_t whole)
{
    return (double)part < 0.001 * (double)whole ? (struct tare_number){"under 0.1%"}
                                                : tare_number_share((double)part, tare_real(whole));
}

static void find_overlap(struct tare_profile *profile, struct tare_scope *run,
                         const struct tare_counter *time)
{
    int64_t sum = engine_time(run), busy = tare_layer_total(run, "busy");
    if (sum != TARE_ABSENT && busy > 0 && sum > busy)
        tare_finding_add(profile, TARE_FINDING_RECORDS_OVERLAP, run,
                         "The records add up to %s, but %s of that ran beside other records.",
                         tare_layer_duration(sum, time->unit).text,
                         tare_layer_duration(sum - busy, time->unit).text);

    int64_t overlapping = 0;
    struct tare_scope *first = NULL;
    for (struct tare_scope *engine = run->first_child; engine; engine = engine->next_sibling) {
        int64_t count = engine->details.overlapping_records;
        first = first ?: count > 0 ? engine : NULL;
        overlapping += count > 0 ? count : 0;
    }
    if (first)
        tare_finding_add(profile, TARE_FINDING_ENGINE_OVERLAPS, first,
                         "%s began on an engine that was still busy, such as %s.",
                         tare_number_of(overlapping, "record").text, first->name);
}

static void find_unclassified(struct tare_profile *profile, struct tare_scope *run,
                              const struct tare_counter *time)
{
    for (struct tare_scope *row = run->first_child; row; row = row->next_sibling) {
        int64_t total = tare_layer_total(row, time->key);
        if (!row->details.unclassified || total <= 0)
            continue;
        tare_finding_add(profile, TARE_FINDING_UNCLASSIFIED_RECORDS, run,
                         "Records of no layer took %s (%s), and are in the row \"%s\".",
                         tare_layer_duration(total, time->unit).text,
                         share_of(total, engine_time(run)).text, row->name);
    }
}

static void find_time_outside(struct tare_profile *profile, struct tare_scope *run,
                              const struct tare_counter *time)
{
    int64_t outside = tare_run_outside_layers(run), span = 0;
    if (outside == TARE_ABSENT)
        return;
    struct tare_number total = tare_layer_duration(time->total, time->unit);
    bool on_device = tare_counter_find(run, "engine-cycles");
    if (on_device && __builtin_sub_overflow(run->end, run->start, &span))
        return;

    if (span > time->total)
        tare_finding_add(profile, TARE_FINDING_RECORDS_EXCEED_RUN, run,
                         "The records span %s, but the device's total is only %s.",
                         tare_layer_duration(span, time->unit).text, total.text);
    else if (outside < -(time->total / 100)) /* firmware rounds its layers to ticks */
        tare_finding_add(profile, TARE_FINDING_LAYERS_EXCEED_RUN, run,
                         "The layers add up to %s more than the run's total of %s.",
                         tare_layer_duration(-outside, time->unit).text, total.text);
    else if (outside > 0)
        tare_finding_add(profile,
                         on_device ? TARE_FINDING_DEVICE_IDLE : TARE_FINDING_TIME_BETWEEN_LAYERS,
                         run, "Of the run's %s, %s (%s) passed in no %s.", total.text,
                         tare_layer_duration(outside, time->unit).text,
                         share_of(outside, time->total).text, on_device ? "record" : "layer");
}

void tare_layers_audit(struct tare_profile *profile, struct tare_scope *run)
{
    const struct tare_counter *time = tare_layer_time(run);
    if (!time)
        return;
    find_overlap(profile, run, time);
    find_unclassified(profile, run, time);
    find_time_outside(profile, run, time);
}
