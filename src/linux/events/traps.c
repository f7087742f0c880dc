/* Events that the kernel counts when code passes a point: breakpoints and tracepoints. */
#include "base/error.h"
#include "linux/events/names.h"
#include "linux/events/sysfs.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int parse_access(const char *letters, uint32_t *access)
{
    *access = 0;
    for (const char *at = letters; *at; at++) {
        if (!strchr("rwx", *at))
            return tare_fail(EINVAL, "a breakpoint's access is r, w, rw or x, not '%s'", letters);
        *access |= *at == 'r' ? HW_BREAKPOINT_R : *at == 'w' ? HW_BREAKPOINT_W : HW_BREAKPOINT_X;
    }
    if (*access > HW_BREAKPOINT_X)
        return tare_fail(EINVAL, "a breakpoint watches either execution (x) or data (r, w)");
    if (!*access)
        *access = HW_BREAKPOINT_RW;
    return 0;
}

int tare_breakpoint_resolve(struct tare_event *event, const char *text)
{
    static const char access_names[][3] = {"", "r", "w", "rw", "x"};
    char *end;
    errno = 0;
    unsigned long long address = strtoull(text, &end, 0), length = 0;
    if (*text < '0' || *text > '9' || errno)
        return tare_fail(EINVAL, "a breakpoint needs an address, as in mem:0x601040/8:w");
    if (*end == '/') {
        length = strtoull(end + 1, &end, 10);
        if (length != 1 && length != 2 && length != 4 && length != 8)
            return tare_fail(EINVAL, "a breakpoint's length is 1, 2, 4 or 8");
    }
    if (*end && *end != ':')
        return tare_fail(EINVAL, "a breakpoint is written mem:ADDRESS[/LENGTH][:ACCESS]");
    uint32_t access;
    int result = parse_access(end + (*end == ':'), &access);
    if (result < 0)
        return result;
    if (!length)
        length = HW_BREAKPOINT_LEN_4;
#if defined(__x86_64__) || defined(__i386__)
    if (access == HW_BREAKPOINT_X)
        length = sizeof(long);
#endif
    event->source = TARE_SOURCE_SOFTWARE;
    event->attrs[0] = (struct perf_event_attr){
        .type = PERF_TYPE_BREAKPOINT, .bp_type = access, .bp_addr = address, .bp_len = length};
    snprintf(event->canonical, sizeof event->canonical, "mem:0x%llx/%llu:%s", address, length,
             access_names[access]);
    return 0;
}

static const char tracing_folders[][40] = {"/sys/kernel/tracing/events",
                                           "/sys/kernel/debug/tracing/events"};

/* Gives the folder's place in tracing_folders, or -errno. */
static int find_tracing(void)
{
    int error = ENOENT;
    for (int i = 0; i < (int)TARE_COUNT_OF(tracing_folders); i++) {
        struct tare_listing *folder = tare_sysfs_directory("%s", tracing_folders[i]);
        if (folder) {
            close(folder->fd);
            return i;
        }
        if (errno != ENOENT)
            error = errno;
    }
    return -error;
}

/* `error` is why its id could not be read, or 0. */
static int set_tracepoint(struct tare_event *event, const char *name, int64_t id, int error)
{
    snprintf(event->canonical, sizeof event->canonical, "%s", name);
    event->source = TARE_SOURCE_SOFTWARE;
    event->attrs[0].type = PERF_TYPE_TRACEPOINT;
    event->attrs[0].config = (uint64_t)id;
    if (error == -ENOENT)
        tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT,
                            "tracepoints need 'mount -t tracefs none /sys/kernel/tracing'");
    else if (error)
        tare_event_obstruct(event, TARE_OBSTACLE_PERMISSION, "only root may read tracefs here");
    return 0;
}

int tare_tracepoint_resolve(struct tare_event *event, const char *name)
{
    const char *colon = strchr(name, ':');
    int64_t id = 0;
    int place = colon && !strpbrk(name, "./") ? find_tracing() : -1;
    if (place < 0)
        return TARE_NOT_MINE;
    int result = tare_sysfs_integer(&id, "%s/%.*s/%s/id", tracing_folders[place],
                                    (int)(colon - name), name, colon + 1);
    if (result < 0 && result != -EACCES)
        return TARE_NOT_MINE;
    return set_tracepoint(event, name, id, result);
}

int tare_tracepoint_assume(struct tare_event *event, const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789_-";
    const char *colon = name + strspn(name, letters);
    size_t length = *colon == ':' ? strspn(colon + 1, letters) : 0;
    int place = colon > name && length > 2 && !colon[length + 1] ? find_tracing() : 0;
    return place < 0 ? set_tracepoint(event, name, 0, place) : TARE_NOT_MINE;
}

void tare_tracepoint_names(tare_name_visitor *visit, void *context)
{
    int place = find_tracing();
    struct tare_listing *systems =
        place < 0 ? NULL : tare_sysfs_directory("%s", tracing_folders[place]);
    for (const char *system; (system = tare_sysfs_next(systems));) {
        struct tare_listing *points = tare_sysfs_directory("%s/%s", tracing_folders[place], system);
        for (const char *point; (point = tare_sysfs_next(points));) {
            char name[520];
            snprintf(name, sizeof name, "%s:%s", system, point);
            if (strcmp(point, "enable") != 0 && strcmp(point, "filter") != 0)
                visit(context, "tracepoint", name, "");
        }
    }
}
