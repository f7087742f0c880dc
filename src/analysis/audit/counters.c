/* Rules about counters that did not count what they seem to. */
#include "analysis/audit/rule.h"
#include "base/ascii.h"

static bool is_event(const struct tare_counter *counter, const char *event)
{
    return counter->status != TARE_STATUS_UNAVAILABLE && strcmp(counter->event, event) == 0;
}

const struct tare_counter *tare_counted_event(const struct tare_scope *scope, const char *event)
{
    TARE_FOR_EACH (counter, counter, scope)
        if (is_event(counter, event))
            return counter;
    return NULL;
}

static double total_of(const struct tare_scope *scope, const struct tare_counter *counter)
{
    if (!counter)
        return NAN;
    return counter->total != TARE_ABSENT ? (double)counter->total
                                         : counter->spread.mean * tare_real(scope->count);
}

static const struct limit {
    const char *above, *below;
    double most;
    const char *ratio, *why;
} limits[] = {
    {"instructions", "cycles", 16, "instructions per cycle", "no CPU retires more than about 10"},
    {"cycles", "task-clock", 10, "GHz", "no CPU runs that fast"},
    {"branch-misses", "branches", 1.5, "misses per branch", "a branch can miss only once"},
    {"branches", "instructions", 1.5, "branches per instruction", "each branch is an instruction"},
};

static bool breaks_limit(const struct tare_scope *scope, const struct limit *limit,
                         const struct tare_counter *above, const struct tare_counter *below,
                         struct tare_evidence *evidence)
{
    if (below->unit != TARE_UNIT_NS && above->privilege != below->privilege)
        return false;
    /* Net of probes, a short region's counts are small differences, and their ratio is noise. */
    bool have_raw = above->raw != TARE_ABSENT && below->raw != TARE_ABSENT &&
                    above->status == TARE_STATUS_MEASURED && below->status == TARE_STATUS_MEASURED;
    double top = have_raw ? (double)above->raw : total_of(scope, above);
    double bottom = have_raw ? (double)below->raw : total_of(scope, below);
    bool is_noise = scope->kind == TARE_KIND_REGION &&
                    ((!have_raw && below->overhead > below->spread.mean) ||
                     (below->unit == TARE_UNIT_NS && below->spread.mean < 10000));
    if (is_noise || !(top >= 1000 && bottom > 0 && top > limit->most * bottom))
        return false;
    return tare_evidence(evidence, TARE_FINDING_IMPLAUSIBLE_RATIO, top / bottom / limit->most,
                         "%s %s against %s %s is %s %s, but %s.",
                         tare_number(top, above->unit).text, above->key,
                         tare_number(bottom, below->unit).text, below->key,
                         tare_number_ratio(top / bottom, "").text, limit->ratio, limit->why);
}

bool tare_rule_implausible_ratio(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    for (const struct limit *limit = limits; limit < limits + TARE_COUNT_OF(limits); limit++)
        TARE_FOR_EACH (counter, counter, scope)
            for (size_t j = 0; is_event(counter, limit->above) && j < scope->counter_count; j++)
                if (is_event(scope->counters[j], limit->below) &&
                    breaks_limit(scope, limit, counter, scope->counters[j], evidence))
                    return true;
    return false;
}

/* When calls are sampled, the clock is read as seldom as the counters, and nothing took turns. Nor
 * did anything in a simulated profile of 0.1, which sampled calls and had no clock. */
static bool took_turns(const struct tare_scope *scope, const struct tare_counter *counter)
{
    if (counter->status != TARE_STATUS_ESTIMATED || counter->source == TARE_SOURCE_CLOCK ||
        counter->source == TARE_SOURCE_SIMULATOR || !(counter->coverage < 1))
        return false;
    const struct tare_counter *clock = tare_counted_event(scope, "wall-time");
    return !(clock && clock->status == TARE_STATUS_ESTIMATED &&
             counter->coverage >= clock->coverage);
}

/* Infinite where there is no interval. */
static double relative_error(const struct tare_counter *counter)
{
    double total = tare_real(counter->total);
    double widest = fmax(tare_real(counter->high) - total, total - tare_real(counter->low));
    /* For a rare event, a few either way is a large share and no news. */
    return isnan(widest) ? INFINITY : widest / fmax(fabs(total), 1000);
}

bool tare_rule_multiplexed(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    const struct tare_counter *worst = NULL;
    size_t count = 0;
    TARE_FOR_EACH (counter, counter, scope) {
        if (!took_turns(scope, counter))
            continue;
        count++;
        if (!worst || relative_error(counter) > relative_error(worst) ||
            (relative_error(counter) == relative_error(worst) &&
             counter->coverage < worst->coverage))
            worst = counter;
    }
    if (!worst)
        return false;
    double error = relative_error(worst);
    double shown = error * fmax(1, 1000 / fmax(fabs(tare_real(worst->total)), 1));
    bool is_loose = isinf(error) ? worst->coverage < 0.95 : error > 0.05;
    return tare_evidence(evidence, tare_severe_if(is_loose, TARE_FINDING_MULTIPLEXED), error,
                         "%zu %s scaled up from part of the %s. %s was counted for %s, and %s%s.",
                         count, count == 1 ? "count is" : "counts are",
                         scope->kind == TARE_KIND_REGION ? "calls" : "run", worst->key,
                         tare_number_share(worst->coverage, 1).text,
                         isinf(error) ? "its error is unknown" : "is good to ±",
                         tare_number_share(ceil(1000 * shown - 1e-9), 1000).text);
}

bool tare_rule_window_too_short(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    /* The kernel switches groups about every 4 ms, and an estimate needs several turns. */
    const double shortest_ns = 20e6;
    const struct tare_counter *clock = tare_counted_event(scope, "task-clock");
    double whole_ns = total_of(scope, clock ?: tare_counted_event(scope, "wall-time"));
    TARE_FOR_EACH (counter, counter, scope) {
        /* tare explains what it withholds itself. */
        if (counter->status == TARE_STATUS_UNAVAILABLE && counter->reason &&
            tare_starts_with(counter->reason, "perf: not counted") &&
            counter->source == TARE_SOURCE_HARDWARE)
            return tare_evidence(evidence, TARE_FINDING_WINDOW_TOO_SHORT, INFINITY,
                                 "%s had too little time on a hardware counter, and has no number.",
                                 counter->key);
        double counted_ns = counter->coverage * whole_ns;
        if (took_turns(scope, counter) && counter->low == TARE_ABSENT && counter->coverage < 0.95 &&
            (counted_ns < shortest_ns || counter->coverage < 0.02))
            return tare_evidence(
                evidence, TARE_FINDING_WINDOW_TOO_SHORT, 1 / counter->coverage,
                "%s was scaled up from %s%s%s of the time, too little to stand for the rest.",
                counter->key, tare_number(counted_ns, TARE_UNIT_NS).text,
                isnan(counted_ns) ? "" : ", ", tare_number_share(counter->coverage, 1).text);
    }
    return false;
}

/* What shows that code ran while `counter` stood still, or NULL. */
static const struct tare_counter *witness(const struct tare_scope *scope,
                                          const struct tare_counter *counter)
{
    TARE_FOR_EACH (counter, other, scope) {
        double total = total_of(scope, other);
        if (other->privilege == counter->privilege && total >= 1000 &&
            (is_event(other, "cycles") || is_event(other, "instructions")))
            return other;
        /* An idle CPU's clock runs too, and so does a sleeping command's wall time. */
        bool means_work = (is_event(other, "task-clock") || is_event(other, "user-time") ||
                           (is_event(other, "wall-time") && scope->kind == TARE_KIND_REGION));
        if (means_work && counter->covers != TARE_COVERS_CPU && total >= 1e5 &&
            counter->privilege != TARE_PRIVILEGE_KERNEL &&
            counter->privilege != TARE_PRIVILEGE_HYPERVISOR)
            return other;
    }
    return NULL;
}

bool tare_rule_counter_stuck(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    for (size_t i = 0; i < scope->counter_count; i++) {
        const struct tare_counter *counter = scope->counters[i], *other;
        bool always_moves = counter->source == TARE_SOURCE_HARDWARE &&
                            (is_event(counter, "cycles") || is_event(counter, "instructions"));
        int64_t read = counter->raw != TARE_ABSENT ? counter->raw : counter->total;
        if (always_moves && read == 0 && (other = witness(scope, counter)))
            return tare_evidence(evidence, TARE_FINDING_COUNTER_STUCK, 0,
                                 "%s stayed at 0 while %s reached %s.", counter->key, other->key,
                                 tare_number(total_of(scope, other), other->unit).text);
    }
    return false;
}

/* Intel takes half the slots off for that time, by a formula with more events than fit at once. */
bool tare_rule_sibling_active(const struct tare_scope *scope, struct tare_evidence *evidence)
{
    const struct tare_metric *active = tare_metric_find(scope, "sibling-active");
    if (!active || !(active->value > 20) || !tare_metric_find(scope, "backend-bound"))
        return false;
    return tare_evidence(evidence, TARE_FINDING_SIBLING_ACTIVE, active->value,
                         "The core's other thread ran for %d%% of \"%.80s\", so about %d points of "
                         "backend-bound are that thread's slots.",
                         (int)lround(active->value), scope->name, (int)lround(active->value / 2));
}
