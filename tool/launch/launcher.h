/* The launcher: a process of a few pages that starts commands and waits for them.
 *
 * At exec the kernel starts a process's peak RSS from the size of the memory that it leaves, so a
 * command started by tare itself would read at least tare's size. The launcher is a copy of tare
 * that has given back all its pages. It shares tare's descriptors and working directory, and never
 * calls exec, so that events opened on it with enable_on_exec count its children only. */
#pragma once

#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <time.h>

enum tare_launch_step {
    TARE_STEP_NONE,
    TARE_STEP_FORK,
    TARE_STEP_PIN,
    TARE_STEP_REDIRECT,
    TARE_STEP_EXEC
};

/* In memory that tare and the launcher share, at the same address. */
struct tare_launcher {
    pid_t pid;
    int go, done; /* eventfds: to the launcher, and from it */
    sigset_t signal_mask;

    /* The order; no path means exit. The pointers lead into `space`. */
    char *path, **argv, **envp;
    int fds[3], kept_fd;
    int gate; /* -1, or where the command sends its pid and awaits a byte, before exec */
    bool own_group, pin;
    cpu_set_t cpus;

    /* The result. */
    pid_t child;
    int stopped_by; /* the signal that holds the command now, or 0 */
    bool was_stopped;
    bool left_children; /* known only if no earlier command's are still there */
    enum tare_launch_step failed_step;
    int error, wait_status;
    struct timespec start, end;
    struct rusage usage;

    char *space[];
};

enum { TARE_LAUNCHER_BYTES = 8 << 20 }; /* more than the kernel lets exec take */

/* The one launcher, started on first use and stopped at exit. */
int tare_launcher_get(struct tare_launcher **launcher);
/* Whether it is still there. If not, the next tare_launcher_get() starts another. */
bool tare_launcher_alive(void);
