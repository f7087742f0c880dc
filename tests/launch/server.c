/* A server with regions. It answers each line of input, a request and a number, with "done". */
#include "../regions/work.h"

#include <tare.h>
#include <tare/profile.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static __attribute__((noinline, no_sanitize("address"))) void request(long faults)
{
    size_t page = (size_t)getpagesize(), size = (size_t)faults * page;
    volatile char *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, size, MADV_NOHUGEPAGE);
    TARE_BEGIN("request");
    TARE_TAG(faults);
    TARE_ITEMS(faults);
    TARE_BEGIN("touch");
    for (size_t at = 0; at < size; at += page)
        pages[at] = 1;
    TARE_END("touch");
    TARE_END("request");
    munmap((void *)pages, size);
}

static void *requests(void *faults)
{
    for (int call = 0; call < 10; call++)
        request(*(long *)faults);
    return NULL;
}

/* Drains its log as often as a thread can. */
static void *race(void *calls)
{
    for (long call = 1; call <= *(long *)calls; call++) {
        TARE_BEGIN("hot");
        TARE_END("hot");
        if (call % 5000 == 0)
            request(3);
    }
    return NULL;
}

static void spin(long calls)
{
    while (calls--) {
        TARE_BEGIN("spin");
        SPIN(1000);
        TARE_END("spin");
    }
}

/* Takes new memory for as long as it runs. */
static void grow(long regions)
{
    for (long i = 0; i < regions; i++) {
        char name[32];
        snprintf(name, sizeof name, "new %ld", i);
        TARE_SCOPE_REGION(TARE_REGION(name));
    }
}

int main(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    char line[64];
    for (puts("ready"); fflush(stdout) == 0 && fgets(line, sizeof line, stdin); puts("done")) {
        long number = strtol(line + strcspn(line, " "), NULL, 10);
        pthread_t thread;
        if (strstr(line, "touch"))
            requests(&number);
        if (strstr(line, "spin"))
            spin(number);
        if (strstr(line, "grow"))
            grow(number);
        if (strstr(line, "race"))
            race(&number);
        if (strstr(line, "thread") && pthread_create(&thread, NULL, requests, &number) == 0)
            pthread_join(thread, NULL);
        if (strstr(line, "team")) {
            TARE_SCOPE_ALL("team");
            if (pthread_create(&thread, NULL, requests, &number) == 0)
                pthread_join(thread, NULL);
        }
        if (strstr(line, "reset"))
            tare_profile_reset();
        if (strstr(line, "hide"))
            prctl(PR_SET_DUMPABLE, 0);
    }
    return 0;
}
