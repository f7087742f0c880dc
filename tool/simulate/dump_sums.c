#include "simulate/dump_sums.h"

#include "base/array.h"
#include "base/ascii.h"
#include "linux/simulated/journal.h"

#include <search.h>
#include <stdio.h>
#include <string.h>

#define CLIENT_REQUEST "Client Request: "

/* A child starts with a copy of what its parent has not dumped, and an exec drops it. Dumps before
 * those cover only the calling thread, so another marks the start of each thread. It is at the
 * first function that glibc calls there: Callgrind takes a second start_thread for a recursion. */
const char *const tare_dump_sums_options[] = {
    "--trace-children=yes",
    "--separate-threads=yes",
    "--dump-before=fork",
    "--dump-before=_Fork",
    "--dump-before=vfork",
    "--dump-before=clone",
    "--dump-before=execve",
    "--dump-before=execveat",
    "--dump-before=fexecve",
    "--dump-before=__ctype_init",
    NULL,
};

struct thread {
    struct tare_costs costs;
    bool inherited; /* its next dump repeats what it did in the parent process */
};

struct tare_process {
    int64_t pid;
    enum { BEGUN, RUNNING, EXECUTING, FINISHED } state;
    bool spoiled, threaded, replaced;
    struct thread *threads;
    size_t thread_count;
};

/* A dump that may have come just before a fork, in a process with several threads. */
struct tare_fork {
    int64_t block, thread;
    size_t thread_count;
};

static int by_first_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* NULL when memory runs out. */
static struct tare_process *find_process(struct tare_dump_sums *sums, int64_t pid)
{
    uint32_t number = tare_name_number(&sums->pids, &pid, sizeof pid);
    if (number == sums->process_count)
        TARE_APPEND(sums->processes, sums->process_count, (struct tare_process){.pid = pid});
    return number < sums->process_count ? &sums->processes[number] : NULL;
}

int tare_dump_sums_process(struct tare_dump_sums *sums, int64_t pid)
{
    return find_process(sums, pid) ? 0 : tare_no_memory();
}

int tare_dump_sums_program(struct tare_dump_sums *sums, int64_t pid)
{
    struct tare_process *process = find_process(sums, pid);
    if (!process)
        return tare_no_memory();
    sums->earlier_gaps.threaded_exec += process->state == EXECUTING && process->threaded;
    sums->earlier_gaps.unseen += process->state == RUNNING;
    sums->earlier_gaps.unfinished += process->spoiled;
    bool replaced = process->state == EXECUTING || process->state == RUNNING;
    free(process->threads);
    *process = (struct tare_process){.pid = pid, .state = RUNNING, .replaced = replaced};
    return 0;
}

int tare_dump_sums_spoil(struct tare_dump_sums *sums, int64_t pid)
{
    struct tare_process *process = find_process(sums, pid);
    if (!process)
        return tare_no_memory();
    process->spoiled = true;
    return 0;
}

static int add_threads(struct tare_process *process, size_t count, bool inherited)
{
    int result = 0;
    while (result == 0 && process->thread_count < count)
        result = TARE_APPEND(process->threads, process->thread_count,
                             (struct thread){.inherited = inherited});
    return result;
}

/* A child goes on from its parent's count of basic blocks, which tells where it forked. */
static int take_first_dump(struct tare_dump_sums *sums, struct tare_process *process,
                           const struct tare_dump *dump)
{
    if (process->replaced || process == sums->processes)
        return 0;
    sums->earlier_gaps.unseen += dump->first_block == 0;
    for (size_t i = sums->fork_count; i-- > 0;) {
        const struct tare_fork *fork = &sums->forks[i];
        if (fork->block != dump->first_block)
            continue;
        int result = add_threads(process, fork->thread_count, true);
        if (result == 0)
            process->threads[fork->thread - 1].inherited = false;
        return result;
    }
    return 0;
}

static int add_function(void *context, const char *object, const char *function,
                        const struct tare_costs *costs)
{
    struct tare_dump_sums *sums = context;
    object = basename(object);
    /* Addresses change with every build, so code without a symbol goes under its file's name. */
    char unnamed[300];
    if (tare_starts_with(function, "0x")) {
        snprintf(unnamed, sizeof unnamed, "(no symbol in %s)", object);
        function = unnamed;
    }
    uint32_t number = tare_name_number(&sums->function_names, function, strlen(function));
    if (number == sums->function_count)
        TARE_APPEND(
            sums->functions, sums->function_count,
            (struct tare_function_costs){.name = strdup(function), .object = strdup(object)});
    if (number >= sums->function_count || !sums->functions[number].name)
        return tare_no_memory();
    struct tare_function_costs *sum = &sums->functions[number];
    if (sum->object && strcmp(sum->object, object) != 0) {
        free(sum->object);
        sum->object = NULL;
    }
    tare_costs_add(&sum->costs, costs, 1);
    return 0;
}

static void free_readings(void *item)
{
    struct tare_readings *readings = item;
    free(readings->journal);
    free(readings->items);
    free(readings);
}

struct tare_readings *tare_dump_sums_readings(const struct tare_dump_sums *sums,
                                              const char *journal)
{
    void **node = tfind(&journal, &sums->readings_tree, by_first_text);
    return node ? *node : NULL;
}

static int add_reading(struct tare_dump_sums *sums, const char *journal,
                       const struct tare_costs *costs)
{
    struct tare_readings *readings = tare_dump_sums_readings(sums, journal);
    if (!readings) {
        readings = calloc(1, sizeof *readings);
        if (!readings)
            return tare_no_memory();
        readings->journal = strdup(journal);
        if (!readings->journal || !tsearch(readings, &sums->readings_tree, by_first_text)) {
            free_readings(readings);
            return tare_no_memory();
        }
    }
    return TARE_APPEND(readings->items, readings->count, *costs);
}

static int follow_trigger(struct tare_dump_sums *sums, struct tare_process *process,
                          const struct tare_dump *dump)
{
    const char *trigger = dump->trigger;
    process->state = strcmp(trigger, "Program termination") == 0 ? FINISHED : RUNNING;
    if (tare_starts_with(trigger, CLIENT_REQUEST TARE_JOURNAL_PREFIX))
        return add_reading(sums, trigger + strlen(CLIENT_REQUEST),
                           &process->threads[dump->thread - 1].costs);
    if (!tare_starts_with(trigger, "--dump-before="))
        return 0;
    if (strstr(trigger, "exec"))
        process->state = EXECUTING;
    else if (strstr(trigger, "ctype_init"))
        process->threaded |= dump->thread > 1;
    else if (process->thread_count > 1)
        return TARE_APPEND(
            sums->forks, sums->fork_count,
            (struct tare_fork){dump->last_block, dump->thread, process->thread_count});
    return 0;
}

int tare_dump_sums_add(struct tare_dump_sums *sums, struct tare_dump *dump)
{
    struct tare_process *process = find_process(sums, dump->pid);
    if (!process)
        return tare_no_memory();
    int result = process->thread_count == 0 ? take_first_dump(sums, process, dump) : 0;
    if (result == 0)
        result = add_threads(process, (size_t)dump->thread, false);
    if (result < 0)
        return result;
    snprintf(sums->creator, sizeof sums->creator, "%s", dump->creator);

    struct thread *thread = &process->threads[dump->thread - 1];
    if (!thread->inherited) {
        tare_costs_add(&thread->costs, &dump->totals, 1);
        tare_costs_add(&sums->totals, &dump->totals, 1);
        if (sums->keep_functions)
            result = tare_dump_functions(dump, add_function, sums);
    }
    thread->inherited = false;
    /* After a dump was lost, a journal's later readings would be given to the wrong probes. */
    return result < 0 || process->spoiled ? result : follow_trigger(sums, process, dump);
}

void tare_dump_sums_clear(struct tare_dump_sums *sums)
{
    tare_name_table_free(&sums->pids);
    tare_name_table_free(&sums->function_names);
    tdestroy(sums->readings_tree, free_readings);
    for (size_t i = 0; i < sums->process_count; i++)
        free(sums->processes[i].threads);
    for (size_t i = 0; i < sums->function_count; i++) {
        free(sums->functions[i].name);
        free(sums->functions[i].object);
    }
    free(sums->processes);
    free(sums->functions);
    free(sums->forks);
    *sums = (struct tare_dump_sums){0};
}

int64_t tare_dump_sums_pid(const struct tare_dump_sums *sums, size_t process)
{
    return sums->processes[process].pid;
}

bool tare_dump_sums_finished(const struct tare_dump_sums *sums, size_t process)
{
    return process < sums->process_count && sums->processes[process].state == FINISHED &&
           !sums->processes[process].spoiled;
}

struct tare_gaps tare_dump_sums_gaps(const struct tare_dump_sums *sums)
{
    struct tare_gaps gaps = sums->earlier_gaps;
    for (size_t i = 0; i < sums->process_count; i++)
        gaps.unfinished += !tare_dump_sums_finished(sums, i);
    return gaps;
}
