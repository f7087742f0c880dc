#include "analysis/audit/balance.h"

#include "analysis/audit/rule.h"

/* A thread that did less than this part of the slowest one's work only looked in. */
#define LEAST_PART 0.05
#define UNEVEN 1.5
enum { LEAST_WAIT = 1000000 };

static void add(struct tare_balance *balance, const struct tare_thread *thread, double value)
{
    if (!balance->count || value > balance->max) {
        balance->max = value;
        balance->slowest = thread;
    }
    balance->min = balance->count ? fmin(balance->min, value) : value;
    balance->mean += (value - balance->mean) / (double)++balance->count;
}

static struct tare_balance of_several(struct tare_balance balance)
{
    return balance.count > 1 ? balance : (struct tare_balance){0};
}

struct tare_balance tare_rank_balance(const struct tare_scope *scope)
{
    struct tare_balance balance = {.counter = tare_counted_event(scope, "wall-time")
                                                  ?: tare_counted_event(scope, "instructions"),
                                   .of_ranks = true};
    const struct tare_thread *slowest = NULL;
    double most = 0;
    /* A rank's rows lie side by side. */
    for (size_t i = 0; balance.counter && i < scope->thread_count; i++) {
        const struct tare_thread *thread = &scope->threads[i];
        double value = tare_real(tare_row_value(&thread->totals, balance.counter));
        if (thread->rank != TARE_ABSENT && (slowest ? value > most : !isnan(value))) {
            slowest = thread;
            most = value;
        }
        if (slowest && (i + 1 == scope->thread_count || thread[1].rank != thread->rank)) {
            add(&balance, slowest, most);
            slowest = NULL;
        }
    }
    return of_several(balance);
}

/* CPU time, which a busy machine does not stretch, unless the threads mostly wait. */
static const struct tare_counter *measure_of_work(const struct tare_scope *scope, bool whole)
{
    const struct tare_counter *on_cpu = tare_counted_event(scope, "task-clock");
    const struct tare_counter *wall = whole ? NULL : tare_counted_event(scope, "wall-time");
    if (on_cpu && !(wall && tare_real(on_cpu->total) < 0.01 * tare_real(wall->total)))
        return on_cpu;
    return wall ?: tare_counted_event(scope, "instructions");
}

struct tare_balance tare_thread_balance(const struct tare_scope *scope)
{
    bool whole = tare_region_covers_process(scope);
    struct tare_balance balance = {0};
    if (!whole && !scope->details.parallel)
        return balance;
    const struct tare_counter *counter = measure_of_work(scope, whole);
    for (int pass = 0; counter && pass < 2; pass++) {
        double least = LEAST_PART * balance.max;
        balance = (struct tare_balance){.counter = counter};
        for (size_t i = 0; i < scope->thread_count; i++) {
            const struct tare_thread *thread = &scope->threads[i];
            /* A thread that is started anew for each call has one call to show. */
            double value = tare_real(tare_row_value(&thread->totals, counter)) /
                           (whole ? tare_real(thread->count) : 1);
            if (thread->tid != TARE_ABSENT && value > least)
                add(&balance, thread, value);
        }
    }
    return of_several(balance);
}

static bool is_uneven(const struct tare_balance *balance)
{
    return balance->counter && balance->max >= UNEVEN * balance->mean &&
           balance->max - balance->mean >= LEAST_WAIT;
}

bool tare_rule_imbalance(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    if (scope->kind != TARE_KIND_REGION)
        return false;
    struct tare_balance balance = tare_rank_balance(scope);
    if (!is_uneven(&balance))
        balance = tare_thread_balance(scope);
    if (!is_uneven(&balance))
        return false;
    const char *who = balance.of_ranks ? "rank" : "thread";
    enum tare_unit unit = balance.counter->unit;
    /* One rank may well have a job of its own, or be the one that waits. */
    return tare_evidence(
        evidence, tare_severe_if(!balance.of_ranks, TARE_FINDING_IMBALANCE),
        balance.max - balance.mean,
        "In \"%.80s\", %s %lld took %s of %s, where %zu %ss took %s on average and the least %s.",
        scope->name, who,
        (long long)(balance.of_ranks ? balance.slowest->rank : balance.slowest->tid),
        tare_number(balance.max, unit).text, balance.counter->key, balance.count, who,
        tare_number(balance.mean, unit).text, tare_number(balance.min, unit).text);
}
