/* Ordinary uses of regions, each with a known answer. */
#include "work.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <tare.h>
#include <time.h>

static void pages(long count)
{
    for (int i = 0; i < 5; i++) {
        TARE_BEGIN("outer");
        fault(7);
        TARE_BEGIN("pages");
        fault(count);
        TARE_END("pages");
        TARE_END("outer");
    }
}

/* Calls fault 1, 2, ... count times. */
static void ramp(long count)
{
    for (long i = 1; i <= count; i++) {
        TARE_SCOPE("ramp");
        fault(i);
    }
}

static void recurse(long depth)
{
    TARE_SCOPE("recurse");
    fault(1);
    if (depth > 1)
        recurse(depth - 1);
}

static void names(long count)
{
    char name[32];
    snprintf(name, sizeof name, "warm %ld", count);
    TARE_SCOPE("all");
    for (long i = 0; i < 2 * count; i++) {
        snprintf(name, sizeof name, "name %ld", i % count);
        TARE_SCOPE_REGION(TARE_REGION(name));
        fault(2);
    }
    TARE_BEGIN("name 0");
    fault(2);
    TARE_END_REGION(TARE_REGION("name 0"));
}

static void *worker(void *unused)
{
    fault(1);
    for (int i = 0; i < 3; i++) {
        TARE_SCOPE("work");
        fault(4);
    }
    return unused;
}

static void threads(long count)
{
    for (long i = 0; i < count; i += 4) {
        pthread_t batch[4];
        for (int j = 0; j < 4; j++)
            REQUIRE(pthread_create(&batch[j], NULL, worker, NULL) == 0);
        for (int j = 0; j < 4; j++)
            pthread_join(batch[j], NULL);
    }
}

static void unbalanced(long unused)
{
    (void)unused;
    TARE_END("never begun");
    TARE_BEGIN("outer");
    TARE_BEGIN("forgotten");
    fault(3);
    TARE_END("outer");
    TARE_BEGIN("left open");
    TARE_BEGIN("inner");
    fault(5);
    TARE_END("inner");
}

static void forks(long unused)
{
    (void)unused;
    for (int i = 0; i < 10; i++) {
        TARE_SCOPE("before");
    }
    TARE_BEGIN("around");
    pid_t child = fork();
    for (int i = 0; i < (child ? 2 : 3); i++) {
        TARE_SCOPE("after");
    }
    TARE_END("around");
    int status = 0;
    REQUIRE(!child || (waitpid(child, &status, 0) == child && status == 0));
}

static void spawns(long depth)
{
    TARE_BEGIN("spawner");
    TARE_END("spawner");
    pid_t child = depth ? fork() : -1;
    if (child == 0) {
        execl("/proc/self/exe", "cases", "spawns", "0", NULL);
        _exit(1);
    }
    REQUIRE(!depth || waitpid(child, NULL, 0) == child);
    REQUIRE(chdir("/") == 0);
}

static long long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Prints the time that the system's clock saw inside and around the region. */
static void sleeps(long calls)
{
    long long inside = 0, around = 0;
    for (long i = 0; i < calls; i++) {
        around -= now(CLOCK_MONOTONIC);
        TARE_BEGIN("sleep");
        inside -= now(CLOCK_MONOTONIC);
        usleep(20000);
        inside += now(CLOCK_MONOTONIC);
        TARE_END("sleep");
        around += now(CLOCK_MONOTONIC);
    }
    printf("%lld %lld\n", inside, around);
}

/* The thread is switched in every call, which makes every end pause. */
static void yields(long calls)
{
    struct timespec moment = {0, 100000};
    for (long i = 0; i < calls; i++) {
        TARE_BEGIN("switched");
        syscall(SYS_nanosleep, &moment, NULL);
        TARE_END("switched");
        TARE_BEGIN("unswitched");
        syscall(SYS_getppid, &moment, NULL);
        TARE_END("unswitched");
    }
}

static void migrates(long calls)
{
    cpu_set_t allowed, one;
    int cpus[2], found = 0;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            cpus[found++] = cpu;
    REQUIRE(found == 2);
    for (long i = 0; i <= calls; i++) {
        CPU_ZERO(&one);
        CPU_SET(cpus[i % 2], &one);
        if (i > 0)
            TARE_BEGIN("moved");
        REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
        if (i > 0)
            TARE_END("moved");
        TARE_BEGIN("stayed");
        TARE_END("stayed");
    }
}

static void empties(long calls)
{
    setlocale(LC_ALL, "");
    for (long i = 0; i < calls; i++) {
        errno = EDOM;
        TARE_BEGIN("empty");
        TARE_END("empty");
        REQUIRE(errno == EDOM);
    }
}

/* Every other call faults 3 times, and the rest once. */
static void alternates(long calls)
{
    TARE_SCOPE("loop");
    for (long i = 0; i < calls; i++) {
        TARE_SCOPE("step");
        fault(1 + i % 2 * 2);
    }
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void millions(long calls)
{
    pthread_t thread;
    for (int i = 0; i < 32; i++)
        REQUIRE(pthread_create(&thread, NULL, idle, NULL) == 0);
    for (long i = 0; i < calls; i++) {
        TARE_BEGIN("million");
        SPIN(500000);
        TARE_END("million");
    }
}

static void under_one_region(long calls)
{
    TARE_BEGIN("outer");
    for (long i = 0; i < calls; i++) {
        TARE_BEGIN("step");
        SPIN(50000);
        TARE_END("step");
    }
    TARE_END("outer");
}

static void one_long_call(long millions_of_instructions)
{
    TARE_BEGIN("long");
    for (long i = 0; i < millions_of_instructions; i++)
        SPIN(500000);
    TARE_END("long");
}

/* Light and heavy calls take turns, as the counters do. */
static void periodic(long calls)
{
    for (long i = 0; i < calls; i++) {
        TARE_BEGIN("periodic");
        SPIN(600000);
        if (i % 2)
            SPIN(600000);
        TARE_END("periodic");
    }
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"pages", pages},
                                             {"ramp", ramp},
                                             {"recurse", recurse},
                                             {"names", names},
                                             {"threads", threads},
                                             {"unbalanced", unbalanced},
                                             {"forks", forks},
                                             {"spawns", spawns},
                                             {"sleeps", sleeps},
                                             {"yields", yields},
                                             {"migrates", migrates},
                                             {"empties", empties},
                                             {"alternates", alternates},
                                             {"millions", millions},
                                             {"under-one-region", under_one_region},
                                             {"one-long-call", one_long_call},
                                             {"periodic", periodic}};
    return run_case(cases, sizeof cases / sizeof cases[0], argc, argv);
}
