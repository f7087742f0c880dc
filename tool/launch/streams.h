/* The stdin, stdout and stderr of commands that run again and again. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct tare_streams {
    int fds[3], null;
    bool drains;
    int drained;
    pthread_t drainer;
};

/* Each is NULL, "null" or a file; `output` may also be "pipe" or "inherit". Close the streams even
 * after a failure. */
int tare_streams_open(struct tare_streams *streams, const char *input, const char *output);
void tare_streams_reset(const struct tare_streams *streams);
void tare_streams_close(struct tare_streams *streams);

/* The end of what the last command wrote to stderr. */
struct tare_stderr_tail {
    bool empty, cut;
    char text[8192 + 1];
};
struct tare_stderr_tail tare_streams_errors(const struct tare_streams *streams);
