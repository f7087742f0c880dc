#include "launch/uprobes/hits.h"

#include "base/array.h"
#include "linux/events/sysfs.h"
#include "linux/kernel.h"
#include "linux/reader/timer.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__aarch64__)
#define REGISTERS (3ULL << 30) /* the link register and the stack pointer */
enum { REGISTER_COUNT = 2, PUSHED_BY_CALL = 0 };
#else
#define REGISTERS (1ULL << 7) /* the stack pointer */
enum { REGISTER_COUNT = 1, PUSHED_BY_CALL = 8 };
#endif

/* The kernel allows a group's reading 16 KiB. */
enum { MOST_WORDS = 2048, TIMES = 2 };

static struct {
    int *fds;
    size_t count;
} retired;

void tare_uprobe_retire(int fd)
{
    if (fd >= 0 && TARE_APPEND(retired.fds, retired.count, fd) < 0)
        close(fd);
}

void tare_uprobes_close_retired(void)
{
    while (retired.count)
        close(retired.fds[--retired.count]);
    free(retired.fds);
    retired.fds = NULL;
}

static int open_event(struct perf_event_attr attr, pid_t tid, int leader)
{
    attr.size = sizeof attr;
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    attr.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    int fd = tare_kernel.open_event(&attr, tid, -1, leader);
    if (fd < 0 && errno == EMFILE && retired.count) {
        tare_uprobes_close_retired();
        fd = tare_kernel.open_event(&attr, tid, -1, leader);
    }
    return fd < 0 ? -errno : fd;
}

static int open_uprobe(struct perf_event_attr attr, const char *path, uint64_t offset, pid_t tid,
                       int leader)
{
    int64_t type = -1;
    tare_sysfs_integer(&type, "/sys/bus/event_source/devices/%s/type", "uprobe");
    attr.type = (uint32_t)type;
    attr.uprobe_path = (uintptr_t)path;
    attr.probe_offset = offset;
    attr.sample_period = 1;
    return type < 0 ? -ENODEV : open_event(attr, tid, leader);
}

int tare_uprobe_stopping(pid_t tid, const char *path, uint64_t offset)
{
    int fd = open_uprobe((struct perf_event_attr){0}, path, offset, tid, -1);
    if (fd < 0 || (fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) == 0 &&
                   fcntl(fd, F_SETSIG, SIGSTOP) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0))
        return fd;
    int error = errno;
    close(fd);
    return -error;
}

int tare_hits_open(struct tare_hits *hits, pid_t tid, const struct tare_hit_columns *columns,
                   size_t ring_bytes)
{
    *hits = (struct tare_hits){.tid = tid};
    /* Pinned, since a probe does not fire while its group waits for the PMU. */
    struct perf_event_attr leader = {.type = PERF_TYPE_SOFTWARE,
                                     .config = PERF_COUNT_SW_DUMMY,
                                     .disabled = 1,
                                     .pinned = 1,
                                     .exclude_kernel = 1,
                                     .watermark = 1,
                                     .wakeup_watermark = (uint32_t)(ring_bytes / 4)};
    for (int i = 0; i < columns->count; i++) {
        int fd = open_event(i ? columns->attrs[i - 1] : leader, tid, i ? hits->fds[0] : -1);
        if (fd < 0)
            return fd;
        hits->fds[hits->columns++] = fd;
    }
    void *ring =
        tare_kernel.map(hits->fds[0], (size_t)getpagesize() + ring_bytes, PROT_READ | PROT_WRITE);
    if (ring == MAP_FAILED)
        return -errno;
    hits->ring = ring;
    return tare_kernel.ioctl(hits->fds[0], PERF_EVENT_IOC_ENABLE, 0) < 0 ? -errno : 0;
}

/* A new member of a running software group stays off until the group is scheduled again. Another
 * pinned event brings that about, and leaves no gap as a toggle would. */
static int reschedule(pid_t tid)
{
    int fd = open_event((struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                                 .config = PERF_COUNT_SW_DUMMY,
                                                 .pinned = 1},
                        tid, -1);
    if (fd >= 0)
        close(fd);
    return fd < 0 ? fd : 0;
}

int tare_hits_probe(struct tare_hits *hits, const char *path, const struct tare_probe_site *site,
                    bool is_return)
{
    struct perf_event_attr attr = {.config = is_return,
                                   .disabled = 1,
                                   .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                                  PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER |
                                                  (PUSHED_BY_CALL ? PERF_SAMPLE_STACK_USER : 0),
                                   .sample_regs_user = REGISTERS,
                                   .sample_stack_user = PUSHED_BY_CALL};
    if (hits->probe_count + TARE_MAX_COLUMNS + 16 >= MOST_WORDS)
        return -E2BIG;
    struct tare_uprobe probe = {
        site, is_return, .fd = open_uprobe(attr, path, site->offset, hits->tid, hits->fds[0])};
    if (probe.fd < 0)
        return probe.fd;
    int error = tare_kernel.ioctl(probe.fd, PERF_EVENT_IOC_ID, (uintptr_t)&probe.id) < 0 ||
                        tare_kernel.ioctl(probe.fd, PERF_EVENT_IOC_SET_OUTPUT,
                                          (unsigned long)hits->fds[0]) < 0 ||
                        tare_kernel.ioctl(probe.fd, PERF_EVENT_IOC_ENABLE, 0) < 0
                    ? -errno
                    : TARE_APPEND(hits->probes, hits->probe_count, probe);
    if (error)
        close(probe.fd);
    return error ?: reschedule(hits->tid);
}

static uint64_t word_at(const struct perf_event_mmap_page *ring, uint64_t place)
{
    const uint64_t *words = (const void *)((const char *)ring + ring->data_offset);
    return words[place & (ring->data_size / 8 - 1)];
}

/* A sample is its time, id, the group's size, times and values, the registers, and the stack. */
static bool parse_sample(const struct tare_hits *hits, uint64_t at, struct tare_hit *hit)
{
    const struct tare_uprobe *probe = hits->probes, *end = probe + hits->probe_count;
    while (probe < end && probe->id != word_at(hits->ring, at + 1))
        probe++;
    uint64_t values = at + 3 + TIMES, registers = values + word_at(hits->ring, at + 2) + 1;
    if (probe == end)
        return false;
    hit->site = probe->site;
    hit->is_return = probe->is_return;
    for (int i = 0; i < hits->columns; i++)
        hit->readings[i] = (int64_t)word_at(hits->ring, i ? values + (uint64_t)i : at);
    hit->frame = word_at(hits->ring, registers + REGISTER_COUNT - 1) -
                 (probe->is_return ? PUSHED_BY_CALL : 0);
    hit->return_address =
        word_at(hits->ring, registers + (PUSHED_BY_CALL ? REGISTER_COUNT + 1 : 0));
    return true;
}

bool tare_hits_next(struct tare_hits *hits, struct tare_hit *hit)
{
    struct perf_event_mmap_page *ring = hits->ring;
    bool found = false;
    while (!found && ring &&
           ring->data_tail != __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) {
        struct perf_event_header header;
        memcpy(&header, &(uint64_t){word_at(ring, ring->data_tail / 8)}, sizeof header);
        found =
            header.type == PERF_RECORD_SAMPLE && parse_sample(hits, ring->data_tail / 8 + 1, hit);
        __atomic_store_n(&ring->data_tail, ring->data_tail + header.size, __ATOMIC_RELEASE);
    }
    hits->taken += found;
    return found;
}

int64_t tare_hits_read(const struct tare_hits *hits, int64_t *readings)
{
    int64_t words[MOST_WORDS], fired = 0;
    const int64_t *values = words + 1 + TIMES;
    if (tare_kernel.read(hits->fds[0], words, sizeof words) <= 0 || words[1] != words[2])
        return -1;
    for (int i = 0; i < hits->columns; i++)
        readings[i] = i ? values[i] : tare_clock_ns(CLOCK_MONOTONIC);
    for (int64_t i = hits->columns; i < words[0]; i++)
        fired += values[i];
    return fired;
}

void tare_hits_close(struct tare_hits *hits)
{
    if (hits->ring)
        munmap(hits->ring, hits->ring->data_offset + hits->ring->data_size);
    for (size_t i = 0; i < hits->probe_count; i++)
        tare_uprobe_retire(hits->probes[i].fd);
    while (hits->columns)
        close(hits->fds[--hits->columns]);
    free(hits->probes);
    *hits = (struct tare_hits){0};
}
