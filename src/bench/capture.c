#include "bench/capture.h"

#include "linux/reader/timer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_NS INT64_C(60000000000)
enum { POLL_MS = 100 };

static pid_t start(struct tare_capture capture, int output)
{
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;
    int error = posix_spawn_file_actions_init(&actions)
                    ?: posix_spawn_file_actions_adddup2(&actions, output, capture.fd);
    for (int fd = 0; fd <= STDERR_FILENO && !error; fd++)
        if (fd != capture.fd)
            error = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    if (!error && capture.folder)
        error = posix_spawn_file_actions_addchdir_np(&actions, capture.folder);
    error = error ?: posix_spawnp(&pid, capture.argv[0], &actions, NULL, capture.argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error ? 0 : pid;
}

/* True if it reached the end. */
static bool copy(int from, FILE *to, int (*stop)(void))
{
    int64_t deadline = tare_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
    while (tare_clock_ns(CLOCK_MONOTONIC) < deadline && !(stop && stop())) {
        if (poll(&(struct pollfd){from, POLLIN, 0}, 1, POLL_MS) <= 0)
            continue;
        char block[4096];
        ssize_t size = TEMP_FAILURE_RETRY(read(from, block, sizeof block));
        if (size <= 0 || fwrite(block, (size_t)size, 1, to) != 1)
            return size == 0;
    }
    return false;
}

char *tare_capture(struct tare_capture capture)
{
    int ends[2], status = -1;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return NULL;
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    pid_t pid = stream ? start(capture, ends[1]) : 0;
    close(ends[1]);
    bool whole = pid && copy(ends[0], stream, capture.stop);
    close(ends[0]);
    if (pid && !whole)
        kill(pid, SIGTERM);
    if (pid)
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    if (stream && fclose(stream) == 0 && whole && status == 0)
        return text;
    free(text);
    return NULL;
}
