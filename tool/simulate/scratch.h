/* A temporary folder that is removed however tare ends, even by SIGKILL. */
#pragma once

#include <limits.h>
#include <sys/types.h>

struct tare_scratch {
    char path[PATH_MAX]; /* absolute, and of the same length each time */
    pid_t janitor;
    int lifeline;
};

int tare_scratch_create(struct tare_scratch *scratch);
void tare_scratch_remove(struct tare_scratch *scratch);

/* Reads a file and removes it. The caller frees `text`. */
int tare_scratch_take(const struct tare_scratch *scratch, const char *name, char **text);
