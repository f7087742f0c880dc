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

static int orders[2], answers[2];

/* 200,002 instructions for each order. */
static void *serve(void *unused)
{
    for (char order; read(orders[0], &order, 1) == 1;) {
        SPIN(50000);
        SPIN(50000);
        if (write(answers[1], "", 1) != 1)
            abort();
    }
    return unused;
}

/* About 2,000,000 instructions, which take several turns. */
static void *labour(void *unused)
{
    for (int i = 0; i < 20; i++)
        SPIN(50000);
    return unused;
}

/* One thread is there all along, and in each call two more start and end. */
static void all_threads(void)
{
    pthread_t server, ids[2];
    char answer;
    if (pipe(orders) || pipe(answers) || pthread_create(&server, NULL, serve, NULL))
        abort();
    for (int call = 0; call < 3; call++) {
        TARE_BEGIN("caller");
        TARE_BEGIN_ALL("solve");
        for (int i = 0; i < 2; i++)
            pthread_create(&ids[i], NULL, labour, NULL);
        if (write(orders[1], "", 1) != 1 || read(answers[0], &answer, 1) != 1)
            abort();
        leaf(NULL);
        for (int i = 0; i < 2; i++)
            pthread_join(ids[i], NULL);
        TARE_END_ALL("solve");
        TARE_END("caller");
    }
    close(orders[1]);
    pthread_join(server, NULL);

    TARE_BEGIN("whole");
    TARE_BEGIN_ALL("never ended");
    TARE_END("whole");
    for (int call = 0; call < 3; call++) {
        TARE_SCOPE_ALL("alone");
        SPIN(100);
    }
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

/* Fills a cache of 4 KiB, uses tare for the first time, and reads the same again. */
static void warm(void)
{
    static _Alignas(4096) volatile char bytes[4096];
    for (size_t i = 0; i < sizeof bytes; i += 64)
        (void)bytes[i];
    TARE_BEGIN("first");
    TARE_ITEMS(1);
    TARE_END("first");
    TARE_SCOPE("again");
    for (size_t i = 0; i < sizeof bytes; i += 64)
        (void)bytes[i];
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
    if (!strcmp(mode, "all"))
        all_threads();
    if (!strcmp(mode, "processes"))
        processes(argv[0]);
    if (!strcmp(mode, "crash") && !leaves(NULL))
        abort();
    if (!strcmp(mode, "warm"))
        warm();
    if (!strcmp(mode, "many"))
        many();
    if (!strcmp(mode, "unbalanced"))
        unbalanced();
    return !strcmp(mode, "starved") && starved();
}
