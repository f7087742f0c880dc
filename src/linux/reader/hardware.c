/* The reader's hardware counters: a group for each turn, mapped where that is allowed and faster.
 */
#include "base/pages.h"
#include "linux/reader/parts.h"
#include "linux/reader/reader.h"

#include <errno.h>
#include <stdlib.h>

/* The kernel moves a group in microseconds, and takes it away for milliseconds. */
enum { IDLE_TOLERANCE_NS = 20000 };

static void unmap_turn(struct tare_turn *turn, bool forked)
{
    for (int i = 0; i < turn->count; i++) {
        if (turn->pages[i] && !forked)
            tare_reader_unmap(turn->pages[i], 0);
        turn->pages[i] = NULL;
    }
    turn->mapped = false;
}

/* A hypervisor may trap the instruction, and then one read() for the whole group is cheaper. */
static bool pages_are_faster(const struct tare_reader *reader, const struct tare_turn *turn)
{
    static int known; /* 1 or -1 */
    int verdict = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (verdict || !turn->pages[0]->index)
        return verdict >= 0;
    int64_t by_page = INT64_MAX, by_read = INT64_MAX;
    for (int trial = 0; trial < 3; trial++) {
        struct tare_group_reading reading;
        tare_fence();
        int64_t start = tare_reader_clock(reader);
        for (int i = 0; i < turn->count; i++)
            tare_page_count(turn->pages[i]);
        tare_fence();
        int64_t middle = tare_reader_clock(reader);
        tare_group_read(&turn->group, &reading);
        int64_t end = tare_reader_clock(reader);
        by_page = middle - start < by_page ? middle - start : by_page;
        by_read = end - middle < by_read ? end - middle : by_read;
    }
    __atomic_store_n(&known, by_page <= by_read ? 1 : -1, __ATOMIC_RELAXED);
    return by_page <= by_read;
}

static void break_turn(struct tare_reader *reader, struct tare_turn *turn)
{
    tare_reader_fail(reader, turn->columns);
    unmap_turn(turn, false);
    tare_group_close(&turn->group);
    turn->broken = true;
}

static void open_turn(struct tare_reader *reader, struct tare_turn *turn)
{
    const struct tare_event *events[TARE_GROUP_MAX];
    bool map = TARE_HAS_PMC && !reader->columns->system_calls;
    for (int i = 0; i < turn->count; i++) {
        events[i] = &reader->events[reader->columns->event[turn->first_column + i]];
        /* A page covers one core type, and another type's counter faults when read. Only
         * read() scales a count. */
        map &= events[i]->core_types == 1 && events[i]->factor == 0;
    }
    struct tare_group_options options = {.cpu = -1,
                                         .guest = true,
                                         .user_read = map,
                                         .pinned = reader->columns->pinned &&
                                                   reader->columns->turns == 1};
    unmap_turn(turn, false);
    tare_group_close(&turn->group);
    turn->idle = 0;
    if (tare_group_open(&turn->group, events, turn->count, &options) < 0) {
        break_turn(reader, turn);
        return;
    }
    for (int i = 0; map && i < turn->count; i++)
        map = (turn->pages[i] = tare_reader_map(turn->group.fds[0][i], 0));
    if (turn->enabled && tare_group_enable(&turn->group, true) < 0)
        break_turn(reader, turn);
    else if (map && turn->pages[0]->cap_user_rdpmc && pages_are_faster(reader, turn))
        turn->mapped = true;
    else
        unmap_turn(turn, false);
}

int tare_hardware_open(struct tare_reader *reader)
{
    const struct tare_columns *columns = reader->columns;
    if (!columns->turns)
        return 0;
    reader->turns = tare_pages_take((size_t)columns->turns * sizeof *reader->turns);
    if (!reader->turns)
        return -ENOMEM;
    for (int i = 0, column = 1; i < columns->turns; i++) {
        struct tare_turn *turn = &reader->turns[i];
        int planned = reader->events[columns->event[column]].turn;
        turn->first_column = column;
        for (; column < columns->count && columns->hardware >> column & 1 &&
               reader->events[columns->event[column]].turn == planned;
             column++)
            turn->columns |= (uint64_t)1 << column;
        turn->count = column - turn->first_column;
        turn->enabled = i == 0;
        int core_types = reader->events[columns->event[turn->first_column]].core_types;
        if (tare_reader_claim(reader, turn->count * core_types))
            open_turn(reader, turn);
        else
            break_turn(reader, turn);
    }
    return 0;
}

void tare_hardware_close(struct tare_reader *reader, bool forked)
{
    for (int i = 0; reader->turns && i < reader->columns->turns; i++) {
        unmap_turn(&reader->turns[i], forked);
        tare_group_close(&reader->turns[i].group);
    }
    tare_pages_free(reader->turns);
    reader->turns = NULL;
}

static void set_enabled(struct tare_reader *reader, struct tare_turn *turn, bool on)
{
    if (turn->broken || turn->enabled == on)
        return;
    turn->enabled = on;
    if (tare_group_enable(&turn->group, on) < 0)
        open_turn(reader, turn);
}

void tare_reader_choose(struct tare_reader *reader, int turn)
{
    for (int i = 0; turn >= 0 && i < reader->columns->turns; i++)
        if (i != turn)
            set_enabled(reader, &reader->turns[i], false);
    for (int i = 0; i < reader->columns->turns; i++)
        if (i == turn || turn < 0)
            set_enabled(reader, &reader->turns[i], true);
}

static void note_idle(struct tare_turn *turn, uint64_t idle, struct tare_disturbance *disturbance)
{
    if ((int64_t)(idle - turn->idle) > IDLE_TOLERANCE_NS)
        disturbance->lost |= turn->columns;
    turn->idle = idle;
}

/* Should a lock change meanwhile, the next quick read asks for another sync. */
static bool learn_pages(struct tare_reader *reader, struct tare_turn *turn,
                        struct tare_disturbance *disturbance)
{
    const volatile struct perf_event_mmap_page *leader = turn->pages[0];
    reader->first_lock = leader->lock;
    reader->lock_sum = 0;
    for (int i = 0; i < turn->count; i++) {
        reader->pmcs[i].page = turn->pages[i];
        reader->lock_sum += reader->pmcs[i].page->lock;
        if (!tare_pmc_learn(&reader->pmcs[i]))
            return false;
    }
    uint64_t idle = leader->time_enabled - leader->time_running;
    if (leader->lock == reader->first_lock)
        note_idle(turn, idle, disturbance);
    reader->pmc_count = turn->count;
    return true;
}

static bool runs_by_read(struct tare_reader *reader, struct tare_turn *turn,
                         struct tare_disturbance *disturbance)
{
    struct tare_group_reading first, second;
    int result = tare_group_read(&turn->group, &first);
    if (result == -EBADF) {
        disturbance->lost |= turn->columns;
        open_turn(reader, turn);
        if (turn->broken)
            return false;
        /* It was read by read() before. Finding that out again would cost a later call. */
        unmap_turn(turn, false);
        result = tare_group_read(&turn->group, &first);
    }
    if (result < 0 || tare_group_read(&turn->group, &second) < 0) {
        break_turn(reader, turn);
        return false;
    }
    note_idle(turn, second.enabled - second.running, disturbance);
    reader->turn_polls = second.running > first.running;
    return reader->turn_polls;
}

/* An index of 0 means that the group is off the PMU or, on arm64, that user access is turned off.
 */
static bool pages_are_useless(const struct tare_turn *turn)
{
    const volatile struct perf_event_mmap_page *page = turn->pages[0];
    uint32_t lock = page->lock;
    struct tare_group_reading first, second;
    if (!page->cap_user_rdpmc || page->index)
        return !page->cap_user_rdpmc;
    return tare_group_read(&turn->group, &first) < 0 ||
           tare_group_read(&turn->group, &second) < 0 ||
           (second.running > first.running && page->lock == lock);
}

void tare_hardware_sync(struct tare_reader *reader, struct tare_disturbance *disturbance)
{
    int count = reader->columns->turns,
        first = reader->turn ? (int)(reader->turn - reader->turns) : 0;
    reader->turn = NULL;
    reader->pmc_count = 0;
    reader->turn_polls = false;
    for (int i = 0; i < count && !reader->turn; i++) {
        struct tare_turn *turn = &reader->turns[(first + i) % count];
        if (turn->broken || !turn->enabled)
            continue;
        if (turn->mapped && pages_are_useless(turn)) {
            unmap_turn(turn, false);
            disturbance->lost |= turn->columns;
        }
        if (turn->mapped ? learn_pages(reader, turn, disturbance)
                         : runs_by_read(reader, turn, disturbance))
            reader->turn = turn;
    }
}

bool tare_hardware_poll(struct tare_reader *reader, int64_t *values)
{
    const struct tare_turn *turn = reader->turn;
    struct tare_group_reading reading;
    if (tare_group_read(&turn->group, &reading) < 0)
        return false;
    for (int i = 0; i < turn->count; i++)
        values[turn->first_column + i] = (int64_t)reading.values[i];
    /* Strict, so that a turn which has just left the PMU is not read as standing still. */
    return reading.enabled - reading.running <=
           turn->idle + (turn->group.core_types > 1 ? IDLE_TOLERANCE_NS : 0);
}
