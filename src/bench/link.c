#include "bench/link.h"

#include "base/error.h"
#include "bench/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static __attribute__((noreturn)) void become_worker(const struct tare_bench_program *program,
                                                    int fd)
{
    /* stdout is for the report. */
    if (!program->fds)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    for (int i = 0; program->fds && i < 3; i++)
        if (program->fds[i] >= 0)
            dup2(program->fds[i], i);
    if (!program->argv)
        tare_worker_serve(fd);
    if (fcntl(fd, F_SETFD, 0) == 0 &&
        setenv(TARE_WORKER_VARIABLE, tare_number_printf("%d", fd).text, 1) == 0 &&
        (!program->folder ||
         (chdir(program->folder) == 0 && setenv("PWD", program->folder, 1) == 0)))
        execvp(program->argv[0], program->argv);
    dprintf(STDERR_FILENO, "cannot run '%s': %s\n", program->argv[0], strerror(errno));
    _exit(127);
}

int tare_link_open(struct tare_link *link, const struct tare_bench_program *program,
                   const struct tare_bench_request *request)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return tare_fail(errno, "cannot make a socket: %s", strerror(errno));
    /* A wait ends now and then, to look for an interrupt that came just before it. */
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_usec = 200000},
               sizeof(struct timeval));
    fflush(NULL);
    pid_t pid = tare_bench_send(ends[0], request, sizeof *request) ? fork() : -1;
    int error = errno;
    if (pid <= 0)
        close(ends[0]);
    if (pid == 0)
        become_worker(program, ends[1]);
    close(ends[1]);
    if (pid < 0)
        return tare_fail(error, "cannot start a process: %s", strerror(error));
    *link = (struct tare_link){pid, ends[0]};
    return 0;
}

static int reap(struct tare_link *link)
{
    int status = 0;
    close(link->fd);
    TEMP_FAILURE_RETRY(waitpid(link->pid, &status, 0));
    link->pid = 0;
    return status;
}

static bool has_ended(const struct tare_link *link)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)link->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

int tare_link_hear(struct tare_link *link, void *message, size_t size, int (*stop)(void))
{
    ssize_t got;
    bool waits;
    do {
        got = recv(link->fd, message, size, MSG_TRUNC);
        /* A child of a dead worker may still hold the socket. */
        waits = got < 0 && (errno == EINTR || errno == EAGAIN) && !has_ended(link);
        if (stop && stop())
            return tare_fail(EINTR, "interrupted");
    } while (waits);
    if (got < 0)
        got = recv(link->fd, message, size, MSG_TRUNC | MSG_DONTWAIT);
    if (got == (ssize_t)size)
        return 0;
    if (got > 0)
        return tare_fail(EPROTO, "it was built with a release of tare-bench that this one cannot "
                                 "drive");
    return tare_link_explain_death(reap(link));
}

int tare_link_explain_death(int status)
{
    if (WIFSIGNALED(status))
        return tare_fail(ECHILD, "it was killed by signal %d (%s)", WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    return tare_fail(ECHILD, "it exited with status %d", WEXITSTATUS(status));
}

void tare_link_close(struct tare_link *link)
{
    if (!link->pid)
        return;
    kill(link->pid, SIGKILL);
    reap(link);
}
