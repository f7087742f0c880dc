#include "linux/counters/local.h"

#include "base/error.h"
#include "linux/meter/meter.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int tare_local_open(struct tare_local **local, const struct tare_events *events)
{
    struct tare_local *made = calloc(1, sizeof *made);
    if (!made)
        return tare_no_memory();
    memcpy(&made->events, events,
           offsetof(struct tare_events, items) + events->count * sizeof events->items[0]);
    made->pid = getpid();
    tare_columns_assign(&made->columns, &made->events);
    int result = tare_reader_open(&made->reader, &made->columns, made->events.items);
    if (result < 0) {
        free(made);
        return result;
    }
    for (int column = 1; column < made->columns.count; column++)
        if (made->reader.failed >> column & 1)
            tare_event_obstruct(&made->events.items[made->columns.event[column]],
                                TARE_OBSTACLE_RESOURCES, "%s", made->reader.failure);
    *local = made;
    return 0;
}

void tare_local_close(struct tare_local *local)
{
    if (local)
        tare_reader_close(&local->reader, local->pid != getpid());
    free(local);
}

uint64_t tare_local_read(struct tare_local *local, struct tare_local_reading *reading)
{
    uint64_t lost = tare_reader_read(&local->reader, reading->values);
    for (local->gaps += lost != 0; lost; lost &= lost - 1)
        local->column_gaps[__builtin_ctzll(lost)]++;
    if (reading->gaps != local->gaps) {
        reading->gaps = local->gaps;
        memcpy(reading->column_gaps, local->column_gaps, sizeof reading->column_gaps);
    }
    reading->live = local->reader.live;
    return ++local->readings;
}

uint64_t tare_local_read_end(struct tare_local *local, struct tare_local_reading *reading)
{
    if (!local->reader.pmc_count)
        return tare_local_read(local, reading);
    int64_t early[TARE_MAX_EVENTS + 1];
    tare_reader_peek(&local->reader, early);
    size_t first = (size_t)local->reader.turn->first_column,
           count = (size_t)local->reader.pmc_count;
    uint64_t order = tare_local_read(local, reading);
    memcpy(reading->values + first, early + first, count * sizeof *early);
    return order;
}

struct tare_estimate tare_local_total(const struct tare_local *local,
                                      const struct tare_local_reading *before,
                                      const struct tare_local_reading *after, int event)
{
    int column = (int)local->columns.of_event[event];
    if (column < 0 || local->events.items[event].obstacle)
        return tare_unavailable(local->events.items[event].reason);
    if (!((before->live & after->live) >> column & 1) ||
        before->column_gaps[column] != after->column_gaps[column])
        return tare_unavailable(local->reader.failed >> column & 1
                                    ? local->reader.failure
                                    : "it lost its counter for part of the span");
    int64_t count = after->values[column] - before->values[column];
    struct tare_estimate total = tare_measured(
        local->columns.timed >> column & 1 ? llround((double)count * tare_timer_scale()) : count);
    return tare_event_believe(&local->events.items[event], total);
}
