/* Regions of known instruction counts, in the situation that the argument names. */
#include "spin.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

/* 201 instructions. */
static void *leaf(void *unused)
{
    TARE_BEGIN("leaf");
    SPIN(100);
    TARE_END("leaf");
    return unused;
}

static void nested(int calls)
{
    for (int i = 0; i < calls; i++) {
        TARE_BEGIN("empty");
        TARE_END("empty");
        TARE_BEGIN("outer");
        SPIN(1000);
        TARE_BEGIN("inner");
        SPIN(30);
        TARE_END("inner");
        TARE_END("outer");
        SPIN(500);
    }
}

static void scopes_and_handles(void)
{
    struct tare_region *region = TARE_REGION("two\nlines");
    for (int i = 0; i < 3; i++) {
        TARE_BEGIN_REGION(region);
        SPIN(100);
        TARE_END_REGION(region);
        TARE_SCOPE("scope");
        SPIN(200);
    }
}

static void *leaves(void *unused)
{
    for (int i = 0; i < 10; i++)
        leaf(NULL);
    return unused;
}

static void threads(void)
{
    pthread_t ids[3];
    TARE_BEGIN("waiting");
    for (int i = 0; i < 3; i++)
        pthread_create(&ids[i], NULL, leaves, NULL);
    SPIN(60000);
    for (int i = 0; i < 3; i++)
        pthread_join(ids[i], NULL);
    TARE_END("waiting");
}

static void processes(char *program)
{
    leaves(NULL);
    TARE_BEGIN("forking");
    pid_t child = fork();
    TARE_END("forking");
    leaves(NULL);
    if (child == 0)
        _exit(0);
    wait(NULL);
    execl(program, program, "crash", NULL);
}

/* One call in four is long. */
static void many(void)
{
    TARE_BEGIN("all");
    for (int i = 0; i < 21000; i++) {
        TARE_BEGIN("varied");
        if (i % 4 == 0)
            SPIN(200);
        TARE_END("varied");
    }
    TARE_END("all");
    TARE_BEGIN("later");
    TARE_BEGIN("varied");
    TARE_END("varied");
    TARE_END("later");
}

static void unbalanced(void)
{
    TARE_BEGIN("whole");
    TARE_BEGIN("never ended");
    SPIN(1000);
    TARE_END("whole");
}

static int starved(void)
{
    while (dup(0) >= 0)
        continue;
    errno = EDOM;
    leaf(NULL);
    return errno != EDOM;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (!strcmp(mode, "nested"))
        nested(20);
    if (!strcmp(mode, "once"))
        nested(1);
    if (!strcmp(mode, "handles"))
        scopes_and_handles();
    if (!strcmp(mode, "threads"))
        threads();
    if (!strcmp(mode, "processes"))
        processes(argv[0]);
    if (!strcmp(mode, "crash") && !leaves(NULL))
        abort();
    if (!strcmp(mode, "many"))
        many();
    if (!strcmp(mode, "unbalanced"))
        unbalanced();
    return !strcmp(mode, "starved") && starved();
}
