/* The calls of tare/device.h. */
#include "analysis/layers/records.h"
#include "base/arguments.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DEVICE_AMOUNT(name, in)                                                                 \
    {                                                                                           \
        .key = (name), .covers = TARE_COVERS_DEVICE, .source = TARE_SOURCE_DEVICE, .unit = (in) \
    }

static const struct tare_identity device_amounts[TARE_DEVICE_AMOUNTS] = {
    DEVICE_AMOUNT("cycles", TARE_UNIT_CYCLES),
    DEVICE_AMOUNT("dram-read-bytes", TARE_UNIT_BYTES),
    DEVICE_AMOUNT("dram-write-bytes", TARE_UNIT_BYTES),
    DEVICE_AMOUNT("sram-read-bytes", TARE_UNIT_BYTES),
    DEVICE_AMOUNT("sram-write-bytes", TARE_UNIT_BYTES),
    DEVICE_AMOUNT("macs", TARE_UNIT_COUNT),
};

static int no_memory(void)
{
    return tare_no_memory();
}

int tare_device_new(struct tare_device **device)
{
    TARE_NEED(device);
    *device = tare_device_with_amounts(device_amounts, TARE_DEVICE_AMOUNTS);
    return *device ? 0 : no_memory();
}

void tare_device_free(struct tare_device *device)
{
    if (!device)
        return;
    tare_name_table_free(&device->names);
    tare_name_table_free(&device->engines);
    tare_name_table_free(&device->layers);
    tare_name_table_free(&device->fusions);
    tare_name_table_free(&device->origins);
    free(device->records);
    free(device->members);
    free(device->runs);
    free(device);
}

static int check_record(const struct tare_record *record)
{
    if (record->work != TARE_WORK_COMPUTE && record->work != TARE_WORK_TRANSFER)
        return tare_fail(EINVAL, "the record's work is neither compute nor transfer");
    if (record->start < 0)
        return tare_fail(EINVAL, "the record's start is negative (%" PRId64 ")", record->start);
    if (record->end < record->start)
        return tare_fail(EINVAL, "the record ends at %" PRId64 ", before its start at %" PRId64,
                         record->end, record->start);
    for (size_t i = 0; i < record->layer_count; i++)
        if (!record->layers || !record->layers[i] || !*record->layers[i])
            return tare_fail(EINVAL, "layer %zu of the record has no name", i + 1);
    return 0;
}

static uint32_t number_of(struct tare_name_table *table, const char *text)
{
    return tare_name_number(table, text, strlen(text));
}

static int number_layers(struct tare_device *device, const struct tare_record *record,
                         uint32_t *layers)
{
    size_t count = record->layer_count;
    *layers = TARE_NO_NAME;
    if (count == 0)
        return 0;
    if (!tare_array_reserve(&device->members, &device->member_room, count, sizeof *device->members))
        return no_memory();

    uint64_t weight = 0;
    for (size_t i = 0; i < count; i++) {
        if (__builtin_add_overflow(weight, record->weights ? record->weights[i] : 1, &weight))
            return tare_fail(EOVERFLOW, "the sum of the weights overflows 64 bits");
        *layers = number_of(&device->layers, record->layers[i]);
        if (*layers == TARE_NO_NAME)
            return no_memory();
        device->members[i] = (struct tare_member){*layers, weight};
    }
    if (count == 1)
        return 0;
    if (weight == 0)
        return tare_fail(EINVAL, "all the weights are zero");
    *layers = TARE_FUSED |
              tare_name_number(&device->fusions, device->members, count * sizeof *device->members);
    return *layers == TARE_NO_NAME ? no_memory() : 0;
}

int tare_device_add(struct tare_device *device, const struct tare_record *given)
{
    TARE_NEED(device);
    TARE_NEED(given);
    int error = tare_sized_check(given, sizeof *given, "tare_record");
    if (error)
        return error;
    struct tare_record record = {
        .name = TARE_FIELD(given, name),
        .engine = TARE_FIELD(given, engine),
        .work = TARE_FIELD(given, work),
        .start = TARE_FIELD(given, start),
        .end = TARE_FIELD(given, end),
        .dram_read_bytes = TARE_FIELD(given, dram_read_bytes),
        .dram_write_bytes = TARE_FIELD(given, dram_write_bytes),
        .sram_read_bytes = TARE_FIELD(given, sram_read_bytes),
        .sram_write_bytes = TARE_FIELD(given, sram_write_bytes),
        .sequence = TARE_FIELD(given, sequence),
        .layers = TARE_FIELD(given, layers),
        .weights = TARE_FIELD(given, weights),
        .layer_count = TARE_FIELD(given, layer_count),
        .macs = TARE_FIELD(given, macs),
    };
    if (!record.engine || !*record.engine)
        return tare_fail(EINVAL, "the record names no engine");
    struct tare_stored_record stored = {.name = TARE_NO_NAME,
                                        .start = record.start,
                                        .end = record.end,
                                        .sequence = record.sequence,
                                        .work = record.work};
    error = check_record(&record) ?: number_layers(device, &record, &stored.layers);
    if (error)
        return error;

    bool named = record.name && *record.name;
    if (named)
        stored.name = number_of(&device->names, record.name);
    stored.engine = number_of(&device->engines, record.engine);
    if (stored.engine == TARE_NO_NAME || (named && stored.name == TARE_NO_NAME))
        return no_memory();
    const int64_t amounts[TARE_MAX_AMOUNTS] = {record.end - record.start, record.dram_read_bytes,
                                               record.dram_write_bytes,   record.sram_read_bytes,
                                               record.sram_write_bytes,   record.macs};
    return tare_device_store(device, &stored, amounts);
}

static int check_options(const struct tare_fold_options *options)
{
    if ((unsigned)options->level > TARE_LEVEL_ENGINE)
        return tare_fail(EINVAL, "the level is not layer, record or engine");
    if (options->total_cycles < 0)
        return tare_fail(EINVAL, "total_cycles is negative");
    if (!isfinite(options->clock_hz) || (options->clock_hz != 0 && options->clock_hz < 1))
        return tare_fail(EINVAL, "clock_hz must be at least 1, or 0 if it is unknown");
    if (!isfinite(options->peak_macs + options->peak_bandwidth) || options->peak_macs < 0 ||
        options->peak_bandwidth < 0)
        return tare_fail(EINVAL, "a peak must be positive, or 0 if it is unknown");
    return 0;
}

int tare_device_fold(struct tare_device *device, const struct tare_fold_options *given,
                     struct tare_profile **profile)
{
    TARE_NEED(profile);
    *profile = NULL;
    TARE_NEED(device);
    static const struct tare_fold_options defaults = {.size = sizeof defaults};
    given = given ?: &defaults;
    struct tare_fold_options options = {
        .name = TARE_FIELD(given, name),
        .level = TARE_FIELD(given, level),
        .total_cycles = TARE_FIELD(given, total_cycles),
        .clock_hz = TARE_FIELD(given, clock_hz),
        .max_rows = TARE_FIELD(given, max_rows),
        .peak_macs = TARE_FIELD(given, peak_macs),
        .peak_bandwidth = TARE_FIELD(given, peak_bandwidth),
    };
    int error =
        tare_sized_check(given, sizeof *given, "tare_fold_options") ?: check_options(&options);
    if (error)
        return error;

    struct tare_profile *folded = tare_profile_new();
    error = folded ? tare_device_fold_into(device, &options, folded)
                   : tare_fail(ENOMEM, "out of memory for folding");
    if (error)
        tare_profile_free(folded);
    else
        *profile = folded;
    return error;
}
