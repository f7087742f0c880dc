/* The counts of later threads. The kernel adds them to the thread that started them, and parts them
 * only in a record that it writes when one exits. An inherited event cannot be mapped, so its
 * records go to the ring of a dummy event. Each event has a ring to itself, because the kernel
 * keeps writers on different CPUs apart only within one event. */
#include "linux/kernel.h"
#include "linux/meter/state.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DATA_PAGES = 4, MOST_EXITS = 10000, RECENT_EXITS = 1024 };

struct exit_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t count, enabled, running;
    struct {
        uint64_t value, id;
    } events[TARE_GROUP_MAX];
};

static size_t ring_size(void)
{
    return (1 + DATA_PAGES) * (size_t)getpagesize();
}

static void watch(struct tare_exit_ring *ring, int fd, pid_t tid)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .disabled = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    int dummy = tare_kernel.open_event(&attr, tid, -1, -1);
    if (dummy < 0)
        return;
    void *page = tare_kernel.map(dummy, ring_size(), PROT_READ | PROT_WRITE);
    if (page != MAP_FAILED) {
        if (tare_kernel.ioctl(fd, PERF_EVENT_IOC_ID, (uintptr_t)&ring->id) == 0 &&
            tare_kernel.ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, (unsigned long)dummy) == 0)
            ring->page = page;
        else
            munmap(page, ring_size());
    }
    close(dummy); /* the mapping keeps it */
}

void tare_exits_watch(struct tare_gauge *gauge, pid_t tid)
{
    for (int i = 0; gauge->group.core_types == 1 && i < gauge->group.count; i++)
        watch(&gauge->rings[i], gauge->group.fds[0][i], tid);
}

void tare_exits_unwatch(struct tare_gauge *gauge)
{
    for (int i = 0; i < TARE_GROUP_MAX; i++)
        if (gauge->rings[i].page)
            munmap(gauge->rings[i].page, ring_size());
}

static struct tare_exit *add_exit(struct tare_meter *meter, const struct exit_record *record,
                                  int post)
{
    if (meter->exit_count == MOST_EXITS)
        return NULL;
    if (meter->exit_count == meter->exit_room) {
        int room = 2 * meter->exit_room + 16;
        struct tare_exit *exits = reallocarray(meter->exits, (size_t)room, sizeof *exits);
        if (!exits)
            return NULL;
        meter->exits = exits;
        meter->exit_room = room;
    }
    int64_t *counts = calloc((size_t)meter->events.count, sizeof *counts);
    if (!counts)
        return NULL;
    for (int i = 0; i < meter->events.count; i++)
        counts[i] = TARE_ABSENT;
    meter->exits[meter->exit_count] =
        (struct tare_exit){(pid_t)record->pid, (pid_t)record->tid, post, counts};
    return &meter->exits[meter->exit_count++];
}

/* A thread's records come one for each event, and close together. */
static struct tare_exit *find_exit(struct tare_meter *meter, const struct exit_record *record,
                                   int post, int event)
{
    for (int i = meter->exit_count - 1; i >= 0 && i >= meter->exit_count - RECENT_EXITS; i--) {
        struct tare_exit *known = &meter->exits[i];
        if (known->tid == (pid_t)record->tid && known->post == post &&
            known->counts[event] == TARE_ABSENT)
            return known;
    }
    return add_exit(meter, record, post);
}

static void keep(struct tare_meter *meter, const struct exit_record *record, uint64_t id, int post,
                 int event)
{
    if (record->header.type != PERF_RECORD_READ || record->running < record->enabled)
        return;
    for (uint64_t i = 0; i < record->count && i < TARE_GROUP_MAX; i++) {
        struct tare_exit *exited =
            record->events[i].id == id ? find_exit(meter, record, post, event) : NULL;
        if (exited)
            exited->counts[event] = (int64_t)record->events[i].value;
    }
}

static void copy_out(void *to, const struct perf_event_mmap_page *page, uint64_t at, size_t size)
{
    const char *data = (const char *)page + page->data_offset;
    size_t start = at % page->data_size, first = page->data_size - start;
    if (first > size)
        first = size;
    memcpy(to, data + start, first);
    memcpy((char *)to + first, data, size - first);
}

static void drain(struct tare_meter *meter, const struct tare_exit_ring *ring, int post, int event)
{
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = ring->page->data_tail; tail < head;) {
        struct exit_record record = {0};
        copy_out(&record, ring->page, tail, sizeof record.header);
        size_t size = record.header.size;
        if (size < sizeof record.header || size > sizeof record)
            break;
        copy_out(&record, ring->page, tail, size);
        keep(meter, &record, ring->id, post, event);
        tail += size;
    }
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}

void tare_exits_collect(struct tare_meter *meter)
{
    for (int post = 0; meter->options.per_thread && post < meter->post_count; post++)
        for (int i = 0; i < meter->bundle_count; i++)
            for (int member = 0; member < meter->bundles[i].count; member++) {
                const struct tare_exit_ring *ring = &meter->posts[post].gauges[i].rings[member];
                if (ring->page)
                    drain(meter, ring, post, meter->bundles[i].places[member]);
            }
}
