#include "linux/meter/activity.h"

#include "linux/kernel.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The kernel may be writing this far beyond the head. */
enum { BEING_WRITTEN = 64 };

void tare_activity_open(struct tare_activity *activity, pid_t tid)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .context_switch = 1,
                                   .task = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1,
                                   .watermark = 1,
                                   .wakeup_watermark = UINT32_MAX >> 1};
    int fd = tare_kernel.open_event(&attr, tid, -1, -1);
    if (fd < 0)
        return;
    void *page = tare_kernel.map(fd, 2 * (size_t)getpagesize(), PROT_READ);
    activity->page = page == MAP_FAILED ? NULL : page;
    close(fd);
}

void tare_activity_close(struct tare_activity *activity, bool forked)
{
    if (activity->page && !forked)
        munmap(activity->page, 2 * (size_t)getpagesize());
    activity->page = NULL;
}

static uint64_t head_of(const struct tare_activity *activity)
{
    return __atomic_load_n(&activity->page->data_head, __ATOMIC_ACQUIRE);
}

static void read_records(struct tare_activity *activity)
{
    size_t size = (size_t)getpagesize();
    const char *data = (const char *)activity->page + size;
    while (head_of(activity) != activity->seen) {
        struct perf_event_header header;
        memcpy(&header, data + activity->seen % size, sizeof header);
        uint64_t head = head_of(activity), waiting = head - activity->seen;
        bool whole = waiting + BEING_WRITTEN <= size && header.size && header.size <= waiting;
        activity->seen = whole ? activity->seen + header.size : head;
        /* The newest is a switch, if the thread sleeps. */
        if (!whole)
            memcpy(&header, data + (head - sizeof header) % size, sizeof header);
        activity->unread = true;
        activity->asleep =
            header.type == PERF_RECORD_SWITCH && header.misc & PERF_RECORD_MISC_SWITCH_OUT;
        activity->eventful |= !whole || header.type != PERF_RECORD_SWITCH;
        activity->forked |= whole && header.type == PERF_RECORD_FORK;
    }
}

bool tare_activity_moved(struct tare_activity *activity)
{
    if (!activity->page)
        activity->eventful = true;
    else if (head_of(activity) != activity->seen)
        read_records(activity);
    return !activity->asleep || activity->unread || activity->eventful || activity->is_parent;
}

void tare_activity_was_read(struct tare_activity *activity, uint64_t order, bool ever_ran)
{
    activity->unread = false;
    activity->read_at = order;
    /* A thread that has kept its CPU since before the ring was opened has no record either. */
    activity->asleep |= !ever_ran && activity->seen == 0;
}
