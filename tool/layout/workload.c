#include "layout/workload.h"

#include "base/array.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

enum { TURNS_OF_NEST = 128, LEAST_TURNS = 4, DEEPEST_CALL = 256, BISECTIONS = 24 };
#define MOST_CALLS 1e60

int tare_workload_read(struct tare_workload *workload, const struct tare_binary *binary)
{
    size_t count = binary->function_count + 1;
    *workload = (struct tare_workload){.binary = binary,
                                       .routines = calloc(count, sizeof(struct tare_routine)),
                                       .order = calloc(count, sizeof(struct tare_routine *))};
    if (!workload->routines || !workload->order)
        return tare_no_memory();
    workload->count = count;
    tare_binary_find_pointers(binary);
    for (size_t i = 0; i < binary->function_count; i++) {
        struct tare_routine *routine = &workload->routines[i];
        routine->function = &binary->functions[i];
        if (tare_flow_build(&routine->graph, binary, routine->function) < 0)
            return -ENOMEM;
        for (size_t j = 0; j < routine->graph.block_count; j++) {
            const struct tare_block *block = &routine->graph.blocks[j];
            if (block->callee && block->callee != routine->function)
                tare_workload_callee(workload, block)->is_called = true;
        }
    }
    return 0;
}

void tare_workload_free(struct tare_workload *workload)
{
    for (size_t i = 0; i < workload->count; i++)
        tare_flow_free(&workload->routines[i].graph);
    free(workload->routines);
    free(workload->order);
}

static struct tare_routine *any_pointer(const struct tare_workload *workload)
{
    return &workload->routines[workload->count - 1];
}

struct tare_routine *tare_workload_callee(const struct tare_workload *workload,
                                          const struct tare_block *block)
{
    if (block->callee)
        return &workload->routines[block->callee - workload->binary->functions];
    return block->calls_pointer ? any_pointer(workload) : NULL;
}

bool tare_call_is_doubtful(const struct tare_routine *routine, const struct tare_block *block)
{
    return routine->function && block->chance < 0.75 * routine->graph.loops[block->loop].chance;
}

double tare_block_runs(const struct tare_routine *routine, const struct tare_block *block)
{
    return block->chance * pow(routine->turns, routine->graph.loops[block->loop].depth);
}

double tare_block_hot_bytes(const struct tare_workload *workload,
                            const struct tare_routine *routine, const struct tare_block *block)
{
    const struct tare_routine *callee = tare_workload_callee(workload, block);
    bool is_hot = routine->function && routine->function->hot;
    return tare_block_runs(routine, block) *
           ((is_hot ? block->size : 0) + (callee ? callee->hot_bytes : 0));
}

bool tare_routine_surely_runs(const struct tare_routine *routine, uint32_t loop)
{
    return routine->reach * routine->graph.loops[loop].chance * TARE_SURE_ODDS >= 1;
}

bool tare_is_start_up(const char *symbol)
{
    static const char *const names[] = {
        "_start",
        "_init",
        "_fini",
        "frame_dummy",
        "call_weak_fn",
        "__do_global_dtors_aux",
        "__libc_csu_init",
        "__libc_csu_fini",
        "register_tm_clones",
        "deregister_tm_clones",
        "tare_rehearse_",
    };
    for (size_t i = 0; i < TARE_COUNT_OF(names); i++)
        if (strcmp(symbol, names[i]) == 0)
            return true;
    return false;
}

/* Nearly every firmware prints its results, in loops that are deep and brief. */
static bool is_printing(const char *symbol)
{
    static const char *const parts[] = {"printf",           "scanf",          "_puts", "print_",
                                        "tare_bare_report", "tare_bare_start"};
    for (size_t i = 0; i < TARE_COUNT_OF(parts); i++)
        if (strcasestr(symbol, parts[i]))
            return true;
    return strcmp(symbol, "puts") == 0;
}

static bool is_main(const struct tare_workload *workload, const struct tare_function *function)
{
    return function && (strcmp(function->symbol, "main") == 0 ||
                        function->address + function->is_thumb == workload->binary->entry);
}

static bool is_pointer_target(const struct tare_workload *workload,
                              const struct tare_routine *routine)
{
    const struct tare_function *function = routine->function;
    if (routine->is_called || is_main(workload, function))
        return false;
    return workload->is_guess ? function->is_pointed_to && !tare_is_start_up(function->symbol)
                              : function->hot;
}

static int aim_pointers(struct tare_workload *workload)
{
    struct tare_routine *pointer = any_pointer(workload);
    struct tare_flow_graph *graph = &pointer->graph;
    tare_flow_free(graph);
    *graph = (struct tare_flow_graph){0};
    int result = TARE_APPEND(graph->loops, graph->loop_count, (struct tare_loop){.chance = 1});
    for (struct tare_routine *at = workload->routines; result == 0 && at < pointer; at++)
        if (is_pointer_target(workload, at))
            result = TARE_APPEND(graph->blocks, graph->block_count,
                                 (struct tare_block){.chance = 1, .callee = at->function});
    workload->pointer_targets = workload->is_guess ? graph->block_count : 0;
    for (size_t i = 0; i < workload->pointer_targets; i++)
        graph->blocks[i].chance /= (double)graph->block_count;
    return result;
}

/* The deeper a nest of loops, the shorter each tends to be. */
static double assumed_turns(const struct tare_flow_graph *graph)
{
    double depth = 1;
    for (size_t i = 0; i < graph->loop_count; i++)
        depth = fmax(depth, graph->loops[i].depth);
    return fmax(LEAST_TURNS, pow(TURNS_OF_NEST, 1 / depth));
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_CALL deep */
static void sort_from(struct tare_workload *workload, struct tare_routine *routine, size_t *sorted,
                      int depth)
{
    routine->search = TARE_ROUTINE_OPEN;
    for (size_t i = 0; i < routine->graph.block_count; i++) {
        struct tare_routine *callee = tare_workload_callee(workload, &routine->graph.blocks[i]);
        if (callee && callee->search == TARE_ROUTINE_UNSEEN && depth < DEEPEST_CALL)
            sort_from(workload, callee, sorted, depth + 1);
        else if (callee && callee->search == TARE_ROUTINE_OPEN)
            callee->is_recursive |= any_pointer(workload)->search != TARE_ROUTINE_OPEN;
    }
    routine->search = TARE_ROUTINE_DONE;
    workload->order[(*sorted)++] = routine;
}

static double instructions_of(const struct tare_routine *routine)
{
    double sum = 0;
    for (size_t i = 0; i < routine->graph.block_count; i++)
        sum += tare_block_runs(routine, &routine->graph.blocks[i]) *
               routine->graph.blocks[i].instructions;
    return sum * routine->calls;
}

/* Loops turn as often as it takes to reach the counted instructions. Calls that were not counted
 * are as many as loops of the usual length would need, and at least those that are sure. */
static void fit_to_profile(struct tare_routine *routine)
{
    const struct tare_function *function = routine->function;
    double low = 1, high = fmax(1, function->executed);
    if (function->calls > 0)
        routine->calls = function->calls;
    else if (function->executed > 0 && instructions_of(routine) > 0)
        routine->calls = fmax(fmax(1, routine->sure_calls),
                              routine->calls * function->executed / instructions_of(routine));
    for (int i = 0; i < BISECTIONS && high > low; i++) {
        routine->turns = sqrt(low * high);
        *(instructions_of(routine) > function->executed ? &high : &low) = routine->turns;
    }
    routine->turns = low;
    double instructions = instructions_of(routine);
    routine->scale = instructions > 0 ? function->executed / instructions : 0;
    if (function->calls == 0 && function->executed > 0) {
        routine->calls *= routine->scale;
        routine->scale = 1;
    }
}

static void count_calls(struct tare_workload *workload, struct tare_routine *routine)
{
    if (routine->calls == 0)
        routine->calls = 1;
    bool is_called_back = !routine->function && workload->binary->paged; /* by a library */
    if (is_called_back || is_main(workload, routine->function))
        routine->reach = 1;
    else if (routine->function && is_printing(routine->function->symbol))
        routine->reach = 0;
    if (workload->is_profiled && routine->function)
        fit_to_profile(routine);
    for (size_t i = 0; i < routine->graph.block_count; i++) {
        const struct tare_block *block = &routine->graph.blocks[i];
        struct tare_routine *callee = tare_workload_callee(workload, block);
        if (routine->function && routine->function->hot)
            workload->hot_bytes +=
                routine->calls * routine->scale * tare_block_runs(routine, block) * block->size;
        if (!callee || callee->search != TARE_ROUTINE_DONE)
            continue;
        callee->calls =
            fmin(MOST_CALLS, callee->calls + routine->calls * tare_block_runs(routine, block));
        if (routine->function && !tare_call_is_doubtful(routine, block))
            callee->sure_calls += routine->calls * tare_block_runs(routine, block);
        callee->reach = fmax(callee->reach, routine->reach * block->chance);
    }
}

int tare_workload_estimate(struct tare_workload *workload, bool are_known)
{
    workload->is_guess = !are_known;
    if (aim_pointers(workload) < 0)
        return -ENOMEM;
    workload->hot_bytes = 0;
    struct tare_routine *end = workload->routines + workload->count;
    for (struct tare_routine *at = workload->routines; at < end; at++) {
        *at = (struct tare_routine){at->function, at->graph, .turns = assumed_turns(&at->graph),
                                    .scale = 1, .is_called = at->is_called};
        workload->is_profiled |= at->function && at->function->executed > 0;
    }
    /* From those that nothing calls first, so that a cycle is entered where the program does. */
    size_t sorted = 0;
    for (int called = 0; called < 2; called++)
        for (struct tare_routine *at = workload->routines; at < end; at++)
            if (at->search == TARE_ROUTINE_UNSEEN && at->is_called == called)
                sort_from(workload, at, &sorted, 0);
    for (size_t i = sorted; i-- > 0;) {
        workload->order[i]->search = TARE_ROUTINE_UNSEEN;
        count_calls(workload, workload->order[i]);
    }
    for (size_t i = 0; i < sorted; i++) {
        struct tare_routine *routine = workload->order[i];
        double bytes = 0;
        for (size_t j = 0; j < routine->graph.block_count; j++)
            bytes += tare_block_hot_bytes(workload, routine, &routine->graph.blocks[j]);
        routine->hot_bytes = fmin(MOST_CALLS, bytes);
    }
    return 0;
}
