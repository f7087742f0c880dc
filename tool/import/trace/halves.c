/* Pairs begin and end events. Writers lose ends, and put events of one instant in any order, so an
 * end goes to the innermost begin of its own name. Only an end that has no begin's name goes to the
 * innermost of all, as the format says. */
#include "import/trace/trace.h"

#include <stdlib.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

struct name {
    size_t innermost;               /* 1 + a place in `open`, or 0 */
    struct tare_trace_event *stray; /* the latest end that found no begin */
    bool begins;                    /* anywhere in the trace */
};

struct pairing {
    struct name *names;
    struct open {
        struct tare_trace_event *event; /* its phase is X once it has ended */
        size_t namesake;                /* the next outer one, as `innermost` */
    } * open;
    size_t depth;
};

static int by_group_and_time(const void *left, const void *right)
{
    const struct tare_trace_event *a = *(const struct tare_trace_event *const *)left;
    const struct tare_trace_event *b = *(const struct tare_trace_event *const *)right;
    return ORDER(a->half.group, b->half.group) ?: ORDER(a->start, b->start) ?: ORDER(a, b);
}

static void join(struct tare_trace_event *begin, struct tare_trace_event *end)
{
    begin->end = end->start;
    begin->phase = end->phase = 'X';
    end->role = TARE_ROLE_IGNORED;
}

static void take_begin(struct pairing *pairing, struct tare_trace_event *begin)
{
    struct name *name = &pairing->names[begin->half.name];
    struct tare_trace_event *stray = name->stray;
    name->stray = NULL;
    if (stray && stray->half.group == begin->half.group && stray->start == begin->start) {
        join(begin, stray);
        return;
    }
    pairing->open[pairing->depth++] = (struct open){begin, name->innermost};
    name->innermost = pairing->depth;
}

static void take_end(struct pairing *pairing, struct tare_trace_event *end)
{
    struct name *name = &pairing->names[end->half.name];
    size_t place = name->begins ? name->innermost : pairing->depth;
    struct open open = place ? pairing->open[place - 1] : (struct open){0};
    if (!open.event) {
        name->stray = end;
        return;
    }
    join(open.event, end);
    pairing->names[open.event->half.name].innermost = open.namesake;
    while (pairing->depth && pairing->open[pairing->depth - 1].event->phase == 'X')
        pairing->depth--;
}

int tare_trace_pair_halves(struct tare_trace *trace, struct tare_trace_event **halves)
{
    size_t count = 0;
    for (size_t i = 0; i < trace->event_count; i++)
        if (trace->events[i].phase != 'X')
            halves[count++] = &trace->events[i];
    struct pairing pairing = {calloc(trace->half_names.count + 1, sizeof *pairing.names),
                              calloc(count + 1, sizeof *pairing.open), 0};
    int error = pairing.names && pairing.open ? 0 : -ENOMEM;
    qsort(halves, count, sizeof(struct tare_trace_event *), by_group_and_time);
    for (size_t i = 0; !error && i < count; i++)
        pairing.names[halves[i]->half.name].begins |= halves[i]->phase == 'B';
    for (size_t i = 0; !error && i < count; i++) {
        while (pairing.depth && halves[i]->half.group != halves[i - 1]->half.group)
            pairing.names[pairing.open[--pairing.depth].event->half.name].innermost = 0;
        (halves[i]->phase == 'B' ? take_begin : take_end)(&pairing, halves[i]);
    }
    free(pairing.names);
    free(pairing.open);

    for (size_t i = 0; !error && i < trace->event_count; i++) {
        struct tare_trace_event *event = &trace->events[i];
        if (event->phase == 'X')
            continue;
        event->role = TARE_ROLE_IGNORED;
        tare_trace_note(&trace->unfinished, tare_name_text(&trace->half_names, event->half.name),
                        event->line, event->phase == 'B' ? "never ends" : "never began");
    }
    return error;
}
