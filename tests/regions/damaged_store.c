/* A command may write anywhere in the store. Reading it must still end, and not crash. */
#include "core/random.h"
#include "launch/store.h"
#include "linux/regions/arena.h"
#include "unit.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

static void use_regions(const struct tare_store *store)
{
    int status;
    if (fork() == 0) {
        putenv((char *)tare_store_variable(store));
        setenv("TARE_EVENTS", "task-clock,cycles", 1);
        setenv("TARE_TRACE", "3", 1);
        for (int i = 0; i < 70; i++) {
            TARE_SCOPE("outer");
            TARE_SCOPE("inner");
        }
        _exit(0);
    }
    assert_true(wait(&status) > 0 && status == 0);
}

static struct tare_profile *collect(const struct tare_store *store)
{
    struct tare_profile *profile = tare_profile_new();
    assert_int_equal(tare_store_collect(store, profile, NULL), 0);
    return profile;
}

static bool says_dropped(const struct tare_profile *profile)
{
    for (size_t i = 0; i < profile->finding_count; i++)
        if (strcmp(profile->findings[i]->id, "regions-dropped") == 0)
            return true;
    return false;
}

static void survives_wild_writes(void **state)
{
    (void)state;
    struct tare_store *store;
    assert_int_equal(tare_store_create(&store, &(struct tare_store_options){0}), 0);
    assert_false(tare_store_used(store));
    use_regions(store);
    size_t size = tare_arena_header_size() + 65536, words = size / 8,
           first = tare_arena_header_size() / 8;
    uint64_t *memory =
                 mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, tare_store_fd(store), 0),
             random = 1;

    int noticed = 0;
    for (size_t word = first; word < words; word++) {
        uint64_t good = memory[word];
        const uint64_t damage[] = {0, good + 64, tare_random(&random)};
        /* Readings in the log are all alike, so most of them are passed over. */
        for (size_t i = 0;
             good && (good >> 40 != memory[word - 3] >> 40 || good >> 32 == 0 || word % 16 == 0) &&
             i < TARE_COUNT_OF(damage);
             i++) {
            memory[word] = damage[i];
            struct tare_profile *profile = collect(store);
            noticed += says_dropped(profile);
            tare_profile_free(profile);
        }
        memory[word] = good;
    }
    assert_true(noticed >= 20);

    struct tare_profile *profile = collect(store);
    assert_true(profile->scope_count == 2 && profile->scopes[1]->count == 70 &&
                !says_dropped(profile));
    tare_profile_free(profile);
    munmap(memory, size);
    tare_store_destroy(store);
}

/* The log is full two calls later, so most of the steps are those of a drain. */
enum { WARM_CALLS = 2046, STEPS = 8000 };

static void call_under_trace(const struct tare_store *store, volatile int64_t *finished)
{
    putenv((char *)tare_store_variable(store));
    setenv("TARE_EVENTS", "wall-time", 1);
    for (;; ++*finished) {
        if (*finished == WARM_CALLS && (ptrace(PTRACE_TRACEME, 0, 0, 0) || raise(SIGSTOP)))
            _exit(1);
        TARE_SCOPE("outer");
        TARE_SCOPE("inner");
    }
}

static void may_be_killed_at_any_instruction(void **state)
{
    (void)state;
    struct tare_store *store;
    assert_int_equal(tare_store_create(&store, &(struct tare_store_options){0}), 0);
    int64_t *finished =
        mmap(NULL, sizeof *finished, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (child == 0)
        call_under_trace(store, finished);
    int status, wrong = 0;
    for (int step = 0; step < STEPS; step++) {
        assert_true(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
        struct tare_profile *profile = collect(store);
        int64_t astray = 0;
        for (size_t i = 0; i < profile->scope_count; i++)
            astray += llabs(profile->scopes[i]->count - (i < 2 ? *finished : 0));
        wrong += profile->scope_count < 2 || astray > 3 || says_dropped(profile);
        tare_profile_free(profile);
        assert_int_equal(ptrace(PTRACE_SINGLESTEP, child, 0, 0), 0);
    }
    kill(child, SIGKILL);
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status))
        ;
    assert_int_equal(wrong, 0);
    munmap(finished, sizeof *finished);
    tare_store_destroy(store);
}

static void another_version_stays_out(void **state)
{
    (void)state;
    struct tare_store *store;
    assert_int_equal(tare_store_create(&store, &(struct tare_store_options){0}), 0);
    uint64_t layout = tare_arena_layout() + 1;
    assert_int_equal(pwrite(tare_store_fd(store), &layout, sizeof layout,
                            offsetof(struct tare_arena_header, layout)),
                     sizeof layout);
    use_regions(store);
    assert_true(tare_store_used(store));
    struct tare_profile *profile = collect(store);
    assert_true(profile->scope_count == 0 && says_dropped(profile));
    tare_profile_free(profile);
    tare_store_destroy(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(survives_wild_writes),
                                       cmocka_unit_test(may_be_killed_at_any_instruction),
                                       cmocka_unit_test(another_version_stays_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
