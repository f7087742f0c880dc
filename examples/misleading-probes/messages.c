/* Handles 2,000 small messages and 20 large ones, after a set-up that no probe covers.
 *
 *   messages by-hand   reads a counter with read() around each message, as many programs do
 *   messages           has a tare region there instead */
#include <tare.h>

#include <err.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MESSAGES = 2020, SMALL = 40, LARGE = 40000, SET_UP = 2000000 };

static volatile uint64_t digest;

static __attribute__((noinline)) void handle(int bytes)
{
    uint64_t hash = digest;
    for (int i = 0; i < bytes; i++)
        hash = (hash ^ (uint64_t)i) * 0x100000001b3;
    digest = hash;
}

static int size_of(int message)
{
    return message % 101 == 100 ? LARGE : SMALL;
}

static double read_counter(int fd)
{
    uint64_t value;
    if (read(fd, &value, sizeof value) != sizeof value)
        err(1, "reading task-clock");
    return (double)value;
}

static void measure_by_hand(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_TASK_CLOCK,
                                   .exclude_kernel = 1};
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    if (fd < 0)
        err(77, "perf_event_open");
    double time = 0, ratios = 0, bytes = 0;
    for (int message = 0; message < MESSAGES; message++) {
        double before = read_counter(fd);
        handle(size_of(message));
        double taken = read_counter(fd) - before;
        time += taken;
        bytes += size_of(message);
        ratios += taken / size_of(message);
    }
    printf("  inside, its readings add up to %.2f ms of task-clock\n"
           "  and average %.2f ns a byte, though their sums give %.2f\n",
           time / 1e6, ratios / MESSAGES, time / bytes);
}

int main(int argc, char **argv)
{
    (void)argv;
    handle(SET_UP);
    if (argc > 1) {
        measure_by_hand();
        return 0;
    }
    for (int message = 0; message < MESSAGES; message++) {
        int size = size_of(message);
        TARE_BEGIN("message");
        handle(size);
        TARE_END("message");
    }
    return 0;
}
