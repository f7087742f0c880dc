/* Work that depends on chance: on random bytes from the source that is named, threads or mappings.
 */
#include "spin.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

enum { WORKERS = 4, JOBS = 200 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER;
static int waiting, taken, finished;

static void *work(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&mutex);
        while (!waiting && taken < JOBS)
            pthread_cond_wait(&posted, &mutex);
        int job = waiting ? (waiting--, ++taken) : 0;
        pthread_cond_broadcast(&posted);
        pthread_mutex_unlock(&mutex);
        if (!job)
            return unused;
        for (int i = job % 7; i > 0; i--)
            SPIN(9000);
        __atomic_fetch_add(&finished, 1, __ATOMIC_SEQ_CST);
    }
}

/* The main thread ends by spinning, so its count shows any change in the order of turns. */
static void run_pool(void)
{
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, NULL);
    for (int i = 0; i < JOBS; i++) {
        pthread_mutex_lock(&mutex);
        waiting++;
        pthread_cond_signal(&posted);
        pthread_mutex_unlock(&mutex);
        SPIN(3000);
    }
    while (__atomic_load_n(&finished, __ATOMIC_SEQ_CST) < JOBS)
        continue;
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
}

/* Prints its mappings, which it reads again after adding one. */
static int print_maps(void)
{
    static char text[1 << 16];
    int fd = open("/proc/self/maps", O_RDONLY);
    ssize_t before = read(fd, text, sizeof text);
    return mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED ||
           lseek(fd, 0, SEEK_SET) != 0 || read(fd, text, sizeof text) <= before || puts(text) < 0;
}

int main(int argc, char **argv)
{
    unsigned long long drawn = 0;
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "getrandom") && getrandom(&drawn, sizeof drawn, 0) < 0)
            return 1;
        if (!strcmp(argv[i], "urandom") && read(open("/dev/urandom", 0), &drawn, sizeof drawn) < 0)
            return 1;
        if (!strcmp(argv[i], "auxv"))
            memcpy(&drawn, (void *)getauxval(AT_RANDOM), sizeof drawn);
#if defined(__x86_64__)
        if (!strcmp(argv[i], "rdrand"))
            __asm__ volatile("rdrand %0" : "=r"(drawn) : : "cc");
#endif
        if (!strcmp(argv[i], "pool"))
            run_pool();
        if (!strcmp(argv[i], "maps"))
            return print_maps();
        printf("%llx\n", drawn);
    }
    for (drawn %= 10000; drawn; drawn--)
        SPIN(1);
    return 0;
}
