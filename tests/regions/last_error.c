/* A thread's last error is its own, needs no memory, and goes with the thread. */
#include "base/error.h"
#include "base/pages.h"
#include "unit.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for --wrap */
void *__real_tare_pages_take(size_t size);
void *__wrap_tare_pages_take(size_t size);
int __real_pthread_key_create(pthread_key_t *key, void (*destructor)(void *));
int __wrap_pthread_key_create(pthread_key_t *key, void (*destructor)(void *));

static bool no_memory;
static int taken, freed;
static void (*release)(void *);

void *__wrap_tare_pages_take(size_t size)
{
    taken += !no_memory;
    errno = ENOMEM;
    return no_memory ? NULL : __real_tare_pages_take(size);
}

static void count_release(void *memory)
{
    freed++;
    release(memory);
}

int __wrap_pthread_key_create(pthread_key_t *key, void (*destructor)(void *))
{
    release = destructor;
    return __real_pthread_key_create(key, count_release);
}
/* NOLINTEND(bugprone-reserved-identifier) */

struct outcome {
    char message[64];
    int error;
};

static void *fail_twice(void *result)
{
    struct outcome *outcome = result;
    errno = EDOM;
    tare_set_error("cause");
    outcome->error = errno;
    tare_set_error("place: %s", tare_last_error());
    snprintf(outcome->message, sizeof outcome->message, "%s", tare_last_error());
    return NULL;
}

static void check_thread(const char *expected)
{
    struct outcome outcome;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, fail_twice, &outcome), 0);
    pthread_join(thread, NULL);
    assert_string_equal(outcome.message, expected);
    assert_int_equal(outcome.error, EDOM);
}

static void each_thread_has_a_message(void **state)
{
    (void)state;
    assert_string_equal(tare_last_error(), "");
    tare_set_error("first");
    check_thread("place: cause");
    assert_string_equal(tare_last_error(), "first");
    assert_int_equal(taken, 2);
    assert_int_equal(freed, 1);
    assert_true(release == tare_pages_free);

    no_memory = true;
    check_thread("out of memory");
    tare_set_error("second");
    assert_string_equal(tare_last_error(), "second");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_thread_has_a_message)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
