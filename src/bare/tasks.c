/* A task's counters stand still while it is switched out: when it comes back, the start of each of
 * its open calls moves on by what passed meanwhile. */
#include "tasks.h"

#if TARE_BARE_TASKS

enum { NAME_BYTES = 20, NEVER_COUNTED = 1 << 30 };

static struct task {
    const void *id;
    struct tare_node_ *node, *innermost;
    unsigned skipped;
    uint64_t left_at[TARE_BARE_COUNTERS];
    int64_t spent_when_left[TARE_BARE_COUNTERS];
    char name[NAME_BYTES];
} tasks[1 + TARE_BARE_TASKS], no_room; /* the first is what ran before any switch */

static struct task *running = tasks, *unused = tasks + 1;

static bool has_name(const struct task *task, const char *name)
{
    for (unsigned i = 0; i < NAME_BYTES - 1 && (name[i] || task->name[i]); i++)
        if (name[i] != task->name[i])
            return false;
    return true;
}

/* A new task may have the address of one that was deleted. */
static struct task *find_or_add(const void *id, const char *name)
{
    if (!id)
        return tasks;
    for (struct task *task = tasks + 1; task < unused; task++)
        if (task->id == id && has_name(task, name))
            return task;
    if (unused > tasks + TARE_BARE_TASKS ||
        tare_state.free > tare_state.nodes + TARE_BARE_REGIONS) {
        no_room.innermost = tare_state.nodes;
        no_room.skipped = NEVER_COUNTED;
        return &no_room;
    }
    struct task *task = unused++;
    task->id = id;
    for (unsigned i = 0; i < NAME_BYTES - 1 && name[i]; i++)
        task->name[i] = name[i];
    task->node = task->innermost = tare_state.free++;
    task->node->parent = tare_state.nodes;
    task->node->name = task->name;
    task->node->is_task = true;
    tare_snapshot(task->left_at);
    TARE_EACH_COUNTER(c)
        task->node->start[c] = task->left_at[c];
    return task;
}

static void leave(struct task *task, const uint64_t *now)
{
    task->innermost = tare_innermost();
    task->skipped = tare_state.skipped;
    TARE_EACH_COUNTER(c) {
        task->left_at[c] = now[c];
        task->spent_when_left[c] = tare_state.spent[c];
    }
}

/* Leaves what passed until `now` out of its open calls. */
static void catch_up(struct task *task, const uint64_t *now)
{
    for (struct tare_node_ *open = task->innermost; open->parent; open = open->parent) {
        open->away += now[0] - task->left_at[0];
        TARE_EACH_COUNTER(c) {
            open->start[c] += now[c] - task->left_at[c];
            open->spent_at_start[c] += tare_state.spent[c] - task->spent_when_left[c];
        }
    }
    TARE_EACH_COUNTER(c) {
        task->left_at[c] = now[c];
        task->spent_when_left[c] = tare_state.spent[c];
    }
}

/* It times itself, so that only its first and last few instructions count in a task. */
void tare_bare_switch(const void *id, const char *name)
{
    tare_ensure_started();
    uint64_t left[TARE_BARE_COUNTERS], now[TARE_BARE_COUNTERS];
    unsigned long state = tare_lock();
    tare_read_all(left);
    leave(running, left);
    running = find_or_add(id, name ? name : "task");
    tare_state.skipped = running->skipped;
    tare_make_innermost(running->innermost);
    if (!tare_is_between_runs())
        tare_charge(tare_state.nodes, left, TARE_COST_NONE);
    tare_read_all(now);
    catch_up(running, now);
    if (!tare_is_between_runs())
        tare_charge(running->innermost, now, TARE_COST_NONE);
    tare_unlock(state);
}

/* Calls that are under way go on, but belong to neither run. */
static void cut_run(uint64_t *now, bool is_ending)
{
    tare_snapshot(now);
    leave(running, now);
    for (struct task *task = tasks; task < unused; task++)
        catch_up(task, now);
    for (const struct task *task = tasks + 1; task < unused; task++)
        for (struct tare_node_ *open = task->innermost; open != task->node; open = open->parent) {
            if (is_ending)
                tare_leave_call_out(open);
            open->tally.is_open = open->is_stale = true;
            TARE_EACH_COUNTER(c)
                open->spent_at_start[c] = tare_state.spent[c];
        }
}

void tare_tasks_end_run(void)
{
    uint64_t now[TARE_BARE_COUNTERS];
    unsigned long state = tare_lock();
    cut_run(now, true);
    for (const struct task *task = tasks + 1; task < unused; task++) {
        task->node->tally.calls = 1;
        task->node->tally.away = task->node->away;
        TARE_EACH_COUNTER(c)
            task->node->tally.raw[c] = now[c] - task->node->start[c];
        /* It is one call, but no probes began or ended it. */
        for (unsigned column = 0; column < TARE_COLUMNS; column++)
            task->node->tally.charged[column] -= tare_state.costs[TARE_COST_INSIDE][column];
    }
    for (struct tare_node_ *open = tasks->innermost; open->parent; open = open->parent)
        open->tally.unclosed++;
    tare_unlock(state);
}

void tare_tasks_begin_run(void)
{
    uint64_t now[TARE_BARE_COUNTERS];
    if (running == tasks) {
        tare_state.skipped = 0;
        tare_make_innermost(tare_state.nodes);
    }
    tasks->innermost = tare_state.nodes;
    tasks->skipped = 0;
    cut_run(now, false);
    for (const struct task *task = tasks + 1; task < unused; task++) {
        task->node->away = 0;
        TARE_EACH_COUNTER(c)
            task->node->start[c] = now[c];
    }
}

#endif
