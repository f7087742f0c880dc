#include "analysis/layers/occupancy.h"

struct tare_time_range tare_union_add(struct tare_union *covered, int64_t start, int64_t end)
{
    if (covered->started && start < covered->end)
        start = covered->end;
    if (end < start)
        end = start;
    *covered = (struct tare_union){covered->length + (end - start), end, true};
    return (struct tare_time_range){start, end};
}

bool tare_computing_find(struct tare_computing *computing, const struct tare_device *device)
{
    struct tare_union covered = {0};
    for (size_t i = 0; i < device->record_count; i++) {
        const struct tare_stored_record *record = tare_device_record(device, i);
        if (record->work != TARE_WORK_COMPUTE)
            continue;
        if (!covered.started || record->start > covered.end) {
            if (!tare_array_reserve(&computing->stretches, &computing->room, computing->count + 1,
                                    sizeof *computing->stretches))
                return false;
            computing->stretches[computing->count++] =
                (struct tare_stretch){record->start, covered.length};
        }
        tare_union_add(&covered, record->start, record->end);
    }
    computing->length = covered.length;
    return true;
}

static int64_t computing_before(const struct tare_computing *computing, int64_t time)
{
    size_t low = 0, high = computing->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (computing->stretches[middle].start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return 0;
    const struct tare_stretch *last = &computing->stretches[low - 1];
    int64_t length = (low < computing->count ? last[1].before : computing->length) - last->before;
    return last->before + (time - last->start < length ? time - last->start : length);
}

static void note_gap(struct tare_occupancy *occupancy, const struct tare_stored_record *record)
{
    int64_t gap = record->start - occupancy->busy.end;
    occupancy->overlapping += gap < 0 && record->end > record->start;
    if (gap <= 0 || record->run != occupancy->run)
        return;
    occupancy->gap_count++;
    occupancy->idle += gap;
    if (gap > occupancy->longest_gap.end - occupancy->longest_gap.start)
        occupancy->longest_gap = (struct tare_time_range){occupancy->busy.end, record->start};
}

int64_t tare_occupancy_add(struct tare_occupancy *occupancy, const struct tare_computing *computing,
                           const struct tare_stored_record *record)
{
    if (occupancy->busy.started)
        note_gap(occupancy, record);
    else
        occupancy->start = record->start;
    occupancy->run = record->run;

    if (record->work != TARE_WORK_HOST)
        tare_union_add(&occupancy->on_device, record->start, record->end);
    if (record->work == TARE_WORK_COMPUTE)
        tare_union_add(&occupancy->compute, record->start, record->end);
    if (record->work == TARE_WORK_TRANSFER) {
        struct tare_time_range part =
            tare_union_add(&occupancy->transfer, record->start, record->end);
        occupancy->hidden +=
            computing_before(computing, part.end) - computing_before(computing, part.start);
    }
    struct tare_time_range part = tare_union_add(&occupancy->busy, record->start, record->end);
    return part.end - part.start;
}

/* While both run, speeding up either alone gains nothing, so that time is left out of both. */
bool tare_occupancy_waits_on_memory(const struct tare_occupancy *occupancy)
{
    int64_t only_transfer = occupancy->transfer.length - occupancy->hidden;
    int64_t only_compute = occupancy->on_device.length - occupancy->transfer.length;
    return only_transfer > only_compute;
}
