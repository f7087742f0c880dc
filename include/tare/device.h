/* tare/device.h: from the records that an accelerator produced to a profile of its layers.
 *
 *     struct tare_device *device;
 *     tare_device_new(&device);
 *
 *     const char *fused[] = {"conv1", "relu1"};
 *     struct tare_record record = {.size = sizeof record, .name = "CONV", .engine = "mac",
 *                                  .start = 60, .end = 1060, .layers = fused, .layer_count = 2};
 *     tare_device_add(device, &record);                   once for each record, in any order
 *
 *     struct tare_profile *profile;
 *     tare_device_fold(device, NULL, &profile);           write and free it with tare/profile.h
 *     tare_device_free(device);
 *
 * Calls return 0 or -errno, and tare_last_error() gives the cause. One thread at a time may use a
 * device. */
#ifndef TARE_DEVICE_H
#define TARE_DEVICE_H

#include "api.h"

#include <stddef.h>
#include <stdint.h>

struct tare_device;
struct tare_profile;

enum tare_work { TARE_WORK_COMPUTE, TARE_WORK_TRANSFER };

/* One piece of work on one engine. Set `size`, and leave what you do not know as zero. */
struct tare_record {
    size_t size;         /* sizeof(struct tare_record) */
    const char *name;    /* the instruction or kernel; may be NULL */
    const char *engine;  /* records with equal names ran on the same engine */
    enum tare_work work; /* what the engine was doing */
    int64_t start, end;  /* in cycles, with 0 <= start <= end; cycle 0 is a real time */
    /* A count that is zero in every record is taken as not counted, and is left out. */
    int64_t dram_read_bytes, dram_write_bytes, sram_read_bytes, sram_write_bytes;
    int64_t sequence; /* orders records that start together */

    /* With no layer, the record is unclassified. Several share it by their weights, or evenly if
     * `weights` is NULL: the first i layers together get their exact part, rounded up. */
    const char *const *layers;
    const uint64_t *weights;
    size_t layer_count;

    int64_t macs; /* multiply-accumulates: a count, like the bytes */
};

enum tare_level { TARE_LEVEL_LAYER, TARE_LEVEL_RECORD, TARE_LEVEL_ENGINE };

/* Zero chooses each default. */
struct tare_fold_options {
    size_t size;           /* sizeof(struct tare_fold_options) */
    const char *name;      /* of the run; "device" by default */
    enum tare_level level; /* what gets a row; engines always do */
    int64_t total_cycles;  /* the run as the device counted it; by default the records' span */
    double clock_hz;       /* adds times and bandwidths in GB/s */
    size_t max_rows;       /* past this many (10,000), the smallest rows are summed in one */
    /* The most MACs and DRAM bytes in one cycle. They give each layer its share of the roof. */
    double peak_macs, peak_bandwidth;
};

TARE_API int tare_device_new(struct tare_device **device);
/* Accepts NULL. */
TARE_API void tare_device_free(struct tare_device *device);

/* Copies the record and its text. A record that is refused leaves the others as they were. */
TARE_API int tare_device_add(struct tare_device *device, const struct tare_record *record);

/* Makes a profile of the records so far, which the caller owns. `options` may be NULL. */
TARE_API int tare_device_fold(struct tare_device *device, const struct tare_fold_options *options,
                              struct tare_profile **profile);

#endif
