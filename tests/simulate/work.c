/* Runs unit(), 100,002 instructions with its return, a known number of times in each mode. */
#include "spin.h"

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static __attribute__((noinline)) void unit(void)
{
    SPIN(50000);
}

/* Twice over 1,024 lines of 64 bytes. */
static __attribute__((noinline)) void walk(void)
{
    static _Alignas(4096) volatile char bytes[65536];
    for (size_t i = 0; i < 2 * sizeof bytes; i += 64)
        (void)bytes[i % sizeof bytes];
}

static void *in_thread(void *unused)
{
    unit();
    return unused;
}

static void run_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
}

static void in_child(void (*work)(void))
{
    if (fork() == 0) {
        work();
        _exit(0);
    }
    wait(NULL);
}

static void fork_again(void)
{
    unit();
    in_child(unit);
}

static void die(void)
{
    pid_t victim = getpid();
    if (fork() == 0) { /* Valgrind sees a process kill itself, and writes the counts first */
        kill(victim, SIGKILL);
        _exit(0);
    }
    pause();
}

static void on_signal(int number)
{
    (void)number;
    unit();
}

static volatile sig_atomic_t alarms;

static void on_alarm(int number)
{
    alarms += number == SIGALRM;
}

/* Calls unit() 1,000 times, and gives false unless signals cut in at places of their own choosing.
 */
static bool run_with_alarms(void)
{
    signal(SIGALRM, on_alarm);
    ualarm(500, 500);
    for (int i = 0; i < 1000; i++)
        unit();
    ualarm(0, 0);
    return alarms > 1;
}

/* Each argument is one step. "exec" and "spawn" hand the rest to a new program. */
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const char *step = argv[i];
        if (!strcmp(step, "unit"))
            unit();
        if (!strcmp(step, "walk"))
            walk();
        if (!strcmp(step, "thread"))
            run_thread();
        if (!strcmp(step, "fork"))
            in_child(unit);
        if (!strcmp(step, "fork-twice"))
            in_child(fork_again);
        if (!strcmp(step, "fork-thread"))
            in_child(run_thread);
        if (!strcmp(step, "signal") && signal(SIGUSR1, on_signal) != SIG_ERR)
            raise(SIGUSR1);
        if (!strcmp(step, "alarms") && !run_with_alarms())
            return 1;
        if (!strcmp(step, "killed-child"))
            in_child(die);
        if (!strcmp(step, "killed"))
            die();
        if (!strcmp(step, "abort"))
            abort();
#if defined(__x86_64__)
        if (!strcmp(step, "avx512"))
            __asm__ volatile("vpxord %zmm0, %zmm0, %zmm0");
#endif
        argv[i] = argv[0];
        if (!strcmp(step, "exec"))
            return execv(argv[0], argv + i);
        if (!strcmp(step, "spawn"))
            return posix_spawn(NULL, argv[0], NULL, NULL, argv + i, environ) || wait(NULL) < 0;
    }
    return 0;
}
