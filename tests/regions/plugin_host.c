/* Loads and unloads a plugin that uses regions, while a thread that ran them lives on. */
#include "work.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>

static pthread_barrier_t step;
static void (*work)(void);

static void *outlive(void *unused)
{
    work();
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    return unused;
}

/* Open descriptors, and the lowest free key. */
static int resources(void)
{
    pthread_key_t key;
    REQUIRE(pthread_key_create(&key, NULL) == 0 && pthread_key_delete(key) == 0);
    int count = (int)key;
    for (int fd = 0; fd < 1024; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    pthread_barrier_init(&step, NULL, 2);
    for (int round = 0, held = 0; round < 3; round++) {
        pthread_t thread;
        void *plugin = dlopen(argv[1], RTLD_NOW);
        REQUIRE(plugin && (work = (void (*)(void))dlsym(plugin, "plugin_work")));
        work();
        REQUIRE(pthread_create(&thread, NULL, outlive, NULL) == 0);
        pthread_barrier_wait(&step);
        REQUIRE(dlclose(plugin) == 0);
        pthread_barrier_wait(&step);
        pthread_join(thread, NULL);
        REQUIRE(round == 0 || resources() == held);
        held = resources();
    }
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    return 0;
}
