/* bench_threads all|toggle hardware|software CALLS prints the ns for an empty region beside 32 idle
 * threads. "toggle" enables, disables and reads a group on each thread, as LinuxPerf.jl does. */
#include "../regions/timing.h"

#include <linux/perf_event.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <tare.h>
#include <unistd.h>

enum { THREADS = 33 };
static int leaders[THREADS], hardware;
static pthread_barrier_t opened;

static void check(long result)
{
    if (result < 0) {
        perror("perf event");
        exit(1);
    }
}

static void open_group(int *leader)
{
    static const uint64_t configs[2][2] = {{PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS},
                                           {PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES}};
    for (int i = 0; leader && i < 2; i++) {
        struct perf_event_attr attr = {.type = hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
                                       .size = sizeof attr,
                                       .config = configs[hardware][i],
                                       .read_format = PERF_FORMAT_GROUP,
                                       .disabled = !i,
                                       .exclude_kernel = 1};
        long fd = syscall(SYS_perf_event_open, &attr, 0, -1, i ? *leader : -1, 0);
        check(fd);
        *leader = i ? *leader : (int)fd;
    }
    pthread_barrier_wait(&opened);
}

static void *idle(void *leader)
{
    open_group(leader);
    pause();
    return NULL;
}

static void toggle(long calls)
{
    uint64_t values[3];
    while (calls--) {
        for (int i = 0; i < 2 * THREADS; i++)
            check(ioctl(leaders[i % THREADS],
                        i < THREADS ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0));
        for (int i = 0; i < THREADS; i++)
            check(read(leaders[i], values, sizeof values));
    }
}

static void all(long calls)
{
    REPEAT(calls, TARE_BEGIN_ALL("all"); TARE_END_ALL("all");)
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    int toggles = !strcmp(argv[1], "toggle");
    hardware = !strcmp(argv[2], "hardware");
    setenv("TARE_EVENTS", hardware ? "instructions:u,cycles:u" : "task-clock,page-faults:u", 1);
    pthread_barrier_init(&opened, NULL, THREADS);
    pthread_t thread;
    for (int i = 1; i < THREADS; i++)
        check(-pthread_create(&thread, NULL, idle, toggles ? &leaders[i] : NULL));
    open_group(toggles ? leaders : NULL);
    printf("%.0f\n", per_call(toggles ? toggle : all, strtol(argv[3], NULL, 10)));
    return 0;
}
