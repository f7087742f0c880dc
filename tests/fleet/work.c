/* Known work for the model machines. Each mode does TIMES pieces of ROUNDS rounds.
 *
 *   fleet_work plain|regions|threads|children|measure|pool|passing TIMES ROUNDS */
#include "linux/events/workload.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tare.h>
#include <tare/counters.h>
#include <unistd.h>

static unsigned long times, rounds;

static void *steps(void *unused)
{
    for (unsigned long i = 0; i < times; i++) {
        TARE_BEGIN("step");
        tare_spin(rounds);
        TARE_END("step");
    }
    return unused;
}

static void threads(void)
{
    pthread_t other;
    pthread_create(&other, NULL, steps, NULL);
    steps(NULL);
    pthread_join(other, NULL);
}

static pthread_barrier_t barrier;

static void *serve(void *unused)
{
    for (unsigned long i = 0; i < times; i++) {
        pthread_barrier_wait(&barrier);
        tare_spin(rounds);
        pthread_barrier_wait(&barrier);
    }
    pthread_barrier_wait(&barrier);
    return unused;
}

/* Each step covers all threads: this one and another work side by side. */
static void pool(void)
{
    pthread_t other;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&other, NULL, serve, NULL);
    for (unsigned long i = 0; i < times; i++) {
        TARE_BEGIN_ALL("step");
        pthread_barrier_wait(&barrier);
        tare_spin(rounds);
        pthread_barrier_wait(&barrier);
        TARE_END_ALL("step");
    }
    pthread_barrier_wait(&barrier);
    pthread_join(other, NULL);
}

static void *piece(void *unused)
{
    tare_spin(rounds);
    return unused;
}

/* One step, in which each piece has a new thread. */
static void passing(void)
{
    TARE_SCOPE_ALL("step");
    for (unsigned long i = 0; i < times; i++) {
        pthread_t other;
        pthread_create(&other, NULL, piece, NULL);
        pthread_join(other, NULL);
    }
}

static void children(char **argv)
{
    for (unsigned long i = 0; i < times; i++) {
        if (fork() == 0)
            _exit(execlp(argv[0], argv[0], "plain", "1", argv[3], NULL));
        wait(NULL);
    }
}

static void plain(void *unused)
{
    (void)unused;
    tare_spin(times * rounds);
}

static void measure(void)
{
    struct tare_counters_options options = {.size = sizeof options, .events = getenv("EVENTS")};
    struct tare_profile *profile;
    if (tare_counters_measure(&options, "step", plain, NULL, &profile) < 0 ||
        tare_profile_save(profile, "measure.json", NULL) < 0)
        errx(1, "%s", tare_last_error());
    tare_profile_free(profile);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    times = strtoul(argv[2], NULL, 10);
    rounds = strtoul(argv[3], NULL, 10);
    if (!strcmp(argv[1], "regions"))
        steps(NULL);
    else if (!strcmp(argv[1], "threads"))
        threads();
    else if (!strcmp(argv[1], "pool"))
        pool();
    else if (!strcmp(argv[1], "passing"))
        passing();
    else if (!strcmp(argv[1], "children"))
        children(argv);
    else if (!strcmp(argv[1], "measure"))
        measure();
    else
        plain(NULL);
    return 0;
}
