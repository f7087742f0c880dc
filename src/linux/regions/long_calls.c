/* Estimates for calls that stay open while the kernel rotates the turns. One pair of enabled and
 * running times gives no interval, so a timer in each group has the kernel write down sub-windows.
 */
#include "base/pages.h"
#include "linux/kernel.h"
#include "linux/regions/thread.h"
#include "stats/estimate.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DEPTHS = 4, RING_PAGES = 16, SAMPLE_NS = 1900000, LEAST_FEED_NS = 500000 };

/* A sub-window's ends may lie this far, in all, from the call's. */
#define GREATEST_SLACK 0.05

struct watched_turn {
    struct perf_event_mmap_page *ring;
    struct tare_group_reading last;
};

struct open_call {
    int64_t start, first_window;
    struct tare_estimator columns[TARE_MAX_COLUMNS];
};

struct tare_long_calls {
    int64_t fed; /* the clock when the windows so far ended; 0 before the first */
    struct open_call calls[DEPTHS];
    struct watched_turn turns[];
};

static size_t ring_bytes(void)
{
    return RING_PAGES * (size_t)getpagesize();
}

static struct perf_event_mmap_page *add_timer(struct tare_turn *turn)
{
    struct tare_event timer = {.name = "cpu-clock", .core_types = 1};
    timer.attrs[0] = (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                              .config = PERF_COUNT_SW_CPU_CLOCK,
                                              .sample_period = SAMPLE_NS,
                                              .sample_type = PERF_SAMPLE_READ,
                                              .exclude_kernel = 1,
                                              .exclude_hv = 1};
    if (turn->broken || turn->group.core_types != 1 ||
        tare_group_add(&turn->group, &timer,
                       &(struct tare_group_options){.cpu = -1, .guest = true}) < 0)
        return NULL;
    /* Writable, so that a full ring keeps its oldest samples. The rest is then one long window. */
    void *ring = tare_kernel.map(turn->group.fds[0][turn->count],
                                 (size_t)getpagesize() + ring_bytes(), PROT_READ | PROT_WRITE);
    return ring == MAP_FAILED ? NULL : ring;
}

void tare_long_calls_start(struct tare_self *self)
{
    int count = self->reader.columns->turns;
    struct tare_long_calls *calls =
        tare_pages_take(sizeof *calls + (size_t)count * sizeof calls->turns[0]);
    for (int i = 0; calls && i < count; i++)
        calls->turns[i].ring = add_timer(&self->reader.turns[i]);
    self->turns.long_calls = calls;
}

void tare_long_calls_stop(struct tare_self *self, bool forked)
{
    struct tare_long_calls *calls = self->turns.long_calls;
    for (int i = 0; calls && !forked && i < self->reader.columns->turns; i++) {
        struct tare_turn *turn = &self->reader.turns[i];
        if (calls->turns[i].ring)
            munmap(calls->turns[i].ring, (size_t)getpagesize() + ring_bytes());
        if (turn->group.count > turn->count)
            tare_group_truncate(&turn->group, turn->count);
    }
    /* In this order, since a child that another thread forks now frees what it finds. */
    __atomic_store_n(&self->turns.long_calls, NULL, __ATOMIC_SEQ_CST);
    tare_pages_free(calls);
}

static void add_window(struct tare_long_calls *calls, int depth, const struct tare_turn *turn,
                       struct watched_turn *watched, const struct tare_group_reading *reading)
{
    const struct tare_group_reading *last = &watched->last;
    if (reading->enabled < last->enabled || reading->running < last->running)
        return;
    for (int level = 0; level < depth; level++)
        for (int i = 0; i < turn->count; i++)
            tare_estimator_add(&calls->calls[level].columns[turn->first_column + i],
                               reading->values[i] - last->values[i],
                               reading->running - last->running, reading->enabled - last->enabled);
    watched->last = *reading;
}

static uint64_t ring_word(const struct perf_event_mmap_page *ring, uint64_t offset)
{
    return *(const uint64_t *)((const char *)ring + getpagesize() + offset % ring_bytes());
}

/* A sample is a header, the number of events, the two times, and a value and an id for each. */
static void read_ring(struct tare_long_calls *calls, int depth, const struct tare_turn *turn,
                      struct watched_turn *watched)
{
    struct perf_event_mmap_page *ring = watched->ring;
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    struct perf_event_header header;
    for (uint64_t tail = ring->data_tail; tail < head; tail += header.size) {
        uint64_t first = ring_word(ring, tail);
        memcpy(&header, &first, sizeof header);
        if (header.size == 0)
            break;
        if (header.type != PERF_RECORD_SAMPLE ||
            ring_word(ring, tail + 8) != (uint64_t)turn->count + 1)
            continue;
        struct tare_group_reading reading = {.enabled = ring_word(ring, tail + 16),
                                             .running = ring_word(ring, tail + 24)};
        for (int i = 0; i < turn->count; i++)
            reading.values[i] = ring_word(ring, tail + 32 + 16 * (uint64_t)i);
        add_window(calls, depth, turn, watched, &reading);
    }
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
}

void tare_long_calls_feed(struct tare_self *self, bool always)
{
    struct tare_long_calls *calls = self->turns.long_calls;
    int64_t now = tare_reader_clock(&self->reader);
    if (!calls || (!always && (double)(now - calls->fed) * tare_timer_scale() < LEAST_FEED_NS))
        return;

    const struct tare_node *node = self->record->tracker.current;
    int depth = node->depth < DEPTHS ? node->depth : DEPTHS;
    for (; node->parent; node = node->parent) {
        struct open_call *call = node->depth <= DEPTHS ? &calls->calls[node->depth - 1] : NULL;
        if (call && call->start != node->columns[0].start)
            *call = (struct open_call){.start = node->columns[0].start, .first_window = calls->fed};
    }
    for (int i = 0; i < self->reader.columns->turns; i++) {
        const struct tare_turn *turn = &self->reader.turns[i];
        struct tare_group_reading reading;
        if (calls->turns[i].ring)
            read_ring(calls, depth, turn, &calls->turns[i]);
        if (!turn->broken && tare_group_read(&turn->group, &reading) == 0)
            add_window(calls, depth, turn, &calls->turns[i], &reading);
    }
    calls->fed = now;
}

bool tare_long_calls_scale(struct tare_tracker *tracker, const struct tare_node *node, int column,
                           const int64_t *readings, struct tare_scaled *scaled)
{
    const struct tare_self *self = tracker->context;
    const struct tare_long_calls *calls = self ? self->turns.long_calls : NULL;
    if (!calls || node->depth > DEPTHS ||
        calls->calls[node->depth - 1].start != node->columns[0].start)
        return false;
    const struct open_call *call = &calls->calls[node->depth - 1];
    struct tare_estimate estimate = tare_estimator_result(&call->columns[column]);
    double length = (double)(readings[0] - call->start);
    double early = (double)(call->start - call->first_window) / length,
           late = (double)(readings[0] - calls->fed) / length;
    if (estimate.status != TARE_STATUS_ESTIMATED || !(early + late <= GREATEST_SLACK))
        return false;
    /* The interval must also hold what a pause's own work added while this column was not being
     * read.
     */
    double paused = (double)node->columns[0].paused / length;
    *scaled =
        (struct tare_scaled){estimate.total, (int64_t)((double)estimate.low * (1 - early - paused)),
                             (int64_t)((double)estimate.high * (1 + late)), estimate.coverage};
    return true;
}
