#include "layout/hot.h"

#include "base/array.h"
#include "base/number.h"
#include "model/graph.h"

#include <fnmatch.h>
#include <string.h>

/* The compiler moves a function's unlikely paths out under such a name. */
static bool is_cold_part(const char *name)
{
    return strstr(name, ".cold");
}

/* `wanted` starts at a word of the name, outside brackets, and ends where a template's arguments,
 * the parameters or a compiler's suffix such as ".isra.0" begin. */
static bool is_short_for(const char *wanted, const char *name)
{
    size_t length = strlen(wanted);
    int depth = 0;
    for (const char *at = name; *at; at++) {
        bool starts_word = depth == 0 && (at == name || at[-1] == ' ' || at[-1] == ':');
        if (starts_word && strncmp(at, wanted, length) == 0 && strchr("(<[.@", at[length]))
            return !is_cold_part(at + length);
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
    }
    return false;
}

static bool matches(const char *wanted, const struct tare_symbol *symbol)
{
    const char *name = symbol->name;
    bool is_pattern = strchr(wanted, '*') && !strchr(wanted, '(');
    return strcmp(wanted, symbol->symbol) == 0 || strcmp(wanted, name) == 0 ||
           (is_pattern ? fnmatch(wanted, name, 0) == 0 : is_short_for(wanted, name));
}

static int mark_named(struct tare_binary *builds, int count, const char *wanted)
{
    bool found = false;
    const char *similar = NULL;
    for (const struct tare_binary *build = builds; build < builds + count; build++) {
        for (size_t i = 0; i < build->symbol_count; i++) {
            const struct tare_symbol *symbol = &build->symbols[i];
            if (matches(wanted, symbol))
                found = symbol->function->hot = true;
            else if (!similar && strcasestr(symbol->name, wanted))
                similar = symbol->name;
        }
    }
    if (found)
        return 0;
    const char *where = count == 1 ? builds->path : "either build";
    if (similar)
        return tare_fail(ENOENT, "--hot: no function '%s' in %s; did you mean '%s'?", wanted, where,
                         similar);
    return tare_fail(ENOENT,
                     "--hot: no function '%s' in %s; if it was inlined, name its caller instead",
                     wanted, where);
}

/* Cuts at the next comma that is not among a C++ name's arguments. */
static char *next_name(char **list)
{
    char *name = *list + strspn(*list, " \t\r\n,"), *end = name;
    for (int depth = 0; *end && *end != '\n' && (*end != ',' || depth > 0); end++)
        depth += (*end == '(' || *end == '<') - (*end == ')' || *end == '>');
    *list = *end ? end + 1 : end;
    while (end > name && strchr(" \t\r", end[-1]))
        end--;
    *end = '\0';
    return name;
}

int tare_hot_from_names(struct tare_binary *builds, int count, const char *names)
{
    char *copy = strdup(names), *list = copy;
    if (!copy)
        return tare_no_memory();
    char *name = next_name(&list);
    int result = *name ? 0 : tare_fail(EINVAL, "--hot names no function");
    for (; result == 0 && *name; name = next_name(&list))
        result = mark_named(builds, count, name);
    free(copy);
    return result;
}

struct weighed {
    const char *name;
    double instructions, calls;
    bool found;
};

/* Valgrind adds a symbol's version after an @. */
static int by_name(const void *left, const void *right)
{
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    size_t of_a = strcspn(a, "@"), of_b = strcspn(b, "@");
    int order = memcmp(a, b, of_a < of_b ? of_a : of_b);
    return order ? order : (of_a > of_b) - (of_a < of_b);
}

static double instructions_of(const struct tare_scope *scope)
{
    for (size_t i = 0; scope->kind == TARE_KIND_FUNCTION && i < scope->counter_count; i++)
        if (strcmp(scope->counters[i]->event, "instructions") == 0)
            return tare_real(scope->counters[i]->total);
    return NAN;
}

/* Leaves one entry for each name, in order. */
static size_t join_weights(struct weighed *weights, size_t count)
{
    qsort(weights, count, sizeof *weights, by_name);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (by_name(&weights[i], &weights[kept - 1]) == 0) {
            weights[kept - 1].instructions += weights[i].instructions;
        } else {
            weights[kept++] = weights[i];
        }
    }
    return kept;
}

/* The graph's sums are over its runs, and so are the totals of instructions. */
static void add_calls(const struct tare_graph *graph, struct weighed *weights, size_t count)
{
    for (uint32_t i = 0; graph && i < graph->tables[TARE_GRAPH_FUNCTIONS].count; i++) {
        const char *name = tare_graph_name(graph, i);
        struct weighed *weight = bsearch(&name, weights, count, sizeof *weights, by_name);
        if (weight)
            weight->calls += (double)tare_graph_row(graph, TARE_GRAPH_FUNCTIONS, i)->calls;
    }
}

/* Gives the instructions of the functions that it is the first to find. */
static double mark_above(struct tare_binary *builds, int count, struct weighed *weights,
                         size_t weight_count, double least)
{
    double sum = 0;
    for (const struct tare_binary *build = builds; build < builds + count; build++) {
        for (size_t i = 0; i < build->symbol_count; i++) {
            const char *name = build->symbols[i].name;
            struct weighed *weight =
                bsearch(&name, weights, weight_count, sizeof *weights, by_name);
            if (!weight)
                continue;
            sum += weight->found ? 0 : weight->instructions;
            weight->found = true;
            struct tare_function *function = build->symbols[i].function;
            function->hot |= weight->instructions >= least;
            function->executed = weight->instructions;
            function->calls = weight->calls;
        }
    }
    return sum;
}

int tare_hot_from_profile(struct tare_binary *builds, int count, const struct tare_profile *profile,
                          const char *path)
{
    struct weighed *weights = NULL;
    size_t weight_count = 0;
    int result = 0;
    for (size_t i = 0; result == 0 && i < profile->scope_count; i++) {
        const struct tare_scope *scope = profile->scopes[i];
        if (instructions_of(scope) > 0 && !tare_is_start_up(scope->name))
            result = TARE_APPEND(weights, weight_count,
                                 (struct weighed){scope->name, instructions_of(scope), 0, false});
    }
    if (result == 0 && weight_count == 0)
        return tare_fail(EINVAL,
                         "%s lists no functions with their instructions; make it with 'tare stat "
                         "--simulate --functions -o FILE.json'",
                         path);
    if (result == 0) {
        weight_count = join_weights(weights, weight_count);
        for (const struct tare_scope *root = profile->first_root; root; root = root->next_sibling)
            add_calls(root->graph, weights, weight_count);
        double all = mark_above(builds, count, weights, weight_count, INFINITY);
        mark_above(builds, count, weights, weight_count, all / 1000);
        if (all == 0)
            result = tare_fail(ENOENT, "none of the functions in %s is in %s", path, builds->path);
    }
    free(weights);
    return result;
}

#define IN_DEEP_LOOPS ", and those in the deepest loops that main leads to"
static const struct guess {
    int depth;
    const char *rule;
} guesses[] = {
    {INT32_MAX, "those whose code changed, their callees" IN_DEEP_LOOPS},
    {1, "those whose code changed, their direct callees" IN_DEEP_LOOPS},
    {0, "those whose code changed" IN_DEEP_LOOPS},
};

static bool is_suspect(const struct tare_routine *routine)
{
    const struct tare_function *function = routine->function;
    bool matters = routine->is_called || function->is_pointed_to || routine->graph.loop_count > 1;
    return (!function->twin || function->code_changed) && matters &&
           !tare_is_start_up(function->symbol) && !is_cold_part(function->symbol);
}

/* Breadth first. `queue` has room for every function. */
static void mark_guess(struct tare_binary *build, const struct tare_workload *workload,
                       const struct guess *guess, size_t *queue)
{
    size_t done = 0, count = 0;
    for (size_t i = 0; i < build->function_count; i++) {
        build->functions[i].hot = is_suspect(&workload->routines[i]);
        if (build->functions[i].hot)
            queue[count++] = i;
    }
    for (int depth = 0; depth < guess->depth && done < count; depth++) {
        for (size_t level_end = count; done < level_end; done++) {
            const struct tare_flow_graph *graph = &workload->routines[queue[done]].graph;
            for (size_t i = 0; i < graph->block_count; i++) {
                const struct tare_function *callee = graph->blocks[i].callee;
                if (!callee || callee->hot)
                    continue;
                queue[count] = (size_t)(callee - build->functions);
                build->functions[queue[count++]].hot = true;
            }
        }
    }
}

/* What is hot in one build is hot in both. Gives the larger build's hot bytes. */
static uint64_t share_marks(struct tare_binary builds[2])
{
    uint64_t bytes[2] = {0, 0};
    for (int build = 0; build < 2; build++) {
        for (size_t i = 0; i < builds[build].function_count; i++) {
            struct tare_function *function = &builds[build].functions[i];
            function->hot |= function->twin && function->twin->hot;
            bytes[build] += function->hot ? function->size : 0;
        }
    }
    return bytes[0] > bytes[1] ? bytes[0] : bytes[1];
}

/* How often its busiest block that surely runs does so, by the depth of the loops around it. */
static double busiest_block(const struct tare_routine *routine)
{
    double most = 0;
    for (size_t i = 0; i < routine->graph.block_count; i++)
        if (tare_routine_surely_runs(routine, routine->graph.blocks[i].loop))
            most = fmax(most, routine->calls * tare_block_runs(routine, &routine->graph.blocks[i]));
    return most;
}

/* Within two levels of the deepest loop. */
static int mark_deep_loops(struct tare_binary *build, struct tare_workload *workload)
{
    enum { LEAST_RUNS = 8, WITHIN = 10000 };
    if (tare_workload_estimate(workload, false) < 0)
        return -ENOMEM;
    double least = LEAST_RUNS;
    for (size_t i = 0; i < build->function_count; i++)
        least = fmax(least, busiest_block(&workload->routines[i]) / WITHIN);
    for (size_t i = 0; i < build->function_count; i++)
        build->functions[i].hot |= busiest_block(&workload->routines[i]) >= least &&
                                   !tare_is_start_up(build->functions[i].symbol);
    return 0;
}

int tare_hot_from_changes(struct tare_binary builds[2], struct tare_workload workloads[2],
                          uint64_t cache_size, const char **rule)
{
    size_t *queue = calloc(builds[0].function_count + builds[1].function_count, sizeof *queue);
    if (!queue)
        return tare_no_memory();
    for (const struct guess *guess = guesses; guess < guesses + TARE_COUNT_OF(guesses); guess++) {
        mark_guess(&builds[0], &workloads[0], guess, queue);
        mark_guess(&builds[1], &workloads[1], guess, queue);
        *rule = guess->rule;
        if (share_marks(builds) <= cache_size)
            break;
    }
    free(queue);
    if (mark_deep_loops(&builds[0], &workloads[0]) < 0 ||
        mark_deep_loops(&builds[1], &workloads[1]) < 0)
        return -ENOMEM;
    share_marks(builds);
    return 0;
}
