/* The conductor's side of protocol.h: starting a worker, hearing from it and ending it. */
#pragma once

#include "bench/protocol.h"

struct tare_bench_program {
    const char *name;
    char *const *argv;  /* NULL for a copy of this process */
    const char *folder; /* to run it in, or NULL */
    const int *fds;     /* its stdin, stdout and stderr, where -1 keeps ours; or NULL */
};

struct tare_link {
    pid_t pid; /* 0 if there is no worker */
    int fd;
};

int tare_link_open(struct tare_link *link, const struct tare_bench_program *program,
                   const struct tare_bench_request *request);
/* -EINTR once `stop` says so, which may be NULL. If the worker died, the error says how. */
int tare_link_hear(struct tare_link *link, void *message, size_t size, int (*stop)(void));
/* Makes an error, -ECHILD, of the status that waitpid gave. */
int tare_link_explain_death(int status);
void tare_link_close(struct tare_link *link);
