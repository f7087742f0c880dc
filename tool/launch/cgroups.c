#include "launch/cgroups.h"

#include "base/error.h"
#include "linux/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int tare_list_append(char **list, const char *more, int length)
{
    char *joined;
    if (asprintf(&joined, "%s%s%.*s", *list ? *list : "", *list ? "," : "", length, more) < 0)
        return tare_no_memory();
    free(*list);
    *list = joined;
    return 0;
}

/* The length of the event or group that `text` starts with. Adds its events to `*count`. */
static int item_length(const char *text, int *count)
{
    bool in_terms = false, in_group = false;
    int length = 0;
    for (++*count; text[length]; length++) {
        char c = text[length], next = text[length + 1];
        bool is_breakpoint_length = !in_terms && next >= '0' && next <= '9';
        in_terms ^= c == '/' && !is_breakpoint_length;
        in_group = c == '{' || c == '(' || (in_group && c != '}' && c != ')');
        if (c == ',' && !in_terms && !in_group)
            break;
        *count += c == ',' && !in_terms;
    }
    return length;
}

int tare_cgroups_add(struct tare_cgroups *cgroups, const char *names, const char *events)
{
    for (const char *at = names;; at++) {
        size_t length = strcspn(at, ",");
        if (cgroups->named_count == TARE_MOST_CGROUPS)
            return tare_fail(E2BIG, "-G takes at most %d names", TARE_MOST_CGROUPS);
        if (!(cgroups->of_event[cgroups->named_count++] = strndup(at, length)))
            return tare_no_memory();
        at += length;
        if (!*at)
            break;
    }
    cgroups->reach = 0;
    for (const char *at = events; at && *at; at += *at == ',')
        at += item_length(at, &cgroups->reach);
    if (cgroups->named_count > 1 && cgroups->named_count > cgroups->reach)
        return tare_fail(EINVAL, "-G names more cgroups than there are events before it; write "
                                 "'-e cycles,cycles -G one,other'");
    return 0;
}

static char *name_for(const struct tare_cgroups *cgroups, int event)
{
    if (cgroups->named_count == 1 && event < cgroups->reach)
        event = 0;
    return event < cgroups->named_count ? cgroups->of_event[event] : "";
}

static int assign(struct tare_cgroups *cgroups, char *name, const char *events, int length)
{
    struct tare_cgroup *cgroup = cgroups->items, *end = cgroup + cgroups->count;
    while (cgroup < end && strcmp(cgroup->name, name) != 0)
        cgroup++;
    if (cgroup == cgroups->items + TARE_MOST_CGROUPS)
        return tare_fail(E2BIG, "tare counts at most %d cgroups", TARE_MOST_CGROUPS);
    cgroups->count += cgroup == end;
    cgroup->name = name;
    return events ? tare_list_append(&cgroup->events, events, length) : 0;
}

int tare_cgroups_assign(struct tare_cgroups *cgroups, const char *events)
{
    if (!cgroups->reach || !*events)
        return assign(cgroups, cgroups->of_event[0], events, INT_MAX);
    int error = 0, count = 0;
    for (const char *at = events; !error && *at; at += *at == ',') {
        int first = count, length = item_length(at, &count);
        for (int member = first; member < count; member++)
            if (strcmp(name_for(cgroups, member), name_for(cgroups, first)) != 0)
                return tare_fail(EINVAL, "-G gives the group %.*s more than one cgroup", length,
                                 at);
        error = assign(cgroups, name_for(cgroups, first), at, length);
        at += length;
    }
    return error;
}

void tare_cgroups_free(struct tare_cgroups *cgroups)
{
    for (int i = 0; i < TARE_MOST_CGROUPS; i++) {
        free(cgroups->items[i].events);
        free(cgroups->of_event[i]);
    }
}

int tare_cgroup_open(const char *name)
{
    /* The perf_event controller belongs to version 2 unless a version 1 hierarchy has it. */
    char path[2 * PATH_MAX] = "";
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    for (struct mntent *mount; mounts && (mount = getmntent(mounts));)
        if ((!strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event")) ||
            (!strcmp(mount->mnt_type, "cgroup2") && !*path))
            snprintf(path, sizeof path, "%s/%s", mount->mnt_dir, name);
    if (mounts)
        endmntent(mounts);
    if (!*path)
        return tare_fail(ENOENT, "-G needs the cgroup file system, which is not mounted");
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return tare_fail(errno, "cannot open the cgroup %s: %m", path);
    struct perf_event_attr nothing = {
        .type = PERF_TYPE_SOFTWARE, .size = sizeof nothing, .config = PERF_COUNT_SW_DUMMY};
    int trial = tare_open_cgroup_event(&nothing, fd, sched_getcpu(), -1);
    if (trial >= 0)
        close(trial);
    if (trial >= 0 || errno != ENOENT)
        return fd;
    close(fd);
    return tare_fail(ENOENT,
                     "the cgroup %s lacks the perf_event controller; it comes with any other that "
                     "is enabled in its parent's cgroup.subtree_control",
                     path);
}
