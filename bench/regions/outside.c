/* bench_outside CASE CALLS prints the ns that tare costs away from its probes: at start-up, or for
 * each thread, fault or context switch. Run it with TARE_REGIONS=off for the same without tare. */
#include "timing.h"

#include <pthread.h>
#include <sys/mman.h>
#include <tare.h>
#include <unistd.h>

static void *probe(void *unused)
{
    TARE_BEGIN("region");
    TARE_END("region");
    return unused;
}

static void threads(long calls)
{
    for (long i = 0; i < calls; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, probe, NULL);
        pthread_join(thread, NULL);
    }
}

static void faults(long calls)
{
    long page = sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, calls * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, calls * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < calls; i++)
        memory[i * page] = 1;
    munmap((void *)memory, calls * page);
}

static int there[2], back[2];

static void *echo(void *unused)
{
    for (char byte; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;)
        continue;
    return unused;
}

/* Pinned to one CPU, each round leaves it once, and the probes after that catch up. */
static void switches(long calls)
{
    char byte = 0;
    for (long i = 0; i < calls && write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1;
         i++)
        probe(NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long calls = strtol(argv[2], NULL, 10);
    double start = nanoseconds();
    probe(NULL);
    double result = nanoseconds() - start;

    pthread_t thread;
    if (!strcmp(argv[1], "thread"))
        result = per_call(threads, calls);
    else if (!strcmp(argv[1], "fault"))
        result = per_call(faults, calls);
    else if (!strcmp(argv[1], "switch") && !pipe(there) && !pipe(back) &&
             !pthread_create(&thread, NULL, echo, NULL))
        result = per_call(switches, calls);
    printf("%.1f\n", result);
    return 0;
}
