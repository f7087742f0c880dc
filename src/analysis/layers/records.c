#include "analysis/layers/records.h"

#include <inttypes.h>
#include <string.h>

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
        return tare_fail(ENOMEM, "out of memory for records");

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
