/* idle_threads EVENTS SPINS...: what Julia's @tare does, beside 32 idle threads. Prints a line for
 * each loop and event: the loop's instructions, and the count or "withheld". */
#include <pthread.h>
#include <stdlib.h>
#include <tare/counters.h>
#include <unistd.h>

static void *idle(void *unused)
{
    pause();
    return unused;
}

/* Two instructions each. */
static void spin(long spins)
{
#if defined(__aarch64__)
    __asm__ volatile("0: subs %0, %0, 1\nbne 0b" : "+r"(spins) : : "cc");
#else
    __asm__ volatile("0: sub $1, %0\njne 0b" : "+r"(spins) : : "cc");
#endif
}

static int count(const char *events, long spins)
{
    struct tare_counters_options options = {
        .size = sizeof options, .events = events, .target = TARE_TARGET_PROCESS};
    struct tare_counters *set;
    struct tare_snapshot *before, *after;
    if (tare_counters_open(&set, &options) || tare_snapshot_new(&before, set) ||
        tare_snapshot_new(&after, set) || tare_snapshot_take(after) || tare_snapshot_take(before))
        return 1;
    spin(spins);
    if (tare_snapshot_take(after))
        return 1;
    for (int i = 0; tare_counters_name(set, i); i++) {
        struct tare_count counted = {.size = sizeof counted};
        if (tare_snapshot_subtract(after, before, i, &counted) == 0)
            printf("%ld %.0f\n", 2 * spins, counted.value);
        else
            printf("%ld withheld\n", 2 * spins);
    }
    tare_snapshot_free(before);
    tare_snapshot_free(after);
    tare_counters_close(set);
    return 0;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    for (int i = 0; i < 32; i++)
        if (pthread_create(&thread, NULL, idle, NULL))
            return 1;
    usleep(20000);
    for (int i = 2; i < argc; i++) {
        if (count(argv[1], strtol(argv[i], NULL, 10))) {
            fprintf(stderr, "%s\n", tare_last_error());
            return 1;
        }
    }
    return 0;
}
