#include "simulate/collector.h"

#include "base/ascii.h"
#include "base/error.h"
#include "launch/interrupt.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

static int fell_behind(void)
{
    return tare_fail(EAGAIN, "Callgrind wrote its counts faster than tare could take them, and "
                             "some were lost; run again when the machine is less busy");
}

static int take_dump(struct tare_collector *collector, const char *name)
{
    char *text;
    int result = tare_scratch_take(collector->scratch, name, &text);
    if (result < 0)
        return result == -ENOENT ? fell_behind() : result;
    struct tare_dump dump;
    result = tare_dump_parse(&dump, text);
    if (result == 0)
        result = tare_dump_sums_add(collector->sums, &dump);
    free(text);
    if (result != -ENODATA)
        return result;
    return tare_dump_sums_spoil(collector->sums,
                                strtoll(name + strlen(TARE_DUMP_PREFIX), NULL, 10));
}

/* The pid in a name that is `prefix` and a pid alone, or 0. */
static int64_t pid_in(const char *name, const char *prefix)
{
    if (!tare_starts_with(name, prefix))
        return 0;
    char *rest;
    int64_t pid = strtoll(name + strlen(prefix), &rest, 10);
    return *rest ? 0 : pid;
}

static int take_notice(struct tare_collector *collector, const struct inotify_event *notice)
{
    if (notice->mask & IN_Q_OVERFLOW)
        return fell_behind();
    if (notice->len == 0)
        return 0;
    if (notice->mask & IN_CREATE) {
        int64_t pid = pid_in(notice->name, TARE_LOG_PREFIX);
        return pid ? tare_dump_sums_process(collector->sums, pid) : 0;
    }
    /* Callgrind touches the bare name before a program's first dump. */
    int64_t pid = pid_in(notice->name, TARE_DUMP_PREFIX);
    if (pid)
        return tare_dump_sums_program(collector->sums, pid);
    return tare_starts_with(notice->name, TARE_DUMP_PREFIX) ? take_dump(collector, notice->name)
                                                            : 0;
}

static void take_notices(struct tare_collector *collector)
{
    _Alignas(struct inotify_event) char buffer[16384];
    for (ssize_t size; (size = read(collector->notices, buffer, sizeof buffer)) > 0;) {
        for (char *at = buffer; at < buffer + size && collector->result == 0;) {
            const struct inotify_event *notice = (const struct inotify_event *)at;
            at += sizeof *notice + notice->len;
            collector->result = take_notice(collector, notice);
            if (collector->result < 0)
                snprintf(collector->error, sizeof collector->error, "%s", tare_last_error());
        }
    }
}

static void *collect(void *argument)
{
    struct tare_collector *collector = argument;
    struct pollfd waits[] = {{.fd = collector->stop, .events = POLLIN},
                             {.fd = collector->notices, .events = POLLIN}};
    while (!waits[0].revents) {
        poll(waits, 2, -1);
        take_notices(collector);
    }
    return NULL;
}

int tare_collector_start(struct tare_collector *collector, const struct tare_scratch *scratch,
                         struct tare_dump_sums *sums)
{
    *collector = (struct tare_collector){.scratch = scratch, .sums = sums};
    collector->stop = eventfd(0, EFD_CLOEXEC);
    collector->notices = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    bool ready =
        collector->stop >= 0 && collector->notices >= 0 &&
        inotify_add_watch(collector->notices, scratch->path, IN_CREATE | IN_CLOSE_WRITE) >= 0;
    int cause = ready ? tare_thread_start(&collector->thread, collect, collector) : errno;
    if (cause == 0)
        return 0;
    close(collector->stop);
    close(collector->notices);
    return tare_fail(cause, "cannot watch %s with inotify: %s", scratch->path, strerror(cause));
}

int tare_collector_finish(struct tare_collector *collector)
{
    eventfd_write(collector->stop, 1);
    pthread_join(collector->thread, NULL);
    close(collector->stop);
    close(collector->notices);
    return collector->result < 0 ? tare_fail(-collector->result, "%s", collector->error) : 0;
}
