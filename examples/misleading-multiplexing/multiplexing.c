/* A short region in a process with idle threads, counted by twelve copies of one event.
 *
 *     multiplexing toggle     switches every thread's counters on and off around it, and scales
 *     multiplexing region     marks it for tare, which gets its events from TARE_EVENTS
 */
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <tare.h>
#include <unistd.h>

enum { EVENTS = 12, THREADS = 33, TRIES = 10, CALLS = 60, LOOPS = 500000 };

static int counters[THREADS][EVENTS];
static pid_t threads[THREADS];
static pthread_barrier_t started;

/* A million instructions. */
static void work(void)
{
    unsigned long left = LOOPS;
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(left) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(left) : : "cc");
#else
    while (--left)
        __asm__ volatile("" : "+r"(left));
#endif
}

static void *idle(void *id)
{
    *(pid_t *)id = (pid_t)syscall(SYS_gettid);
    pthread_barrier_wait(&started);
    pause();
    return NULL;
}

static int open_counter(pid_t thread)
{
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .config = PERF_COUNT_HW_INSTRUCTIONS,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .exclude_kernel = 1,
    };
    int fd = (int)syscall(SYS_perf_event_open, &attr, thread, -1, -1, 0);
    if (fd < 0) {
        perror("this example needs a PMU: perf_event_open");
        exit(77);
    }
    return fd;
}

static void switch_all(unsigned long request)
{
    for (int event = 0; event < EVENTS; event++)
        for (int thread = 0; thread < THREADS; thread++)
            ioctl(counters[thread][event], request, 0);
}

/* The usual formula, count * enabled / running, though most of that time went on switching. */
static double scaled(int event)
{
    double count = 0, enabled = 0, running = 0;
    for (int thread = 0; thread < THREADS; thread++) {
        uint64_t reading[3];
        if (read(counters[thread][event], reading, sizeof reading) != sizeof reading)
            exit(1);
        close(counters[thread][event]);
        count += (double)reading[0];
        enabled += (double)reading[1];
        running += (double)reading[2];
    }
    return running > 0 ? count * enabled / running : -1;
}

static void toggle(void)
{
    for (int thread = 0; thread < THREADS; thread++)
        for (int event = 0; event < EVENTS; event++)
            counters[thread][event] = open_counter(threads[thread]);
    switch_all(PERF_EVENT_IOC_ENABLE);
    work();
    switch_all(PERF_EVENT_IOC_DISABLE);
    for (int event = 0; event < EVENTS; event++) {
        double count = scaled(event);
        if (count < 0)
            printf(" %5s", "-");
        else
            printf(" %5.2f", count / 1e6);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    pthread_barrier_init(&started, NULL, THREADS);
    for (int i = 1; i < THREADS; i++)
        if (pthread_create(&(pthread_t){0}, NULL, idle, &threads[i]))
            return 1;
    pthread_barrier_wait(&started);
    usleep(10000); /* for the other threads to fall asleep */
    if (argc > 1 && !strcmp(argv[1], "toggle")) {
        for (int try = 0; try < TRIES; try++)
            toggle();
        return 0;
    }
    for (int call = 0; call < CALLS; call++) {
        TARE_BEGIN("work");
        work();
        TARE_END("work");
    }
    return 0;
}
