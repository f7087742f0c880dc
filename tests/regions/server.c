/* Fetches, writes and resets the profile while other threads measure, come and go. */
#include "work.h"

#include <pthread.h>
#include <tare.h>
#include <tare/profile.h>

enum { WORKERS = 3, ROUNDS = 20, CALLS = 2000 };

static int working = WORKERS;

static void *serve(void *unused)
{
    for (int i = 0; i < CALLS; i++) {
        TARE_SCOPE("request");
        TARE_SCOPE_REGION(TARE_REGION(i % 2 ? "odd" : "even"));
    }
    return unused;
}

static void *keep_serving(void *unused)
{
    for (int round = 0; round < ROUNDS; round += 2) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, serve, NULL) == 0);
        serve(NULL);
        pthread_join(thread, NULL);
    }
    __atomic_fetch_sub(&working, 1, __ATOMIC_RELAXED);
    return unused;
}

static double calls_so_far(const char *scope)
{
    struct tare_profile *profile;
    double calls;
    REQUIRE(tare_profile_fetch(&profile) == 0);
    REQUIRE(tare_profile_save(profile, "/dev/null", "json") == 0);
    if (tare_profile_value(profile, scope, NULL, "count", &calls, NULL) < 0)
        calls = 0;
    tare_profile_free(profile);
    return calls;
}

static void watch(int resetting)
{
    pthread_t workers[WORKERS];
    working = WORKERS;
    for (int i = 0; i < WORKERS; i++)
        REQUIRE(pthread_create(&workers[i], NULL, keep_serving, NULL) == 0);
    for (double before = 0; __atomic_load_n(&working, __ATOMIC_RELAXED);) {
        double calls = calls_so_far("request");
        REQUIRE(resetting ? tare_profile_reset() == 0 : calls >= before);
        before = calls;
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
}

int main(void)
{
    setenv("TARE_OUTPUT", "/dev/null", 1);
    setenv("TARE_TRACE", "10", 1);
    REQUIRE(calls_so_far("request") == 0);
    watch(1);
    REQUIRE(tare_profile_reset() == 0);
    REQUIRE(calls_so_far("request") == 0);
    watch(0);
    REQUIRE(calls_so_far("request") == WORKERS * ROUNDS * CALLS);
    REQUIRE(2 * calls_so_far("request/odd") == WORKERS * ROUNDS * CALLS);

    /* A call that is open across a reset counts, whole, when it ends. */
    TARE_BEGIN("across");
    REQUIRE(tare_profile_reset() == 0 && calls_so_far("across") == 0);
    TARE_END("across");
    REQUIRE(calls_so_far("across") == 1);
    return 0;
}
