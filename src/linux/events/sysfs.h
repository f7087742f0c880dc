/* Small files under /sys and /proc, read through the kernel seam. */
#pragma once

#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TARE_PMU_DIRECTORY "/sys/bus/event_source/devices"

/* As open(2), to read. A tare_take_ call takes over the descriptor, or passes on the failure. */
__attribute__((format(printf, 2, 3))) int tare_sysfs_open(int flags, const char *path, ...);

/* Gives the text without its final newline, or "" and -errno. */
#define tare_sysfs_text(text, size, ...) tare_take_text(text, size, tare_sysfs_open(0, __VA_ARGS__))
int tare_take_text(char *text, size_t size, int fd);
#define tare_sysfs_integer(value, ...) tare_take_integer(value, tare_sysfs_open(0, __VA_ARGS__))
int tare_take_integer(int64_t *value, int fd);

/* Not opendir(3): short of memory, a hybrid CPU would seem to have one type of core. */
struct tare_listing {
    int fd;
    long place, size;
    _Alignas(8) char entries[8192];
};

/* NULL and errno on failure. The listing lasts until the end of the caller's block. */
#define tare_sysfs_directory(...) \
    tare_take_listing(&(struct tare_listing){0}, tare_sysfs_open(O_DIRECTORY, __VA_ARGS__))
struct tare_listing *tare_take_listing(struct tare_listing *listing, int fd);
/* The next name that does not start with a dot. At the end it closes the directory and gives NULL,
 * as it does for a directory that is NULL. */
const char *tare_sysfs_next(struct tare_listing *directory);

enum { TARE_MAX_CPUS = 8192 };

struct tare_cpus {
    cpu_set_t sets[TARE_MAX_CPUS / CPU_SETSIZE];
};

/* Reads a list such as "0-3,8". */
int tare_cpus_parse(struct tare_cpus *cpus, const char *text);
int tare_cpus_online(struct tare_cpus *cpus);

static inline bool tare_cpus_have(const struct tare_cpus *cpus, int cpu)
{
    return CPU_ISSET_S((size_t)cpu, sizeof *cpus, cpus->sets);
}
