/* The probes. Each takes the same instructions every time, which is what makes its cost known. */
#include "linux/regions/thread.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* After the fence, which orders it behind the caller's load of site->probe. */
INLINE uint64_t tag_of(const struct tare_site_ *site)
{
#if defined(__SANITIZE_THREAD__) || defined(__clang__)
    return __atomic_load_n(&site->tag, __ATOMIC_RELAXED);
#else /* gcc spends an instruction on the address of an atomic */
    return *(const volatile unsigned long *)&site->tag;
#endif
}

/* The tag goes last: whoever sees it may take the readings. */
INLINE void publish(struct tare_self *self, int64_t *record, uint64_t tag, int stride)
{
    __atomic_store_n(record, (int64_t)tag, __ATOMIC_RELEASE);
    self->cursor = record + stride;
}

/* Under a debugger the thread may be switched between any pause and the probe after it. */
static __attribute__((noinline, cold)) bool read_anyway(struct tare_self *self, int64_t *values)
{
    if (self->stalls < TARE_MAX_STALLS || (!self->calibration && self->cursor != self->record->log))
        return false;
    self->stalls = 0;
    tare_reader_peek(&self->reader, values);
    tare_reader_hold_cpu_time(&self->reader, values);
    return true;
}

INLINE bool read_all(struct tare_self *self, int64_t *values)
{
    return !UNLIKELY(!tare_reader_quick(&self->reader, values)) || read_anyway(self, values);
}

static __attribute__((noinline)) void probe_any(struct tare_site_ *site)
{
    struct tare_self *self = tare_self;
    int64_t *record = self->cursor;
    if (UNLIKELY(record >= self->limit))
        tare_pause(site, TARE_CAUSE_FULL);
    else if (!read_all(self, record + 1))
        tare_pause(site, TARE_CAUSE_STALE);
    else
        publish(self, record, tag_of(site), self->stride);
}

enum { MOST_OF_A_KIND = 4, DEFAULT_SOFTS = -1 /* CPU time, faults and switches */ };

/* On arm64 each counter has an instruction of its own, which in general takes a call. But the
 * kernel hands out counters in order, so the default events are nearly always in these places. */
#if defined(__aarch64__)
enum { HAS_USUAL_PLACES = 1 };
#else
enum { HAS_USUAL_PLACES = 0 };
#endif
static const uint32_t usual_places[MOST_OF_A_KIND] = {0, 31, 1, 2};

INLINE int64_t read_usual_place(int counter)
{
    uint64_t value = 0;
#if defined(__aarch64__)
    if (counter == 0)
        __asm__ volatile("mrs %0, pmevcntr0_el0" : "=r"(value));
    else if (counter == 1)
        __asm__ volatile("mrs %0, pmccntr_el0" : "=r"(value));
    else if (counter == 2)
        __asm__ volatile("mrs %0, pmevcntr1_el0" : "=r"(value));
    else
        __asm__ volatile("mrs %0, pmevcntr2_el0" : "=r"(value));
#endif
    (void)counter;
    return (int32_t)value;
}

/* Logs the CPU's timer, so many mapped counters and so many software columns, with no system call.
 * False if a sync is due. */
INLINE bool log_exactly(struct tare_site_ *site, struct tare_self *self, int64_t *record,
                        int counters, int softs, bool in_usual_places)
{
    const volatile struct perf_event_mmap_page *pages[MOST_OF_A_KIND];
    uint32_t first_lock = self->reader.first_lock, lock_sum = self->reader.lock_sum;
    int64_t values[1 + 2 * MOST_OF_A_KIND];
#pragma GCC unroll 4
    for (int i = 0; i < counters; i++) {
        values[1 + i] = self->reader.pmcs[i].offset;
        pages[i] = self->reader.pmcs[i].page;
    }
    /* A counter that has left the PMU may fault when read, and a group leaves as one. */
    if (counters && UNLIKELY(pages[0]->lock != first_lock))
        return false;
    tare_fence();
#pragma GCC unroll 4
    for (int i = 0; i < counters; i++) {
        const struct tare_pmc *pmc = &self->reader.pmcs[i];
        values[1 + i] = in_usual_places ? values[1 + i] + read_usual_place(i)
                                        : tare_pmc_count(pmc, TARE_USUAL_UNUSED_BITS(pmc));
    }
    values[0] = tare_cpu_timer();
#pragma GCC unroll 4
    for (int i = 0; i < counters; i++)
        lock_sum -= pages[i]->lock;
    if (counters && UNLIKELY(lock_sum))
        return false;

    const struct tare_soft_column *soft = self->reader.soft;
    int columns = 1 + counters;
    if (softs == DEFAULT_SOFTS) {
        values[columns++] = values[0] + soft[0].offset;
        values[columns++] = (int64_t)(*soft[1].head / 8);
        values[columns++] = soft[2].offset;
    }
#pragma GCC unroll 4
    for (int i = 0; i < softs; i++)
        values[columns++] = tare_soft_value(&soft[i], values[0]);
    if (softs && UNLIKELY(*self->reader.switch_head != self->reader.switch_head_seen))
        return false;
#pragma GCC unroll 9
    for (int i = 0; i < columns; i++)
        record[1 + i] = values[i];
    publish(self, record, tag_of(site), 1 + columns);
    return true;
}

#define DEFINE_PROBE(name, allowed, otherwise, ...)                                \
    static __attribute__((noinline)) void name(struct tare_site_ *site)            \
    {                                                                              \
        struct tare_self *self = tare_self;                                        \
        int64_t *record = self->cursor;                                            \
        if (UNLIKELY(!(allowed) || !log_exactly(site, self, record, __VA_ARGS__))) \
            otherwise(site);                                                       \
    }
#define DEFINE_QUICK(name, ...) DEFINE_PROBE(name, record < self->quick_limit, __VA_ARGS__)

/* clang-format off */
#define WITH_EACH_SOFTS(DO, counters) DO(counters, 0, 0) DO(counters, 1, 1) DO(counters, 2, 2) DO(counters, 3, 3) \
    DO(counters, 4, 4) DO(counters, default, DEFAULT_SOFTS)
#define FOR_EACH_SHAPE(DO) \
    WITH_EACH_SOFTS(DO, 0) WITH_EACH_SOFTS(DO, 1) WITH_EACH_SOFTS(DO, 2) WITH_EACH_SOFTS(DO, 3) WITH_EACH_SOFTS(DO, 4)
#define DEFINE_EXACT(counters, name, softs) DEFINE_QUICK(probe_##counters##_##name, probe_any, counters, softs, false)
#define LIST_EXACT(counters, name, softs) [counters][1 + (softs)] = probe_##counters##_##name,
FOR_EACH_SHAPE(DEFINE_EXACT)
static tare_probe_function *const exact_probes[][MOST_OF_A_KIND + 2] = {FOR_EACH_SHAPE(LIST_EXACT)};

#define FOR_EACH_USUAL_SHAPE(DO) DO(2, 0, 0) DO(3, 0, 0) DO(4, 0, 0) \
    DO(2, default, DEFAULT_SOFTS) DO(3, default, DEFAULT_SOFTS) DO(4, default, DEFAULT_SOFTS)
#define DEFINE_USUAL(counters, name, softs) \
    DEFINE_PROBE(displaced_##counters##_##name, record < self->limit && self->plain, probe_any, counters, softs, false) \
    DEFINE_QUICK(usual_##counters##_##name, displaced_##counters##_##name, counters, softs, true)
#define LIST_USUAL(counters, name, softs) [counters][1 + (softs)] = usual_##counters##_##name,
FOR_EACH_USUAL_SHAPE(DEFINE_USUAL)
static tare_probe_function *const usual_probes[][MOST_OF_A_KIND + 2] = {FOR_EACH_USUAL_SHAPE(LIST_USUAL)};
/* clang-format on */

/* Hides how a value was made, so that the compiler cannot turn its arithmetic into branches. */
INLINE unsigned opaque(unsigned value)
{
    __asm__("" : "+r"(value));
    return value;
}

/* A choice only stands once its record is written, since a pause runs the probe again. */
INLINE void stand_by(struct tare_self *self, uint64_t tag, uint64_t random)
{
    struct tare_choices *choices = &self->choices;
    unsigned depth = choices->depth;
    if (tag & TARE_TAG_END) {
        choices->depth = depth - opaque(depth != 0);
    } else {
        choices->random = random;
        choices->depth = depth + 1;
        choices->flags[(depth + 1) % sizeof choices->flags] = tag & TARE_TAG_CHOICE;
    }
    publish(self, self->cursor, tag, self->stride);
}

INLINE unsigned char *calls_of(struct tare_choices *choices, uint64_t tag)
{
    return &choices->calls[tag / TARE_LINE_BYTES % sizeof choices->calls];
}

static __attribute__((noinline)) void
measure_choice(struct tare_site_ *site, struct tare_self *self, uint64_t tag, uint64_t random)
{
    if (!read_all(self, self->cursor + 1)) {
        tare_pause(site, TARE_CAUSE_STALE);
        return;
    }
    self->choices.clock = self->cursor[1];
    *calls_of(&self->choices, tag) += opaque(!(tag & (TARE_TAG_END | TARE_TAG_CHOICE)));
    stand_by(self, tag, random);
}

/* For sampling calls and for taking turns. */
static void probe_choosing(struct tare_site_ *site)
{
    struct tare_self *self = tare_self;
    struct tare_choices *choices = &self->choices;
#if !defined(__SANITIZE_THREAD__) /* which has no fences */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
#endif
    uint64_t tag = tag_of(site), random = 0;
    if (UNLIKELY(self->cursor >= self->limit)) {
        tare_pause(site, TARE_CAUSE_FULL);
        return;
    }
    if (tag & TARE_TAG_END) {
        tag |= choices->flags[choices->depth % sizeof choices->flags];
    } else if (UNLIKELY((choices->depth | opaque(choices->clock < choices->next_turn)) == 0)) {
        tare_pause(site, TARE_CAUSE_FULL);
        return;
    } else {
        random = choices->random * 6364136223846793005 + 1;
        unsigned certain = opaque(*calls_of(choices, tag) < choices->certain_calls);
        tag |= opaque(TARE_TAG_SKIPPED >> opaque(random < choices->threshold)) & (certain - 1);
    }
    if (tag & TARE_TAG_SKIPPED)
        stand_by(self, tag, random);
    else
        measure_choice(site, self, tag, random);
}

/* Whether the process's probe is one of `usual_probes`. */
static bool expects_usual_places;

tare_probe_function *tare_probe_for(const struct tare_process *process)
{
    const struct tare_columns *columns = &process->model.columns;
    int counters = __builtin_popcountll(columns->hardware), softs = columns->count - 1 - counters;
    if (columns->turns > 1 || process->sample_one_in > 1)
        return probe_choosing;
    if (counters > MOST_OF_A_KIND || softs > MOST_OF_A_KIND)
        return probe_any;
    const unsigned char *ways = &columns->way[1 + counters];
    if (softs == 3 && ways[0] == TARE_WAY_CPU_TIME && ways[1] == TARE_WAY_RING &&
        ways[2] == TARE_WAY_SWITCHES)
        softs = DEFAULT_SOFTS;
    expects_usual_places =
        HAS_USUAL_PLACES && usual_probes[counters][1 + softs] &&
        strcmp(process->model.events[columns->event[2]].canonical, "cycles") == 0;
    return HAS_USUAL_PLACES && expects_usual_places ? usual_probes[counters][1 + softs]
                                                    : exact_probes[counters][1 + softs];
}

bool tare_probe_is_displaced(const struct tare_reader *reader)
{
    bool displaced = false;
    for (int i = 0; expects_usual_places && i < reader->pmc_count && i < MOST_OF_A_KIND; i++)
        displaced |= reader->pmcs[i].selector != tare_pmc_selector(1 + usual_places[i]);
    return displaced;
}

void tare_probe_arm(struct tare_self *self, int64_t *log, int records)
{
    self->cursor = log;
    self->limit = log + records * self->stride;
    self->plain = tare_reader_is_plain(&self->reader);
    self->quick_limit = self->plain && !tare_probe_is_displaced(&self->reader) ? self->limit : NULL;
}
