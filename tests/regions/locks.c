/* Hosts that could catch tare with a lock held, or run short of what tare holds. */
#include "work.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <tare.h>
#include <tare/profile.h>

static pthread_barrier_t together;

static void work(void)
{
    TARE_SCOPE("work");
}

static void fork_and_wait(void (*in_child)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        in_child();
        _exit(0);
    }
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void *works_while_cancelled(void *count)
{
    work();
    pthread_cancel(pthread_self());
    for (long i = 0; i < (long)count; i++) {
        TARE_SCOPE("cancelled");
        SPIN(50000);
    }
    return count;
}

/* The thread reaches no cancellation point of its own, so it runs to its end. */
static void cancels(long count)
{
    pthread_t thread;
    void *result;
    REQUIRE(pthread_create(&thread, NULL, works_while_cancelled, (void *)count) == 0);
    pthread_join(thread, &result);
    REQUIRE(result == (void *)count);
}

static void in_fork_handler(void)
{
    TARE_SCOPE("handler");
}

static void fork_handlers(long unused)
{
    (void)unused;
    pthread_atfork(in_fork_handler, in_fork_handler, in_fork_handler);
    work();
    fork_and_wait(work);
}

static void *starts(void *unused)
{
    pthread_barrier_wait(&together);
    work();
    return unused;
}

static void fork_during_first_probe(void)
{
    pthread_t thread;
    pthread_barrier_init(&together, NULL, 2);
    REQUIRE(pthread_create(&thread, NULL, starts, NULL) == 0);
    pthread_barrier_wait(&together);
    usleep((useconds_t)getpid() % 100);
    fork_and_wait(work);
    pthread_join(thread, NULL);
}

static void forks_at_start(long count)
{
    for (long i = 0; i < count; i++)
        fork_and_wait(fork_during_first_probe);
}

static void do_nothing(void)
{
}

static void fork_and_exit(int number)
{
    (void)number;
    fork_and_wait(do_nothing);
    exit(0);
}

static void signalled_in_reset(long microseconds)
{
    work();
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = fork_and_exit}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
    for (;;)
        tare_profile_reset();
}

static void *works_and_waits(void *unused)
{
    work();
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
    return unused;
}

static void keeps_descriptors(long count)
{
    enum { LIMIT = 64, OWN = 20 };
    pthread_t threads[100];
    REQUIRE(count <= 100 && setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, LIMIT}) == 0);
    pthread_barrier_init(&together, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, works_and_waits, NULL) == 0);
    pthread_barrier_wait(&together);
    for (int i = 0; i < OWN; i++)
        REQUIRE(open("/dev/null", O_RDONLY) >= 0);
    pthread_barrier_wait(&together);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *stays_inside(void *unused)
{
    work();
    TARE_SCOPE("work");
    pthread_barrier_wait(&together);
    pause();
    return unused;
}

static void exits_around(long kibibytes)
{
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)kibibytes * 1024);
    pthread_barrier_init(&together, NULL, 2);
    REQUIRE(pthread_create(&thread, &small, stays_inside, NULL) == 0);
    pthread_barrier_wait(&together);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"cancels", cancels},
                                             {"exits-around", exits_around},
                                             {"fork-handlers", fork_handlers},
                                             {"forks-at-start", forks_at_start},
                                             {"signalled-in-reset", signalled_in_reset},
                                             {"keeps-descriptors", keeps_descriptors}};
    alarm(20); /* a deadlock fails the test */
    return run_case(cases, sizeof cases / sizeof cases[0], argc, argv);
}
