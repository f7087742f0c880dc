/* A probe switches Callgrind's counting off while it works. What is left to count is the same few
 * instructions whatever the work was, so one rehearsal tells what to take off. */
#include "linux/simulated/simulated.h"

#include "linux/regions/thread.h"
#include "linux/simulated/catalog.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

/* An end must know whether its begin was measured. */
struct open_call {
    const struct tare_simulated_region *region;
    uint64_t path;
    bool measured;
};

struct recorder {
    struct tare_journal journal;
    int depth, too_deep;
    struct open_call open[TARE_MAX_DEPTH];
    uint64_t named[TARE_JOURNAL_MAX_REGIONS / 64];
};

static struct {
    pthread_mutex_t lock;
    enum { UNTRIED, RECORDING, IDLE } state;
    pthread_key_t recorder; /* each thread's, or LOST once it has given up */
    bool rehearsed;
    pthread_t rehearsing, forked;
    int inherited; /* the calls that `forked` had open */
    struct tare_journal_name rehearsal;
    char folder[PATH_MAX];
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

#define LOST ((void *)&process)

/* These nest: the second takes what the first gave, which is &tare_suspended if counting was off.
 */
static inline __attribute__((always_inline)) struct tare_self *pause_counting(void)
{
    struct tare_self *before = tare_self;
    tare_self = &tare_suspended;
    if (before != &tare_suspended)
        CALLGRIND_TOGGLE_COLLECT;
    return before;
}

static inline __attribute__((always_inline)) void resume_counting(struct tare_self *before)
{
    if (before != &tare_suspended)
        CALLGRIND_TOGGLE_COLLECT;
    tare_self = before;
}

static bool is_this_thread(const pthread_t *thread)
{
    return pthread_equal(__atomic_load_n(thread, __ATOMIC_RELAXED), pthread_self());
}

static void drop_recorder(void *recorder)
{
    if (!recorder || recorder == LOST)
        return;
    tare_journal_close(&((struct recorder *)recorder)->journal);
    munmap(recorder, sizeof(struct recorder));
}

static void give_up(void)
{
    void *recorder = pthread_getspecific(process.recorder);
    if (recorder != LOST)
        CALLGRIND_DUMP_STATS_AT(TARE_JOURNAL_LOST);
    pthread_setspecific(process.recorder, LOST);
    drop_recorder(recorder);
}

static struct recorder *own_recorder(void)
{
    struct recorder *recorder = pthread_getspecific(process.recorder);
    if (recorder)
        return recorder == LOST ? NULL : recorder;
    struct tare_journal_header header = {process.rehearsal, getpid(), gettid(),
                                         is_this_thread(&process.forked) ? process.inherited : 0};
    recorder = tare_catalog_map(sizeof *recorder);
    if (recorder && tare_journal_open(&recorder->journal, process.folder, &header) &&
        pthread_setspecific(process.recorder, recorder) == 0)
        return recorder;
    drop_recorder(recorder);
    give_up();
    return NULL;
}

static enum tare_entry begin_call(struct recorder *recorder,
                                  const struct tare_simulated_region *region)
{
    if (recorder->depth == TARE_MAX_DEPTH) {
        recorder->too_deep++;
        return TARE_ENTRY_BEGIN_SKIPPED;
    }
    struct open_call *call = &recorder->open[recorder->depth];
    uint64_t path = tare_catalog_path(recorder->depth++ ? call[-1].path : 0, region);
    enum tare_entry kind = tare_catalog_choose(path);
    *call = (struct open_call){region, path, kind != TARE_ENTRY_BEGIN_SKIPPED};
    return kind;
}

static enum tare_entry end_call(struct recorder *recorder,
                                const struct tare_simulated_region *region)
{
    if (recorder->too_deep > 0) {
        recorder->too_deep--;
        return TARE_ENTRY_END_SKIPPED;
    }
    for (int depth = recorder->depth; depth-- > 0;) {
        if (recorder->open[depth].region == region) {
            recorder->depth = depth;
            return recorder->open[depth].measured ? TARE_ENTRY_END : TARE_ENTRY_END_SKIPPED;
        }
    }
    return TARE_ENTRY_END_SKIPPED;
}

static bool introduce(struct recorder *recorder, const struct tare_simulated_region *region)
{
    uint64_t *word = &recorder->named[region->number / 64], bit = 1ULL << region->number % 64;
    if (*word & bit)
        return true;
    *word |= bit;
    return tare_journal_add_name(&recorder->journal, region->number, region->name);
}

static void record(struct recorder *recorder, unsigned long tag)
{
    const struct tare_simulated_region *region =
        (const void *)(tag & ~(unsigned long)TARE_TAG_FLAGS);
    enum tare_entry kind =
        tag & TARE_TAG_END ? end_call(recorder, region) : begin_call(recorder, region);
    if (!introduce(recorder, region) ||
        (tag & TARE_TAG_FUNCTION &&
         !tare_journal_add(&recorder->journal, TARE_ENTRY_DETOUR, TARE_DETOUR_FUNCTION)) ||
        !tare_journal_add(&recorder->journal, kind, region->number))
        give_up();
    else if (kind >= TARE_ENTRY_BEGIN_EXACT)
        CALLGRIND_DUMP_STATS_AT(recorder->journal.name.text);
}

/* Never inlined or specialised, so that its callers have one path. */
#define UNCOUNTED static __attribute__((noinline, used))

UNCOUNTED void probe_uncounted(const struct tare_site_ *site, const struct tare_self *before)
{
    if (before == &tare_suspended) /* in a signal handler that interrupted a probe */
        return;
    if (is_this_thread(&process.rehearsing)) {
        CALLGRIND_DUMP_STATS_AT(process.rehearsal.text);
        return;
    }
    int saved = errno;
    struct recorder *recorder = own_recorder();
    if (recorder)
        record(recorder, __atomic_load_n(&site->tag, __ATOMIC_RELAXED));
    errno = saved;
}

static void probe(struct tare_site_ *site)
{
    struct tare_self *before = pause_counting();
    probe_uncounted(site, before);
    resume_counting(before);
}

static void stay_idle(struct tare_site_ *site)
{
    (void)site;
}

static void before_fork(void)
{
    struct tare_self *before = pause_counting();
    pthread_mutex_lock(&process.lock);
    resume_counting(before);
}

static void after_fork(void)
{
    struct tare_self *before = pause_counting();
    pthread_mutex_unlock(&process.lock);
    resume_counting(before);
}

/* The journal's pages are shared with the parent. */
static void after_fork_in_child(void)
{
    after_fork();
    if (!is_this_thread(&process.forked))
        process.inherited = 0;
    process.forked = pthread_self();
    struct recorder *recorder = pthread_getspecific(process.recorder);
    if (!recorder || recorder == LOST)
        return;
    process.inherited += recorder->depth + recorder->too_deep;
    pthread_setspecific(process.recorder, NULL);
    drop_recorder(recorder);
}

static bool start_process(void)
{
    const char *folder = secure_getenv(TARE_SIMULATE_VARIABLE);
    if (!folder || !RUNNING_ON_VALGRIND)
        return false;
    snprintf(process.folder, sizeof process.folder, "%s", folder);
    if (tare_catalog_start() && tare_journal_reserve(&process.rehearsal, process.folder) &&
        pthread_key_create(&process.recorder, drop_recorder) == 0 &&
        pthread_atfork(before_fork, after_fork, after_fork_in_child) == 0)
        return true;
    CALLGRIND_DUMP_STATS_AT(TARE_JOURNAL_LOST);
    return false;
}

/* False if the site stays idle. */
static bool bind_site(struct tare_site_ *site, unsigned flags)
{
    pthread_mutex_lock(&process.lock);
    if (process.state == UNTRIED)
        process.state = start_process() ? RECORDING : IDLE;
    bool recording = process.state == RECORDING;
    const struct tare_simulated_region *region = recording ? tare_catalog_region(site->name) : NULL;
    pthread_mutex_unlock(&process.lock);

    if (recording && !region)
        give_up();
    __atomic_store_n(&site->tag, (unsigned long)region | flags, __ATOMIC_RELAXED);
    __atomic_store_n(&site->probe, region ? probe : stay_idle, __ATOMIC_RELEASE);
    return region;
}

/* True for one caller, which has counting on. */
static bool is_to_rehearse(const struct tare_self *before)
{
    return before != &tare_suspended &&
           !__atomic_exchange_n(&process.rehearsed, true, __ATOMIC_RELAXED);
}

/* No region is open yet, so none pays for this. */
static __attribute__((noinline, cold)) void rehearse(const struct tare_site_ *site,
                                                     tare_rehearsal *rehearsal)
{
    __atomic_store_n(&process.rehearsing, pthread_self(), __ATOMIC_RELAXED);
    struct tare_site_ sites[2] = {*site, *site};
    rehearsal(sites, TARE_REHEARSED_EMPTY);
    sites[1].probe = tare_first_begin_;
    rehearsal(sites, TARE_REHEARSED_DETOUR);
    sites[1].probe = tare_first_end_;
    rehearsal(sites, TARE_REHEARSED_DETOUR);
    sites[1].probe = probe;
    tare_rehearse_functions(sites, TARE_REHEARSED_DETOUR);
    __atomic_store_n(&process.rehearsing, 0, __ATOMIC_RELAXED);
}

/* Gives true to the caller that is to rehearse. */
UNCOUNTED bool bind_uncounted(struct tare_site_ *site, bool end, const struct tare_self *before)
{
    int saved = errno;
    bool recorded = bind_site(site, end ? TARE_TAG_END : 0) && before != &tare_suspended &&
                    !is_this_thread(&process.rehearsing);
    struct recorder *recorder = recorded ? own_recorder() : NULL;
    if (recorder && !tare_journal_add(&recorder->journal, TARE_ENTRY_DETOUR,
                                      end ? TARE_DETOUR_FIRST_END : TARE_DETOUR_FIRST_BEGIN))
        give_up();
    errno = saved;
    return recorded && is_to_rehearse(before);
}

void tare_simulated_bind(struct tare_site_ *site, bool end)
{
    struct tare_self *before = pause_counting();
    bool first = bind_uncounted(site, end, before);
    resume_counting(before);
    if (first)
        rehearse(site, site->rehearse);
}

struct tare_handle *tare_simulated_handle(const char *name, tare_rehearsal *rehearsal)
{
    struct tare_self *before = pause_counting();
    int saved = errno;
    pthread_mutex_lock(&tare_process.mutex);
    struct tare_handle *handle = tare_process_handle(name);
    struct tare_site_ *begin = &handle->macros.begin_;
    bool first = begin->name && !begin->probe && bind_site(begin, 0) &&
                 bind_site(&handle->macros.end_, TARE_TAG_END) &&
                 bind_site(&handle->functions.begin_, TARE_TAG_FUNCTION) &&
                 bind_site(&handle->functions.end_, TARE_TAG_FUNCTION | TARE_TAG_END) &&
                 is_to_rehearse(before);
    pthread_mutex_unlock(&tare_process.mutex);
    errno = saved;
    resume_counting(before);
    if (first)
        rehearse(begin, rehearsal);
    return handle;
}
