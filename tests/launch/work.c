/* Workloads with known answers: stat_work MODE [NUMBER]. */
#include <tare.h>

#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* 2 * n + 1 instructions. */
#if defined(__aarch64__)
#define LOOP(n) __asm__ volatile("ldr x9, =" #n "\n1: subs x9, x9, #1\n b.ne 1b" : : : "x9", "cc")
#elif defined(__x86_64__)
#define LOOP(n) __asm__ volatile("mov $" #n ", %%ecx\n1: dec %%ecx\n jnz 1b" : : : "rcx", "cc")
#else
#define LOOP(n) for (volatile long left = (n); left > 0; left--)
#endif

static long number;

static char *fresh_pages(void)
{
    size_t size = (size_t)(number + 1) * (size_t)getpagesize();
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        err(1, "mmap");
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

static __attribute__((no_sanitize("address"))) void *touch(void *pages)
{
    for (long i = 0; i < number; i++)
        ((volatile char *)pages)[i * getpagesize()] = 1;
    return NULL;
}

static void touch_in_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, touch, fresh_pages()) || pthread_join(thread, NULL))
        errx(1, "no thread");
}

/* NUMBER faults in each of the main thread, another thread and a child. */
static void faults(void)
{
    touch(fresh_pages());
    touch_in_thread();
    if (fork() == 0) {
        touch(fresh_pages());
        _exit(0);
    }
    wait(NULL);
}

/* Five calls of NUMBER faults, and NUMBER more outside. */
static void regions(void)
{
    touch(fresh_pages());
    for (int call = 0; call < 5; call++) {
        char *pages = fresh_pages();
        TARE_BEGIN("touch");
        touch(pages);
        TARE_END("touch");
    }
}

static void regions_then_killed(void)
{
    regions();
    raise(SIGKILL);
}

/* NUMBER rounds of 20,001 + 402 instructions inside regions, and 10,001 outside. */
static void known(void)
{
    for (long round = number; round > 0; round--) {
        TARE_BEGIN("long");
        LOOP(10000);
        TARE_END("long");
        TARE_BEGIN("outer");
        LOOP(100);
        TARE_BEGIN("short");
        LOOP(100);
        TARE_END("short");
        TARE_END("outer");
        LOOP(5000);
    }
}

/* NUMBER times 1,000,001 instructions, and no region. */
static void spin(void)
{
    for (long round = number; round > 0; round--)
        LOOP(500000);
}

/* Does more work when its probes are on, as a program whose caches they disturb would. */
static void disturbed(void)
{
    const char *setting = getenv("TARE_REGIONS");
    TARE_BEGIN("once");
    TARE_END("once");
    if (!setting || strcmp(setting, "off") != 0)
        spin();
}

static void unbalanced(void)
{
    TARE_END("never begun");
}

/* To attach to: after each line of input, NUMBER faults here and NUMBER in a new thread. */
static void serve(void)
{
    char line[16];
    for (puts("ready"); fflush(stdout) == 0 && fgets(line, sizeof line, stdin); puts("done")) {
        touch(fresh_pages());
        touch_in_thread();
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"faults", faults},
                 {"regions", regions},
                 {"killed", regions_then_killed},
                 {"known", known},
                 {"spin", spin},
                 {"disturbed", disturbed},
                 {"serve", serve},
                 {"unbalanced", unbalanced}};
    number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    }
    errx(2, "usage: stat_work MODE [NUMBER]");
}
