#include "linux/events/turnover.h"

#include "linux/events/sysfs.h"

#include <stdlib.h>
#include <string.h>

enum { CLOCK_SKEW_NS = 100000, TASK_NS = 1000000, LEAST_FAULTS_OF_A_START = 20 };

static uint64_t greater(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

void tare_turnover_see(struct tare_turnover *turnover, struct tare_group_reading *last,
                       const struct tare_group_reading *now)
{
    uint64_t overlooked = tare_growth(&last->overlooked, now->overlooked);
    uint64_t faults = tare_growth(&last->faults, now->faults);
    if (now->running >= now->enabled)
        return;
    turnover->overlooked = greater(turnover->overlooked, overlooked);
    turnover->faults = greater(turnover->faults, faults);
}

/* The kernel counts no forks for an ordinary user. But there were no more than the machine had, nor
 * than our own page faults allow for. The first goes free, since an estimate allows for one. */
static uint64_t most_started(struct tare_turnover *turnover)
{
    uint64_t most = turnover->faults / LEAST_FAULTS_OF_A_START;
    char text[80] = "";
    if (most)
        tare_sysfs_text(text, sizeof text, "/proc/loadavg");
    const char *last_word = strrchr(text, ' ');
    if (!last_word)
        return most;
    int64_t before = turnover->last_pid;
    turnover->last_pid = strtoll(last_word, NULL, 10);
    uint64_t forks = before ? (uint64_t)(turnover->last_pid - before) : 0;
    return forks < most ? forks : most;
}

/* Overlooked time shows that a task has ended, even a thread, but not every kernel loses any. */
uint64_t tare_turnover_take(struct tare_turnover *turnover)
{
    bool ended = turnover->overlooked > CLOCK_SKEW_NS;
    uint64_t tasks = greater(most_started(turnover), ended && turnover->task_has_ended);
    uint64_t time = greater(turnover->overlooked, tasks * TASK_NS);
    turnover->task_has_ended |= ended;
    turnover->overlooked = turnover->faults = 0;
    return time;
}
