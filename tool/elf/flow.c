/* Loops are found from the edges that a depth-first search follows backwards, so a jump back from
 * code that the compiler moved out of line is not taken for one. */
#include "elf/flow.h"

#include "base/array.h"
#include "elf/code.h"

#include <string.h>

enum { DEEPEST_LOOP = 32 };

/* Nodes and edges are numbered from 1, and 0 is none. */
struct edge {
    uint32_t from, to, next_out, next_in;
};

struct node {
    uint32_t first_out, first_in, unvisited;
    uint32_t entered, left; /* the search's clock; 0 if it never came here */
    uint32_t loop;
    bool is_header;
    double chance;
};

struct builder {
    struct tare_flow_graph *graph;
    struct tare_code code;
    struct node *nodes;
    struct edge *edges;
    uint32_t *order, *stack, *headers, *outermost; /* the last two by loop */
    uint32_t edge_count, reached;
};

static void add_edge(struct builder *builder, size_t from, size_t to)
{
    struct node *source = &builder->nodes[from], *target = &builder->nodes[to];
    builder->edges[++builder->edge_count] =
        (struct edge){(uint32_t)from, (uint32_t)to, source->first_out, target->first_in};
    source->unvisited = source->first_out = target->first_in = builder->edge_count;
}

/* Code that nothing leads to is taken for a case of the last switch before it. */
static void add_edges(struct builder *builder)
{
    const struct tare_code *code = &builder->code;
    for (size_t i = 0; i < code->count; i++) {
        size_t target = tare_code_target(code, i);
        if (target < code->count)
            add_edge(builder, i + 1, target + 1);
        if (i + 1 < code->count && tare_instruction_goes_on(&code->items[i]))
            add_edge(builder, i + 1, i + 2);
    }
    for (size_t i = 1, last_switch = 0; i <= code->count; i++) {
        enum tare_flow flow = code->items[i - 1].flow;
        bool is_led_to = builder->nodes[i].first_in;
        if (last_switch && !is_led_to && flow != TARE_FLOW_DATA)
            add_edge(builder, last_switch, i);
        if (flow == TARE_FLOW_INDIRECT_JUMP || (flow == TARE_FLOW_DATA && is_led_to))
            last_switch = i;
    }
}

/* Lists each node after all that it leads to, loops aside. */
static void search(struct builder *builder)
{
    uint32_t depth = 0, clock = 0;
    builder->stack[depth++] = 1;
    builder->nodes[1].entered = ++clock;
    while (depth > 0) {
        struct node *node = &builder->nodes[builder->stack[depth - 1]];
        if (!node->unvisited) {
            node->left = ++clock;
            builder->order[builder->reached++] = builder->stack[--depth];
            continue;
        }
        const struct edge *edge = &builder->edges[node->unvisited];
        struct node *next = &builder->nodes[edge->to];
        node->unvisited = edge->next_out;
        next->is_header |= next->entered && !next->left;
        if (!next->entered) {
            next->entered = ++clock;
            builder->stack[depth++] = edge->to;
        }
    }
}

static bool descends(const struct builder *builder, uint32_t node, uint32_t from)
{
    return builder->nodes[node].entered >= builder->nodes[from].entered &&
           builder->nodes[node].left <= builder->nodes[from].left;
}

static uint32_t outermost_of(const struct builder *builder, uint32_t loop)
{
    while (builder->outermost[loop] != loop)
        loop = builder->outermost[loop] = builder->outermost[builder->outermost[loop]];
    return loop;
}

/* Walks back from the header. Its inner loops have been gathered already. */
static void gather_loop(struct builder *builder, uint32_t header)
{
    struct tare_loop *loops = builder->graph->loops;
    uint32_t loop = (uint32_t)builder->graph->loop_count++, depth = 0;
    builder->nodes[header].loop = builder->outermost[loop] = loop;
    builder->headers[loop] = builder->stack[depth++] = header;
    while (depth > 0) {
        uint32_t at = builder->nodes[builder->stack[--depth]].first_in;
        for (; at; at = builder->edges[at].next_in) {
            uint32_t from = builder->edges[at].from;
            uint32_t inner = outermost_of(builder, builder->nodes[from].loop);
            if (inner == loop || !descends(builder, from, header))
                continue;
            if (inner) {
                loops[inner].parent = builder->outermost[inner] = loop;
                loops[loop].has_inner = true;
            } else {
                builder->nodes[from].loop = loop;
            }
            builder->stack[depth++] = inner ? builder->headers[inner] : from;
        }
    }
}

static void find_loops(struct builder *builder)
{
    struct tare_loop *loops = builder->graph->loops;
    for (uint32_t i = 0; i < builder->reached; i++)
        if (builder->nodes[builder->order[i]].is_header)
            gather_loop(builder, builder->order[i]);
    for (size_t i = builder->graph->loop_count - 1; i > 0; i--) {
        if (loops[loops[i].parent].depth == DEEPEST_LOOP)
            loops[i].parent = loops[loops[i].parent].parent;
        loops[i].depth = loops[loops[i].parent].depth + 1;
    }
}

bool tare_loop_contains(const struct tare_flow_graph *graph, uint32_t outer, uint32_t inner)
{
    while (graph->loops[inner].depth > graph->loops[outer].depth)
        inner = graph->loops[inner].parent;
    return inner == outer;
}

/* The outermost loop that an edge leaves, or 0. */
static uint32_t loop_left(const struct builder *builder, const struct edge *edge)
{
    uint32_t left = 0, to = builder->nodes[edge->to].loop;
    for (uint32_t loop = builder->nodes[edge->from].loop;
         !tare_loop_contains(builder->graph, loop, to); loop = builder->graph->loops[loop].parent)
        left = loop;
    return left;
}

/* The ways on from a branch are equally likely, and so are a loop's exits. */
static void pass_chance_on(struct builder *builder, const struct node *node)
{
    unsigned ways = 0;
    for (uint32_t at = node->first_out; at; at = builder->edges[at].next_out)
        ways += !loop_left(builder, &builder->edges[at]);
    for (uint32_t at = node->first_out; at; at = builder->edges[at].next_out) {
        const struct edge *edge = &builder->edges[at];
        const struct tare_loop *left = &builder->graph->loops[loop_left(builder, edge)];
        if (!descends(builder, edge->from, edge->to))
            builder->nodes[edge->to].chance +=
                left->depth ? left->chance / left->exits : node->chance / ways;
    }
}

static void weigh(struct builder *builder)
{
    struct tare_loop *loops = builder->graph->loops;
    for (uint32_t at = 1; at <= builder->edge_count; at++)
        loops[loop_left(builder, &builder->edges[at])].exits++;
    builder->nodes[1].chance = loops[0].chance = 1;
    for (uint32_t i = builder->reached; i-- > 0;) {
        struct node *node = &builder->nodes[builder->order[i]];
        node->chance = node->chance < 1 ? node->chance : 1;
        if (node->is_header)
            loops[node->loop].chance = node->chance;
        pass_chance_on(builder, node);
    }
}

/* The compiler moves unlikely paths to a function of their own, named NAME.cold. */
static const struct tare_function *callee_of(const struct tare_code *code, size_t index)
{
    const struct tare_instruction *instruction = &code->items[index];
    if (instruction->flow != TARE_FLOW_CALL &&
        (instruction->flow != TARE_FLOW_JUMP || tare_code_target(code, index) < code->count))
        return NULL;
    const struct tare_function *callee = tare_binary_function_at(code->binary, instruction->target);
    return callee && callee->address == instruction->target && !strstr(callee->symbol, ".cold")
               ? callee
               : NULL;
}

/* A call to no function goes through the PLT. */
static bool calls_pointer(const struct tare_code *code, size_t index)
{
    const struct tare_instruction *instruction = &code->items[index];
    return instruction->flow == TARE_FLOW_INDIRECT_CALL ||
           (instruction->flow == TARE_FLOW_CALL &&
            !tare_binary_function_at(code->binary, instruction->target));
}

static int add_blocks(struct builder *builder)
{
    struct tare_flow_graph *graph = builder->graph;
    struct tare_block *last = NULL;
    for (size_t i = 0; i < builder->code.count; i++) {
        const struct tare_instruction *instruction = &builder->code.items[i];
        const struct node *node = &builder->nodes[i + 1];
        tare_binary_point_to(builder->code.binary, instruction->refers_to);
        if (instruction->flow == TARE_FLOW_DATA)
            continue;
        graph->instructions++;
        graph->inner_instructions += node->loop && !graph->loops[node->loop].has_inner;
        if (!last || last->callee || last->calls_pointer || last->loop != node->loop ||
            last->chance != node->chance || last->address + last->size != instruction->address) {
            struct tare_block block = {instruction->address, .loop = node->loop,
                                       .chance = node->chance};
            if (TARE_APPEND(graph->blocks, graph->block_count, block) < 0)
                return -ENOMEM;
            last = &graph->blocks[graph->block_count - 1];
        }
        last->size += instruction->size;
        last->instructions++;
        last->callee = callee_of(&builder->code, i);
        last->calls_pointer = calls_pointer(&builder->code, i);
    }
    return 0;
}

static int build(struct builder *builder)
{
    add_edges(builder);
    search(builder);
    size_t loops = 1;
    for (size_t i = 1; i <= builder->code.count; i++)
        loops += builder->nodes[i].is_header;
    if (!(builder->graph->loops = calloc(loops, sizeof(struct tare_loop))))
        return tare_no_memory();
    builder->graph->loop_count = 1;
    find_loops(builder);
    weigh(builder);
    return add_blocks(builder);
}

int tare_flow_build(struct tare_flow_graph *graph, const struct tare_binary *binary,
                    const struct tare_function *function)
{
    *graph = (struct tare_flow_graph){0};
    struct builder builder = {.graph = graph};
    int result = tare_code_decode(&builder.code, binary, function);
    size_t room = builder.code.count + 2;
    builder.nodes = calloc(room, sizeof *builder.nodes);
    builder.edges = calloc(3 * room, sizeof *builder.edges);
    builder.order = calloc(4 * room, sizeof *builder.order);
    if (result == 0 && builder.nodes && builder.edges && builder.order) {
        builder.stack = builder.order + room;
        builder.headers = builder.stack + room;
        builder.outermost = builder.headers + room;
        result = build(&builder);
    } else {
        result = tare_no_memory();
    }
    free(builder.code.items);
    free(builder.nodes);
    free(builder.edges);
    free(builder.order);
    return result;
}

void tare_flow_free(struct tare_flow_graph *graph)
{
    free(graph->blocks);
    free(graph->loops);
}
