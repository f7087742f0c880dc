#include "linux/kernel.h"

#include "base/descriptor.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#else
#define __cpuid(leaf, ...) (void)(leaf)
#endif

static int open_with(unsigned long flags, struct perf_event_attr *attr, pid_t pid, int cpu,
                     int group_fd)
{
    attr->size = sizeof *attr;
    return tare_off_standard_streams(
        (int)syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC | flags));
}

static int open_event(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
    return open_with(0, attr, pid, cpu, group_fd);
}

static int open_cgroup_event(struct perf_event_attr *attr, int cgroup_fd, int cpu, int group_fd)
{
    return open_with(PERF_FLAG_PID_CGROUP, attr, cgroup_fd, cpu, group_fd);
}

/* Not read(3): a probe must not be a thread cancellation point. */
static ssize_t read_event(int fd, void *buffer, size_t size)
{
    return syscall(SYS_read, fd, buffer, size);
}

static int control_event(int fd, unsigned long request, unsigned long argument)
{
    return ioctl(fd, request, argument);
}

static void *map_event(int fd, size_t size, int protection)
{
    return mmap(NULL, size, protection, MAP_SHARED, fd, 0);
}

struct tare_kernel tare_kernel = {open_event, read_event, control_event, map_event, ""};
int (*tare_open_cgroup_event)(struct perf_event_attr *, int, int, int) = open_cgroup_event;

static struct tare_cpuid ask_cpu(unsigned leaf)
{
    struct tare_cpuid answer = {0};
    __cpuid(leaf, answer.eax, answer.ebx, answer.ecx, answer.edx);
    return answer;
}

struct tare_cpuid (*tare_cpuid)(unsigned leaf) = ask_cpu;
