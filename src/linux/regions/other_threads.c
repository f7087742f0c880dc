/* Evidence that other threads worked during a region that counts only its own. Pauses gather it, so
 * probes cost no more. Every figure is a lower bound. */
#include "linux/regions/thread.h"

#include <sys/single_threaded.h>
#include <sys/sysinfo.h>

enum { LOOK_EVERY_NS = 10000000, LEAST_NS = 1000000 };

/* What is left of the others' CPU time if every CPU was busy whenever the region was not open. */
static int64_t during(const struct tare_cpu_times *from, const struct tare_cpu_times *to,
                      int64_t open)
{
    static int known;
    int cpus = __atomic_load_n(&known, __ATOMIC_RELAXED) ?: get_nprocs();
    __atomic_store_n(&known, cpus, __ATOMIC_RELAXED);
    double ns = cpus * tare_timer_scale(), closed = (double)(to->clock - from->clock - open);
    /* A running thread's time is booked at its ticks, so some may be from before. */
    double others =
        fmin((double)(to->others - from->others) - ns * fmax(closed, 0), ns * (double)open);
    return others >= LEAST_NS && 4 * others >= (double)(to->own - from->own) ? llround(others) : 0;
}

void tare_other_threads_look(struct tare_self *self)
{
    struct tare_other_threads *seen = &self->other_threads;
    struct tare_thread_record *record = self->record;
    struct tare_cpu_times now = seen->last;
    if (!now.clock || !__libc_single_threaded) {
        now.own = record->cpu_time = tare_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        now.others = tare_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - now.own;
    }
    now.clock = tare_reader_clock(&self->reader);
    if (!seen->first.clock)
        seen->first = seen->last = now;

    bool busy = now.others - seen->last.others >= LEAST_NS;
    for (struct tare_node *node = record->tracker.current; busy && node->parent;
         node = node->parent)
        if (node->counting & 1)
            node->others_time += during(&seen->last, &now,
                                        now.clock - (node->columns[0].start > seen->last.clock
                                                         ? node->columns[0].start
                                                         : seen->last.clock));
    /* Short calls show only in sum, if they fill most of the thread's life. */
    if (busy && now.clock >= seen->next_survey && record->tid != TARE_ABSENT) {
        for (struct tare_node *node = record->tracker.root->next; node; node = node->next) {
            int64_t others = during(&seen->first, &now, tare_tally_sum(&node->columns[0].exact));
            node->others_time = others > node->others_time ? others : node->others_time;
        }
        seen->next_survey = now.clock + (now.clock - seen->first.clock) / 2;
    }
    seen->last = now;
    seen->next_look = now.clock + (int64_t)(LOOK_EVERY_NS / tare_timer_scale());
}
