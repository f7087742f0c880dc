/* Records in the compact form that folding reads: a device's, or the events of a trace. */
#pragma once

#include "base/name_table.h"
#include "model/model.h"

#include <tare/device.h>

/* The amounts of a device's record. In every kind of record, the first is time. */
enum {
    TARE_AMOUNT_TIME,
    TARE_AMOUNT_DRAM_READ,
    TARE_AMOUNT_DRAM_WRITE,
    TARE_AMOUNT_SRAM_READ,
    TARE_AMOUNT_SRAM_WRITE,
    TARE_AMOUNT_MACS,
    TARE_DEVICE_AMOUNTS,
    TARE_MAX_AMOUNTS = 8
};

/* Beside enum tare_work: an operator on a CPU thread, which may launch work on a device. */
enum { TARE_WORK_HOST = TARE_WORK_TRANSFER + 1 };

#define TARE_FUSED 0x80000000U
#define TARE_MAX_RUNS ((1U << 30) - 1)

struct tare_stored_record {
    int64_t start, end, sequence;
    uint32_t name, engine;
    uint32_t layers;   /* TARE_NO_NAME, one layer, or TARE_FUSED with the number of a fusion */
    unsigned run : 30; /* 1 + its place in the runs, or 0 */
    unsigned work : 2;
    int64_t amounts[];
};

/* A fusion is an array of these. */
struct tare_member {
    uint64_t layer;
    uint64_t weight_so_far; /* its own and that of the members before it */
};

struct tare_time_range {
    int64_t start, end;
};

struct tare_device {
    const struct tare_identity *amounts;
    size_t amount_count;
    unsigned counted; /* a bit for each amount that the input has */
    int64_t sums[TARE_MAX_AMOUNTS];
    bool has_sequence;

    char *records;
    size_t record_count, record_room, record_size;
    struct tare_name_table names, engines, layers, fusions;
    struct tare_member *members; /* scratch */
    size_t member_room;

    /* Only traces have these. */
    struct tare_name_table origins; /* each engine's process and thread, by its number */
    struct tare_time_range *runs;
    size_t run_count;
};

/* `amounts` must outlive the device. NULL when memory runs out. */
struct tare_device *tare_device_with_amounts(const struct tare_identity *amounts, size_t count);

/* Adds a record whose names are in the device's tables. Refuses one that would overflow a sum. */
int tare_device_store(struct tare_device *device, const struct tare_stored_record *record,
                      const int64_t *amounts);

/* By start, and then by content alone, so that the order of adding leaves no trace. */
void tare_device_sort(struct tare_device *device);

static inline bool tare_device_is_trace(const struct tare_device *device)
{
    return device->amounts[TARE_AMOUNT_TIME].unit == TARE_UNIT_NS;
}

static inline const struct tare_stored_record *tare_device_record(const struct tare_device *device,
                                                                  size_t index)
{
    return (const void *)(device->records + index * device->record_size);
}

/* The layers of a record, which are none if it is unclassified. One layer is put in `only`. */
struct tare_members {
    const struct tare_member *items;
    size_t count;
};
struct tare_members tare_record_members(const struct tare_device *device,
                                        const struct tare_stored_record *record,
                                        struct tare_member *only);

/* The part of `amount` that goes to one member. The parts of all add up to it exactly. */
int64_t tare_member_share(struct tare_members members, size_t index, int64_t amount);

/* Adds the run to `profile` as a command scope with rows below it. */
int tare_device_fold_into(struct tare_device *device, const struct tare_fold_options *options,
                          struct tare_profile *profile);
