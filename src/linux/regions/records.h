/* What a process keeps in its arena: all that is needed to report its regions after it is gone. */
#pragma once

#include "base/pages.h"
#include "linux/reader/columns.h"
#include "model/regions.h"

#include <pthread.h>

enum { TARE_LOG_RECORDS = 256, TARE_MAX_RATIOS = 8 };

/* Everything in an arena starts on a cache line of its own. */
enum { TARE_LINE_BYTES = 64 };

struct tare_thread_record {
    struct tare_thread_record *next, *next_spare;
    /* Held while the log is drained or the tracker read. A probe never takes it. */
    pthread_mutex_t mutex;
    struct tare_tracker tracker;

    /* Probes append a tag and a reading of each column. After the last record is always a tag of 0.
     */
    int64_t *log, *undrained;
    /* The readings around the last pause, which lies just before the log's first record. */
    int64_t *paused, *resumed;
    uint64_t pause_columns; /* 0 once it has been charged */

    struct tare_traced_call *trace, *last_traced;
    int64_t tid; /* absent when many short threads have used this record in turn */
    char name[16];
    int64_t resets; /* for a reader in another process, which subtracts one reading from the next */
    bool watched;
    bool cut_off;    /* it was still running when another thread ended the process */
    uint64_t failed; /* columns that the thread could not count */
    char failure[120];
    char others_failure[120]; /* why its regions of all threads lack some */
    int64_t cpu_time;         /* ns, at some recent pause */
};

struct tare_process_record {
    uint64_t previous; /* the offset of the process that joined before, or 0 */
    uintptr_t origin;  /* the arena's address in this process */
    int64_t pid, rank;
    struct tare_event *events;
    int event_count;
    bool own_events; /* not those of `tare stat`, which explains its own */
    struct tare_columns columns;
    int ratio_count;
    char ratio_keys[TARE_MAX_RATIOS][64];
    struct tare_thread_record *threads;
    int64_t threads_cpu_time; /* ns, of all those threads, at the last fetch or the exit; or 0 */
    int64_t thread_count, lost_threads, lost_names;
    char complaint[400]; /* about a setting */
};

static inline size_t tare_log_words(int columns)
{
    return TARE_LOG_RECORDS * (size_t)(1 + columns) + 1;
}

/* A record is followed by its two readings and its log. */
static inline size_t tare_record_size(int columns)
{
    return sizeof(struct tare_thread_record) +
           (2 * (size_t)columns + tare_log_words(columns)) * sizeof(int64_t);
}

static inline void tare_record_place_log(struct tare_thread_record *record, int columns)
{
    record->paused = (int64_t *)(record + 1);
    record->resumed = record->paused + columns;
    record->log = record->undrained = record->resumed + columns;
}

/* Takes the last pause off the calls that were open during it. */
void tare_record_charge_pause(struct tare_thread_record *record);

/* Drains the records that are complete. Any thread may, with the mutex held. */
void tare_record_drain(struct tare_thread_record *record);

/* Gives up the calls that are still open, as unclosed unless the thread was cut off. */
void tare_record_finish(struct tare_thread_record *record);

/* A copy to collect from without the mutex: collecting calls malloc, inside which the record's
 * thread may be waiting for that mutex. NULL if memory ran out. */
struct tare_thread_record *tare_record_copy(const struct tare_thread_record *record,
                                            int ratio_count, struct tare_page_pool *pool);

/* A tag is the address of the region's name. `shift` leads from there to where the name is now. */
void tare_record_collect(const struct tare_thread_record *record,
                         const struct tare_process_record *process, intptr_t shift,
                         struct tare_regions *regions, struct tare_profile *profile);

/* Adds the findings about the process as a whole. */
void tare_record_explain(const struct tare_process_record *process, struct tare_profile *profile);
