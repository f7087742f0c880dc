#include "failing_malloc.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* These run before a sanitizer has started. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-inconsistent-declaration-parameter-name) */
void *__libc_realloc(void *block, size_t size);
void *__libc_calloc(size_t count, size_t size);
void __libc_free(void *block);
__attribute__((weak)) void *__interceptor_realloc(void *block, size_t size);
__attribute__((weak)) void *__interceptor_calloc(size_t count, size_t size);
__attribute__((weak)) void __interceptor_free(void *block);
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

static long countdown = -1, live;
static bool keeps_failing, has_failed;

void fail_allocation(long spared, bool lasting)
{
    has_failed = false;
    keeps_failing = lasting;
    countdown = spared;
}

bool stop_failing(void)
{
    countdown = -1;
    keeps_failing = false;
    return has_failed;
}

long live_allocations(void)
{
    return __interceptor_free ? 0 : live;
}

EARLY static bool fails(void)
{
    if (countdown-- != 0 && !(has_failed && keeps_failing))
        return false;
    errno = ENOMEM;
    return has_failed = true;
}

EARLY void *realloc(void *block, size_t size)
{
    if (fails())
        return NULL;
    live += !block;
    return REAL(realloc)(block, size);
}

EARLY void *malloc(size_t size)
{
    void *volatile none = NULL; /* or the compiler turns this call back into malloc() */
    return realloc(none, size);
}

EARLY void *calloc(size_t count, size_t size)
{
    if (fails())
        return NULL;
    live++;
    return REAL(calloc)(count, size);
}

EARLY void free(void *block)
{
    live -= block != NULL;
    REAL(free)(block);
}

/* A sanitizer's versions of these two would not come through the calls above. */
void *reallocarray(void *block, size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? NULL : realloc(block, size);
}

char *strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-inconsistent-declaration-parameter-name) */
