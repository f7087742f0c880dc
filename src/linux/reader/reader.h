/* Reading the calling thread's counters, without a system call wherever the kernel allows it.
 *
 * What the kernel's pages say changes only when the thread is switched or a counter overflows. The
 * reader keeps a copy, a quick read checks that it still holds, and a sync takes a new one. Only
 * the thread that opened a reader may read it, and not after a fork. */
#pragma once

#include "linux/events/group.h"
#include "linux/reader/columns.h"
#include "linux/reader/pmc.h"
#include "linux/reader/timer.h"

/* The hardware events that run together. */
struct tare_turn {
    struct tare_group group;
    int first_column, count;
    bool enabled, mapped, broken;
    uint64_t columns;
    uint64_t idle; /* ns for which it was enabled and not running, at the last sync */
    struct perf_event_mmap_page *pages[TARE_GROUP_MAX];
};

/* One column that is not a hardware counter. */
struct tare_soft_column {
    const volatile __u64 *head; /* of its ring, or a constant 0 */
    int64_t clock_mask, offset; /* the value is head / 8 + (clock & clock_mask) + offset */
    int column;
    enum tare_way way;
    struct tare_group *group; /* where it takes read() */
};

struct tare_reader {
    uint32_t first_lock,
        lock_sum; /* locks only rise, so an equal sum means that none has changed */
    struct tare_pmc pmcs[TARE_GROUP_MAX];
    int pmc_count, soft_count;
    const volatile __u64 *switch_head;
    uint64_t switch_head_seen;
    struct tare_soft_column *soft;
    bool cpu_timer;
    bool polls; /* some column takes a system call at every reading */

    const struct tare_columns *columns;
    const struct tare_event *events;
    uint64_t live;                  /* the columns that count now */
    uint64_t failed;                /* the columns that never will */
    char failure[120];              /* why */
    struct tare_turn *turns, *turn; /* all of them, and the one being read or NULL */
    bool turn_polls;

    struct tare_group *groups; /* room for one for each of `soft` */
    int descriptors;           /* claimed from the allowance of all readers */
    int switch_fd;
    uint64_t switch_id;
    int64_t cpu_ns, cpu_time, preemptions;
    int64_t synced; /* the clock when `cpu_time` was read */
    int cpu;
};

/* What happened since the last sync. */
struct tare_disturbance {
    bool preempted, migrated;
    uint64_t lost; /* columns that stopped for a while or started anew: differences are void */
};

/* Starts turn 0. Columns that cannot be opened are left out of `live`, and only lack of memory is
 * an error. `columns` and `events` must outlast the reader. */
int tare_reader_open(struct tare_reader *reader, const struct tare_columns *columns,
                     const struct tare_event *events);
/* In a forked child, whose copy has no pages, pass `forked`. */
void tare_reader_close(struct tare_reader *reader, bool forked);

/* From any thread. Its own goes on as if the program had closed them. */
void tare_reader_close_descriptors(const struct tare_reader *reader);

/* After a switch, a peek takes the wait for CPU time. This puts back that of the last sync. */
void tare_reader_hold_cpu_time(const struct tare_reader *reader, int64_t *values);

struct tare_disturbance tare_reader_sync(struct tare_reader *reader);

/* Whether a sync is due, as far as can be told without a system call. */
bool tare_reader_is_stale(const struct tare_reader *reader);

/* Whether the column is only right again after the sync that follows a context switch. */
bool tare_soft_is_held(const struct tare_reader *reader, const struct tare_soft_column *soft);

/* Whether every column is read now, from the CPU's timer, counters of the usual width and memory.
 */
bool tare_reader_is_plain(const struct tare_reader *reader);

/* Whether context switches are noticed. */
bool tare_reader_watches(const struct tare_reader *reader);

/* Enables one turn and disables the others, or with -1 enables all for the kernel to rotate. Sync
 * afterwards. */
void tare_reader_choose(struct tare_reader *reader, int turn);

/* Adds the columns that take system calls. False if a sync is due. */
bool tare_reader_poll(struct tare_reader *reader, int64_t *values);

/* Reads every live column in a constant number of instructions, even when a sync is due. Those that
 * change only at a sync are then out of date. */
void tare_reader_peek(struct tare_reader *reader, int64_t *values);

/* Reads every live column, with a sync if one is due. Gives the columns lost since the last
 * reading. */
uint64_t tare_reader_read(struct tare_reader *reader, int64_t *values);

static inline int64_t tare_reader_clock(const struct tare_reader *reader)
{
    return __builtin_expect(reader->cpu_timer, 1) ? tare_cpu_timer()
                                                  : tare_clock_ns(CLOCK_MONOTONIC);
}

static inline int64_t tare_soft_value(const struct tare_soft_column *soft, int64_t clock)
{
    return (int64_t)(*soft->head / 8) + (clock & soft->clock_mask) + soft->offset;
}

static inline void tare_reader_soft(const struct tare_reader *reader, int64_t clock,
                                    int64_t *values)
{
    for (int i = 0, count = reader->soft_count; i < count; i++)
        values[reader->soft[i].column] = tare_soft_value(&reader->soft[i], clock);
}

/* Reads `count` hardware counters into `values`, after a fence. False if a sync is due. */
static inline __attribute__((always_inline)) bool
tare_reader_pmcs(const struct tare_reader *reader, int64_t *values, int count, bool usual_width)
{
    const volatile struct perf_event_mmap_page *first = reader->pmcs[0].page;
    uint32_t first_lock = reader->first_lock, lock_sum = reader->lock_sum;
    /* A counter that has left the PMU may fault when read, and a group leaves as one. */
    if (first->lock != first_lock)
        return false;
    tare_fence();
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        const struct tare_pmc *pmc = &reader->pmcs[i];
        values[i] =
            tare_pmc_count(pmc, usual_width ? TARE_USUAL_UNUSED_BITS(pmc) : pmc->unused_bits);
        lock_sum -= (i ? pmc->page : first)->lock;
    }
    return lock_sum == 0;
}

/* Reads every live column. False if a sync is due. */
static inline __attribute__((always_inline)) bool tare_reader_quick(struct tare_reader *reader,
                                                                    int64_t *values)
{
    if (!reader->turn || !reader->pmc_count)
        tare_fence();
    else if (!tare_reader_pmcs(reader, values + reader->turn->first_column, reader->pmc_count,
                               false))
        return false;
    values[0] = tare_reader_clock(reader);
    tare_reader_soft(reader, values[0], values);
    return *reader->switch_head == reader->switch_head_seen &&
           (!reader->polls || tare_reader_poll(reader, values));
}
