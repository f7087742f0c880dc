/* Which hardware events run at once. The kernel opens any group that would fit an empty PMU, and
 * then never runs it if a watchdog or another user holds a counter: only a trial tells. */
#include "linux/events/group.h"
#include "linux/events/names.h"
#include "linux/events/sysfs.h"

#include <stdio.h>
#include <string.h>

enum { MOST_COPIES = 4, CLOCK_ATTEMPTS = 1000 };

/* A set of places in the list of events. */
typedef uint64_t places;

struct trial {
    struct tare_events *events;
    struct tare_group_options options;
    int copies;
    int error; /* the errno of the last event that did not open, or 0 */
    struct tare_core_types cores;
    struct tare_group groups[MOST_COPIES];
    struct tare_group_reading last[MOST_COPIES];
};

static places only(int place)
{
    return (places)1 << place;
}

static int first_of(places set)
{
    return __builtin_ctzll(set);
}

static void shrink(struct trial *trial, int count)
{
    for (int copy = 0; copy < trial->copies; copy++)
        tare_group_truncate(&trial->groups[copy], count);
    if (!count)
        memset(trial->last, 0, sizeof trial->last);
}

static bool grow(struct trial *trial, places set)
{
    int count = trial->groups[0].count;
    for (; set; set &= set - 1)
        for (int copy = 0; copy < trial->copies; copy++) {
            trial->error = -tare_group_add(&trial->groups[copy],
                                           &trial->events->items[first_of(set)], &trial->options);
            if (trial->error) {
                shrink(trial, count);
                return false;
            }
        }
    return true;
}

/* Switches every copy on for a moment, and sees whether each got its counters. */
static bool runs_here(struct trial *trial)
{
    for (int attempt = 0; attempt < CLOCK_ATTEMPTS; attempt++) {
        bool ran = true, timed = true;
        for (int copy = 0; copy < trial->copies; copy++)
            tare_group_enable(&trial->groups[copy], true);
        for (int copy = trial->copies - 1; copy >= 0; copy--) {
            struct tare_group_reading now, *last = &trial->last[copy];
            /* A pinned group that got no counters says so only until it is disabled. */
            if (trial->options.pinned)
                return tare_group_read(&trial->groups[copy], &now) == 0 && now.running;
            tare_group_enable(&trial->groups[copy], false);
            if (tare_group_read(&trial->groups[copy], &now) < 0) {
                ran = false;
                continue;
            }
            uint64_t enabled = now.enabled - last->enabled,
                     running = now.raw_running - last->raw_running;
            timed &= enabled > 0;
            ran &= trial->groups[copy].core_types > 1 ? running > 0 : running == enabled;
            *last = now;
        }
        if (timed || !ran)
            return ran;
    }
    return true;
}

/* Core types differ in how many counters they have, so a hybrid CPU needs a visit to each. */
static bool runs(struct trial *trial)
{
    struct tare_cpus allowed, cpus;
    if (trial->groups[0].core_types < 2 || sched_getaffinity(0, sizeof allowed, allowed.sets) < 0)
        return runs_here(trial);
    bool ran = true, visited = false;
    for (int i = 0; ran && i < tare_core_types_find(&trial->cores); i++) {
        char list[256];
        tare_sysfs_text(list, sizeof list, TARE_PMU_DIRECTORY "/%s/cpus",
                        trial->cores.items[i].name);
        if (tare_cpus_parse(&cpus, list) < 0)
            continue;
        CPU_AND_S(sizeof cpus, cpus.sets, cpus.sets, allowed.sets);
        if (sched_setaffinity(0, sizeof cpus, cpus.sets) == 0) {
            visited = true;
            ran = runs_here(trial);
        }
    }
    if (!visited)
        return runs_here(trial);
    sched_setaffinity(0, sizeof allowed, allowed.sets);
    return ran;
}

static bool joins(struct trial *trial, places set)
{
    int count = trial->groups[0].count;
    if (!grow(trial, set))
        return false;
    if (runs(trial))
        return true;
    shrink(trial, count);
    return false;
}

/* An event that does not run alone as often as was asked. Pinned, it displaces those who only share
 * the PMU by turns; if it still does not run, no counter is to be had. */
static void judge_misfit(struct trial *trial, int place)
{
    struct tare_event *event = &trial->events->items[place];
    int copies = trial->copies;
    trial->copies = 1;
    trial->options.pinned = true;
    if (joins(trial, only(place)))
        event->crowded = trial->events->crowded = true;
    else if (trial->error)
        tare_event_refused(event, trial->error);
    else
        tare_event_obstruct(event, TARE_OBSTACLE_NO_COUNTER,
                            "other users of the PMU hold every counter that could count it");
    shrink(trial, 0);
    trial->options.pinned = false;
    trial->copies = copies;
}

/* The event at `place`, and those of `among` that should stay with it. */
static places companions(const struct tare_events *events, int place, places among)
{
    places set = only(place);
    int together = events->items[place].together;
    for (; together && among; among &= among - 1)
        if (events->items[first_of(among)].together == together)
            set |= only(first_of(among));
    return set;
}

/* Adds to the trial's turn what fits of `candidates`, and gives those. A set that does not fit an
 * empty turn leaves `*whole`, and its members are placed one by one. */
static places fill(struct trial *trial, places candidates, places *whole)
{
    places taken = 0;
    while (candidates) {
        int place = first_of(candidates);
        places set =
            *whole & only(place) ? companions(trial->events, place, candidates) : only(place);
        bool empty = !trial->groups[0].count;
        if (joins(trial, set)) {
            taken |= set;
        } else if (empty && set != only(place)) {
            *whole &= ~set;
            continue;
        } else if (empty) {
            judge_misfit(trial, place);
        }
        candidates &= ~set;
    }
    return taken;
}

static void assign_turn(struct tare_events *events, places set)
{
    events->turns += set != 0;
    for (; set; set &= set - 1)
        events->items[first_of(set)].turn = events->turns - 1;
}

/* The events that need a counter and have not been found to lack one. */
static places waiting(const struct tare_events *events, bool optional)
{
    places set = 0;
    for (int i = 0; i < events->count; i++) {
        const struct tare_event *event = &events->items[i];
        if (tare_event_opens(event) && event->needs_counter && event->turn < 0 && !event->crowded &&
            event->optional == optional)
            set |= only(i);
    }
    return set;
}

/* Breakpoints take registers of their own, and cannot take turns: check found room for one copy. */
static void mark_crowded_breakpoints(struct trial *trial)
{
    struct tare_events *events = trial->events;
    for (int i = 0; trial->copies > 1 && i < events->count; i++)
        if (tare_event_opens(&events->items[i]) &&
            events->items[i].attrs[0].type == PERF_TYPE_BREAKPOINT && !grow(trial, only(i)))
            events->items[i].crowded = events->crowded = true;
    shrink(trial, 0);
}

static void settle_leftovers(struct tare_events *events)
{
    for (int i = 0; i < events->count; i++) {
        struct tare_event *event = &events->items[i];
        if (!tare_event_opens(event) || !event->needs_counter || event->turn >= 0)
            continue;
        if (event->optional)
            tare_event_leave_out(event);
        else
            assign_turn(events, only(i));
    }
}

static places members_of(const struct tare_events *events, int group, places among)
{
    for (places rest = among; rest; rest &= rest - 1)
        if (!(events->items[first_of(rest)].groups & only(group)))
            among &= ~only(first_of(rest));
    return among;
}

static struct tare_event *add_copy(struct tare_events *events, const struct tare_event *event)
{
    if (events->count == TARE_MAX_EVENTS)
        return NULL;
    int number = 1;
    for (int i = 0; i < events->count; i++)
        number += events->items[i].privilege == event->privilege &&
                  !strcmp(events->items[i].canonical, event->canonical);
    struct tare_event *copy = &events->items[events->count++];
    *copy = *event;
    copy->labelled = true;
    copy->stem +=
        snprintf(copy->name + copy->stem, sizeof copy->name - (size_t)copy->stem, "#%d", number);
    strncat(copy->name, event->name + event->stem, sizeof copy->name - (size_t)copy->stem - 1);
    return copy;
}

/* Takes from `*groups` as many as fit together, and gives their events. The first is taken anyway.
 */
static places take_part(struct trial *trial, places set, uint64_t *groups)
{
    places part = 0;
    for (uint64_t rest = *groups; rest; rest &= rest - 1) {
        places members = members_of(trial->events, first_of(rest), set);
        bool fits = !(members & ~part) || joins(trial, members & ~part), first = !part;
        if (fits || first) {
            part |= members;
            *groups &= ~only(first_of(rest));
        }
        if (!fits && first)
            break;
    }
    shrink(trial, 0);
    return part;
}

static void separate(struct trial *trial, places set)
{
    struct tare_event *items = trial->events->items;
    uint64_t groups = 0, kept[TARE_MAX_EVENTS] = {0};
    for (places rest = set; rest; rest &= rest - 1)
        groups |= items[first_of(rest)].groups;
    if (!(groups & (groups - 1)))
        return;
    while (groups) {
        uint64_t before = groups;
        for (places part = take_part(trial, set, &groups); part; part &= part - 1) {
            int place = first_of(part);
            struct tare_event *event =
                kept[place] ? add_copy(trial->events, &items[place]) : &items[place];
            if (!event)
                continue;
            event->together = first_of(before) + 1;
            *(kept[place] ? &event->groups : &kept[place]) = only(first_of(before));
        }
    }
    for (; set; set &= set - 1)
        items[first_of(set)].groups = kept[first_of(set)];
}

void tare_events_separate(struct tare_events *events)
{
    struct trial trial = {.events = events, .options = {.cpu = -1}, .copies = 1};
    places left = 0;
    for (int i = 0; i < events->count; i++)
        if (tare_event_opens(&events->items[i]) && events->items[i].needs_counter)
            left |= only(i);
    for (places set; left; left &= ~set)
        separate(&trial, set = companions(events, first_of(left), left));
}

void tare_events_plan(struct tare_events *events, int copies)
{
    tare_events_separate(events);
    struct trial trial = {.events = events, .options = {.cpu = -1}};
    trial.copies = copies < 1 ? 1 : copies > MOST_COPIES ? MOST_COPIES : copies;
    events->turns = 0;
    events->crowded = false;
    for (int i = 0; i < events->count; i++) {
        events->items[i].turn = -1;
        events->items[i].crowded = false;
    }
    mark_crowded_breakpoints(&trial);

    places whole = ~(places)0, all = waiting(events, false) | waiting(events, true);
    if (all && joins(&trial, all)) {
        assign_turn(events, all);
    } else {
        places named = fill(&trial, waiting(events, false), &whole);
        assign_turn(events, named | fill(&trial, waiting(events, true), &whole));
    }
    shrink(&trial, 0);
    while (waiting(events, false)) {
        assign_turn(events, fill(&trial, waiting(events, false), &whole));
        shrink(&trial, 0);
    }
    settle_leftovers(events);
}
