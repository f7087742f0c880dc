#include "launch/plan.h"

#include <stdio.h>
#include <string.h>

#define CLOCKS "wall-time,user-time,system-time,peak-rss"
#define SCHEDULER "task-clock,context-switches,cpu-migrations"
#define BASIC "page-faults,instructions,cycles"
#define BASIC_BY_PRIVILEGE \
    "page-faults:u,page-faults:k,instructions:u,instructions:k,cycles:u,cycles:k"
#define FAULTS_BY_PRIVILEGE "page-faults:u,page-faults:k,instructions,cycles"
#define MISSES "{branches,branch-misses},{cache-references,cache-misses}"

static bool is_hardware(const struct tare_event *event)
{
    return tare_event_opens(event) && event->needs_counter;
}

static bool is_named(const struct tare_event *event, const char *canonical)
{
    return strcmp(event->canonical, canonical) == 0;
}

static bool is_basic(const struct tare_event *event)
{
    return is_named(event, "instructions") || is_named(event, "cycles");
}

#define DEFAULTS(basic) CLOCKS "," SCHEDULER "," basic "," MISSES

static int choose_defaults(struct tare_events *events, const char *text, enum tare_privilege bare)
{
    events->count = 0;
    int error = tare_events_parse(events, text, bare);
    for (int i = 0; i < events->count; i++)
        events->items[i].optional = true;
    return error;
}

static int choose_named(struct tare_events *events, const char *named, const char *for_metrics,
                        enum tare_privilege bare)
{
    int error =
        tare_events_parse(events, named ? CLOCKS : CLOCKS ",task-clock", TARE_PRIVILEGE_ALL);
    if (!error && named)
        error = tare_events_parse(events, named, bare);
    if (!error && for_metrics)
        error = tare_events_parse(events, for_metrics, bare);
    return error;
}

bool tare_is_unasked(const char *events, const char *key)
{
    static const char *const always[] = {"wall-time", "user-time", "system-time", "peak-rss"};
    for (size_t i = 0; i < TARE_COUNT_OF(always); i++)
        if (!strcmp(key, always[i]))
            return !events || !strstr(events, always[i]);
    return false;
}

static bool is_fault_count(const struct tare_event *event)
{
    return is_named(event, "page-faults") || is_named(event, "minor-faults") ||
           is_named(event, "major-faults");
}

static bool rusage_has(const struct tare_event *event)
{
    return event->privilege == TARE_PRIVILEGE_ALL &&
           (is_fault_count(event) || is_named(event, "context-switches") ||
            is_named(event, "task-clock"));
}

/* Puts each sum after its two parts. It is as countable as the kernel's part. */
static int add_sums(struct tare_plan *plan)
{
    struct tare_events *events = &plan->events, *sums = &plan->scratch;
    sums->count = 0;
    int error = tare_events_parse(sums, BASIC, TARE_PRIVILEGE_ALL), added = 0;
    for (int i = 1; !error && i < events->count; i++) {
        struct tare_event *user = &events->items[i - 1], *kernel = user + 1, *sum = user + 2;
        if (kernel->privilege != TARE_PRIVILEGE_KERNEL)
            continue;
        memmove(sum + 1, sum, (size_t)(events->count++ - ++i) * sizeof *sum);
        *sum = sums->items[added++];
        sum->optional = true;
        tare_event_obstruct(sum, kernel->obstacle, "%s", kernel->reason);
        user->demoted = !user->obstacle && kernel->obstacle == TARE_OBSTACLE_PERMISSION;
        plan->roles[i] = TARE_ROLE_SUM;
    }
    return error;
}

static void assign_roles(struct tare_plan *plan)
{
    for (int i = 0; i < plan->events.count; i++) {
        struct tare_event *event = &plan->events.items[i];
        event->turn = -1;
        /* Beside a user count from perf, a total from rusage would invite a false subtraction. */
        bool has_part = plan->roles[i] == TARE_ROLE_SUM && !event[-2].obstacle;
        if (event->obstacle && rusage_has(event) && !has_part)
            plan->roles[i] = TARE_ROLE_RUSAGE;
        else if (event->optional && event->obstacle == TARE_OBSTACLE_NO_SUCH_EVENT &&
                 !is_basic(event))
            plan->roles[i] = TARE_ROLE_DROPPED;
    }
}

static struct tare_event *try_event(struct tare_events *trial, const struct tare_event *event)
{
    trial->items[trial->count] = *event;
    return &trial->items[trial->count++];
}

/* Gives whether every event had room. */
static bool split_named(struct tare_plan *plan, int copies, struct tare_split *split)
{
    struct tare_events *trial = &plan->scratch;
    trial->count = 0;
    for (int i = 0; i < plan->events.count; i++)
        try_event(trial, &plan->events.items[i]);
    tare_events_plan(trial, copies);
    split->turns = trial->turns;
    bool placed = !trial->crowded;
    for (int i = 0; i < trial->count; i++) {
        split->turn[i] = trial->items[i].turn;
        placed &= trial->items[i].obstacle == plan->events.items[i].obstacle;
    }
    return placed;
}

static void use_split(struct tare_plan *plan, const struct tare_split *split)
{
    plan->events.turns = split->turns;
    for (int i = 0; i < plan->events.count; i++)
        plan->events.items[i].turn = split->turn[i];
}

static bool parts_a_group(const struct tare_plan *plan, const struct tare_split *split)
{
    const struct tare_event *items = plan->events.items;
    for (int i = 0; i < plan->events.count; i++)
        for (int j = 0; j < i; j++)
            if (items[i].together && items[i].together == items[j].together &&
                items[i].turn == items[j].turn && split->turn[i] != split->turn[j])
                return true;
    return false;
}

/* Turns that fit twice cost a single run nothing, since the kernel runs as many of them at once as
 * it can. They cost a repeated one launches, so it waits until it has seen regions. A group is
 * never parted for their sake: its ratios would be lost, to the regions too. */
static void plan_named(struct tare_plan *plan, bool repeated)
{
    tare_events_separate(&plan->events);
    for (int i = 0; i < plan->events.count; i++)
        plan->for_regions[i] =
            plan->events.items[i].kind <= TARE_EVENT_WALL_TIME && !plan->events.items[i].cpus[0];
    plan->reruns = repeated;
    bool has_twice = split_named(plan, 2, &plan->twice);
    if (has_twice && plan->twice.turns <= 1) {
        use_split(plan, &plan->twice);
        plan->room_for_regions = plan->fits_once = true;
        return;
    }
    tare_events_plan(&plan->events, 1);
    plan->fits_once = plan->events.turns <= 1;
    if (!has_twice || parts_a_group(plan, &plan->twice))
        plan->twice.turns = 0;
    else if (!repeated || plan->twice.turns <= plan->events.turns)
        tare_plan_make_room(plan);
}

bool tare_plan_make_room(struct tare_plan *plan)
{
    if (plan->room_for_regions)
        return false;
    if (plan->twice.turns > 0)
        use_split(plan, &plan->twice);
    else if (plan->events.turns > 0 && 2 * plan->events.turns <= TARE_MAX_EVENTS)
        plan->apart = true;
    else
        return false;
    return plan->room_for_regions = true;
}

/* Defaults get counters in this order. */
enum rank { RANK_BASIC, RANK_KERNEL_SHARE, RANK_MISSES, RANK_NONE };

static enum rank rank_of(const struct tare_plan *plan, int i)
{
    const struct tare_event *event = &plan->events.items[i];
    if (plan->roles[i] != TARE_ROLE_COUNTED || !is_hardware(event))
        return RANK_NONE;
    if (!is_basic(event))
        return RANK_MISSES;
    return plan->roles[i + 1] == TARE_ROLE_SUM ? RANK_KERNEL_SHARE : RANK_BASIC;
}

static const char *copy_name(const struct tare_event *event, char name[sizeof event->name])
{
    snprintf(name, sizeof event->name, "%.100s for regions", event->name);
    return name;
}

static void try_rank(struct tare_plan *plan, enum rank rank, bool as_copies)
{
    for (int i = 0; i < plan->events.count; i++) {
        if (rank_of(plan, i) != rank)
            continue;
        struct tare_event *tried = try_event(&plan->scratch, &plan->events.items[i]);
        if (as_copies) {
            copy_name(&plan->events.items[i], tried->name);
            tried->together += tried->together ? TARE_MAX_EVENTS : 0;
        }
    }
}

static void try_defaults(struct tare_plan *plan, bool with_regions)
{
    plan->scratch.count = 0;
    for (enum rank rank = RANK_BASIC; rank < RANK_NONE; rank++) {
        try_rank(plan, rank, false);
        if (with_regions && rank != RANK_KERNEL_SHARE)
            try_rank(plan, rank, true);
    }
    tare_events_plan(&plan->scratch, 1);
}

static bool fitted(const struct tare_plan *plan, const char *name)
{
    for (int i = 0; i < plan->scratch.count; i++)
        if (strcmp(plan->scratch.items[i].name, name) == 0)
            return is_hardware(&plan->scratch.items[i]);
    return false;
}

/* What fits beside the regions' copies is pinned. What fits only without them is spare. If nothing
 * fits, the basic events are pinned all the same, which displaces those who share the PMU by turns.
 */
static void plan_defaults(struct tare_plan *plan)
{
    struct tare_events *events = &plan->events;
    bool sure[TARE_MAX_EVENTS] = {0}, all_sure = true;
    try_defaults(plan, true);
    for (int i = 0; i < events->count; i++) {
        struct tare_event *event = &events->items[i];
        char name[sizeof event->name];
        sure[i] = rank_of(plan, i) == RANK_NONE || fitted(plan, event->name);
        all_sure &= sure[i];
        plan->for_regions[i] = sure[i] && fitted(plan, copy_name(event, name));
    }
    if (!all_sure)
        try_defaults(plan, false);
    for (int i = 0; i < events->count; i++) {
        struct tare_event *event = &events->items[i];
        if (rank_of(plan, i) == RANK_NONE)
            continue;
        event->turn = 0;
        events->turns = 1;
        if (sure[i])
            continue;
        if (fitted(plan, event->name)) {
            plan->roles[i] = TARE_ROLE_SPARE;
        } else if (rank_of(plan, i) == RANK_MISSES) {
            tare_event_leave_out(event);
        } else if (rank_of(plan, i) != RANK_BASIC) {
            plan->roles[i] = TARE_ROLE_DROPPED;
        } else if (plan->scratch.turns > 0) {
            tare_event_obstruct(event, TARE_OBSTACLE_NO_COUNTER,
                                "other users of the PMU left it no counter");
        }
    }
    plan->room_for_regions = plan->fits_once = true;
}

/* One count of faults serves regions: the fullest that is allowed. */
static void give_regions_software(struct tare_plan *plan)
{
    int faults = 0;
    for (int i = 0; i < plan->events.count; i++) {
        const struct tare_event *event = &plan->events.items[i];
        plan->for_regions[i] |= event->kind == TARE_EVENT_WALL_TIME ||
                                is_named(event, "task-clock") ||
                                is_named(event, "context-switches");
        if (is_fault_count(event) && !event->obstacle)
            faults = i;
    }
    plan->for_regions[faults] = true;
}

int tare_plan_choose(struct tare_plan *plan, const struct tare_runner_options *options)
{
    const char *for_metrics = options->metrics ? tare_metrics_events(options->metrics) : NULL;
    for_metrics = for_metrics && *for_metrics ? for_metrics : NULL;
    plan->named = options->events || for_metrics;
    if (plan->named)
        return choose_named(&plan->events, options->events, for_metrics, options->bare);
    return choose_defaults(&plan->events,
                           options->bare == TARE_PRIVILEGE_ALL ? DEFAULTS(BASIC_BY_PRIVILEGE)
                                                               : DEFAULTS(BASIC),
                           options->bare);
}

/* A PMU that cannot tell user from kernel takes the modifier off an optional event. The defaults
 * then go unsplit, unless one privilege was asked for. */
static int check_defaults(struct tare_events *events, enum tare_privilege bare)
{
    for (int i = 0; i < events->count; i++)
        events->items[i].optional = bare == TARE_PRIVILEGE_ALL;
    tare_events_check(events);
    bool unsplit = false;
    for (int i = 0; i < events->count; i++) {
        events->items[i].optional = true;
        unsplit |= is_basic(&events->items[i]) && events->items[i].privilege == TARE_PRIVILEGE_ALL;
    }
    int error = unsplit ? choose_defaults(events, DEFAULTS(FAULTS_BY_PRIVILEGE), bare) : 0;
    if (unsplit)
        tare_events_check(events);
    return error;
}

int tare_plan_make(struct tare_plan *plan, const struct tare_runner_options *options)
{
    int error = tare_plan_choose(plan, options);
    if (error)
        return error;
    if (plan->named)
        tare_events_check(&plan->events);
    else
        error = check_defaults(&plan->events, options->bare);
    for (int i = 0; i < plan->events.count; i++)
        tare_event_check_socket(&plan->events.items[i]);
    if (!error && !plan->named && options->bare == TARE_PRIVILEGE_ALL)
        error = add_sums(plan);
    assign_roles(plan);
    if (plan->named) {
        plan_named(plan, options->repeated);
    } else {
        plan_defaults(plan);
        give_regions_software(plan);
    }
    return error;
}

static bool in_launch(const struct tare_plan *plan, const struct tare_event *event, int launch)
{
    return !plan->reruns || event->turn < 0 || event->turn == launch;
}

bool tare_plan_opens(const struct tare_plan *plan, int event, int launch)
{
    const struct tare_event *item = &plan->events.items[event];
    return tare_event_opens(item) && plan->roles[event] <= TARE_ROLE_SPARE &&
           in_launch(plan, item, launch);
}

int tare_plan_launches(const struct tare_plan *plan)
{
    if (plan->apart)
        return 2 * plan->events.turns;
    return plan->reruns && plan->events.turns > 1 ? plan->events.turns : 1;
}

bool tare_plan_may_multiplex(const struct tare_plan *plan)
{
    return !plan->reruns && (plan->events.turns > 1 || !plan->room_for_regions);
}

const struct tare_events *tare_plan_regions(struct tare_plan *plan, int launch)
{
    struct tare_events *chosen = &plan->scratch;
    chosen->count = chosen->turns = 0;
    launch -= plan->apart ? plan->events.turns : 0;
    for (int i = 0; i < plan->events.count; i++) {
        const struct tare_event *item = &plan->events.items[i];
        bool missed = !plan->for_regions[i] && rank_of(plan, i) == RANK_BASIC;
        if (!(plan->for_regions[i] || missed) || !in_launch(plan, item, launch))
            continue;
        struct tare_event *event = try_event(chosen, item);
        if (missed)
            tare_event_obstruct(event, TARE_OBSTACLE_NO_COUNTER,
                                "the command took its only counter; name it with -e, and add -r 2");
        if (plan->reruns && event->turn > 0)
            event->turn = 0;
        if (event->turn >= chosen->turns)
            chosen->turns = event->turn + 1;
    }
    return chosen;
}

void tare_plan_explain(struct tare_plan *plan, struct tare_profile *profile)
{
    bool user_only = false;
    for (int i = 0; i < plan->events.count; i++)
        user_only |= plan->events.items[i].demoted;
    struct tare_events *missed = &plan->scratch;
    missed->count = 0;
    for (int i = 0; i < plan->events.count; i++) {
        const struct tare_event *event = &plan->events.items[i];
        bool said = user_only && event->optional && event->obstacle == TARE_OBSTACLE_PERMISSION;
        bool stands_for_parts = plan->roles[i] == TARE_ROLE_SUM && event[-2].obstacle &&
                                event[-2].obstacle == event->obstacle && !said &&
                                plan->roles[i - 1] == TARE_ROLE_COUNTED;
        missed->count -= stands_for_parts ? 2 : 0;
        if (stands_for_parts || (plan->roles[i] <= TARE_ROLE_SPARE && !said))
            try_event(missed, event);
    }
    tare_events_explain(missed->items, missed->count, profile);
}
