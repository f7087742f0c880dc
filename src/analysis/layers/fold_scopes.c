/* Turns a folded row into a scope's counters, metrics and details. */
#include "analysis/layers/fold.h"

#include "analysis/layers/layers.h"
#include "model/summary.h"

#include "core/histogram.h"

#include <stdlib.h>
#include <string.h>

static struct tare_identity time_named(const struct tare_fold *fold, const char *key)
{
    struct tare_identity identity = fold->device->amounts[TARE_AMOUNT_TIME];
    identity.key = key;
    return identity;
}

void tare_fold_add_counters(struct tare_fold *fold, struct tare_scope *scope, size_t first_amount)
{
    for (size_t i = first_amount; i < fold->device->amount_count; i++)
        if (fold->device->counted >> i & 1)
            tare_counter_add(fold->profile, scope, fold->device->amounts[i]);
}

static void set_integer(struct tare_fold *fold, const struct tare_fold_row *row, const char *key,
                        int64_t value)
{
    tare_detail_set_integer(fold->profile, &row->scope->details.others, key, value);
}

static void set_text(struct tare_fold *fold, const struct tare_fold_row *row, const char *key,
                     const char *text)
{
    tare_detail_set_text(fold->profile, &row->scope->details.others, key, text);
}

/* Records outside the runs are in the total but in no sample. If all are, there are no samples. */
static void set_numbers(struct tare_fold *fold, const struct tare_scope *scope,
                        struct tare_counter *counter, int64_t total, const int64_t *samples,
                        size_t stride)
{
    if (!counter)
        return;
    bool is_in_runs = total == 0;
    for (size_t run = 0; samples && run < fold->run_count; run++)
        is_in_runs |= samples[run * stride] != 0;
    counter->spread.mean = (double)total / (double)scope->count;
    for (size_t run = 0; samples && is_in_runs && run < fold->run_count; run++)
        tare_sample_add(fold->profile, counter, samples[run * stride]);
    tare_counter_summarize(fold->profile, counter);
    counter->total = total;
}

static const char **partner_names(struct tare_fold *fold, const struct tare_fold_row *row)
{
    const char **names = tare_profile_alloc(fold->profile, row->partner_count, sizeof *names);
    for (size_t i = 0; names && i < row->partner_count; i++)
        names[i] = tare_fold_text(fold, &fold->device->layers, row->partners[i]);
    return names;
}

/* The scope's counters from `first` on are the device's amounts. Busy time is added after them. */
static void set_amounts(struct tare_fold *fold, const struct tare_fold_row *row, size_t first)
{
    const struct tare_device *device = fold->device;
    struct tare_scope *scope = row->scope;
    size_t stride = device->amount_count + 1;
    const char **partners = row->partner_count ? partner_names(fold, row) : NULL;
    for (size_t i = 0, place = first; i < device->amount_count && place < scope->counter_count;
         i++) {
        if (!(device->counted >> i & 1))
            continue;
        struct tare_counter *counter = scope->counters[place++];
        set_numbers(fold, scope, counter, row->amounts[i], row->samples ? row->samples + i : NULL,
                    stride);
        if (partners && row->apportioned >> i & 1) {
            counter->status = TARE_STATUS_APPORTIONED;
            counter->shared_with = partners;
            counter->shared_with_count = row->partner_count;
        }
    }
    set_numbers(fold, scope, tare_counter_add(fold->profile, scope, time_named(fold, "busy")),
                row->time.busy.length, row->samples ? row->samples + stride - 1 : NULL, stride);
}

/* With no runs to sample, a layer's calls give its distribution, as a region's do. */
static void spread_over_calls(struct tare_fold *fold, struct tare_scope *scope)
{
    struct tare_counter *time = scope->counters[TARE_AMOUNT_TIME];
    size_t count = scope->call_count;
    int64_t *values = calloc(count, sizeof *values);
    struct tare_bin *bins = calloc(count, sizeof *bins);
    if (values && bins) {
        for (size_t i = 0; i < count; i++) {
            values[i] = scope->calls[i].values.values[TARE_AMOUNT_TIME];
            bins[i] = (struct tare_bin){tare_bucket_middle(tare_bucket_of(values[i])), 1};
        }
        struct tare_counter calls = {.event = "", .samples = values, .sample_count = count};
        tare_counter_summarize(fold->profile, &calls);
        time->spread = calls.spread;
        count = tare_bins_normalize(bins, count);
        time->bins = tare_profile_alloc(fold->profile, count, sizeof *bins);
        if (time->bins)
            memcpy(time->bins, bins, (time->bin_count = count) * sizeof *bins);
    } else {
        fold->profile->incomplete = true;
    }
    free(values);
    free(bins);
}

static void add_ratio(struct tare_fold *fold, const struct tare_fold_row *row, const char *key,
                      const char *unit, const char *formula, double above, int64_t below)
{
    struct tare_metric *metric = below > 0 ? tare_metric_add(fold->profile, row->scope, key) : NULL;
    if (!metric)
        return;
    metric->unit = unit;
    metric->formula = formula;
    metric->value = above / (double)below;
}

/* Fused layers move their bytes together, so each has the bandwidth of them all. */
static void add_bandwidth(struct tare_fold *fold, const struct tare_fold_row *row)
{
    static const struct {
        size_t read, write;
        const char *per_cycle, *per_cycle_formula, *per_second, *per_second_formula;
    } memories[] = {
        {TARE_AMOUNT_DRAM_READ, TARE_AMOUNT_DRAM_WRITE, "dram-bytes-per-cycle", "DRAM bytes / busy",
         "dram-bandwidth", "DRAM bytes / busy * clock"},
        {TARE_AMOUNT_SRAM_READ, TARE_AMOUNT_SRAM_WRITE, "sram-bytes-per-cycle", "SRAM bytes / busy",
         "sram-bandwidth", "SRAM bytes / busy * clock"},
    };
    double hertz = fold->options->clock_hz;
    if (fold->device->counted >> TARE_AMOUNT_MACS & 1)
        add_ratio(fold, row, "macs-per-cycle", "", "macs / busy cycles",
                  row->unshared[TARE_AMOUNT_MACS], row->time.busy.length);
    for (size_t i = 0; i < TARE_COUNT_OF(memories); i++) {
        if (!(fold->device->counted & (1U << memories[i].read | 1U << memories[i].write)))
            continue;
        double bytes = row->unshared[memories[i].read] + row->unshared[memories[i].write];
        add_ratio(fold, row, memories[i].per_cycle, "", memories[i].per_cycle_formula, bytes,
                  row->time.busy.length);
        if (hertz > 0)
            add_ratio(fold, row, memories[i].per_second, "GB/s", memories[i].per_second_formula,
                      bytes * hertz / 1e9, row->time.busy.length);
    }
}

static void add_transfer(struct tare_fold *fold, const struct tare_fold_row *row)
{
    const struct tare_occupancy *time = &row->time;
    if (!time->transfer.started || fold->computing.count == 0)
        return;
    set_integer(fold, row, "transfer_busy", time->transfer.length);
    set_integer(fold, row, "transfer_hidden", time->hidden);
    add_ratio(fold, row, "transfer-hidden", "%", "transfer_hidden / transfer_busy",
              100 * (double)time->hidden, time->transfer.length);
}

/* Only a device that reports both kinds of work can tell. A trace cannot: a GPU kernel's own
 * memory traffic is not in it. */
static void add_bound(struct tare_fold *fold, const struct tare_fold_row *row)
{
    if (tare_device_is_trace(fold->device) || !fold->has_transfers || fold->computing.count == 0)
        return;
    set_integer(fold, row, "compute_busy", row->time.compute.length);
    if (row->time.busy.length > 0)
        row->scope->details.bound =
            tare_occupancy_waits_on_memory(&row->time) ? TARE_BOUND_MEMORY : TARE_BOUND_COMPUTE;
}

static const char *work_of(const struct tare_occupancy *time)
{
    if (!time->on_device.started)
        return "host";
    return !time->transfer.started ? "compute" : time->compute.started ? "mixed" : "transfer";
}

static void describe_engine(struct tare_fold *fold, const struct tare_fold_row *row)
{
    const struct tare_occupancy *time = &row->time;
    int64_t total = fold->options->total_cycles;
    add_ratio(fold, row, "utilisation", "%", "busy / the length of the run",
              100 * (double)time->busy.length, total > fold->length ? total : fold->length);
    row->scope->details.work = work_of(time);
    if (row->first->engine < fold->device->origins.count)
        set_text(fold, row, "origin", tare_name_text(&fold->device->origins, row->first->engine));
    row->scope->details.gaps = time->gap_count;
    set_integer(fold, row, "idle", time->idle);
    if (time->gap_count) {
        row->scope->details.longest_gap = time->longest_gap.end - time->longest_gap.start;
        row->scope->details.longest_gap_start = time->longest_gap.start;
    }
    if (time->overlapping && !tare_device_is_trace(fold->device))
        row->scope->details.overlapping_records = time->overlapping;
}

static void describe_record(struct tare_fold *fold, const struct tare_fold_row *row)
{
    const struct tare_device *device = fold->device;
    const struct tare_stored_record *record = row->first;
    row->scope->details.engine = tare_fold_text(fold, &device->engines, record->engine) ?: "";
    row->scope->details.work = work_of(&row->time);
    if (device->has_sequence)
        row->scope->details.sequence = record->sequence;

    struct tare_member only;
    struct tare_members layers = tare_record_members(device, record, &only);
    size_t size = 0;
    for (size_t i = 0; i < layers.count; i++)
        size += device->layers.entries[layers.items[i].layer].size + 1;
    char *end = size ? tare_profile_alloc(fold->profile, size, 1) : NULL;
    row->scope->details.layer_names = end;
    for (size_t i = 0; end && i < layers.count; i++) {
        if (i)
            *end++ = '|';
        end = stpcpy(end, tare_name_text(&device->layers, layers.items[i].layer));
    }
}

static void describe_layer(struct tare_fold *fold, const struct tare_fold_row *row)
{
    const struct tare_stored_record *first = row->first;
    if (first->layers == TARE_NO_NAME)
        row->scope->details.unclassified = true;
    else if (first->work == TARE_WORK_HOST)
        row->scope->details.operator_name = tare_fold_text(fold, &fold->device->names, first->name);
    row->scope->details.shared_with_more = row->more_partners;
    add_bound(fold, row);
}

static void set_extent(struct tare_fold *fold, const struct tare_fold_row *row, int64_t count)
{
    row->scope->count = count;
    row->scope->start = row->time.start;
    row->scope->end = row->time.busy.end;
    row->scope->clock = fold->device->amounts[TARE_AMOUNT_TIME].unit;
    row->scope->details.records = row->records;
}

void tare_fold_finish_row(struct tare_fold *fold, struct tare_fold_row *row)
{
    struct tare_scope *scope = row->scope;
    bool is_trace = tare_device_is_trace(fold->device);
    int64_t calls = row->host_calls ?: row->records;
    if (scope->kind == TARE_KIND_RECORD)
        set_extent(fold, row, 1);
    else if (fold->run_count)
        set_extent(fold, row, (int64_t)fold->run_count);
    else
        set_extent(fold, row, is_trace && scope->kind != TARE_KIND_ENGINE ? calls : 1);
    set_amounts(fold, row, 0);
    if (row->gathered) {
        row->scope->details.gathered = (int64_t)row->gathered;
        return;
    }

    if (is_trace && scope->kind != TARE_KIND_RECORD)
        row->scope->details.operator_calls = calls;
    if (!is_trace)
        add_bandwidth(fold, row);
    add_transfer(fold, row);
    if (scope->kind == TARE_KIND_ENGINE)
        describe_engine(fold, row);
    if (scope->kind == TARE_KIND_RECORD)
        describe_record(fold, row);
    if (scope->kind == TARE_KIND_LAYER)
        describe_layer(fold, row);
    if (scope->kind == TARE_KIND_LAYER && is_trace && !fold->run_count && !fold->has_launches &&
        scope->call_count && scope->calls->values.count)
        spread_over_calls(fold, scope);
}

/* The run's own time is its length. What its records add up to goes by another name. */
void tare_fold_finish_run(struct tare_fold *fold, struct tare_fold_row *whole)
{
    const struct tare_device *device = fold->device;
    struct tare_profile *profile = fold->profile;
    struct tare_scope *run = whole->scope;
    bool is_trace = tare_device_is_trace(device);
    int64_t total = fold->options->total_cycles;

    set_extent(fold, whole, fold->run_count ? (int64_t)fold->run_count : 1);
    set_numbers(fold, run, tare_counter_add(profile, run, device->amounts[TARE_AMOUNT_TIME]),
                total ?: fold->length, fold->run_lengths, 1);
    set_text(fold, whole, "total_from", total ? "device" : fold->run_count ? "runs" : "span");
    tare_counter_add(profile, run, time_named(fold, is_trace ? "engine-time" : "engine-cycles"));
    tare_fold_add_counters(fold, run, TARE_AMOUNT_TIME + 1);
    set_amounts(fold, whole, 1);

    if (fold->run_count && fold->outside_runs)
        whole->scope->details.outside_runs = fold->outside_runs;
    if (fold->options->clock_hz > 0)
        run->details.clock_hz = fold->options->clock_hz;
    if (fold->options->peak_macs > 0)
        run->details.peak_macs = fold->options->peak_macs;
    if (fold->options->peak_bandwidth > 0)
        run->details.peak_bandwidth = fold->options->peak_bandwidth;
    if (!is_trace)
        add_bandwidth(fold, whole);
    add_transfer(fold, whole);
    add_bound(fold, whole);
}
