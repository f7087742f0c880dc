/* The probes. Each takes the same instructions every time, which is what makes its cost known. */
#include "linux/regions/thread.h"

#define INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* After the fence, which orders it behind the caller's load of site->probe. */
INLINE uint64_t tag_of(const struct tare_site_ *site)
{
    return __atomic_load_n(&site->tag, __ATOMIC_RELAXED);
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

/* For the CPU's timer, so many mapped counters and so many software columns, with no system call.
 */
INLINE void probe_exactly(struct tare_site_ *site, int counters, int softs, bool defaults)
{
    struct tare_self *self = tare_self;
    const struct tare_reader *reader = &self->reader;
    int64_t *record = self->cursor;
    if (UNLIKELY(record >= self->quick_limit ||
                 (counters && !tare_reader_pmcs(reader, record + 2, counters, true)))) {
        probe_any(site);
        return;
    }
    const struct tare_soft_column *soft = reader->soft;
    if (!counters)
        tare_fence();
    int64_t clock = record[1] = tare_cpu_timer();
    if (defaults) {
        int64_t cpu_time = clock + soft[0].offset, switches = soft[2].offset;
        int64_t faults = (int64_t)(*soft[1].head / 8);
        record[2 + counters] = cpu_time;
        record[3 + counters] = faults;
        record[4 + counters] = switches;
    }
#pragma GCC unroll 4
    for (int i = 0; !defaults && i < softs; i++)
        record[2 + counters + i] = tare_soft_value(&soft[i], clock);
    if (softs > 0 && UNLIKELY(*reader->switch_head != reader->switch_head_seen))
        probe_any(site);
    else
        publish(self, record, tag_of(site), 2 + counters + softs);
}

enum { MOST_OF_A_KIND = 4 };

/* clang-format off */
#define WITH_EACH_SOFTS(DO, counters) DO(counters, 0) DO(counters, 1) DO(counters, 2) DO(counters, 3) DO(counters, 4)
#define FOR_EACH_SHAPE(DO) \
    WITH_EACH_SOFTS(DO, 0) WITH_EACH_SOFTS(DO, 1) WITH_EACH_SOFTS(DO, 2) WITH_EACH_SOFTS(DO, 3) WITH_EACH_SOFTS(DO, 4)
#define DEFINE_PROBE(counters, softs) \
    static void probe_##counters##_##softs(struct tare_site_ *site) { probe_exactly(site, counters, softs, false); }
#define LIST_PROBE(counters, softs) [counters][softs] = probe_##counters##_##softs,
FOR_EACH_SHAPE(DEFINE_PROBE)
static tare_probe_function *const exact_probes[][MOST_OF_A_KIND + 1] = {FOR_EACH_SHAPE(LIST_PROBE)};
#define DEFINE_DEFAULT_PROBE(counters) \
    static void probe_##counters##_defaults(struct tare_site_ *site) { probe_exactly(site, counters, 3, true); }
DEFINE_DEFAULT_PROBE(0) DEFINE_DEFAULT_PROBE(1) DEFINE_DEFAULT_PROBE(2) DEFINE_DEFAULT_PROBE(3) DEFINE_DEFAULT_PROBE(4)
static tare_probe_function *const default_probes[] = {
    probe_0_defaults, probe_1_defaults, probe_2_defaults, probe_3_defaults, probe_4_defaults};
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

tare_probe_function *tare_probe_for(const struct tare_process *process)
{
    const struct tare_columns *columns = &process->model.columns;
    int counters = __builtin_popcountll(columns->hardware), softs = columns->count - 1 - counters;
    if (columns->turns > 1 || process->sample_one_in > 1)
        return probe_choosing;
    if (counters > MOST_OF_A_KIND || softs > MOST_OF_A_KIND)
        return probe_any;
    const unsigned char *ways = &columns->way[1 + counters];
    return softs == 3 && ways[0] == TARE_WAY_CPU_TIME && ways[1] == TARE_WAY_RING &&
                   ways[2] == TARE_WAY_SWITCHES
               ? default_probes[counters]
               : exact_probes[counters][softs];
}

void tare_probe_arm(struct tare_self *self, int64_t *log, int records)
{
    self->cursor = log;
    self->limit = log + records * self->stride;
    self->quick_limit = tare_reader_is_plain(&self->reader) ? self->limit : NULL;
}
