/* Regions of all threads, around threads whose faults and instructions are known. */
#include "../regions/work.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <tare.h>

enum { WORKERS = 4, CALLS = 5 };

/* Worker n does n + 1 units of work. */
static struct worker {
    pthread_t thread;
    sem_t go;
    void (*work)(long units);
} workers[WORKERS];
static sem_t done;

static void touch(long units)
{
    fault(200 * units);
}

static void spin(long units)
{
    while (units--)
        SPIN(500000);
}

static void *serve(void *argument)
{
    struct worker *worker = argument;
    while (sem_wait(&worker->go) == 0 && worker->work) {
        worker->work(worker - workers + 1);
        sem_post(&done);
    }
    return NULL;
}

static void start(void)
{
    for (struct worker *worker = workers; worker < workers + WORKERS; worker++)
        REQUIRE(pthread_create(&worker->thread, NULL, serve, worker) == 0);
}

/* With NULL, the workers end. */
static void run(void (*work)(long units))
{
    for (struct worker *worker = workers; worker < workers + WORKERS; worker++) {
        worker->work = work;
        sem_post(&worker->go);
    }
    for (struct worker *worker = workers; worker < workers + WORKERS; worker++)
        REQUIRE((work ? sem_wait(&done) : pthread_join(worker->thread, NULL)) == 0);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void repeat(void (*work)(long units), long idlers)
{
    pthread_t thread;
    while (idlers--)
        REQUIRE(pthread_create(&thread, NULL, idle, NULL) == 0);
    start();
    run(work);
    for (int call = 0; call < CALLS; call++) {
        TARE_BEGIN_ALL("all");
        work(1);
        run(work);
        TARE_END_ALL("all");
        run(work);
    }
}

static void existing(long idlers)
{
    repeat(touch, idlers);
}

static void spinning(long idlers)
{
    repeat(spin, idlers);
}

static void come_and_go(long spins)
{
    for (int call = 0; call < CALLS; call++) {
        TARE_SCOPE_ALL("all");
        start();
        run(spins ? spin : touch);
        run(NULL);
    }
}

static void come_and_stay(long unused)
{
    (void)unused;
    for (int call = 0; call < CALLS; call++) {
        TARE_SCOPE_ALL("all");
        if (call == 0)
            start();
        run(touch);
    }
}

static void go(long unused)
{
    (void)unused;
    for (int call = 0; call < CALLS; call++) {
        start();
        TARE_SCOPE_ALL("all");
        run(touch);
        run(NULL);
    }
}

static void nested(long unused)
{
    TARE_SCOPE("plain");
    TARE_SCOPE_ALL("outer");
    come_and_stay(unused);
    TARE_SCOPE("own");
    fault(300);
}

static void *as_newcomer(void *unused)
{
    come_and_stay(0);
    return unused;
}

static void from_newcomer(long unused)
{
    (void)unused;
    pthread_t thread;
    TARE_SCOPE_ALL("outer");
    REQUIRE(pthread_create(&thread, NULL, as_newcomer, NULL) == 0);
    pthread_join(thread, NULL);
}

static void forks(long unused)
{
    int status;
    TARE_BEGIN_ALL("parent");
    if (fork() == 0) {
        come_and_stay(unused);
        exit(0);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
    TARE_END_ALL("parent");
}

static void unended(long unused)
{
    for (int call = 0; call < 3; call++) {
        TARE_SCOPE("around");
        TARE_BEGIN_ALL("never");
    }
    come_and_stay(unused);
}

static void handle_requests(long units)
{
    for (int request = 0; request < 10; request++) {
        TARE_SCOPE("request");
        spin(4 * units);
    }
}

static void server(long unused)
{
    (void)unused;
    spin(100);
    start();
    run(handle_requests);
    run(NULL);
}

static void through_handle(long unused)
{
    (void)unused;
    start();
    struct tare_region *region = tare_region_get("plain");
    tare_region_begin(region);
    for (int round = 0; round < 10; round++)
        run(spin);
    tare_region_end(region);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"existing", existing},
                                             {"spinning", spinning},
                                             {"come-and-go", come_and_go},
                                             {"come-and-stay", come_and_stay},
                                             {"go", go},
                                             {"nested", nested},
                                             {"from-newcomer", from_newcomer},
                                             {"forks", forks},
                                             {"unended", unended},
                                             {"server", server},
                                             {"handle", through_handle}};
    sem_init(&done, 0, 0);
    for (int i = 0; i < WORKERS; i++)
        sem_init(&workers[i].go, 0, 0);
    return run_case(cases, sizeof cases / sizeof *cases, argc, argv);
}
