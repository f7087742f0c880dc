#include "linux/reader/reader.h"
#include "base/error.h"
#include "core/tracker.h"
#include "linux/kernel.h"
#include "linux/reader/parts.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

const __u64 tare_reader_zero;

void tare_reader_fail(struct tare_reader *reader, uint64_t columns)
{
    reader->failed |= columns;
    snprintf(reader->failure, sizeof reader->failure, "%s", tare_last_error());
}

static int claimed;

bool tare_reader_claim(struct tare_reader *reader, int descriptors)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    if ((rlim_t)__atomic_add_fetch(&claimed, descriptors, __ATOMIC_RELAXED) <= limit.rlim_cur / 2) {
        reader->descriptors += descriptors;
        return true;
    }
    __atomic_sub_fetch(&claimed, descriptors, __ATOMIC_RELAXED);
    tare_set_error("tare keeps at most half of the file descriptors");
    return false;
}

struct perf_event_mmap_page *tare_reader_map(int fd, size_t data_pages)
{
    /* Read-only, so that the kernel writes round and round the ring and never waits for us. */
    void *page = tare_kernel.map(fd, (1 + data_pages) * (size_t)getpagesize(), PROT_READ);
    if (page != MAP_FAILED)
        return page;
    tare_set_error("cannot map a counter: %m");
    return NULL;
}

void tare_reader_unmap(const volatile void *inside_first_page, size_t data_pages)
{
    size_t size = (size_t)getpagesize();
    munmap((void *)((uintptr_t)inside_first_page & ~(size - 1)), (1 + data_pages) * size);
}

int tare_reader_open(struct tare_reader *reader, const struct tare_columns *columns,
                     const struct tare_event *events)
{
    *reader = (struct tare_reader){.columns = columns,
                                   .events = events,
                                   .cpu_timer = tare_timer_is_cpu(),
                                   .switch_head = &tare_reader_zero,
                                   .switch_fd = -1};
    if (tare_software_open(reader) < 0 || tare_hardware_open(reader) < 0) {
        tare_reader_close(reader, false);
        return tare_no_memory();
    }
    tare_reader_sync(reader);
    return 0;
}

void tare_reader_close(struct tare_reader *reader, bool forked)
{
    tare_hardware_close(reader, forked);
    tare_software_close(reader, forked);
    __atomic_sub_fetch(&claimed, reader->descriptors, __ATOMIC_RELAXED);
    reader->descriptors = 0;
}

struct tare_disturbance tare_reader_sync(struct tare_reader *reader)
{
    struct tare_disturbance disturbance = {false, false, 0};
    uint64_t was_live = reader->live;
    tare_software_sync(reader, &disturbance);
    tare_hardware_sync(reader, &disturbance);
    reader->live =
        tare_all_columns(reader->columns->count) & ~reader->columns->hardware & ~reader->failed;
    reader->live |= reader->turn ? reader->turn->columns : 0;
    reader->polls = reader->turn_polls || tare_software_polls(reader);
    disturbance.lost |= was_live ^ reader->live;
    return disturbance;
}

/* For its hardware events to get onto the PMU. */
static bool is_waiting(const struct tare_reader *reader)
{
    return !reader->turn && reader->columns->hardware & ~reader->failed;
}

bool tare_reader_is_stale(const struct tare_reader *reader)
{
    uint32_t lock_sum = 0;
    for (int i = 0; i < reader->pmc_count; i++)
        lock_sum += reader->pmcs[i].page->lock;
    return is_waiting(reader) || (reader->pmc_count && lock_sum != reader->lock_sum) ||
           *reader->switch_head != reader->switch_head_seen;
}

bool tare_reader_is_plain(const struct tare_reader *reader)
{
    for (int i = 0; i < reader->pmc_count; i++)
        if (reader->pmcs[i].unused_bits != (uint64_t)TARE_USUAL_UNUSED_BITS(&reader->pmcs[i]))
            return false;
    return reader->cpu_timer && !reader->polls &&
           reader->pmc_count + reader->soft_count == reader->columns->count - 1;
}

bool tare_reader_watches(const struct tare_reader *reader)
{
    return reader->switch_head != &tare_reader_zero || reader->pmc_count > 0;
}

bool tare_reader_poll(struct tare_reader *reader, int64_t *values)
{
    int error = errno;
    bool good = !reader->turn_polls || tare_hardware_poll(reader, values);
    good &= tare_software_poll(reader, values);
    errno = error;
    return good;
}

void tare_reader_peek(struct tare_reader *reader, int64_t *values)
{
    tare_fence();
    for (int i = 0; i < reader->pmc_count; i++)
        values[reader->turn->first_column + i] = tare_page_count(reader->pmcs[i].page);
    values[0] = tare_reader_clock(reader);
    tare_reader_soft(reader, values[0], values);
    if (reader->polls)
        tare_reader_poll(reader, values);
}

uint64_t tare_reader_read(struct tare_reader *reader, int64_t *values)
{
    if (!is_waiting(reader) && tare_reader_quick(reader, values))
        return 0;
    int error = errno;
    uint64_t lost = tare_reader_sync(reader).lost;
    tare_reader_peek(reader, values);
    errno = error;
    return lost;
}
