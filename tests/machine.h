/* What this machine lets a test count. It asks the kernel, so that no skip depends on tare. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

enum machine_scope { MACHINE_USER, MACHINE_KERNEL, MACHINE_CPU };

/* Whether page faults can be counted: in user mode, in the kernel too, or for all on a CPU. */
static inline bool machine_counts(enum machine_scope scope)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_PAGE_FAULTS,
                                   .exclude_kernel = scope == MACHINE_USER,
                                   .exclude_hv = 1};
    bool whole_cpu = scope == MACHINE_CPU;
    long fd = syscall(SYS_perf_event_open, &attr, whole_cpu ? -1 : 0, whole_cpu ? 0 : -1, -1, 0);
    return fd >= 0 && close((int)fd) == 0;
}
