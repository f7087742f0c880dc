/* The calls that took far longer than their region's median, and how else they differ from it. */
#include "model/slowest.h"
#include "output/report/report.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ROWS = 5, ENOUGH_WORDS = 28, LEAST_CALLS = 3 };

/* How many times the median stands out. */
#define SLOW 1.5
/* The part of one call's excess that makes another the same delay. */
#define MOST_OF 0.8

/* Over the median call's; NAN without both. */
static double excess_of(const struct tare_slow_call *call, const struct tare_counter *counter)
{
    return counter ? tare_real(tare_row_value(&call->values, counter)) - counter->spread.median
                   : NAN;
}

static bool stands_out(const struct tare_slow_call *call, const struct tare_counter *counter)
{
    double excess = excess_of(call, counter);
    return excess > 0 && excess >= (SLOW - 1) * fabs(counter->spread.median);
}

static double worst_of(const struct tare_scope *scope)
{
    return excess_of(scope->slowest, scope->counters[0]);
}

/* Those far less slow than the slowest would only distract from it. */
static size_t count_slow(const struct tare_scope *scope)
{
    size_t count = 0;
    while (scope && scope->count >= LEAST_CALLS && scope->counter_count &&
           count < scope->slowest_count && stands_out(&scope->slowest[count], scope->counters[0]) &&
           excess_of(&scope->slowest[count], scope->counters[0]) >= worst_of(scope) / 100)
        count++;
    return count;
}

static const struct tare_counter *counter_of(const struct tare_scope *scope, const char *event)
{
    TARE_FOR_EACH (counter, counter, scope)
        if (strcmp(counter->event, event) == 0 && !isnan(counter->spread.median))
            return counter;
    return NULL;
}

static void tell_waiting(struct tare_list *list, const struct tare_scope *scope,
                         const struct tare_slow_call *call)
{
    const struct tare_counter *wall = counter_of(scope, "wall-time"),
                              *on_cpu = counter_of(scope, "task-clock");
    const char *cause = call->preempted                                 ? "preempted"
                        : scope->details.preempted_calls != TARE_ABSENT ? "waiting"
                                                                        : "waiting or preempted";
    double away = excess_of(call, wall) - excess_of(call, on_cpu);
    if (away >= excess_of(call, wall) / 10)
        tare_list_add(list, "%s for %s", cause, tare_number(away, TARE_UNIT_NS).text);
    else if (isnan(away) &&
             (call->preempted || excess_of(call, counter_of(scope, "context-switches")) > 0))
        tare_list_add(list, "%s", cause);
}

static void tell_more(struct tare_list *list, double excess, double median, const char *name)
{
    if (strlen(list->text) >= ENOUGH_WORDS)
        return;
    if (median >= 10)
        tare_list_add(list, "%s× the %s", tare_number_ratio(1 + excess / median, "").text, name);
    else
        tare_list_add(list, "+%s %s", tare_number(excess, TARE_UNIT_COUNT).text, name);
}

/* Those that only say again that it took longer, or left the CPU. */
static bool follows_time(const struct tare_counter *counter)
{
    static const char *const events[] = {"cycles", "ref-cycles", "context-switches", NULL};
    bool is_fetch =
        counter->source == TARE_SOURCE_SIMULATOR && !strcmp(counter->event, "L1-icache-loads");
    return counter->unit == TARE_UNIT_NS || is_fetch ||
           tare_name_index(events, counter->event) >= 0;
}

void tare_describe_slow_call(struct tare_list *list, const struct tare_scope *scope,
                             const struct tare_slow_call *call)
{
    tell_waiting(list, scope, call);
    double usual_items = tare_real(scope->details.items) / (double)scope->count;
    if (tare_real(call->items) >= SLOW * usual_items)
        tare_list_add(list, "%s", tare_number_of(call->items, "item").text);
    TARE_FOR_EACH (counter, counter, scope)
        if (counter->index > 0 && !follows_time(counter) && stands_out(call, counter))
            tell_more(list, excess_of(call, counter), counter->spread.median, counter->key);
    if (list->count || scope->counters[0]->unit != TARE_UNIT_NS)
        return;
    if (!isnan(excess_of(call, counter_of(scope, "instructions"))))
        tare_list_add(list, "about as many instructions");
    if (!isnan(excess_of(call, counter_of(scope, "task-clock"))))
        tare_list_add(list, "stayed on the CPU");
}

static void put_call(struct tare_document *document, const struct tare_scope *scope,
                     const struct tare_slow_call *call)
{
    const struct tare_counter *first = scope->counters[0];
    struct tare_list differences = {0};
    tare_describe_slow_call(&differences, scope, call);
    tare_table_row(document);
    tare_table_text(document, scope->name);
    tare_table_text(document, tare_number_count(call->number).text);
    tare_table_text(document, call->tagged ? tare_label("%" PRIu64, call->tag).text : "");
    tare_table_text(document,
                    tare_number(tare_real(tare_row_value(&call->values, first)), first->unit).text);
    tare_table_text(document, tare_number(first->spread.median, first->unit).text);
    tare_table_text(document, tare_list_text(&differences));
    tare_table_text(document, scope->thread_count > 1 && call->track ? call->track : "");
}

/* Its slowest call is one link of a chain: a region around it and one inside it show the same. */
static bool is_between(const struct tare_scope *scope)
{
    const struct tare_slow_call *call = scope->slowest;
    if (call->tagged || count_slow(scope->parent) == 0 ||
        worst_of(scope->parent) < MOST_OF * worst_of(scope))
        return false;
    for (const struct tare_scope *child = scope->first_child; child; child = child->next_sibling)
        if (count_slow(child) && worst_of(child) >= MOST_OF * worst_of(scope))
            return true;
    return false;
}

void tare_report_slowest(struct tare_document *document, const struct tare_grid *grid)
{
    /* A blank line and the header come first. */
    int room = tare_screen_room(document) - 2;
    size_t most = (size_t)fmin(fmax(room, 1), (double)tare_screen_rows(document, MOST_ROWS));
    struct tare_ranking worst = {.room = most};
    size_t unshown = 0;
    for (size_t i = 0; i < grid->line_count; i++) {
        const struct tare_scope *scope = grid->lines[i].scope;
        unshown += count_slow(scope);
        if (count_slow(scope) && !(document->brief && is_between(scope)))
            tare_ranking_offer(&worst, scope, worst_of(scope));
    }
    if (worst.count == 0)
        return;

    const struct tare_counter *first = ((const struct tare_scope *)worst.items[0])->counters[0];
    bool sampled = false;
    tare_table_begin(document, "nRrrRlL");
    tare_table_header(document, "slowest calls|call|tag");
    tare_table_text(document, first->key);
    tare_table_header(document, "median|against a median call|on");
    for (size_t i = 0; i < worst.count; i++) {
        const struct tare_scope *scope = worst.items[i];
        size_t rows = (most + worst.count - 1 - i) / worst.count;
        for (size_t j = 0; j < rows && j < count_slow(scope); j++, unshown--)
            put_call(document, scope, &scope->slowest[j]);
        sampled |= scope->counters[0]->status == TARE_STATUS_ESTIMATED;
    }
    tare_table_end(document);
    if (sampled)
        tare_document_note(document, "of the calls that were measured");
    if (unshown && document->brief)
        tare_screen_omit(document, "more slow calls");
}
