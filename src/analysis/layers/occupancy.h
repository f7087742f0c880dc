/* Unions of intervals that arrive in order of their start: busy time, idle gaps, and how much
 * transfer ran behind compute. */
#pragma once

#include "analysis/layers/records.h"

/* All zero is an empty union. */
struct tare_union {
    int64_t length, end;
    bool started;
};

/* Gives the part of the interval that was not in the union before. */
struct tare_time_range tare_union_add(struct tare_union *covered, int64_t start, int64_t end);

/* When any engine of a device was computing. */
struct tare_computing {
    struct tare_stretch {
        int64_t start;
        int64_t before; /* the length of all earlier stretches */
    } * stretches;
    size_t count, room;
    int64_t length;
};

/* The records must be sorted. Free `stretches` afterwards, also on failure. */
bool tare_computing_find(struct tare_computing *computing, const struct tare_device *device);

/* What a set of records did with its time. All zero to begin with. */
struct tare_occupancy {
    int64_t start;
    struct tare_union busy, on_device, compute, transfer;
    int64_t hidden;      /* of `transfer`, while anything computed */
    int64_t overlapping; /* records that began before an earlier one had ended */
    int64_t gap_count, idle;
    struct tare_time_range longest_gap;
    unsigned run; /* of the latest record: the time between runs is not a gap */
};

/* Gives how much the record added to the busy time. */
int64_t tare_occupancy_add(struct tare_occupancy *occupancy, const struct tare_computing *computing,
                           const struct tare_stored_record *record);

bool tare_occupancy_waits_on_memory(const struct tare_occupancy *occupancy);
