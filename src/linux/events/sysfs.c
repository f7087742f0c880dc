#include "linux/events/sysfs.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "linux/kernel.h"

#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PATH_SIZE = 1024 };

int tare_sysfs_open(int flags, const char *path, ...)
{
    char full[PATH_SIZE];
    int length = snprintf(full, PATH_SIZE / 2, "%.500s", tare_kernel.root);
    va_list arguments;
    va_start(arguments, path);
    vsnprintf(full + length, (size_t)(PATH_SIZE - length), path, arguments);
    va_end(arguments);
    return tare_off_standard_streams(open(full, O_RDONLY | O_CLOEXEC | flags));
}

int tare_take_text(char *text, size_t size, int fd)
{
    text[0] = '\0';
    if (fd < 0)
        return -errno;
    ssize_t length = read(fd, text, size - 1);
    int result = length < 0 ? -errno : 0;
    close(fd);
    if (length > 0)
        text[length - (text[length - 1] == '\n')] = '\0';
    return result;
}

int tare_take_integer(int64_t *value, int fd)
{
    char text[32], *end;
    int result = tare_take_text(text, sizeof text, fd);
    if (result < 0)
        return result;
    int64_t number = strtoll(text, &end, 0);
    if (end == text)
        return -EINVAL;
    *value = number;
    return 0;
}

struct tare_listing *tare_take_listing(struct tare_listing *listing, int fd)
{
    listing->fd = fd;
    return fd < 0 ? NULL : listing;
}

const char *tare_sysfs_next(struct tare_listing *directory)
{
    if (!directory)
        return NULL;
    for (;;) {
        if (directory->place == directory->size) {
            directory->place = 0;
            directory->size = syscall(SYS_getdents64, directory->fd, directory->entries,
                                      sizeof directory->entries);
        }
        if (directory->size <= 0)
            break;
        const struct dirent64 *entry = (const void *)(directory->entries + directory->place);
        directory->place += entry->d_reclen;
        if (entry->d_name[0] != '.')
            return entry->d_name;
    }
    close(directory->fd);
    return NULL;
}

static bool take_cpu(const char **at, long *cpu)
{
    char *end;
    *at += strspn(*at, " ");
    if (**at < '0' || **at > '9')
        return false;
    *cpu = strtol(*at, &end, 10);
    *at = end + strspn(end, " ");
    return *cpu < TARE_MAX_CPUS;
}

int tare_cpus_parse(struct tare_cpus *cpus, const char *text)
{
    memset(cpus, 0, sizeof *cpus);
    long first, last;
    for (const char *at = text; take_cpu(&at, &first); at++) {
        last = first;
        if (*at == '-' && (at++, !take_cpu(&at, &last) || last < first))
            break;
        for (long cpu = first; cpu <= last; cpu++)
            CPU_SET_S((size_t)cpu, sizeof *cpus, cpus->sets);
        if (!*at)
            return 0;
        if (*at != ',')
            break;
    }
    return tare_fail(EINVAL, "'%.80s' is not a list of CPUs such as 0-3,8 (each below %d)", text,
                     TARE_MAX_CPUS);
}

int tare_cpus_online(struct tare_cpus *cpus)
{
    char text[4096];
    if (tare_sysfs_text(text, sizeof text, "/sys/devices/system/cpu/online") < 0)
        snprintf(text, sizeof text, "0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
    return tare_cpus_parse(cpus, text);
}
