#include "launch/store.h"

#include "base/error.h"
#include "launch/relocate.h"
#include "linux/regions/arena.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

struct tare_store {
    int fd;
    struct tare_arena_header *header;
    size_t size;
    char variable[80];
};

static int open_memory(struct tare_store *store)
{
    struct rlimit limit;
    store->size = TARE_ARENA_BYTES;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < store->size)
        store->size = limit.rlim_cur & ~(rlim_t)0xffff;
    if (store->size < tare_arena_header_size())
        return tare_fail(EFBIG, "cannot make shared memory for regions: 'ulimit -f' is too low");

    /* Out of the way of the descriptors that scripts name. */
    int low = memfd_create("tare-regions", MFD_CLOEXEC);
    store->fd = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, 10);
    if (store->fd >= 0)
        close(low);
    else
        store->fd = low;
    if (store->fd < 0 && errno == EMFILE)
        return tare_fail(EMFILE, "out of file descriptors; raise 'ulimit -n'");
    struct stat status;
    if (store->fd < 0 || ftruncate(store->fd, (off_t)store->size) < 0 ||
        fstat(store->fd, &status) < 0)
        return tare_fail(errno, "cannot make shared memory for regions: %m");
    void *memory =
        mmap(NULL, tare_arena_header_size(), PROT_READ | PROT_WRITE, MAP_SHARED, store->fd, 0);
    if (memory == MAP_FAILED)
        return tare_fail(errno, "cannot map shared memory for regions: %m");
    store->header = memory;
    /* Of a fixed length, so that it does not move the command's stack from run to run. */
    snprintf(store->variable, sizeof store->variable, "TARE_STORE=%04d:%07d:%010lu", store->fd,
             getpid(), (unsigned long)status.st_ino);
    return 0;
}

int tare_store_create(struct tare_store **result, const struct tare_store_options *options)
{
    struct tare_store *store = calloc(1, sizeof *store);
    if (!store)
        return tare_no_memory();
    store->fd = -1;
    int error = options->metrics && strlen(options->metrics) >= sizeof store->header->metrics
                    ? tare_fail(E2BIG, "the metrics are over %zu characters long",
                                sizeof store->header->metrics - 1)
                    : open_memory(store);
    if (error || !store->header) {
        tare_store_destroy(store);
        return error;
    }

    struct tare_arena_header *header = store->header;
    tare_arena_format(header, store->size);
    header->user = geteuid();
    header->pinned = options->pinned;
    header->has_events = options->events;
    if (options->metrics)
        memcpy(header->metrics, options->metrics, strlen(options->metrics) + 1);
    if (options->events)
        memcpy(&header->events, options->events,
               offsetof(struct tare_events, items) +
                   (size_t)options->events->count * sizeof(struct tare_event));
    *result = store;
    return 0;
}

void tare_store_destroy(struct tare_store *store)
{
    if (store->header)
        munmap(store->header, tare_arena_header_size());
    if (store->fd >= 0)
        close(store->fd);
    free(store);
}

const char *tare_store_variable(const struct tare_store *store)
{
    return store->variable;
}

int tare_store_fd(const struct tare_store *store)
{
    return store->fd;
}

size_t tare_store_size(const struct tare_store *store)
{
    return store->size;
}

/* Whether a process that loaded libtare still lives: see tare_arena_announce(). */
static bool is_held(const struct tare_store *store)
{
    struct flock lock = {.l_type = F_WRLCK};
    return fcntl(store->fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool tare_store_used(const struct tare_store *store)
{
    const volatile struct tare_arena_header *header = store->header;
    return header->used != tare_arena_header_size() || header->strangers ||
           header->lost_processes || is_held(store);
}

/* Gives how many of its threads' records were damaged. */
static int collect_process(struct tare_copy *copy, const struct tare_process_record *process,
                           struct tare_regions *regions, struct tare_profile *profile)
{
    int damaged = 0;
    copy->origin = process->origin;
    for (struct tare_thread_record *record = process->threads; record; record = record->next) {
        if (!tare_relocate_thread(copy, process, record)) {
            damaged++;
            continue;
        }
        tare_tracker_keep_open_calls(&record->tracker);
        tare_record_drain(record);
        tare_record_finish(record);
        tare_record_collect(record, process, (intptr_t)((uintptr_t)copy->base - copy->origin),
                            regions, profile);
    }
    tare_record_explain(process, profile);
    return damaged;
}

static void explain_missing(const struct tare_arena_header *header, int damaged,
                            struct tare_profile *profile)
{
    if (header->strangers)
        tare_finding_add(profile, TARE_FINDING_OTHER_VERSION, NULL,
                         "The command uses another version of libtare. Its regions are not in this "
                         "profile: it reports them itself.");
    if (header->lost_processes)
        tare_finding_add(
            profile, TARE_FINDING_PROCESSES_LACK_MEMORY, NULL,
            "Memory or 'ulimit -v' ran out: the regions of %llu processes were not counted.",
            (unsigned long long)header->lost_processes);
    if (damaged)
        tare_finding_add(profile, TARE_FINDING_DAMAGED_STORE, NULL,
                         "The tallies of %d threads or processes were damaged, and are left out.",
                         damaged);
}

int tare_store_collect(const struct tare_store *store, struct tare_profile *profile,
                       struct tare_scope *command)
{
    struct tare_copy copy;
    if (is_held(store))
        tare_finding_add(profile, TARE_FINDING_OUTLIVED_COMMAND, NULL,
                         "A process that uses libtare was still running when the command ended. "
                         "Its later calls are not in this profile.");
    /* A copy, because a process that outlives the command may still be writing. */
    if (tare_copy_read(&copy, store->fd, 0, store->size, false) < 0) {
        tare_finding_add(profile, TARE_FINDING_PROCESSES_LACK_MEMORY, NULL,
                         "tare had no memory to read the regions, which are left out: see "
                         "'ulimit -v'.");
        return 0;
    }
    const struct tare_arena_header *header = (const void *)copy.base;

    int damaged = 0;
    uint64_t oldest = tare_relocate_processes(&copy, &damaged);
    struct tare_regions *regions = tare_regions_start(profile, command);
    for (uint64_t offset = oldest; offset;) {
        const struct tare_process_record *process = (const void *)(copy.base + offset);
        damaged += collect_process(&copy, process, regions, profile);
        offset = process->previous;
    }
    tare_regions_finish(regions);
    explain_missing(header, damaged, profile);
    tare_copy_free(&copy);
    return profile->incomplete ? tare_no_memory() : 0;
}
