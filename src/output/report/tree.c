/* Which regions get a line: those that cost most, however deep, and then the regions around them.
 */
#include "base/name_table.h"
#include "output/report/report.h"

#include <string.h>

enum { MOST_RECURSIONS = 2 };

struct node {
    const struct tare_scope *scope;
    size_t parent; /* 1 + its place among the nodes, or 0 */
    int depth;
    int indent; /* of its children: how many of it and its ancestors are shown */
    bool is_sum, shown;
};

struct tree {
    struct node *nodes;
    size_t count;
    struct tare_profile *scratch;
};

static bool repeats_too_often(const struct tare_scope *scope)
{
    int repeats = 0;
    for (const struct tare_scope *up = scope->parent; up && up->kind == TARE_KIND_REGION;
         up = up->parent)
        repeats += strcmp(up->name, scope->name) == 0;
    return repeats >= MOST_RECURSIONS && scope->first_child;
}

const struct tare_scope *tare_next_region(const struct tare_scope *scope)
{
    while (scope && scope->kind != TARE_KIND_REGION)
        scope = scope->next_sibling;
    return scope;
}

/* The next in preorder, without leaving `top`. Keeps `depth` up to date. */
static const struct tare_scope *step(const struct tare_scope *scope, const struct tare_scope *top,
                                     bool descend, int *depth)
{
    if (descend && tare_next_region(scope->first_child)) {
        ++*depth;
        return tare_next_region(scope->first_child);
    }
    for (; scope != top; scope = scope->parent, --*depth)
        if (tare_next_region(scope->next_sibling))
            return tare_next_region(scope->next_sibling);
    return NULL;
}

static bool add_node(struct tree *tree, const struct tare_scope *scope, int depth, bool is_sum)
{
    size_t parent = tree->count;
    while (parent && tree->nodes[parent - 1].depth >= depth)
        parent = tree->nodes[parent - 1].parent;
    struct node node = {.scope = scope, .parent = parent, .depth = depth, .is_sum = is_sum};
    return scope && TARE_APPEND(tree->nodes, tree->count, node) == 0;
}

static bool is_inside_namesake(const struct tare_scope *scope, const struct tare_scope *top)
{
    for (const struct tare_scope *up = scope; up != top; up = up->parent)
        if (strcmp(up->parent->name, scope->name) == 0)
            return true;
    return false;
}

static void add_to_sum(struct tare_profile *scratch, struct tare_scope *sum,
                       const struct tare_scope *scope, bool is_in_total)
{
    bool is_first = sum->counter_count == 0;
    sum->count = is_first ? scope->count : tare_add_or_absent(sum->count, scope->count);
    for (size_t i = 0; is_first && i < scope->counter_count; i++) {
        struct tare_counter *counter =
            tare_counter_add(scratch, sum, tare_counter_identity(scope->counters[i]));
        if (counter)
            counter->total = counter->self = 0;
    }
    TARE_FOR_EACH (counter, counter, sum) {
        const struct tare_counter *part = tare_counter_find(scope, counter->key);
        enum tare_status status = part ? part->status : TARE_STATUS_UNAVAILABLE;
        counter->status = status > counter->status ? status : counter->status;
        counter->self = tare_add_or_absent(counter->self, part ? part->self : TARE_ABSENT);
        if (!is_in_total)
            counter->total = tare_add_or_absent(counter->total, part ? part->total : TARE_ABSENT);
    }
}

/* The deeper levels of a recursion get a line for each name in them. */
static bool add_sums(struct tree *tree, const struct tare_scope *top, int depth)
{
    struct tare_name_table names = {0};
    size_t first = tree->scratch->scope_count;
    int unused = 0;
    const struct tare_scope *scope = top;
    for (; scope; scope = step(scope, top, true, &unused)) {
        uint32_t number = tare_name_number(&names, scope->name, strlen(scope->name));
        if (number == TARE_NO_NAME ||
            (first + number == tree->scratch->scope_count &&
             !add_node(tree, tare_scope_add(tree->scratch, NULL, TARE_KIND_REGION, scope->name),
                       depth + (number > 0), true)))
            break;
        add_to_sum(tree->scratch, tree->scratch->scopes[first + number], scope,
                   is_inside_namesake(scope, top));
    }
    tare_name_table_free(&names);
    return !scope;
}

static bool gather(struct tree *tree, const struct tare_scope *first, bool sums_recursions)
{
    int depth = 0;
    bool is_summed = false;
    for (const struct tare_scope *scope = first; scope;
         scope = step(scope, first->parent, !is_summed, &depth)) {
        is_summed = sums_recursions && repeats_too_often(scope);
        if (!(is_summed ? add_sums(tree, scope, depth) : add_node(tree, scope, depth, false)))
            return false;
    }
    return true;
}

/* Shows up to `room` more, by their own cost or their total, and gives how many. */
static size_t show_heaviest(struct tree *tree, size_t room, bool by_own_cost, double least)
{
    struct tare_ranking heaviest = {.room = room};
    for (struct node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        const struct tare_counter *leading = tare_leading_counter(node->scope);
        double weight = !leading      ? 0
                        : by_own_cost ? tare_own_cost(leading)
                                      : (double)leading->total;
        if (!node->shown && weight > least)
            tare_ranking_offer(&heaviest, node, weight);
    }
    for (size_t i = 0; i < heaviest.count; i++)
        tree->nodes[(const struct node *)heaviest.items[i] - tree->nodes].shown = true;
    return heaviest.count;
}

static void add_line(struct tare_grid *grid, struct node *node, const struct node *parent)
{
    int depth = parent ? parent->indent : 0;
    node->indent = depth + node->shown;
    if (!node->shown)
        return;
    const char *label =
        tare_profile_printf(grid->scratch, "%s%s%s", parent && !parent->shown ? "…/" : "",
                            node->scope->name, node->is_sum ? " (all deeper)" : "");
    tare_grid_add_line(
        grid, (struct tare_grid_line){label, depth, node->scope->count, node->scope, NULL});
}

size_t tare_grid_add_regions(struct tare_document *document, struct tare_grid *grid,
                             const struct tare_scope *first, size_t most)
{
    struct tree tree = {.scratch = grid->scratch};
    document->out_of_memory |= !gather(&tree, first, document->brief);
    for (size_t i = 0; i < tree.count; i++)
        grid->whole += fmax(0, tare_own_cost(tare_leading_counter(tree.nodes[i].scope)));
    size_t shown = show_heaviest(&tree, most, true, grid->whole / 100);
    shown += show_heaviest(&tree, most - shown, false, -INFINITY);
    for (struct node *node = tree.nodes; node < tree.nodes + tree.count; node++) {
        add_line(grid, node, node->parent ? &tree.nodes[node->parent - 1] : NULL);
        if (node->is_sum && tare_screen_is_limited(document))
            tare_screen_omit(document, "each level of recursion");
    }
    free(tree.nodes);
    return tree.count - shown;
}
