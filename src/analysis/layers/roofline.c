#include "analysis/layers/roofline.h"

#include "analysis/layers/layers.h"
#include "base/ascii.h"

/* NAN where it is not known. */
struct work {
    double cycles, macs_per_cycle, bytes_per_cycle, macs_per_byte;
    double own_part; /* of what it does together with the layers that it is fused with */
    enum tare_status status;
};

static double total_of(const struct tare_scope *scope, const char *key, struct work *work)
{
    const struct tare_counter *counter = tare_counter_find(scope, key);
    if (!counter || counter->total == TARE_ABSENT)
        return NAN;
    if (counter->status > work->status && counter->status <= TARE_STATUS_ESTIMATED)
        work->status = counter->status;
    return (double)counter->total;
}

static double bytes_of(const struct tare_scope *scope, struct work *work)
{
    double bytes = total_of(scope, "memory-bytes", work);
    double read = total_of(scope, "dram-read-bytes", work);
    double written = total_of(scope, "dram-write-bytes", work);
    return !isnan(bytes) || (isnan(read) && isnan(written)) ? bytes
                                                            : fmax(read, 0) + fmax(written, 0);
}

static double metric_of(const struct tare_scope *scope, const char *key)
{
    const struct tare_metric *metric = tare_metric_find(scope, key);
    return metric ? metric->value : NAN;
}

static struct work work_of(const struct tare_scope *scope, double clock_hz)
{
    struct work work = {.cycles = NAN, .own_part = 1};
    const struct tare_counter *time = tare_counter_find(scope, "busy") ?: tare_layer_time(scope);
    double macs = total_of(scope, "macs", &work), bytes = bytes_of(scope, &work);
    bool is_fused = work.status == TARE_STATUS_APPORTIONED;
    if (time && time->total > 0 && time->unit != TARE_UNIT_TICKS)
        work.cycles =
            total_of(scope, time->key, &work) * (time->unit == TARE_UNIT_NS ? clock_hz / 1e9 : 1);
    work.macs_per_cycle = macs / work.cycles;
    work.bytes_per_cycle = bytes / work.cycles;
    work.macs_per_byte = macs / bytes;
    if (!is_fused)
        return work;
    /* Its busy time is that of whole records, so only folding knew its rates. */
    work.macs_per_cycle = metric_of(scope, "macs-per-cycle");
    work.bytes_per_cycle = metric_of(scope, "dram-bytes-per-cycle");
    work.macs_per_byte = work.macs_per_cycle / work.bytes_per_cycle;
    work.own_part =
        (work.macs_per_cycle > 0 ? macs / work.macs_per_cycle : bytes / work.bytes_per_cycle) /
        work.cycles;
    return work;
}

static void set_metric(struct tare_profile *profile, struct tare_scope *scope,
                       struct tare_metric like)
{
    if (!isfinite(like.value))
        return;
    struct tare_metric *metric =
        tare_metric_find(scope, like.key) ?: tare_metric_add(profile, scope, like.key);
    if (!metric)
        return;
    metric->unit = like.unit ?: "";
    metric->formula = like.formula;
    metric->value = like.value;
    metric->status = like.status;
}

#define SET(name, number, ...)       \
    set_metric(profile, scope,       \
               (struct tare_metric){ \
                   .key = (name), .value = (number), .status = work.status, __VA_ARGS__})

/* Gives its share of the roof, or NAN. */
static double apply(struct tare_profile *profile, const struct tare_scope *run,
                    struct tare_scope *scope)
{
    struct work work = work_of(scope, run->details.clock_hz);
    SET("macs-per-cycle", work.macs_per_cycle, .formula = "macs / busy cycles");
    SET("macs-per-byte", work.macs_per_byte, .formula = "macs / bytes");
    if (tare_counter_find(scope, "memory-bytes"))
        SET("bytes-per-cycle", work.bytes_per_cycle, .formula = "memory-bytes / busy cycles");

    /* It cannot be faster than the slower of its MACs and its bytes, each at its peak. */
    double computing = work.macs_per_cycle / run->details.peak_macs;
    double moving = work.bytes_per_cycle / run->details.peak_bandwidth;
    double share = fmax(computing, moving);
    if (scope == run || !(share > 0))
        return NAN;
    SET("roof-share", 100 * share, .unit = "%", .formula = "cycles at the peaks / busy cycles");
    SET("cycles-to-win", work.cycles * fmax(0, 1 - share) * work.own_part,
        .formula = "busy cycles - cycles at the peaks");
    tare_detail_set_text(
        profile, &scope->details.others, "roof",
        tare_bound_names[share == computing ? TARE_BOUND_COMPUTE : TARE_BOUND_MEMORY]);
    return share;
}

static bool is_about_roof(const struct tare_finding *finding)
{
    return tare_same_text(finding->advice, tare_finding_of(TARE_FINDING_ABOVE_ROOF).advice);
}

size_t tare_roofline_apply(struct tare_profile *profile, struct tare_scope *run)
{
    size_t count = 0;
    double highest = 1.005; /* tables round their times */
    struct tare_scope *above = NULL;
    for (struct tare_scope *layer = run->first_child; layer; layer = layer->next_sibling) {
        if (layer->kind != TARE_KIND_LAYER || layer->details.gathered > 0)
            continue;
        double share = apply(profile, run, layer);
        count += !isnan(share);
        if (share > highest) {
            highest = share;
            above = layer;
        }
    }
    if (tare_counter_find(run, "macs") || tare_counter_find(run, "memory-bytes"))
        apply(profile, run, run);
    if (count)
        tare_findings_drop(profile, run, is_about_roof);
    if (above)
        tare_finding_add(profile, TARE_FINDING_ABOVE_ROOF, run,
                         "%s runs at %s of the peak that was given.", tare_layer_label(above).text,
                         tare_number_ratio(100 * highest, "%").text);
    return count;
}
