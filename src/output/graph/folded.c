/* Folded stacks, for flame graphs: a call path on each line, with its own count in one run. */
#include "base/error.h"
#include "output/graph/writers.h"

#include <inttypes.h>

static bool put_paths(FILE *stream, const struct tare_scope *command, bool named)
{
    const struct tare_graph *graph = command->graph;
    size_t count = graph->tables[TARE_GRAPH_PATHS].count;
    int64_t *selves = tare_graph_path_selves(graph, 0);
    uint32_t *stack = selves ? calloc(count + 1, sizeof *stack) : NULL;
    for (uint32_t i = 0; stack && i < count; i++) {
        int64_t value = tare_graph_per_run(graph, selves[i]);
        if (value <= 0)
            continue;
        size_t depth = 0;
        for (uint32_t path = i; path != TARE_GRAPH_NONE;) {
            struct tare_graph_key key = tare_graph_row(graph, TARE_GRAPH_PATHS, path)->key;
            stack[depth++] = key.function;
            path = key.from;
        }
        if (named) {
            const char *side =
                command->details.side ? tare_side_names[command->details.side] : NULL;
            tare_put_name(stream, side ?: command->name, ';');
            fputc(';', stream);
        }
        while (depth-- > 0) {
            tare_put_name(stream, tare_graph_name(graph, stack[depth]), ';');
            fputc(depth ? ';' : ' ', stream);
        }
        fprintf(stream, "%" PRId64 "\n", value);
    }
    bool written = stack;
    free(selves);
    free(stack);
    return written;
}

int tare_write_folded(const struct tare_profile *profile, FILE *stream)
{
    int count = tare_count_graphs(profile, "folded");
    for (const struct tare_scope *root = profile->first_root; root; root = root->next_sibling)
        if (root->graph && !put_paths(stream, root, count > 1))
            return tare_no_memory();
    return count < 0 ? count : 0;
}
