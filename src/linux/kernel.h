/* The one seam through which the kernel's and the CPU's answers enter, for tests to replace. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Each behaves as the system call does: -1 or MAP_FAILED, and errno. */
struct tare_kernel {
    int (*open_event)(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd);
    ssize_t (*read)(int fd, void *buffer, size_t size);
    int (*ioctl)(int fd, unsigned long request, unsigned long argument);
    void *(*map)(int fd, size_t size, int protection);
    const char *root; /* goes before /sys and /proc paths */
};

extern struct tare_kernel tare_kernel;
extern int (*tare_open_cgroup_event)(struct perf_event_attr *attr, int cgroup_fd, int cpu,
                                     int group_fd);

/* The x86 instruction. All zero on other architectures. */
struct tare_cpuid {
    unsigned eax, ebx, ecx, edx;
};
extern struct tare_cpuid (*tare_cpuid)(unsigned leaf);

static inline bool tare_cpuid_shows_hypervisor(void)
{
    return tare_cpuid(1).ecx >> 31;
}
