/* Calls of known shape and cost. At -O2, leaf() is 202 instructions with its return. */
#include "spin.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#define FUNCTION static __attribute__((noinline, used))
/* After a call, it keeps that from becoming a jump. */
#define STAY __asm__ volatile("")

static jmp_buf back;
static volatile int depth = 5;

FUNCTION void leaf(void)
{
    SPIN(100);
}

FUNCTION void thrice(void)
{
    leaf();
    leaf();
    leaf();
    STAY;
}

FUNCTION void tail(void)
{
    SPIN(10);
    leaf();
}

FUNCTION void recurse(int left)
{
    SPIN(1000);
    if (left > 1)
        recurse(left - 1);
    STAY;
}

FUNCTION void thrower(void)
{
    SPIN(500);
    if (depth)
        longjmp(back, 1);
}

FUNCTION void middle(void)
{
    thrower();
    abort();
}

FUNCTION void catcher(void)
{
    if (!setjmp(back))
        middle();
    SPIN(20000);
}

FUNCTION void handler(int number)
{
    (void)number;
    leaf();
    STAY;
}

FUNCTION void *worker(void *unused)
{
    thrice();
    return unused;
}

int main(void)
{
    static char other_stack[1 << 16];
    thrice();
    tail();
    recurse(depth);
    catcher();
    catcher();
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    for (int i = 0; i < 7; i++)
        srand((unsigned)i);
    return 0;
}
