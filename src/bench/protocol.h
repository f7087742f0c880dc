/* What a conductor and its workers say to each other, one message at a time over a socket.
 *
 * A worker is a process that has run one benchmark's set-up and waits inside its loop. A batch is
 * some iterations between two readings. A round is one batch of each rival, in random order, and a
 * stretch is the rounds that make one sample: usually all those of one set of workers.
 *
 * The two may be of different releases, so any change here needs a new version. */
#pragma once

#include "linux/events/event.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

/* Holds the socket's number, and makes a benchmark program a worker. */
#define TARE_WORKER_VARIABLE "TARE_BENCH_WORKER"
enum { TARE_WORKER_VERSION = 0x74620002, TARE_BENCH_NAME_SIZE = 256 };

/* The first message. With no name it is answered with each entry, and then one with no name. */
struct tare_bench_request {
    uint32_t version;
    uint32_t offset; /* by which to move the stack and the heap */
    char name[TARE_BENCH_NAME_SIZE];
    char events[4096]; /* empty for the default */
};

struct tare_bench_entry {
    uint32_t version;
    uint32_t optimized;
    int64_t size; /* or absent */
    char name[TARE_BENCH_NAME_SIZE], group[TARE_BENCH_NAME_SIZE];
};

/* With a name, it is answered with the events that batches will give, and after the set-up with an
 * empty batch that tells how long it took. */
struct tare_bench_keys {
    char keys[TARE_MAX_EVENTS][sizeof((struct tare_event *)0)->name];
};

/* Answered with a batch. No iterations end the loop: that answer has the items from outside it. */
struct tare_bench_order {
    int64_t lead_in; /* iterations to run first, to win back the caches */
    int64_t iterations;
    int64_t cpu; /* on which to wait for the next order, or -1 */
};

struct tare_bench_batch {
    char error[160];    /* if not empty, nothing else holds */
    int64_t elapsed_ns; /* with what was not measured */
    int64_t items, faults;
    int64_t waited_ns; /* of the wall time, for a CPU; absent if it may have waited for more */
    /* Absent where a counter was lost. `cost` is what empty loops read. */
    int64_t raw[TARE_MAX_EVENTS], cost[TARE_MAX_EVENTS];
};

static inline bool tare_bench_send(int fd, const void *message, size_t size)
{
    return TEMP_FAILURE_RETRY(send(fd, message, size, MSG_NOSIGNAL)) == (ssize_t)size;
}
