/* A hybrid CPU has a PMU for each kind of core, and perf gives a row for each. It scales a task's
 * rows as if the time on other kinds of core were lost to multiplexing, so that each stands for the
 * whole run and their sum is far too large. */
#include "base/ascii.h"
#include "base/name_table.h"
#include "import/perf/rows.h"

#include <stdlib.h>

enum { MOST_PMUS = 8 };

/* One event's rows, of one run, interval, place and cgroup. */
struct group {
    struct tare_perf_row sum;
    struct tare_perf_row *rows[MOST_PMUS];
    size_t count;
    uint32_t event;
};

struct joiner {
    struct tare_perf_rows *rows;
    struct tare_name_table events, keys;
    struct event {
        const char *first_name;
        bool has_several_pmus;
    } * seen;
    struct group *groups;
    size_t seen_count, group_count;
    bool has_cpu_clock, has_task_clock;
};

/* cpu_core/cycles/u and cpu_core/cycles:u/ give cycles:u. Other PMUs' events give "". */
static struct tare_label plain_name(const char *event)
{
    static const char *const pmus[] = {"cpu_core/", "cpu_atom/", "cpu_lowpower/", "armv7_",
                                       "armv8_",    "armv9_",    "apple_"};
    const char *open = strchr(event, '/'), *close = strrchr(event, '/');
    for (size_t i = 0; open != close && i < TARE_COUNT_OF(pmus); i++) {
        size_t size = (size_t)(close - open - 1);
        if (!tare_starts_with(event, pmus[i]) || memchr(open, '=', size))
            continue;
        const char *modifiers = memchr(open, ':', size) ? "" : close + 1 + (close[1] == ':');
        return tare_label("%.*s%s%s", (int)size, open + 1, *modifiers ? ":" : "", modifiers);
    }
    return (struct tare_label){""};
}

static int add_to_group(struct joiner *joiner, struct tare_perf_row *row, size_t run)
{
    struct tare_label name = plain_name(row->event);
    if (!*name.text)
        return 0;
    struct tare_label key = tare_label("%zu %a %.64s %.64s %s", run, row->time, row->place ?: "",
                                       name.text, row->cgroup ?: "");
    uint32_t event = tare_name_number(&joiner->events, name.text, strlen(name.text));
    uint32_t number = tare_name_number(&joiner->keys, key.text, strlen(key.text));
    if (event == TARE_NO_NAME || number == TARE_NO_NAME ||
        (event == joiner->seen_count &&
         TARE_APPEND(joiner->seen, joiner->seen_count, (struct event){row->event, false})) ||
        (number == joiner->group_count && TARE_APPEND(joiner->groups, joiner->group_count,
                                                      (struct group){.sum = *row, .event = event})))
        return -ENOMEM;
    joiner->seen[event].has_several_pmus |= strcmp(joiner->seen[event].first_name, row->event) != 0;
    struct group *group = &joiner->groups[number];
    for (size_t i = 0; i < group->count; i++)
        if (strcmp(group->rows[i]->event, row->event) == 0)
            return 0; /* perf was given the event twice */
    if (group->count < MOST_PMUS)
        group->rows[group->count++] = row;
    return 0;
}

/* A task is on one kind of core at a time, so its rows' shares of the run add up to all of it,
 * unless the events also took turns. */
static void unscale(struct group *group, double covered)
{
    double running = 0;
    for (size_t i = 0; i < group->count; i++)
        running += group->rows[i]->running;
    /* Since perf 6.2, -x and -j round percentages down to whole ones. */
    bool is_rounded = running > 0 && fabs(remainder(covered, 0.01)) < 1e-6;
    bool is_whole = covered >= (is_rounded ? 1.005 - 0.01 * (double)group->count : 0.9998);
    for (size_t i = 0; i < group->count; i++) {
        struct tare_perf_row *row = group->rows[i];
        if (!row->supported)
            continue;
        /* Times have more digits than percentages. */
        double share = running > 0 ? row->running / running : row->coverage / covered;
        row->value = isnan(row->value) ? 0 : row->value * share;
        row->coverage = is_whole ? 1 : covered;
    }
}

/* Shares of over 100% in all come from threads that ended, whose enabled time the kernel cuts
 * short. What was really counted can still be had, but not whether the events also took turns. */
static void take_raw_counts(struct group *group)
{
    for (size_t i = 0; i < group->count; i++)
        group->rows[i]->value *= group->rows[i]->coverage;
}

static void add_up(const struct joiner *joiner, struct group *group)
{
    struct tare_perf_row *sum = &group->sum;
    double covered = 0;
    for (size_t i = 0; i < group->count; i++)
        covered += isnan(group->rows[i]->value) ? 0 : group->rows[i]->coverage;
    /* -x does not say that it counted whole CPUs, but its default clock does. */
    bool is_task = !sum->is_system_wide && !sum->cgroup && (!sum->place || sum->is_thread) &&
                   (joiner->has_task_clock || !joiner->has_cpu_clock);
    if (is_task && group->count > 1 && covered > 0 && covered < 1.02)
        unscale(group, covered);
    else if (is_task && covered >= 1.02 && (sum->title || joiner->has_task_clock))
        take_raw_counts(group);

    sum->event =
        tare_profile_text(joiner->rows->texts, tare_name_text(&joiner->events, group->event));
    sum->value = 0;
    sum->coverage = 1;
    sum->running = sum->standard_error = NAN;
    for (size_t i = 0; i < group->count; i++) {
        sum->value += group->rows[i]->value;
        sum->coverage = fmin(sum->coverage, group->rows[i]->coverage);
        sum->supported &= group->rows[i]->supported;
    }
}

/* Each sum goes before the first of its rows, and the groups are in that order. */
static int insert_sums(struct joiner *joiner)
{
    struct tare_perf_rows *rows = joiner->rows;
    struct tare_perf_row *items = calloc(rows->count + joiner->group_count, sizeof *items);
    if (!items)
        return -ENOMEM;
    size_t count = 0;
    for (size_t i = 0, next = 0; i < rows->count; i++) {
        bool starts_group =
            next < joiner->group_count && joiner->groups[next].rows[0] == &rows->items[i];
        struct group *group = starts_group ? &joiner->groups[next++] : NULL;
        if (group && joiner->seen[group->event].has_several_pmus) {
            add_up(joiner, group);
            items[count++] = group->sum;
            rows->items[i].starts_run = false;
        }
        items[count++] = rows->items[i];
    }
    free(rows->items);
    rows->items = items;
    rows->count = count;
    return rows->texts->incomplete ? -ENOMEM : 0;
}

int tare_perf_join_hybrid(struct tare_perf_rows *rows)
{
    struct joiner joiner = {.rows = rows};
    int result = 0;
    for (size_t i = 0, run = 0; i < rows->count && result == 0; i++) {
        struct tare_perf_row *row = &rows->items[i];
        run += row->starts_run;
        joiner.has_cpu_clock |= tare_starts_with(row->event, "cpu-clock");
        joiner.has_task_clock |= tare_starts_with(row->event, "task-clock");
        result = add_to_group(&joiner, row, run);
    }
    if (result == 0 && joiner.group_count)
        result = insert_sums(&joiner);
    tare_name_table_free(&joiner.events);
    tare_name_table_free(&joiner.keys);
    free(joiner.seen);
    free(joiner.groups);
    return result;
}
