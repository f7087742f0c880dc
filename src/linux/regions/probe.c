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
    if (self->stalls < TARE_MAX_STALLS)
        return false;
    self->stalls = 0;
    tare_reader_peek(&self->reader, values);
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

/* For the CPU's timer and so many mapped counters, and nothing else. */
INLINE void probe_hardware(struct tare_site_ *site, int counters)
{
    struct tare_self *self = tare_self;
    int64_t *record = self->cursor;
    if (UNLIKELY(record >= self->quick_limit ||
                 !tare_reader_pmcs(&self->reader, record + 2, counters))) {
        probe_any(site);
        return;
    }
    record[1] = tare_cpu_timer();
    publish(self, record, tag_of(site), 2 + counters);
}

/* For the CPU's timer and so many software lanes that need no system call. */
INLINE void probe_software(struct tare_site_ *site, int lanes)
{
    struct tare_self *self = tare_self;
    int64_t *record = self->cursor;
    if (UNLIKELY(record >= self->quick_limit)) {
        probe_any(site);
        return;
    }
    const struct tare_soft_lane *soft = self->reader.soft;
    tare_fence();
    int64_t clock = record[1] = tare_cpu_timer();
#pragma GCC unroll 4
    for (int i = 0; i < lanes; i++)
        record[2 + i] = tare_soft_value(&soft[i], clock);
    if (UNLIKELY(*self->reader.switch_head != self->reader.switch_head_seen))
        probe_any(site);
    else
        publish(self, record, tag_of(site), 2 + lanes);
}

#define SPECIAL_PROBE(kind, count)                              \
    static void probe_##kind##_##count(struct tare_site_ *site) \
    {                                                           \
        probe_##kind(site, count);                              \
    }
SPECIAL_PROBE(hardware, 0)
SPECIAL_PROBE(hardware, 1)
SPECIAL_PROBE(hardware, 2)
SPECIAL_PROBE(hardware, 3)
SPECIAL_PROBE(hardware, 4)
SPECIAL_PROBE(software, 1)
SPECIAL_PROBE(software, 2)
SPECIAL_PROBE(software, 3)
SPECIAL_PROBE(software, 4)

/* Hides how a value was made, so that the compiler cannot turn its arithmetic into branches. */
INLINE unsigned opaque(unsigned value)
{
    __asm__("" : "+r"(value));
    return value;
}

INLINE bool append(struct tare_self *self, struct tare_site_ *site, int64_t *record, uint64_t tag)
{
    if (!(tag & TARE_TAG_SKIPPED)) {
        if (!read_all(self, record + 1)) {
            tare_pause(site, TARE_CAUSE_STALE);
            return false;
        }
        self->choices.clock = record[1];
    }
    publish(self, record, tag, self->stride);
    return true;
}

/* For sampling calls and for taking turns. A choice only stands once its record is written. */
static void probe_choosing(struct tare_site_ *site)
{
    struct tare_self *self = tare_self;
    struct tare_choices *choices = &self->choices;
    int64_t *record = self->cursor;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    uint64_t tag = tag_of(site);
    unsigned depth = choices->depth;
    if (UNLIKELY(record >= self->limit)) {
        tare_pause(site, TARE_CAUSE_FULL);
    } else if (tag & TARE_TAG_END) {
        depth -= opaque(depth != 0);
        if (append(self, site, record, tag | choices->flags[depth % sizeof choices->flags]))
            choices->depth = depth;
    } else if (UNLIKELY((depth | opaque(choices->clock < choices->next_turn)) == 0)) {
        tare_pause(site, TARE_CAUSE_FULL);
    } else {
        unsigned char *calls = &choices->calls[tag / 64 % sizeof choices->calls];
        uint64_t random = choices->random * 6364136223846793005 + 1442695040888963407;
        unsigned certain = opaque(*calls < choices->certain_calls);
        unsigned flags =
            opaque(TARE_TAG_SKIPPED >> opaque(random < choices->threshold)) & (certain - 1);
        if (append(self, site, record, tag | flags)) {
            choices->random = random;
            choices->flags[depth % sizeof choices->flags] = (unsigned char)flags;
            choices->depth = depth + 1;
            *calls += certain;
        }
    }
}

tare_probe_function *tare_probe_for(const struct tare_process *process)
{
    static tare_probe_function *const hardware[] = {
        probe_hardware_0, probe_hardware_1, probe_hardware_2, probe_hardware_3, probe_hardware_4};
    static tare_probe_function *const software[] = {
        probe_hardware_0, probe_software_1, probe_software_2, probe_software_3, probe_software_4};
    const struct tare_lanes *lanes = &process->model.lanes;
    int others = lanes->count - 1, counters = __builtin_popcountll(lanes->hardware);
    if (lanes->turns > 1 || process->sample_one_in > 1)
        return probe_choosing;
    if (others >= (int)TARE_COUNT_OF(hardware) || (counters != 0 && counters != others))
        return probe_any;
    return counters ? hardware[others] : software[others];
}

void tare_probe_arm(struct tare_self *self, int64_t *log, int records)
{
    const struct tare_reader *reader = &self->reader;
    bool suits = reader->cpu_timer && !reader->polls &&
                 reader->pmc_count + reader->soft_count == reader->lanes->count - 1;
    self->cursor = log;
    self->limit = log + records * self->stride;
    self->quick_limit = suits ? self->limit : NULL;
}
