/* The engine takes the readings, and leaves tare's functions out of its counts and its models. What
 * it still counts is the few instructions of a site, which a rehearsal measures. */
#include "linux/simulated/simulated.h"

#include "core/tracker.h"
#include "linux/regions/process.h"
#include "linux/simulated/protocol.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

_Static_assert((int)TARE_TAG_END == TARE_PROBE_END &&
                   (int)TARE_TAG_BINDING < TARE_PROBE_ALL_THREADS,
               "the engine passes a tag's flags on");

/* Valgrind takes these rotations, which change nothing, as a client request. Elsewhere it gives 0.
 */
static uintptr_t request(enum tare_request what, uintptr_t first, uintptr_t second)
{
    volatile uintptr_t words[6] = {what, first, second};
#if defined(__x86_64__)
    uintptr_t result = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(result)
                     : "a"(words)
                     : "cc", "memory");
    return result;
#elif defined(__aarch64__)
    register uintptr_t result __asm__("x3") = 0;
    register volatile uintptr_t *block __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n"
                     "orr x10, x10, x10"
                     : "+r"(result)
                     : "r"(block)
                     : "cc", "memory");
    return result;
#else
    (void)words;
    return 0;
#endif
}

/* The engine knows it by its address, which the nop keeps from being shared with empty functions.
 */
static void probe(struct tare_site_ *site)
{
    __asm__ volatile("nop" : : "r"(site));
}

static void landing(void)
{
    __asm__ volatile("nop; nop");
    __builtin_trap();
}

static void lock_names(void)
{
    pthread_mutex_lock(&tare_process.mutex);
}

static void unlock_names(void)
{
    pthread_mutex_unlock(&tare_process.mutex);
}

static void introduce(void)
{
    const uintptr_t hidden[] = {
        (uintptr_t)tare_first_begin_, (uintptr_t)tare_first_end_,   (uintptr_t)tare_region_,
        (uintptr_t)tare_region_get,   (uintptr_t)tare_region_begin, (uintptr_t)tare_region_end,
        (uintptr_t)lock_names,        (uintptr_t)unlock_names,      (uintptr_t)tare_region_items,
        (uintptr_t)tare_region_tag,   (uintptr_t)tare_begin_all_,   (uintptr_t)tare_end_all_,
    };
    request(TARE_REQUEST_PROBE, (uintptr_t)probe, 0);
    for (size_t i = 0; i < sizeof hidden / sizeof *hidden; i++)
        request(TARE_REQUEST_HIDE, hidden[i], (uintptr_t)landing);
    pthread_atfork(lock_names, unlock_names, unlock_names);
}

/* Also at a first probe, which another constructor may reach before this one has run. */
__attribute__((constructor(101))) static void introduce_once(void)
{
    static bool done;
    if (request(TARE_REQUEST_REGION, 0, 0) && tare_process_mode() == TARE_MODE_SIMULATED &&
        !__atomic_exchange_n(&done, true, __ATOMIC_RELAXED))
        introduce();
}

static void rehearse_once(tare_rehearsal *rehearsal)
{
    static bool done;
    if (__atomic_exchange_n(&done, true, __ATOMIC_RELAXED))
        return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const struct tare_site_ sites[2] = {{.probe = probe}, {.probe = probe}};
    tare_rehearsal *const volatile kinds[] = {rehearsal, tare_rehearse_functions};
    for (unsigned kind = 0; kind < TARE_REHEARSED_KINDS; kind++) {
        request(TARE_REQUEST_REHEARSE, kind, 0);
        kinds[kind](sites, 2);
        request(TARE_REQUEST_REHEARSED, 0, 0);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void bind_site(struct tare_site_ *site, unsigned flags)
{
    uintptr_t tag = request(TARE_REQUEST_REGION, (uintptr_t)site->name, 0);
    __atomic_store_n(&site->tag, tag | flags, __ATOMIC_RELAXED);
    __atomic_store_n(&site->probe, probe, __ATOMIC_RELEASE);
}

void tare_simulated_bind(struct tare_site_ *site, bool end, bool all_threads)
{
    introduce_once();
    rehearse_once(site->rehearse);
    bind_site(site, (end ? TARE_TAG_END : 0) | (all_threads ? TARE_PROBE_ALL_THREADS : 0));
}

struct tare_handle *tare_simulated_handle(const char *name, tare_rehearsal *rehearsal)
{
    int saved = errno;
    introduce_once();
    rehearse_once(rehearsal);
    lock_names();
    struct tare_handle *handle = tare_process_handle(name);
    if (handle->macros.begin_.name && !handle->macros.begin_.probe) {
        bind_site(&handle->macros.begin_, 0);
        bind_site(&handle->macros.end_, TARE_TAG_END);
        bind_site(&handle->functions.begin_, TARE_TAG_FUNCTION);
        bind_site(&handle->functions.end_, TARE_TAG_FUNCTION | TARE_TAG_END);
    }
    unlock_names();
    errno = saved;
    return handle;
}

void tare_simulated_note(uint64_t note, uint64_t value)
{
    request(TARE_REQUEST_NOTE, note, value);
}
