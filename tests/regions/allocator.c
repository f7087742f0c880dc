/* A malloc with a region under its lock, while one thread starts and another fetches profiles. */
#include "work.h"

#include <pthread.h>
#include <tare.h>
#include <tare/profile.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own allocator */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local volatile int measuring;

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    pthread_mutex_lock(&lock);
    if (measuring) {
        TARE_SCOPE("malloc");
    }
    pthread_mutex_unlock(&lock);
    return __libc_malloc(size);
}

__attribute__((visibility("default"))) void *calloc(size_t count, size_t size)
{
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return __libc_calloc(count, size);
}

static void *allocate(void *unused)
{
    measuring = 1;
    for (int i = 0; i < 100000; i++) {
        void *volatile block = malloc(16);
        free(block);
    }
    measuring = 0;
    return unused;
}

int main(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, allocate, NULL) == 0);
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        struct tare_profile *profile;
        REQUIRE(tare_profile_fetch(&profile) == 0);
        tare_profile_free(profile);
    }
    return 0;
}
