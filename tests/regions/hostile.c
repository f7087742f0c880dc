/* Hosts that make life hard for a library. Each must run to its end. */
#include "work.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <tare.h>

static void *calls(void *count)
{
    fault(1);
    for (long i = 0; i < (long)count; i++) {
        TARE_SCOPE("work");
        fault(2);
    }
    return NULL;
}

static void on_a_thread(void *(*run)(void *), long number)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run, (void *)number) == 0);
    pthread_join(thread, NULL);
}

static void dies(long how)
{
    calls((void *)300);
    if (how > 0)
        raise((int)how);
    if (how < 0)
        execlp("true", "true", NULL);
    _exit(0);
}

/* Killed at whatever instruction, often while draining. Leaves the true count in a file. */
static void killed_busy(long microseconds)
{
    int fd = open("finished", O_RDWR | O_CREAT | O_TRUNC, 0600);
    REQUIRE(ftruncate(fd, sizeof(long)) == 0);
    volatile long *finished = mmap(NULL, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    for (;; ++*finished) {
        TARE_BEGIN("outer");
        TARE_BEGIN("inner");
        TARE_END("inner");
        TARE_END("outer");
        if (*finished == 1)
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
    }
}

/* Every descriptor's number goes to a pipe, whose bytes tare must leave alone. */
static void closes_all(long unused)
{
    (void)unused;
    int ends[2];
    char text[16] = "";
    calls((void *)10);
    for (int fd = 3; fd < 600; fd++)
        close(fd);
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0 && write(ends[1], "the host's own", 14) == 14);
    for (int fd = ends[1] + 1; fd < 64; fd++)
        REQUIRE(dup2(ends[0], fd) == fd);
    usleep(1000);
    calls((void *)10);
    REQUIRE(read(ends[0], text, sizeof text) == 14 && strcmp(text, "the host's own") == 0);
}

static void no_descriptors(long already)
{
    calls((void *)already);
    struct rlimit limit, none;
    getrlimit(RLIMIT_NOFILE, &limit);
    none = (struct rlimit){0, limit.rlim_max};
    REQUIRE(setrlimit(RLIMIT_NOFILE, &none) == 0);
    on_a_thread(calls, 10);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

static pthread_barrier_t together;

static void *calls_and_waits(void *count)
{
    calls(count);
    pthread_barrier_wait(&together);
    return NULL;
}

/* Each thread maps rings, until the allowance for locked memory is used up. */
static void no_locked_memory(long count)
{
    pthread_t thread;
    REQUIRE(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}) == 0);
    pthread_barrier_init(&together, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        REQUIRE(pthread_create(&thread, NULL, calls_and_waits, (void *)2) == 0);
    pthread_barrier_wait(&together);
}

static void *waits_and_calls(void *unused)
{
    pthread_barrier_wait(&together);
    TARE_SCOPE("work");
    return unused;
}

static void no_heap(long already)
{
    pthread_t thread;
    struct rlimit limit, none;
    pthread_barrier_init(&together, NULL, 2);
    REQUIRE(pthread_create(&thread, NULL, waits_and_calls, (void *)0) == 0);
    calls((void *)already);
    getrlimit(RLIMIT_DATA, &limit);
    none = (struct rlimit){1, limit.rlim_max};
    REQUIRE(setrlimit(RLIMIT_DATA, &none) == 0);
    void **hoard = NULL;
    for (size_t size = 4096; size >= sizeof *hoard; size /= 2)
        for (void **block; (block = malloc(size)); hoard = block)
            *block = hoard;

    pthread_barrier_wait(&together);
    pthread_join(thread, NULL);
    for (int i = 0; i < 1000; i++) {
        TARE_SCOPE("starved");
        TARE_SCOPE_REGION(TARE_REGION("starved too"));
    }
    REQUIRE(setrlimit(RLIMIT_DATA, &limit) == 0);
    for (void **next; hoard; hoard = next) {
        next = *hoard;
        free(hoard);
    }
}

static void *forks(void *count)
{
    for (long i = 0; i < (long)count; i++) {
        TARE_SCOPE("forking");
        int status;
        pid_t child = fork();
        if (child == 0) {
            TARE_BEGIN("child");
            TARE_END("child");
            _exit(0);
        }
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
        on_a_thread(calls, 1);
    }
    return NULL;
}

static void forks_from_threads(long count)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        REQUIRE(pthread_create(&threads[i], NULL, forks, (void *)count) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void denied(long error)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (unsigned)error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
    calls((void *)10);
}

static void probe_in_handler(int number)
{
    (void)number;
    TARE_BEGIN("handler");
    TARE_END("handler");
}

/* Counts are not promised here, only that the program lives. */
static void signals(long count)
{
    probe_in_handler(0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = probe_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (long i = 0; i < count; i++) {
        TARE_SCOPE("interrupted");
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"dies", dies},
                                             {"killed-busy", killed_busy},
                                             {"closes-all", closes_all},
                                             {"no-descriptors", no_descriptors},
                                             {"no-locked-memory", no_locked_memory},
                                             {"no-heap", no_heap},
                                             {"forks-from-threads", forks_from_threads},
                                             {"denied", denied},
                                             {"signals", signals}};
    return run_case(cases, sizeof cases / sizeof cases[0], argc, argv);
}
