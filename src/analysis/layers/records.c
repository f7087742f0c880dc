#include "analysis/layers/records.h"

#include "base/error.h"

#include <errno.h>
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
};

static int no_memory(void)
{
    return tare_fail(ENOMEM, "out of memory for records");
}

struct tare_device *tare_device_with_amounts(const struct tare_identity *amounts, size_t count)
{
    struct tare_device *device = calloc(1, sizeof *device);
    if (device) {
        device->amounts = amounts;
        device->amount_count = count;
        device->counted = 1U << TARE_AMOUNT_TIME;
        device->record_size = sizeof(struct tare_stored_record) + count * sizeof(int64_t);
    }
    return device;
}

int tare_device_new(struct tare_device **device)
{
    if (!device)
        return tare_fail(EINVAL, "tare_device_new needs a place for the device");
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

int tare_device_store(struct tare_device *device, const struct tare_stored_record *record,
                      const int64_t *amounts)
{
    /* No row can exceed the sum over all records, so folding needs no checks of its own. */
    for (size_t i = 0; i < device->amount_count; i++) {
        if (amounts[i] < 0)
            return tare_fail(EINVAL, "%s is negative (%" PRId64 ")", device->amounts[i].key,
                             amounts[i]);
        if (amounts[i] > INT64_MAX - device->sums[i])
            return tare_fail(EOVERFLOW, "the sum of %s overflows 64 bits", device->amounts[i].key);
    }
    if (device->record_count >= INT32_MAX ||
        !tare_array_reserve(&device->records, &device->record_room, device->record_count + 1,
                            device->record_size))
        return no_memory();

    struct tare_stored_record *stored =
        (void *)(device->records + device->record_count++ * device->record_size);
    *stored = *record;
    for (size_t i = 0; i < device->amount_count; i++) {
        stored->amounts[i] = amounts[i];
        device->sums[i] += amounts[i];
        device->counted |= (unsigned)(amounts[i] != 0) << i;
    }
    device->has_sequence |= record->sequence != 0;
    return 0;
}

int tare_sized_copy(void *into, size_t size, const void *from, const char *type)
{
    size_t given;
    memcpy(&given, from, sizeof given);
    if (given < size || given > 4096)
        return tare_fail(EINVAL, "set size to sizeof(struct %s)", type);
    for (size_t i = size; i < given; i++)
        if (((const char *)from)[i])
            return tare_fail(E2BIG, "struct %s sets a field that this libtare lacks", type);
    memcpy(into, from, size);
    return 0;
}

static int check_record(const struct tare_record *record)
{
    if (!record->engine || !*record->engine)
        return tare_fail(EINVAL, "the record names no engine");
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
    if (!device || !given)
        return tare_fail(EINVAL, "tare_device_add needs a device and a record");
    struct tare_record record;
    struct tare_stored_record stored = {.name = TARE_NO_NAME};
    int error = tare_sized_copy(&record, sizeof record, given, "tare_record");
    if (!error)
        error = check_record(&record);
    if (!error)
        error = number_layers(device, &record, &stored.layers);
    if (error)
        return error;

    bool named = record.name && *record.name;
    if (named)
        stored.name = number_of(&device->names, record.name);
    stored.engine = number_of(&device->engines, record.engine);
    if (stored.engine == TARE_NO_NAME || (named && stored.name == TARE_NO_NAME))
        return no_memory();
    stored.start = record.start;
    stored.end = record.end;
    stored.sequence = record.sequence;
    stored.work = record.work;
    const int64_t amounts[TARE_MAX_AMOUNTS] = {record.end - record.start, record.dram_read_bytes,
                                               record.dram_write_bytes, record.sram_read_bytes,
                                               record.sram_write_bytes};
    return tare_device_store(device, &stored, amounts);
}

struct tare_members tare_record_members(const struct tare_device *device,
                                        const struct tare_stored_record *record,
                                        struct tare_member *only)
{
    if (record->layers == TARE_NO_NAME || !(record->layers & TARE_FUSED)) {
        *only = (struct tare_member){record->layers, 1};
        return (struct tare_members){only, record->layers != TARE_NO_NAME};
    }
    uint32_t fusion = record->layers & ~TARE_FUSED;
    return (struct tare_members){(const void *)tare_name_text(&device->fusions, fusion),
                                 device->fusions.entries[fusion].size / sizeof *only};
}

static int64_t part_rounded_up(int64_t amount, uint64_t weight, uint64_t whole)
{
    return (int64_t)(((unsigned __int128)amount * weight + whole - 1) / whole);
}

int64_t tare_member_share(struct tare_members members, size_t index, int64_t amount)
{
    if (members.count <= 1 || amount == 0)
        return amount;
    uint64_t whole = members.items[members.count - 1].weight_so_far;
    uint64_t before = index ? members.items[index - 1].weight_so_far : 0;
    return part_rounded_up(amount, members.items[index].weight_so_far, whole) -
           part_rounded_up(amount, before, whole);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int order_names(const struct tare_name_table *table, uint32_t a, uint32_t b)
{
    return a == b ? 0 : strcmp(tare_name_text(table, a), tare_name_text(table, b));
}

static int order_layers(const struct tare_device *device, const struct tare_stored_record *a,
                        const struct tare_stored_record *b)
{
    struct tare_member only_a, only_b;
    struct tare_members left = tare_record_members(device, a, &only_a);
    struct tare_members right = tare_record_members(device, b, &only_b);
    int order = ORDER(left.count, right.count);
    for (size_t i = 0; !order && a->layers != b->layers && i < left.count; i++)
        order = order_names(&device->layers, left.items[i].layer, right.items[i].layer)
                    ?: ORDER(left.items[i].weight_so_far, right.items[i].weight_so_far);
    return order;
}

static int order_records(const void *left, const void *right, void *context)
{
    const struct tare_device *device = context;
    const struct tare_stored_record *a = left, *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    int order = ORDER(a->sequence, b->sequence) ?: ORDER(b->end, a->end);
    order = order ?: order_names(&device->engines, a->engine, b->engine);
    order = order ?: order_names(&device->names, a->name, b->name);
    order = order ?: order_layers(device, a, b);
    for (size_t i = 0; !order && i < device->amount_count; i++)
        order = ORDER(a->amounts[i], b->amounts[i]);
    return order ?: ORDER(a->work, b->work);
}

void tare_device_sort(struct tare_device *device)
{
    for (size_t i = 1; i < device->record_count; i++) {
        if (order_records(tare_device_record(device, i - 1), tare_device_record(device, i),
                          device) > 0) {
            qsort_r(device->records, device->record_count, device->record_size, order_records,
                    device);
            return;
        }
    }
}
