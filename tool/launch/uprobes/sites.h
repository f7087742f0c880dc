/* Where in the files that a process has mapped the named functions begin. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* How the kernel gets past the instruction that a probe displaces, which decides the probe's cost.
 */
enum tare_start {
    TARE_START_STEPPED,
    TARE_START_EMULATED,
    TARE_START_BRANCH,
    TARE_START_NOP,
    TARE_STARTS
};

/* The dynamic loader calls this one whenever it has mapped libraries. */
enum { TARE_LOADER_HOOK = -1 };

struct tare_probe_site {
    int function; /* its place among the names, or TARE_LOADER_HOOK */
    uint64_t offset;
    enum tare_start start;
};

struct tare_probed_file {
    struct tare_probed_file *next;
    struct timespec changed;
    dev_t device;
    ino_t inode;
    struct tare_probe_site *sites;
    size_t site_count;
};

struct tare_sites {
    const char *const *names;
    size_t name_count;
    bool *found;
    const char **obstacles; /* for each name: NULL, or why a function of that name has no site */
    struct tare_probed_file *files;
};

/* Calls `visit` for each site in the task's executable mappings, with a path to its file. */
void tare_sites_visit(struct tare_sites *sites, pid_t tid,
                      void (*visit)(void *context, const char *path,
                                    const struct tare_probe_site *site),
                      void *context);
void tare_sites_forget(struct tare_sites *sites);
