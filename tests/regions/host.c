/* Programs that close their streams, detach, filter their system calls or are preempted. */
#include "work.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <tare.h>
#include <tare/profile.h>

static void closes_streams(long unused)
{
    (void)unused;
    close(1);
    close(2);
    {
        TARE_SCOPE("closed");
    }
    for (int fd = 1; fd <= 2; fd++)
        REQUIRE(open("data", O_WRONLY | O_CREAT | O_APPEND, 0644) == fd && write(fd, "x", 1) == 1);
}

/* The child lives until the test has opened the pipe. */
static void detaches(long unused)
{
    (void)unused;
    REQUIRE(daemon(1, 0) == 0);
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    alarm(60);
    close(open("pipe", O_RDONLY));
    _exit(0);
}

static void filtered(long pages)
{
    struct sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                 BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code}) == 0);
    TARE_SCOPE("filtered");
    fault(pages);
}

static void never_ends(long pages)
{
    TARE_BEGIN("outer");
    fault(pages);
    TARE_SCOPE("inner");
}

static void *look_up(void *seed)
{
    unsigned random = (unsigned)(size_t)seed;
    TARE_SCOPE("all");
    for (int i = 0; i < 150000; i++) {
        TARE_SCOPE_REGION(TARE_REGION(rand_r(&random) % 2 ? "odd" : "even"));
    }
    return NULL;
}

static void preempted(long seed)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, look_up, (void *)seed) == 0);
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        struct tare_profile *profile;
        REQUIRE(tare_profile_fetch(&profile) == 0);
        tare_profile_free(profile);
        usleep(20000);
    }
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"closes-streams", closes_streams},
                                             {"detaches", detaches},
                                             {"filtered", filtered},
                                             {"never-ends", never_ends},
                                             {"preempted", preempted}};
    return run_case(cases, sizeof cases / sizeof cases[0], argc, argv);
}
