/* A probe switches Callgrind's counting off while it works. What is left to count is the same few
 * instructions whatever the work was, so one rehearsal tells what to take off. */
#include "linux/simulated/simulated.h"

#include "core/tracker.h"
#include "linux/simulated/catalog.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static __thread __attribute__((tls_model("initial-exec"))) struct {
    struct recorder *recorder;
    int pauses, inherited;
    bool rehearsing, lost;
} self;

static struct {
    pthread_mutex_t lock;
    enum { UNTRIED, RECORDING, IDLE } state;
    pthread_key_t at_thread_exit;
    struct tare_journal_name rehearsal;
    char folder[PATH_MAX];
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

static inline __attribute__((always_inline)) void pause_counting(void)
{
    if (self.pauses++ == 0)
        CALLGRIND_TOGGLE_COLLECT;
}

static inline __attribute__((always_inline)) void resume_counting(void)
{
    if (--self.pauses == 0)
        CALLGRIND_TOGGLE_COLLECT;
}

void tare_simulated_pause(void)
{
    pause_counting();
}

void tare_simulated_resume(void)
{
    resume_counting();
}

static void give_up(void)
{
    if (!self.lost)
        CALLGRIND_DUMP_STATS_AT(TARE_JOURNAL_LOST);
    self.lost = true;
}

static void drop_recorder(void *recorder)
{
    self.recorder = NULL;
    tare_journal_close(&((struct recorder *)recorder)->journal);
    munmap(recorder, sizeof(struct recorder));
}

static struct recorder *start_recorder(void)
{
    struct recorder *recorder = tare_catalog_map(sizeof *recorder);
    if (!recorder)
        return NULL;
    struct tare_journal_header header = {process.rehearsal, getpid(), gettid(), self.inherited};
    if (!tare_journal_open(&recorder->journal, process.folder, &header)) {
        drop_recorder(recorder);
        return NULL;
    }
    pthread_setspecific(process.at_thread_exit, recorder);
    return recorder;
}

static struct recorder *own_recorder(void)
{
    if (!self.recorder && !self.lost && (self.recorder = start_recorder()) == NULL)
        give_up();
    return self.lost ? NULL : self.recorder;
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
    const struct tare_simulated_region *region = (const void *)(tag & ~(unsigned long)TARE_TAG_END);
    enum tare_entry kind =
        tag & TARE_TAG_END ? end_call(recorder, region) : begin_call(recorder, region);
    if (!introduce(recorder, region) || !tare_journal_add(&recorder->journal, kind, region->number))
        give_up();
    else if (kind >= TARE_ENTRY_BEGIN_EXACT)
        CALLGRIND_DUMP_STATS_AT(recorder->journal.name.text);
}

/* Never inlined or specialised, so that its callers have one path. */
#define UNCOUNTED static __attribute__((noinline, used))

UNCOUNTED void probe_uncounted(const struct tare_site_ *site)
{
    if (self.pauses > 1) /* in a signal handler that interrupted a probe */
        return;
    if (self.rehearsing) {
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
    pause_counting();
    probe_uncounted(site);
    resume_counting();
}

static void stay_idle(struct tare_site_ *site)
{
    (void)site;
}

static void before_fork(void)
{
    pause_counting();
    pthread_mutex_lock(&process.lock);
    resume_counting();
}

static void after_fork(void)
{
    pause_counting();
    pthread_mutex_unlock(&process.lock);
    resume_counting();
}

/* The journal's pages are shared with the parent. */
static void after_fork_in_child(void)
{
    after_fork();
    if (!self.recorder)
        return;
    self.inherited += self.recorder->depth + self.recorder->too_deep;
    pthread_setspecific(process.at_thread_exit, NULL);
    drop_recorder(self.recorder);
}

static bool start_process(void)
{
    const char *folder = secure_getenv(TARE_SIMULATE_VARIABLE);
    if (!folder || !RUNNING_ON_VALGRIND)
        return false;
    snprintf(process.folder, sizeof process.folder, "%s", folder);
    if (tare_catalog_start() && tare_journal_reserve(&process.rehearsal, process.folder) &&
        pthread_key_create(&process.at_thread_exit, drop_recorder) == 0 &&
        pthread_atfork(before_fork, after_fork, after_fork_in_child) == 0)
        return true;
    give_up();
    return false;
}

static void note_first_use(bool end)
{
    /* A paused caller is making a handle, and no probe follows. */
    struct recorder *recorder = self.rehearsing || self.pauses > 1 ? NULL : own_recorder();
    if (recorder && !tare_journal_add(&recorder->journal, TARE_ENTRY_FIRST_USE, end))
        give_up();
}

/* Gives true to the one caller that is to rehearse. */
UNCOUNTED bool bind_uncounted(struct tare_site_ *site, bool end)
{
    int saved = errno;
    pthread_mutex_lock(&process.lock);
    bool first = process.state == UNTRIED;
    if (first)
        process.state = start_process() ? RECORDING : IDLE;
    bool recording = process.state == RECORDING;
    const struct tare_simulated_region *region = recording ? tare_catalog_region(site->name) : NULL;
    pthread_mutex_unlock(&process.lock);

    if (region)
        note_first_use(end);
    else if (recording)
        give_up();
    __atomic_store_n(&site->tag, (unsigned long)region | end, __ATOMIC_RELAXED);
    __atomic_store_n(&site->probe, region ? probe : stay_idle, __ATOMIC_RELEASE);
    errno = saved;
    return first && region;
}

/* No region is open yet, so none pays for this. */
static __attribute__((noinline, cold)) void rehearse(const struct tare_site_ *site)
{
    int pauses = self.pauses;
    if (pauses > 0)
        CALLGRIND_TOGGLE_COLLECT;
    self.pauses = 0;
    self.rehearsing = true;

    struct tare_site_ sites[2] = {*site, *site};
    site->rehearse(sites, TARE_REHEARSED_EMPTY);
    sites[1].probe = tare_first_begin_;
    site->rehearse(sites, TARE_REHEARSED_FIRST_USE);
    sites[1].probe = tare_first_end_;
    site->rehearse(sites, TARE_REHEARSED_FIRST_USE);

    self.rehearsing = false;
    self.pauses = pauses;
    if (pauses > 0)
        CALLGRIND_TOGGLE_COLLECT;
}

void tare_simulated_bind(struct tare_site_ *site, bool end)
{
    pause_counting();
    bool first = bind_uncounted(site, end);
    resume_counting();
    if (first)
        rehearse(site);
}
