/* Callgrind's format, for KCachegrind and callgrind_annotate. Counts are those of one run. */
#include "output/graph/writers.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Each function's lines and calls, as lists of rows. */
struct lists {
    uint32_t *first, *next;
};

struct writer {
    FILE *stream;
    const struct tare_graph *graph;
    struct lists lines, calls;
    int64_t *rest;
};

static struct lists list_rows(const struct tare_graph *graph, enum tare_graph_table table)
{
    size_t functions = graph->tables[TARE_GRAPH_FUNCTIONS].count,
           count = graph->tables[table].count;
    uint32_t *first = calloc(functions + count + 1, sizeof *first);
    if (!first)
        return (struct lists){0};
    struct lists lists = {memset(first, 0xff, functions * sizeof *first), first + functions};
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        struct tare_graph_key key = tare_graph_row(graph, table, i)->key;
        uint32_t owner = table == TARE_GRAPH_CALLS ? key.from : key.function;
        if (owner != TARE_GRAPH_NONE) {
            lists.next[i] = first[owner];
            first[owner] = i;
        }
    }
    return lists;
}

/* The line that ran first is the function's entry, and lies in its own file. */
static struct tare_graph_key entry_of(const struct writer *writer, uint32_t function)
{
    uint32_t line = writer->lines.first[function];
    return line == TARE_GRAPH_NONE ? (struct tare_graph_key){.text = TARE_GRAPH_NONE}
                                   : tare_graph_row(writer->graph, TARE_GRAPH_LINES, line)->key;
}

/* The number keeps a name that starts with a bracket from being taken for one. */
static void put_text(const struct writer *writer, const char *prefix, const char *key,
                     uint32_t text)
{
    fprintf(writer->stream, "%s%s=(%" PRIu32 ") ", prefix, key, text + 1);
    tare_put_name(writer->stream,
                  text == TARE_GRAPH_NONE ? "???" : tare_graph_text(writer->graph, text), '\n');
    fputc('\n', writer->stream);
}

static void put_function_name(const struct writer *writer, const char *prefix, uint32_t function)
{
    const struct tare_graph_row *row =
        tare_graph_row(writer->graph, TARE_GRAPH_FUNCTIONS, function);
    put_text(writer, prefix, "ob", row->object);
    put_text(writer, prefix, "fl", entry_of(writer, function).text);
    put_text(writer, prefix, "fn", row->key.text);
}

static void put_values(const struct writer *writer, const int64_t *values)
{
    for (size_t i = 0; i < writer->graph->counter_count; i++)
        fprintf(writer->stream, " %" PRId64,
                values[i] > 0 ? tare_graph_per_run(writer->graph, values[i]) : 0);
    fputc('\n', writer->stream);
}

static void put_costs(const struct writer *writer, uint32_t line, const int64_t *values)
{
    fprintf(writer->stream, "%" PRIu32, line);
    put_values(writer, values);
}

/* Code that was inlined from other files goes on line 0, so that the function stays one entry. */
static void put_lines(const struct writer *writer, uint32_t function)
{
    const struct tare_graph *graph = writer->graph;
    memcpy(writer->rest, tare_graph_row(graph, TARE_GRAPH_FUNCTIONS, function)->values,
           graph->counter_count * sizeof *writer->rest);
    for (uint32_t i = writer->lines.first[function]; i != TARE_GRAPH_NONE;
         i = writer->lines.next[i]) {
        const struct tare_graph_row *line = tare_graph_row(graph, TARE_GRAPH_LINES, i);
        if (line->key.text != entry_of(writer, function).text)
            continue;
        put_costs(writer, line->key.line, line->values);
        for (size_t j = 0; j < graph->counter_count; j++)
            writer->rest[j] = (int64_t)((uint64_t)writer->rest[j] - (uint64_t)line->values[j]);
    }
    put_costs(writer, 0, writer->rest);
}

static void put_calls(const struct writer *writer, uint32_t function)
{
    const struct tare_graph *graph = writer->graph;
    for (uint32_t i = writer->calls.first[function]; i != TARE_GRAPH_NONE;
         i = writer->calls.next[i]) {
        const struct tare_graph_row *call = tare_graph_row(graph, TARE_GRAPH_CALLS, i);
        put_function_name(writer, "c", call->key.function);
        /* Readers take the costs after "calls=0" for the caller's own. */
        fprintf(writer->stream, "calls=%" PRId64 " %" PRIu32 "\n",
                tare_graph_per_run(graph, call->calls) ?: 1,
                entry_of(writer, call->key.function).line);
        put_costs(writer, entry_of(writer, function).line,
                  tare_graph_inclusive(graph, TARE_GRAPH_CALLS, i));
    }
}

/* An event's name is a letter, then letters and digits. */
static void put_event(const struct writer *writer, uint32_t counter)
{
    const char *key = tare_graph_text(writer->graph, counter);
    fputs(isalpha((unsigned char)*key) ? " " : " E", writer->stream);
    for (bool capital = false; *key && strcmp(key, ":u") != 0; key++) {
        if (isalnum((unsigned char)*key))
            fputc(capital ? toupper((unsigned char)*key) : *key, writer->stream);
        capital = !isalnum((unsigned char)*key);
    }
}

static void put_header(const struct writer *writer, const struct tare_scope *command)
{
    const struct tare_graph *graph = writer->graph;
    fputs("# callgrind format\nversion: 1\ncreator: tare\ncmd: ", writer->stream);
    tare_put_name(writer->stream, command->name, '\n');
    fputs("\npositions: line\nevents:", writer->stream);
    for (uint32_t i = 0; i < graph->counter_count; i++)
        put_event(writer, i);
    for (size_t i = 0; i < graph->tables[TARE_GRAPH_FUNCTIONS].count; i++)
        for (size_t j = 0; j < graph->counter_count; j++)
            writer->rest[j] = tare_add_or_absent(
                writer->rest[j], tare_graph_row(graph, TARE_GRAPH_FUNCTIONS, i)->values[j]);
    fputs("\nsummary:", writer->stream);
    put_values(writer, writer->rest);
}

int tare_write_callgrind(const struct tare_profile *profile, FILE *stream)
{
    int count = tare_count_graphs(profile, "callgrind");
    if (count != 1)
        return count < 0 ? count
                         : tare_fail(EINVAL, "the callgrind format holds one command, and this "
                                             "profile has more; write each with 'tare stat'");
    const struct tare_scope *command = profile->first_root;
    while (!command->graph)
        command = command->next_sibling;
    const struct tare_graph *graph = command->graph;
    struct writer writer = {stream, graph, list_rows(graph, TARE_GRAPH_LINES),
                            list_rows(graph, TARE_GRAPH_CALLS),
                            calloc(graph->counter_count, sizeof *writer.rest)};
    bool ready = writer.lines.first && writer.calls.first && writer.rest;
    if (ready)
        put_header(&writer, command);
    for (uint32_t i = 0; ready && i < graph->tables[TARE_GRAPH_FUNCTIONS].count; i++) {
        fputc('\n', stream);
        put_function_name(&writer, "", i);
        put_lines(&writer, i);
        put_calls(&writer, i);
    }
    free(writer.lines.first);
    free(writer.calls.first);
    free(writer.rest);
    return ready ? 0 : tare_no_memory();
}
