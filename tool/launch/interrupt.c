#include "launch/interrupt.h"

#include "linux/reader/timer.h"

#include <poll.h>
#include <signal.h>

static volatile sig_atomic_t first_signal, signal_count, typed, reader_left;
static sigset_t caught, ignored_at_start;

static void note_interrupt(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (!first_signal) {
        first_signal = number;
        typed = number == SIGINT && info->si_code == SI_KERNEL;
    }
    signal_count++;
}

static void catch_signal(int number)
{
    struct sigaction before;
    sigaction(number, NULL, &before);
    if (before.sa_handler == SIG_IGN) {
        sigaddset(&ignored_at_start, number);
        /* That is nohup. SIGINT, though, is ignored in any job that a script starts with &. */
        if (number == SIGHUP)
            return;
    }
    struct sigaction action = {
        .sa_sigaction = note_interrupt, .sa_mask = caught, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(number, &action, NULL);
}

void tare_interrupts_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, 0};
    if (sigismember(&caught, SIGINT))
        return;
    for (const int *number = numbers; *number; number++)
        sigaddset(&caught, *number);
    for (const int *number = numbers; *number; number++)
        catch_signal(*number);
}

static void note_broken_pipe(int number)
{
    (void)number;
    reader_left = true;
    if (!first_signal)
        note_interrupt(SIGTERM, NULL, NULL);
}

void tare_interrupts_catch_pipe(void)
{
    struct sigaction before;
    sigaction(SIGPIPE, NULL, &before);
    if (before.sa_handler == SIG_IGN)
        sigaddset(&ignored_at_start, SIGPIPE);
    sigaction(SIGPIPE,
              &(struct sigaction){
                  .sa_handler = note_broken_pipe, .sa_mask = caught, .sa_flags = SA_RESTART},
              NULL);
}

bool tare_reader_left(void)
{
    return reader_left;
}

int tare_interrupted(void)
{
    return first_signal;
}

void tare_interrupts_forget(void)
{
    first_signal = signal_count = typed = 0;
}

int tare_interrupt_count(void)
{
    return signal_count;
}

bool tare_interrupt_was_typed(void)
{
    return typed;
}

bool tare_interrupt_was_ignored(int number)
{
    return sigismember(&ignored_at_start, number);
}

void tare_interrupts_restore(void)
{
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
            action.sa_handler != SIG_IGN)
            signal(number, tare_interrupt_was_ignored(number) ? SIG_IGN : SIG_DFL);
    }
}

int tare_thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

int64_t tare_monotonic_ns(void)
{
    return tare_clock_ns(CLOCK_MONOTONIC);
}

bool tare_wait_readable(int fd, int other, int64_t deadline, int known)
{
    sigset_t before;
    sigprocmask(SIG_BLOCK, &caught, &before);
    struct pollfd fds[] = {{.fd = fd, .events = POLLIN}, {.fd = other, .events = POLLIN}};
    if (signal_count <= known) {
        int64_t left = deadline - tare_monotonic_ns();
        struct timespec timeout = {0};
        if (left > 0)
            timeout = (struct timespec){left / 1000000000, left % 1000000000};
        ppoll(fds, 2, &timeout, &before);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return fds[0].revents != 0;
}
