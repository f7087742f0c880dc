#include "linux/reader/columns.h"

#include <stdio.h>

static bool is_software(const struct tare_event *event, uint64_t config)
{
    return event->attrs[0].type == PERF_TYPE_SOFTWARE && event->attrs[0].config == config;
}

bool tare_usage_has(const struct tare_event *event)
{
    return event->privilege == TARE_PRIVILEGE_ALL &&
           (is_software(event, PERF_COUNT_SW_PAGE_FAULTS) ||
            is_software(event, PERF_COUNT_SW_PAGE_FAULTS_MIN) ||
            is_software(event, PERF_COUNT_SW_PAGE_FAULTS_MAJ));
}

int64_t tare_usage_count(const struct rusage *usage, const struct tare_event *event)
{
    uint64_t config = event->attrs[0].config;
    if (config == PERF_COUNT_SW_CONTEXT_SWITCHES)
        return usage->ru_nvcsw + usage->ru_nivcsw;
    return (config != PERF_COUNT_SW_PAGE_FAULTS_MAJ ? usage->ru_minflt : 0) +
           (config != PERF_COUNT_SW_PAGE_FAULTS_MIN ? usage->ru_majflt : 0);
}

int tare_way_without_counters(const struct tare_event *event)
{
    if (event->kind != TARE_EVENT_PERF)
        return -1;
    if (is_software(event, PERF_COUNT_SW_TASK_CLOCK) || is_software(event, PERF_COUNT_SW_CPU_CLOCK))
        return TARE_WAY_CPU_TIME;
    if (is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) &&
        event->privilege != TARE_PRIVILEGE_USER)
        return TARE_WAY_SWITCHES;
    return tare_usage_has(event) ? TARE_WAY_USAGE : -1;
}

/* Gives -1 if there is none. */
static int way_of(const struct tare_event *event)
{
    if (event->kind != TARE_EVENT_PERF || event->cpus[0])
        return -1;
    int without = tare_way_without_counters(event);
    if (event->obstacle != TARE_OBSTACLE_NONE || (without >= 0 && without != TARE_WAY_USAGE))
        return without;
    if (event->turn >= 0)
        return TARE_WAY_HARDWARE;
    if (is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS))
        return TARE_WAY_MIGRATIONS;
    /* A tracepoint may add more than one at a time, so its ring would not hold its count. */
    uint32_t type = event->attrs[0].type;
    return type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_BREAKPOINT ? TARE_WAY_RING
                                                                      : TARE_WAY_READ;
}

static void add_column(struct tare_columns *columns, struct tare_events *events, int place, int way)
{
    int column = columns->count++;
    events->items[place].obstacle = TARE_OBSTACLE_NONE;
    columns->of_event[place] = (signed char)column;
    columns->event[column] = (signed char)place;
    columns->way[column] = (unsigned char)way;
    columns->timed |= (uint64_t)(way == TARE_WAY_CPU_TIME) << column;
    columns->hardware |= (uint64_t)(way == TARE_WAY_HARDWARE) << column;
}

void tare_columns_assign(struct tare_columns *columns, struct tare_events *events)
{
    *columns =
        (struct tare_columns){.count = 1, .timed = 1, .event = {-1}, .way = {TARE_WAY_CLOCK}};
    int ways[TARE_MAX_EVENTS];
    for (int i = 0; i < events->count; i++)
        ways[i] = way_of(&events->items[i]);
    for (int turn = 0; turn < events->turns; turn++) {
        int first = columns->count;
        for (int i = 0; i < events->count; i++)
            if (events->items[i].turn == turn && ways[i] == TARE_WAY_HARDWARE)
                add_column(columns, events, i, TARE_WAY_HARDWARE);
        columns->turns += columns->count > first;
    }
    for (int way = TARE_WAY_HARDWARE + 1; way <= TARE_WAY_USAGE; way++)
        for (int i = 0; i < events->count; i++)
            if (ways[i] == way)
                add_column(columns, events, i, way);
    for (int i = 0; i < events->count; i++) {
        struct tare_event *event = &events->items[i];
        if (ways[i] < 0)
            columns->of_event[i] = event->kind == TARE_EVENT_WALL_TIME ? 0 : -1;
        if (columns->of_event[i] < 0 && event->obstacle == TARE_OBSTACLE_NONE)
            snprintf(event->reason, sizeof event->reason, "it is not counted for one thread");
    }
}
